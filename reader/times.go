package reader

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// intersect returns the times in both lists, each of which is condensed.
func intersect(a, b []query.Interval) []query.Interval {
	var both []query.Interval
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

// timesPassing returns intervals outside which a filter is never true.
func timesPassing(filter query.Expr) []query.Interval {
	passing := []query.Interval{query.AllTime}
	switch filter.Op {
	case "and":
		for _, arg := range filter.Args {
			passing = intersect(passing, timesPassing(arg))
		}
	case "or":
		passing = nil
		for _, arg := range filter.Args {
			passing = append(passing, timesPassing(arg)...)
		}
		passing = query.Condense(passing)
	default:
		if test, ok := comparisonOf(filter); ok && test.column == column.TimeName {
			if low, high, ok := test.integers(); ok {
				passing = intersect(passing, []query.Interval{{Start: low, End: min(high, math.MaxInt64-1) + 1}})
			}
		}
	}
	return passing
}

// bucketOf returns the granularity of an expression that is the time column, or a bucket of it.
func bucketOf(e query.Expr) (granularity query.Granularity, ok bool) {
	if e.Op == "time_floor" && len(e.Args) == 2 {
		if granularity, ok = e.Args[1].Value.(query.Granularity); !ok {
			return granularity, false
		}
		e = e.Args[0]
	}
	name, ok := e.Column()
	return granularity, ok && name == column.TimeName
}

// bucketsIn returns the granularities at which the expressions cut the time column.
func bucketsIn(exprs []query.Expr) []query.Granularity {
	var found []query.Granularity
	for _, e := range exprs {
		e.Walk(func(e query.Expr) bool {
			if g, ok := bucketOf(e); ok && !g.IsZero() && !slices.Contains(found, g) {
				found = append(found, g)
			}
			return true
		})
	}
	return found
}

// checkRollups refuses buckets that would misdate rolled-up rows.
func (p *Plan) checkRollups(segments []*segment.Segment) error {
	if len(p.buckets) == 0 {
		return nil
	}
	err := p.checkSpans(segments, (*segment.Segment).Span)
	if err == nil || p.visible == nil {
		return err
	}
	// Hidden rows must not fail the query, nor lend their times to its error.
	visible := map[*segment.Segment]query.Interval{}
	for _, seg := range segments {
		s := selector{ctx: context.Background(), plan: p}
		if err := s.visit(piece{part: part{seg: seg}, to: seg.Rows()}, func(*mask) error { return nil }); err != nil {
			return err
		}
		visible[seg] = s.summary.Span
	}
	return p.checkSpans(segments, func(seg *segment.Segment) query.Interval { return visible[seg] })
}

func (p *Plan) checkSpans(segments []*segment.Segment, spanOf func(*segment.Segment) query.Interval) error {
	spans := map[query.Granularity]query.Interval{}
	var rollups []query.Granularity
	for _, seg := range segments {
		rollup := seg.Meta().Rollup
		if _, seen := spans[rollup]; !seen {
			rollups = append(rollups, rollup)
		}
		for _, interval := range p.reach {
			spans[rollup] = spans[rollup].Hull(interval.Intersect(spanOf(seg)))
		}
	}
	for _, rollup := range rollups {
		for _, granularity := range p.buckets {
			if err := calendar.CheckFit(granularity, rollup, spans[rollup]); err != nil {
				return err
			}
		}
	}
	return nil
}

func integerOf(value any) (int64, bool) {
	if t, ok := value.(time.Time); ok {
		return t.UnixMilli(), true
	}
	n, ok := value.(int64)
	return n, ok
}
