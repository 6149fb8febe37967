package ogham

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
)

// Drop removes the rows in some intervals, and returns their number. A segment that an interval cuts
// through is rewritten. An interval that would cut through a rolled-up row is an error.
func (t *Table) Drop(ctx context.Context, intervals ...query.Interval) (rows int64, err error) {
	if len(intervals) == 0 {
		return 0, errors.New("there are no intervals to drop: give query.AllTime for every row")
	}
	if intervals, err = checkIntervals(intervals); err != nil {
		return 0, err
	}
	r := clearance{intervals: intervals}.revision(t.store, t.name)
	err = t.revise(ctx, "drop", r)
	return r.rows(), err
}

// DropBefore removes the rows whose events all came before a time, and returns their number. A row
// whose rollup bucket runs past that time stays.
func (t *Table) DropBefore(ctx context.Context, cutoff time.Time) (rows int64, err error) {
	before := func(end int64) []query.Interval { return []query.Interval{{Start: query.AllTime.Start, End: end}} }
	end, err := millisOf(cutoff)
	if err != nil {
		return 0, err
	}
	r := &revision{revise: func(ctx context.Context, stored *manifest.Table, inputs []manifest.Segment) (outcome, error) {
		start, _, err := bucketAround(inputs[0], end)
		if err != nil {
			return outcome{}, err
		}
		return t.store.clear(ctx, stored, inputs[0], before(start))
	}}
	err = t.revise(ctx, "drop", r)
	return r.rows(), err
}

// Delete removes the stored rows for which a filter is true, and returns their number. Rows for
// which it is unknown, as a test of a null is, stay. As in a query, a test of time sees a rolled-up
// row's stored time, and takes or leaves the whole row.
func (t *Table) Delete(ctx context.Context, filter query.Expr) (rows int64, err error) {
	if filter.IsZero() {
		return 0, errors.New("deleting needs a filter: Drop removes every row of an interval")
	}
	stored, err := t.stored()
	if err != nil {
		return 0, err
	}
	plan, err := reader.Prepare(query.Query{Filter: filter}, t.store.source(stored), reader.Options{})
	if err != nil {
		return 0, err
	}
	r := &revision{revise: func(ctx context.Context, stored *manifest.Table, inputs []manifest.Segment) (outcome, error) {
		if !plan.Reads(inputs[0].Span) {
			return outcome{}, nil
		}
		return t.store.remove(ctx, stored, inputs[0], filter)
	}}
	err = t.revise(ctx, "delete", r)
	return r.rows(), err
}

// clearance is what must go from one table before a commit adds to it.
type clearance struct {
	ids       []string
	intervals []query.Interval
	// vacant is the time in which no row may be left.
	vacant []query.Interval
}

func (c clearance) revision(s *Store, table string) *revision {
	vacant := subtract(c.vacant, c.intervals)
	revise := func(ctx context.Context, t *manifest.Table, inputs []manifest.Segment) (outcome, error) {
		seg := inputs[0]
		if slices.Contains(c.ids, seg.ID) {
			return outcome{replaced: true, rows: seg.Rows}, nil
		}
		if err := s.checkVacant(ctx, t, seg, vacant); err != nil {
			return outcome{}, err
		}
		if err := s.checkCuts(ctx, t, seg, c.intervals); err != nil {
			return outcome{}, err
		}
		return s.clear(ctx, t, seg, c.intervals)
	}
	return &revision{table: table, revise: revise, cleared: c.intervals}
}

// bucketAround returns the rollup bucket that a time would fall in, in a segment.
func bucketAround(seg manifest.Segment, at int64) (start, end int64, err error) {
	if at <= seg.Span.Start || at >= seg.Until {
		return at, at, nil // no stored row straddles it
	}
	buckets, err := calendar.Compile(seg.Layout.Rollup)
	if err != nil {
		return 0, 0, err
	}
	return max(buckets.Floor(at), seg.Span.Start), min(buckets.Next(at), seg.Until), nil
}

// checkVacant refuses a segment that may hold an event of the intervals.
func (s *Store) checkVacant(ctx context.Context, t *manifest.Table, seg manifest.Segment, intervals []query.Interval) error {
	for _, interval := range intervals {
		if !interval.Overlaps(seg.Reach()) {
			continue
		}
		rows := seg.Rows
		start, _, err := bucketAround(seg, interval.Start)
		if err == nil && !interval.Covers(seg.Span) {
			rows, err = s.count(ctx, t, seg, query.During(query.Interval{Start: start, End: interval.End}))
		}
		if err != nil {
			return err
		}
		if rows > 0 {
			return &OccupiedError{Table: t.Name, Interval: interval.Intersect(seg.Partition.Hull(seg.Reach()))}
		}
	}
	return nil
}

// checkCuts refuses intervals with an end inside a stored row's bucket. That row's events lie on
// both sides, so keeping it would count some twice, and removing it would lose others.
func (s *Store) checkCuts(ctx context.Context, t *manifest.Table, seg manifest.Segment, intervals []query.Interval) error {
	for _, interval := range intervals {
		for _, edge := range []int64{interval.Start, interval.End} {
			start, end, err := bucketAround(seg, edge)
			if err != nil {
				return err
			} else if start == edge {
				continue
			}
			bucket := query.Interval{Start: start, End: end}
			if rows, err := s.count(ctx, t, seg, query.During(bucket)); err != nil {
				return err
			} else if rows > 0 {
				return fmt.Errorf("table %q has rows rolled up over %s (%s), and the interval %s cuts through them: move its end to an edge of that bucket",
					t.Name, bucket, seg.Layout.Rollup, interval)
			}
		}
	}
	return nil
}

// clear removes a segment's rows in some intervals. When that is all of them it reads nothing, so a damaged segment can go.
func (s *Store) clear(ctx context.Context, t *manifest.Table, seg manifest.Segment, intervals []query.Interval) (outcome, error) {
	switch {
	case !overlaps(intervals, seg.Span):
		return outcome{}, nil
	case covers(intervals, seg.Span):
		return outcome{replaced: true, rows: seg.Rows}, nil
	}
	return s.remove(ctx, t, seg, query.During(intersect(intervals, []query.Interval{seg.Span})...))
}

func (s *Store) remove(ctx context.Context, t *manifest.Table, seg manifest.Segment, filter query.Expr) (outcome, error) {
	rows, err := s.count(ctx, t, seg, filter)
	if err != nil || rows == 0 {
		return outcome{}, err
	}
	result := outcome{replaced: true, rows: rows}
	if rows < seg.Rows {
		inputs := []manifest.Segment{seg}
		result.outputs, err = s.rewrite(ctx, t, inputs, rewriting{schema: schemaOf(t, inputs), without: filter, rows: seg.Rows - rows})
	}
	return result, err
}
