package analysis

import (
	"slices"

	"github.com/ogham/ogham"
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
