// Package reader is the scan engine: it prunes, filters, groups, merges and finishes.
//
// [Prepare] checks a query and binds it to a table's columns. The [Plan] then runs over segments in
// one step, or in two that different processes can take: Scan to a partial result, and Finish.
//
// A scan is cut into morsels by the data's layout alone. Workers take morsels, narrow a bit mask
// through the indexes, and pass batches of the rows that are left to the aggregators.
package reader

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// MaxNesting is how deep queries may be nested as sources.
const MaxNesting = 32

// Table describes the table that a query reads.
type Table struct {
	Name    string
	Exists  bool
	Columns []column.Field
	// Hashing is the rule for sketches built at query time.
	Hashing column.Hashing
	// Filter hides the rows for which it is not true, from results and summaries alike.
	Filter query.Expr
}

// Options bounds what a query may use.
type Options struct {
	Workers      int   // 0 means every core
	MemoryBudget int64 // bytes; 0 means no limit
}

// Plan is a checked query. It is immutable, and may be run any number of times, at once.
type Plan struct {
	query   query.Query
	options Options
	// source is the plan of the query that this one reads, or nil when it reads segments.
	source *Plan
	input  *scope
	fields []column.Field

	intervals []query.Interval // the query's, condensed
	reach     []query.Interval // the part of them that the filter can pass
	buckets   []query.Granularity
	times     *expr.Program // reads the time column, if the input has one

	// during, visible and filter narrow the rows in turn: by intervals, by the table's filter and by the query's.
	during, visible, filter *filter
	leaves                  int

	// One of these is set.
	grouping *grouping
	listing  *listing
}

// TableOf returns the name of the table that a query reads, through any sources.
func TableOf(q query.Query) string {
	for depth := 0; q.Source != nil && depth <= MaxNesting; depth++ {
		q = *q.Source
	}
	return q.Table
}

// Prepare checks a query against its table.
func Prepare(q query.Query, table Table, options Options) (*Plan, error) {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	return prepare(q, table, options, 0)
}

func prepare(q query.Query, table Table, options Options, depth int) (*Plan, error) {
	if depth > MaxNesting {
		return nil, fmt.Errorf("queries are nested more than %d deep", MaxNesting)
	}
	if err := errors.Join(checkShape(q), table.Filter.Check()); err != nil {
		return nil, err
	}
	p := &Plan{query: q, options: options, input: &scope{unknownIsNull: q.UnknownIsNull, hashing: table.Hashing}}
	var err error
	switch {
	case q.Source != nil:
		if p.source, err = prepare(*q.Source, table, options, depth+1); err != nil {
			return nil, err
		}
		p.input.name, p.input.fields = "the source query", p.source.fields
		table.Filter = query.Expr{}
	case !table.Exists && !q.UnknownIsNull:
		return nil, fmt.Errorf("there is no table %q", table.Name)
	default:
		p.input.name, p.input.fields = fmt.Sprintf("table %q", table.Name), withTime(table.Columns)
	}
	if err := p.planRows(table.Filter); err != nil {
		return nil, err
	}
	if aggregates(q) {
		err = p.planGrouping()
	} else {
		err = p.planListing()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func withTime(fields []column.Field) []column.Field {
	if slices.ContainsFunc(fields, func(f column.Field) bool { return f.Name == column.TimeName }) {
		return fields
	}
	return append([]column.Field{{Name: column.TimeName, Type: column.Type{Kind: column.Time}}}, fields...)
}

func checkShape(q query.Query) error {
	switch {
	case q.Source != nil && q.Table != "":
		return errors.New("a query reads a table or another query, not both")
	case q.Skip < 0 || q.MaxRows != nil && *q.MaxRows < 0:
		return errors.New("a limit or an offset cannot be negative")
	case q.LimitPerFirstKey && len(q.Keys) == 0:
		return errors.New("a limit for each value of the first key needs a key")
	case q.FillBuckets && len(q.Keys) != 1:
		return errors.New("empty buckets can be filled only when a time bucket is the one key")
	case slices.ContainsFunc(slices.Concat(q.Keys, q.Outputs, orderExprs(q)), query.Expr.IsZero):
		return errors.New("a key, an output or an order is an empty expression")
	}
	for _, e := range allExprs(q) {
		if err := e.Check(); err != nil {
			return err
		}
	}
	return nil
}

func allExprs(q query.Query) []query.Expr {
	return slices.Concat(q.Keys, q.Outputs, orderExprs(q), []query.Expr{q.Filter, q.Condition})
}

func orderExprs(q query.Query) []query.Expr {
	exprs := make([]query.Expr, len(q.Order))
	for i, order := range q.Order {
		exprs[i] = order.By
	}
	return exprs
}

// planRows plans which rows the query reads.
func (p *Plan) planRows(visible query.Expr) (err error) {
	q := p.query
	p.intervals = []query.Interval{query.AllTime}
	if len(q.Intervals) > 0 {
		p.intervals = intersect(p.intervals, query.Condense(q.Intervals))
		if p.during, err = p.planFilter(query.During(p.intervals...), p.input); err != nil {
			return err
		}
	}
	if p.reach = p.intervals; !p.needsSpan() {
		p.reach = intersect(p.intervals, timesPassing(q.Filter))
	}
	p.buckets = bucketsIn(allExprs(q))
	if t, _ := p.input.find(column.TimeName); t.Kind.Integral() {
		if p.times, err = p.input.compile(query.Time()); err != nil {
			return err
		}
	}
	// A table that lacks the columns of its filter shows no rows, rather than failing.
	lenient := *p.input
	lenient.unknownIsNull = true
	if p.visible, err = p.planFilter(visible, &lenient); err != nil {
		return err
	}
	p.filter, err = p.planFilter(q.Filter, p.input)
	return err
}

// needsSpan reports whether the result may have empty buckets. Those follow the stored times whatever
// the filter, so such a query cannot prune by it.
func (p *Plan) needsSpan() bool { return p.query.FillBuckets || p.query.LimitPerFirstKey }

// Fields returns the result's columns.
func (p *Plan) Fields() []column.Field { return slices.Clone(p.fields) }

// Reads reports whether a segment that spans these times can affect the result.
func (p *Plan) Reads(span query.Interval) bool {
	return slices.ContainsFunc(p.innermost().reach, span.Overlaps)
}

func (p *Plan) innermost() *Plan {
	for p.source != nil {
		p = p.source
	}
	return p
}
