package ogham

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// A tier holds segments within a factor of eight in size, and is merged when it has eight. So a row
// is rewritten about once for each eightfold growth of its partition.
const (
	tierBits = 3
	tierFull = 1 << tierBits
)

// dueMerges returns the sets of segments that are worth merging now, up to about one segment's limits in all.
func (s *Store) dueMerges(t *manifest.Table, segments []manifest.Segment, active []query.Interval) (due [][]manifest.Segment) {
	segments = slices.DeleteFunc(segments, func(seg manifest.Segment) bool { return seg.Full || !s.fits(seg.Rows, seg.Bytes, tierFull) })
	var kindred [][]manifest.Segment
	for _, partition := range crowds(segments, 2, partitionOf) {
		kindred = append(kindred, crowds(partition, 2, func(seg manifest.Segment) kin { return kinOf(t, seg) })...)
	}
	for _, group := range kindred {
		due = append(due, crowds(group, tierFull, func(seg manifest.Segment) int { return bits.Len64(uint64(seg.Bytes)) / tierBits })...)
	}
	if len(due) == 0 {
		due = remnants(kindred, active)
	}
	var rows, bytes int64
	for i, group := range due {
		for n, seg := range group {
			if rows, bytes = rows+seg.Rows, bytes+seg.Bytes; n >= 2 && !s.fits(rows, bytes, 1) {
				return append(due[:i], group[:n])
			}
		}
		if !s.fits(rows, bytes, 1) {
			return due[:i+1]
		}
	}
	return due
}

// crowds returns the sets of at least n segments that have one key.
func crowds[K comparable](segments []manifest.Segment, n int, key func(manifest.Segment) K) [][]manifest.Segment {
	return slices.DeleteFunc(groupBy(segments, key), func(group []manifest.Segment) bool { return len(group) < n })
}

// remnants returns the part-filled tiers of the partitions that writes have left, which would
// otherwise stay for ever, once merging them saves as many segments as a full tier has.
func remnants(kindred [][]manifest.Segment, active []query.Interval) (due [][]manifest.Segment) {
	saved := 0
	for _, group := range kindred {
		if overlaps(active, group[0].Partition) {
			continue
		}
		slices.SortStableFunc(group, func(a, b manifest.Segment) int { return cmp.Compare(b.Bytes, a.Bytes) })
		// A segment is rewritten only to grow by half, so a trickle of late rows stays cheap.
		for len(group) > 1 && group[0].Bytes > 2*total(group[1:], bytesOf) {
			group = group[1:]
		}
		if len(group) > 1 {
			due, saved = append(due, group), saved+len(group)-1
		}
	}
	if saved < tierFull {
		return nil
	}
	return due
}
