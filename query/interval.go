package query

import (
	"cmp"
	"slices"
	"time"
)

// Interval is the time from Start up to, but not including, End, in milliseconds since 1970 UTC.
type Interval struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// AllTime covers every time that a row can have.
var AllTime = Interval{-1 << 62, 1 << 62}

// Span returns the interval from start up to end.
func Span(start, end time.Time) Interval { return Interval{start.UnixMilli(), end.UnixMilli()} }

// IsEmpty reports whether no time lies in the interval.
func (i Interval) IsEmpty() bool { return i.Start >= i.End }

// Intersect returns the time that lies in both intervals.
func (i Interval) Intersect(other Interval) Interval {
	return Interval{max(i.Start, other.Start), min(i.End, other.End)}
}

// Overlaps reports whether some time lies in both intervals.
func (i Interval) Overlaps(other Interval) bool { return !i.Intersect(other).IsEmpty() }

// Covers reports whether all of other lies in i.
func (i Interval) Covers(other Interval) bool { return i.Start <= other.Start && other.End <= i.End }

// Hull returns the shortest interval that covers both.
func (i Interval) Hull(other Interval) Interval {
	switch {
	case i.IsEmpty():
		return other
	case other.IsEmpty():
		return i
	}
	return Interval{min(i.Start, other.Start), max(i.End, other.End)}
}

func (i Interval) String() string {
	return literalText(time.UnixMilli(i.Start)) + "/" + literalText(time.UnixMilli(i.End))
}

// Condense returns the same times as intervals that are in order, apart and not empty.
func Condense(intervals []Interval) []Interval {
	sorted := slices.SortedFunc(slices.Values(intervals), func(a, b Interval) int { return cmp.Compare(a.Start, b.Start) })
	var joined []Interval
	for _, interval := range sorted {
		if last := len(joined) - 1; last >= 0 && interval.Start <= joined[last].End {
			joined[last] = joined[last].Hull(interval)
		} else if !interval.IsEmpty() {
			joined = append(joined, interval)
		}
	}
	return joined
}
