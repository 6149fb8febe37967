package analysis

import (
	"context"
	"math/bits"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/sketchcol/theta"
)

// sample is a Theta sketch: all of a set's hashes that are below a limit, in ascending order.
type sample struct {
	hashes []uint64
	limit  uint64
	// ids has a number for each hash, once number has run.
	ids []uint32
}

// samplesOf returns a sample for each row of one of a result's fields. They view the result.
func samplesOf(result *ogham.Result, field int) ([]sample, error) {
	samples := make([]sample, 0, result.Len())
	for _, batch := range result.Batches {
		for row := range batch.Len {
			hashes, limit, err := theta.Sample(batch.Vectors[field], row)
			if err != nil {
				return nil, err
			}
			samples = append(samples, sample{hashes: hashes, limit: limit})
		}
	}
	return samples, nil
}

func (s sample) size() Figure { return count(len(s.hashes), s.limit) }

// isEmpty reports whether the set is known to have no id. A sample that kept none may have some.
func (s sample) isEmpty() bool { return len(s.hashes) == 0 && s.limit == theta.NoLimit }

// below counts the hashes that are below a limit.
func (s sample) below(limit uint64) int {
	if limit >= s.limit {
		return len(s.hashes)
	}
	n, _ := slices.BinarySearch(s.hashes, limit)
	return n
}

// roundHashes is about how many hashes one round of number takes. Its table is then 768 kB. Rounds a
// tenth the size took half as long again, since they read each sample in runs too short to prefetch.
const roundHashes = 28_000

// About what an analysis holds beside its result, for each hash and for each distinct one. A hash
// has its id. A distinct one has a label, a count or a mark, and a place in a cohort or among an arm's values.
const (
	bytesPerHash     = 4
	bytesPerDistinct = 24
)

// numberWithin is number for the samples of a result, whose budget must have room for the pass that follows.
func numberWithin(ctx context.Context, result *ogham.Result, samples []sample) (distinct int, err error) {
	if err := result.Reserve(bytesPerHash * hashesIn(samples)); err != nil {
		return 0, err
	}
	if distinct, err = number(ctx, samples); err != nil {
		return 0, err
	}
	return distinct, result.Reserve(bytesPerDistinct * distinct)
}

func hashesIn(samples []sample) (total int) {
	for _, s := range samples {
		total += len(s.hashes)
	}
	return total
}

// number gives each distinct hash of the samples an id, from 0 up to the count that it returns. What
// is known of an id can then be kept in an array, and one pass over the samples stands in for all
// their intersections. It works through the range of hashes in rounds, so ids ascend roughly as
// hashes do, and such a pass moves through its array in order.
func number(ctx context.Context, samples []sample) (distinct int, err error) {
	total := hashesIn(samples)
	ids, done, quotas := make([]uint32, total), make([]int, len(samples)), make([]int, len(samples))
	rounds, most := total/max(roundHashes, 16*len(samples))+1, 0
	for i := range samples {
		n := len(samples[i].hashes)
		samples[i].ids, ids, quotas[i] = ids[:n:n], ids[n:], min(n, n/rounds+16)
		most += quotas[i]
	}
	var table numberTable
	for end := uint64(0); end != theta.NoLimit; {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		end = theta.NoLimit
		for i, s := range samples {
			if next := done[i] + quotas[i]; next < len(s.hashes) {
				end = min(end, s.hashes[next])
			}
		}
		table.reset(most)
		for i, s := range samples {
			done[i] += table.add(s.hashes[done[i]:], s.ids[done[i]:], end)
		}
	}
	return int(table.next), nil
}

// numberTable holds the hashes of one round. No hash is zero, which marks a free slot.
type numberTable struct {
	hashes []uint64
	ids    []uint32
	shift  uint
	next   uint32
}

func (t *numberTable) reset(most int) {
	width := bits.Len(uint(2*most + 1))
	t.hashes, t.ids, t.shift = column.Resize(t.hashes, 1<<width), column.Resize(t.ids, 1<<width), uint(64-width)
	clear(t.hashes)
}

// add numbers the hashes that are below end, and counts them.
func (t *numberTable) add(hashes []uint64, ids []uint32, end uint64) int {
	const scatter = 0x9e3779b97f4a7c15 // a round's hashes share their high bits
	slots, slotIDs, shift, next := t.hashes, t.ids, t.shift&63, t.next
	i := 0
	for ; i < len(hashes) && hashes[i] < end; i++ {
		hash := hashes[i]
		at := hash * scatter >> shift
		// Whether a hash is new is a coin toss, so nothing branches on it: this asks only if the slot is another's.
		for min(slots[at], slots[at]^hash) != 0 {
			at = (at + 1) & uint64(len(slots)-1)
		}
		isNew := uint32((slots[at] - 1) >> 63)
		id := slotIDs[at]&(isNew-1) | next&-isNew
		slots[at], slotIDs[at], ids[i], next = hash, id, id, next+isNew
	}
	t.next = next
	return i
}

// members marks the ids of one sample at a time, to count those that others share with it.
type members []uint8

func (m members) mark(s sample, as uint8) {
	for _, id := range s.ids {
		m[id] = as
	}
}

func (m members) among(ids []uint32) (shared int) {
	for _, id := range ids {
		shared += int(m[id])
	}
	return shared
}

// intersection returns the size of what two samples share, given how many hashes that is.
func intersection(a, b sample, shared int) Figure {
	if a.limit < b.limit || a.limit == b.limit && len(a.hashes) > len(b.hashes) {
		a, b = b, a // a is the better known
	}
	both, other := proportion{shared, a.below(b.limit), b.limit}.countOf(a.size()), b.size()
	both.Value, both.Lower, both.Upper = min(both.Value, other.Value), min(both.Lower, other.Value), min(both.Upper, other.Upper)
	return both
}
