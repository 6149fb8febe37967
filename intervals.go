package ogham

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// The functions here take and return condensed lists of intervals.

func intersect(a, b []query.Interval) (both []query.Interval) {
	for len(a) > 0 && len(b) > 0 {
		if shared := a[0].Intersect(b[0]); !shared.IsEmpty() {
			both = append(both, shared)
		}
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

func subtract(from, gaps []query.Interval) []query.Interval {
	var outside []query.Interval
	start := query.AllTime.Start
	for _, gap := range gaps {
		outside, start = append(outside, query.Interval{Start: start, End: gap.Start}), gap.End
	}
	return intersect(from, append(outside, query.Interval{Start: start, End: query.AllTime.End}))
}

func overlaps(intervals []query.Interval, other query.Interval) bool {
	return slices.ContainsFunc(intervals, other.Overlaps)
}

func covers(intervals []query.Interval, other query.Interval) bool {
	return slices.ContainsFunc(intervals, func(i query.Interval) bool { return i.Covers(other) })
}

func timesOf(segments []manifest.Segment, of func(manifest.Segment) query.Interval) []query.Interval {
	intervals := make([]query.Interval, len(segments))
	for i, seg := range segments {
		intervals[i] = of(seg)
	}
	return query.Condense(intervals)
}

func partitionOf(seg manifest.Segment) query.Interval { return seg.Partition }

// checkIntervals condenses a caller's intervals. An empty one is a mistake, and dropping it could
// leave a list of none, which means all time.
func checkIntervals(intervals []query.Interval) ([]query.Interval, error) {
	for _, interval := range intervals {
		if interval.Intersect(query.AllTime).IsEmpty() {
			return nil, fmt.Errorf("the interval %s holds no time: its end must follow its start", interval)
		}
	}
	return intersect(query.Condense(intervals), []query.Interval{query.AllTime}), nil
}
