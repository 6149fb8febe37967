package reader

import (
	"cmp"
	"context"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// Summary describes the rows that a query read.
type Summary struct {
	// Span runs from the first to just after the last stored time within the query's intervals.
	// Unless the query fills buckets or limits each first key, it may leave out rows that
	// the filter rules out. It is empty when there were no rows.
	Span query.Interval
	// RowsScanned counts the rows that pruning left for the query's filter to test.
	RowsScanned int64
}

func (s *Summary) add(other Summary) {
	s.Span = s.Span.Hull(other.Span)
	s.RowsScanned += other.RowsScanned
}

// selector finds the rows of pieces that a query reads, for one goroutine.
type selector struct {
	narrower
	ctx     context.Context
	plan    *Plan
	rows    mask
	unkept  selected
	times   *view
	summary Summary
}

// visit calls use with the rows of a piece that pass, if there are any, guarded against faults.
func (s *selector) visit(pc piece, use func(*mask) error) error {
	return pc.guard(func() error {
		if err := s.selectRows(pc); err != nil || s.rows.isEmpty() {
			return err
		}
		return use(&s.rows)
	})
}

// visitRuns is visit, but gives rows that lie in a few runs a run at a time, so that nothing looks at the rows between.
func (s *selector) visitRuns(pc piece, use func(*mask) error) error {
	return pc.guard(func() error {
		found, err := s.selectedIn(pc)
		if err != nil {
			return err
		} else if !found.runs.few {
			return use(&found.rows)
		}
		for _, run := range found.runs.all() {
			s.rows.fill(run.from, run.to)
			if err := use(&s.rows); err != nil {
				return err
			}
		}
		return nil
	})
}

// selectedIn filters a piece, unless it keeps its rows from an earlier pass.
func (s *selector) selectedIn(pc piece) (*selected, error) {
	found := cmp.Or(pc.kept, &s.unkept)
	if pc.kept == nil || !found.known {
		before := s.summary
		s.summary = Summary{}
		if err := s.selectRows(pc); err != nil {
			return nil, err
		}
		if found.runs.find(&s.rows, pc.from, pc.to); !found.runs.few {
			found.rows.slice(&s.rows, pc.from, pc.to)
		}
		found.summary, found.known, s.summary = s.summary, true, before
	}
	s.summary.add(found.summary)
	return found, s.ctx.Err()
}

func (s *selector) selectRows(pc piece) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.rows.fill(pc.from, pc.to)
	if !pc.inIntervals {
		if err := s.narrow(s.plan.during, pc.part, &s.rows); err != nil {
			return err
		}
	}
	if err := s.narrow(s.plan.visible, pc.part, &s.rows); err != nil {
		return err
	}
	if err := s.summarise(pc); err != nil {
		return err
	}
	return s.narrow(s.plan.filter, pc.part, &s.rows)
}

func (s *selector) summarise(pc piece) error {
	count := pc.to - pc.from
	whole := pc.inIntervals && s.plan.visible == nil
	if !whole {
		count = s.rows.count()
	}
	s.summary.RowsScanned += int64(count)
	switch {
	case count == 0 || s.plan.times == nil:
		return nil
	case pc.seg != nil && pc.seg.TimeSorted():
		ends := []uint32{uint32(s.rows.first(pc.from)), uint32(s.rows.last())}
		return s.noteTimes(pc.part, column.Selection{From: pc.from, To: pc.to, Picked: ends})
	case pc.seg != nil && whole:
		s.summary.Span = s.summary.Span.Hull(pc.seg.Span())
		return nil
	}
	return s.picker.each(&s.rows, pc.from, pc.to, func(rows column.Selection) error { return s.noteTimes(pc.part, rows) })
}

func (s *selector) noteTimes(p part, rows column.Selection) error {
	times, err := s.timesOf(p, rows)
	if err != nil {
		return err
	}
	for i, t := range times.Longs[:times.Values()] {
		if !times.IsNull(i) {
			s.summary.Span = s.summary.Span.Hull(query.Interval{Start: t, End: t + 1})
		}
	}
	return nil
}

func (s *selector) timesOf(p part, rows column.Selection) (*column.Vector, error) {
	if s.times == nil {
		s.times = newView(s.plan.input, s.plan.times)
	}
	s.times.start(p, rows)
	return s.times.eval(0)
}
