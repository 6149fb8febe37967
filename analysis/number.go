package analysis

import (
	"context"
	"math/bits"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/parallel"
	"github.com/ogham/ogham/sketchcol/theta"
)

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
func (src *source) numberWithin(ctx context.Context, result *ogham.Result, samples []sample) (distinct int, err error) {
	if err := result.Reserve(bytesPerHash * hashesIn(samples)); err != nil {
		return 0, err
	}
	if distinct, err = number(ctx, samples, src.store.QueryOptions().Workers); err != nil {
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
// their intersections. Each worker takes a range of hashes, and a table that is smaller than those.
func number(ctx context.Context, samples []sample, workers int) (distinct int, err error) {
	total, longest := hashesIn(samples), sample{}
	ids := make([]uint32, total)
	for i, s := range samples {
		if samples[i].ids, ids = ids[:len(s.hashes):len(s.hashes)], ids[len(s.hashes):]; len(s.hashes) > len(longest.hashes) {
			longest = s
		}
	}
	parts := make([][]sample, max(min(workers, total/(4*roundHashes)), 1))
	parts[0] = slices.Clone(samples)
	for p := len(parts) - 1; p > 0; p-- {
		for i := range parts[0] {
			s := &parts[0][i]
			cut, _ := slices.BinarySearch(s.hashes, longest.hashes[len(longest.hashes)*p/len(parts)])
			parts[p] = append(parts[p], sample{hashes: s.hashes[cut:], ids: s.ids[cut:]})
			s.hashes, s.ids = s.hashes[:cut], s.ids[:cut]
		}
	}
	firsts := make([]uint32, len(parts)+1)
	err = parallel.Do(workers, len(parts), func(_, p int) (err error) {
		firsts[p+1], err = numberInRounds(ctx, parts[p])
		return err
	})
	for p, part := range parts {
		firsts[p+1] += firsts[p]
		for i := 0; p > 0 && i < len(part); i++ {
			addToEach(part[i].ids, firsts[p])
		}
	}
	return int(firsts[len(parts)]), err
}

func addToEach(ids []uint32, n uint32) {
	for i := range ids {
		ids[i] += n
	}
}

// numberInRounds works up through the range of hashes, so ids ascend roughly as hashes do, and a
// pass over a sample moves through an array of ids in order.
func numberInRounds(ctx context.Context, samples []sample) (distinct uint32, err error) {
	done, quotas := make([]int, len(samples)), make([]int, len(samples))
	rounds, most := hashesIn(samples)/max(roundHashes, 16*len(samples))+1, 0
	for i, s := range samples {
		quotas[i] = min(len(s.hashes), len(s.hashes)/rounds+16)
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
	return table.next, nil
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
