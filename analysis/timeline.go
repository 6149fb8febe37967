package analysis

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// Period is one bucket of time, in its zone.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// Partial says that the period may be missing events: the interval cuts it, the table starts within
	// it, or it is unfinished. It is unfinished until it is past and the table has a later row.
	Partial bool `json:"partial,omitzero"`
}

// timeline is the periods that a question reports on: those of its interval, from the table's first
// row to its last. Periods without rows are among them.
type timeline struct {
	*source
	period  query.Granularity
	buckets *calendar.Buckets
	// edges has the start of each period, and the end of the last.
	edges []int64
	// since is where history starts.
	since int64
}

func (s *source) timeline(period query.Granularity, since time.Time, most int) (*timeline, error) {
	if period.Period == "" || period.Period == query.All.Period {
		return nil, refuse("the question needs a period, such as a day or a week")
	}
	buckets, err := calendar.Compile(period)
	if err != nil {
		return nil, &Error{err}
	}
	t := &timeline{source: s, period: period, buckets: buckets, since: query.AllTime.Start}
	if !since.IsZero() {
		t.since = since.UnixMilli()
		if s.Interval.Start == query.AllTime.Start {
			s.Interval.Start = t.since
		}
		if t.since > s.Interval.Start || s.Interval.IsEmpty() {
			return nil, refuse("history must start no later than the interval does")
		}
	}
	shown := s.Interval.Intersect(s.table.Span)
	if shown.IsEmpty() {
		return t, nil
	}
	for t.edges = []int64{buckets.Floor(shown.Start)}; t.end() < shown.End; t.edges = append(t.edges, buckets.Next(t.end())) {
		if len(t.edges) > most {
			return nil, refuse("%s holds more than %d periods of %s: give a shorter interval or a longer period", shown, most, period)
		}
	}
	if t.at(0).Year() < 0 || t.at(t.len()).Year() > 9999 { // which JSON's times cannot hold
		return nil, refuse("the periods must lie in the years 0 to 9999: give an interval or a shorter period")
	}
	// An outer edge beyond the interval parts no rows.
	inner := slices.DeleteFunc(slices.Clone(t.edges), func(edge int64) bool { return edge < s.Interval.Start || edge > s.Interval.End })
	return t, s.checkEdges(slices.Insert(inner, 0, t.since))
}

func (t *timeline) len() int { return max(len(t.edges)-1, 0) }

func (t *timeline) end() int64 { return t.edges[len(t.edges)-1] }

func (t *timeline) at(edge int) time.Time {
	return time.UnixMilli(t.edges[edge]).In(t.buckets.Location())
}

// finished returns the time up to which no event is missing. The last row's own bucket may still be filling.
func (t *timeline) finished() int64 {
	return min(t.Interval.End, t.table.Span.End-1, time.Now().UnixMilli())
}

func (t *timeline) periods() []Period {
	periods := make([]Period, t.len())
	whole := t.Interval.Intersect(query.Interval{Start: t.table.Span.Start, End: t.finished()})
	for i := range periods {
		bucket := query.Interval{Start: t.edges[i], End: t.edges[i+1]}
		periods[i] = Period{t.at(i), t.at(i + 1), !whole.Covers(bucket)}
	}
	return periods
}

// series is a result with a row for each period that has data, history included, in order of time.
// When the interval starts within a period, that period has a row for each side of the start.
type series struct {
	*ogham.Result
	// starts has the start of each row's period.
	starts []int64
	// history is the number of rows that come before the interval.
	history int
}

// span is the rows of a series from one up to another.
type span struct{ from, to int }

// read scans from a time to the end of the periods. The outputs are the result's first fields.
func (t *timeline) read(ctx context.Context, from int64, outputs ...any) (*series, error) {
	q := query.From(t.Table).Where(t.Filter).Select(outputs...).GroupBy(query.Bucket(t.period))
	if t.len() == 0 {
		result, err := t.scan(ctx, q.Where(query.Lit(false))) // a faulty filter is still an error
		return &series{Result: result}, err
	}
	cut := max(from, t.edges[0], t.table.Span.Start) < t.Interval.Start && t.edges[0] < t.Interval.Start
	if cut {
		q = q.GroupBy(query.During(t.Interval).As("inside"))
	}
	result, err := t.scan(ctx, q.During(query.Interval{Start: from, End: min(t.Interval.End, t.end())}))
	if err != nil {
		return nil, err
	}
	s := &series{Result: result}
	for _, batch := range result.Batches {
		for row, start := range batch.Vectors[len(outputs)].Longs[:batch.Len] {
			if s.starts = append(s.starts, start); start < t.edges[0] || cut && batch.Vectors[len(outputs)+1].Longs[row] == 0 {
				s.history++
			}
		}
	}
	return s, nil
}

// between returns the rows of the periods that start from one time up to another.
func (s *series) between(start, end int64) span {
	first := func(at int64) int { return sort.Search(len(s.starts), func(i int) bool { return s.starts[i] >= at }) }
	return span{first(start), first(end)}
}

// inside returns the row of period i within the interval, as a span of one row or none.
func (s *series) inside(t *timeline, i int) span {
	rows := s.between(t.edges[i], t.edges[i+1])
	return span{max(rows.from, s.history), rows.to}
}
