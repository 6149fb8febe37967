package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/hyperunique"
	"github.com/ogham/ogham/sketchcol/theta"
)

// Exact is the Size that keeps every stored hash.
const Exact = theta.ExactSize

// largestTuple stands in for Exact in a tuple sketch, which has no exact mode.
const largestTuple = 1 << 26

// Scope is what every question has: the ids to count, and the rows to find them in.
type Scope struct {
	Table string
	// IDs is a Theta or tuple column, or a dimension that holds the ids themselves. Uniques also takes
	// HLL and hyperUnique columns, and ABTest only a tuple column.
	IDs string
	// Filter, unless zero, keeps some rows. History is of those rows too.
	Filter query.Expr
	// Interval, unless zero, is the time to report on.
	Interval query.Interval
	// Size is how many hashes to keep of each set: a power of two, or Exact. Zero selects the column's
	// own. A larger one narrows the bounds, as far as the stored rows are not themselves samples.
	Size int
}

// Error is a fault in a question, rather than in the store.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func refuse(format string, args ...any) error { return &Error{fmt.Errorf(format, args...)} }

// source is a scope whose table has been found.
type source struct {
	Scope
	store ogham.Querier
	table *ogham.TableInfo
}

func (s Scope) open(ctx context.Context, store ogham.Querier) (*source, error) {
	if s.Table == "" || s.IDs == "" {
		return nil, refuse("a question needs a table and its column of ids")
	}
	if s.Interval == (query.Interval{}) {
		s.Interval = query.AllTime
	}
	if s.Interval = s.Interval.Intersect(query.AllTime); s.Interval.IsEmpty() {
		return nil, refuse("the interval holds no time")
	}
	table, err := store.Inspect(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	src := &source{s, store, table}
	return src, src.checkEdges([]int64{s.Interval.Start, s.Interval.End})
}

func (s *source) column(name string) (column.Type, error) {
	var names []string
	for _, field := range s.table.Columns {
		if field.Name == name {
			return field.Type, nil
		}
		names = append(names, field.Name)
	}
	return column.Type{}, refuse("table %q has no column %.200q%s", s.Table, name, spell.Hint(name, names))
}

// isRegisters reports whether a column's sketches can be united, but not intersected.
func isRegisters(t column.Type) bool {
	return t.Sketch.Family == hll.Name || t.Sketch.Family == hyperunique.Name
}

// sets returns the aggregator that gives a column's ids as samples, which can be intersected.
func (s *source) sets(name string) (query.Expr, error) {
	t, err := s.column(name)
	if err != nil {
		return query.Expr{}, err
	}
	sets := query.Theta(name)
	isDimension := slices.ContainsFunc(s.table.Schema.Dimensions, func(d ogham.Dimension) bool { return d.Name == name })
	switch {
	case t.Sketch.Family == "tuple":
		sets = query.Tuple(name)
	case isRegisters(t):
		return sets, refuse("column %q holds %s sketches, which cannot be intersected: name a Theta or tuple column", name, t.Sketch.Family)
	case t.Sketch.Family != "theta" && !isDimension:
		return sets, refuse("column %q is a %s that holds no ids: name a Theta or tuple column, or a dimension", name, t)
	}
	switch {
	case s.Size == 0:
		return sets, nil
	case s.Size != Exact:
		return sets.Size(s.Size), nil
	case t.Sketch.Family == "tuple":
		return sets.Size(largestTuple), nil
	}
	return sets.Exact(), nil
}

// rows starts a query of the scope's rows.
func (s *source) rows() query.Query {
	return query.From(s.Table).Where(s.Filter).During(s.Interval)
}

// byValue starts a query with a row for each value of a dimension.
func (s *source) byValue(dimension string) (query.Query, error) {
	t, err := s.column(dimension)
	if err == nil && t.Kind == column.Sketch {
		err = refuse("column %q is a %s, not a dimension", dimension, t)
	}
	return s.rows().GroupBy(dimension), err
}

// valuesOf returns the keys of a byValue query, as text.
func valuesOf(result *ogham.Result) (values []string) {
	for _, batch := range result.Batches {
		for row := range batch.Len {
			values = append(values, string(batch.Vectors[0].AppendText(nil, row)))
		}
	}
	return values
}

// scan runs a question's one query.
func (s *source) scan(ctx context.Context, q query.Query) (*ogham.Result, error) {
	if _, err := s.store.Describe(q); err != nil {
		return nil, &Error{err} // Inspect has read the table, so it is the filters or the size that are at fault
	}
	return s.store.Query(ctx, q)
}

// checkEdges refuses ascending times of which one lies inside a rolled-up row. The row's ids would
// all be counted on one side, and the answer would look right.
func (s *source) checkEdges(edges []int64) error {
	compiled := map[query.Granularity]*calendar.Buckets{}
	for _, segment := range s.table.Segments {
		rollup := compiled[segment.Rollup]
		if rollup == nil {
			var err error
			if rollup, err = calendar.Compile(segment.Rollup); err != nil {
				return errors.Join(ogham.ErrCorrupt, err)
			}
			compiled[segment.Rollup] = rollup
		}
		end := min(rollup.Next(segment.Span.End-1), segment.Partition.End)
		for at, _ := slices.BinarySearch(edges, segment.Span.Start+1); at < len(edges) && edges[at] < end; at++ {
			if rollup.Floor(edges[at]) != edges[at] {
				return refuse("table %q is rolled up by %s, so its rows cannot be parted at %s: choose an interval, period and zone that keep those buckets whole",
					s.Table, segment.Rollup, calendar.FormatISO(edges[at], nil))
			}
		}
	}
	return nil
}
