package inspect

import (
	"cmp"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// Period sums up the segments of some stretch of time.
type Period struct {
	Interval query.Interval `json:"interval"`
	Segments int            `json:"segments"`
	Rows     int64          `json:"rows"`
	// Events is 0 unless it is known of every segment.
	Events int64 `json:"events,omitzero"`
	Bytes  int64 `json:"bytes"`
}

// Timeline gives a period for each partition that has rows, in order. If those are more than most,
// it joins the ones that start in one day, month, year, decade or century of UTC, whichever is first enough.
func Timeline(segments []ogham.SegmentInfo, most int) []Period {
	periods := make([]Period, len(segments))
	for i, s := range segments {
		periods[i] = Period{s.Partition, 1, s.Rows, s.Events, s.Bytes}
		if s.Partition.Start <= query.AllTime.Start {
			periods[i].Interval = s.Span
		}
	}
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.Interval.Start, b.Interval.Start) })
	periods = join(periods, func(start int64) int64 { return start })
	for _, g := range []query.Granularity{query.Day, query.Month, query.Year, {Period: "P10Y"}, {Period: "P100Y"}} {
		if buckets, err := calendar.Compile(g); err == nil && len(periods) > most {
			periods = join(periods, buckets.Floor)
		}
	}
	return periods
}

// join merges the neighbours that overlap, or whose starts have one key.
func join(periods []Period, key func(int64) int64) []Period {
	joined := []Period{}
	for _, p := range periods {
		n := len(joined)
		if n == 0 || !joined[n-1].Interval.Overlaps(p.Interval) && key(joined[n-1].Interval.Start) != key(p.Interval.Start) {
			joined = append(joined, p)
			continue
		}
		last := joined[n-1]
		joined[n-1] = Period{last.Interval.Hull(p.Interval), last.Segments + p.Segments, last.Rows + p.Rows, last.Events + p.Events, last.Bytes + p.Bytes}
		if last.Events == 0 || p.Events == 0 {
			joined[n-1].Events = 0
		}
	}
	return joined
}
