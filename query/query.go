package query

import "slices"

// Query is one question. It aggregates when it has keys or calls an aggregator, and otherwise
// returns stored rows. Its methods return changed copies, so a Query can be shared and extended.
type Query struct {
	// Table or Source is what the query reads.
	Table  string
	Source *Query
	// Intervals limits the rows by time, counting a row once where they overlap. None means all time.
	Intervals []Interval
	Filter    Expr
	// Keys form the groups. A row whose key is a list joins the group of each value in it.
	Keys []Expr
	// Outputs are the result's columns. In an aggregating query they are expressions over keys and
	// aggregators. Otherwise none means every column.
	Outputs []Expr
	// Condition keeps only some groups. It and Order may also use an output's alias as a column.
	Condition Expr
	// Order sorts the result. Groups that tie, or have no order, come in the order of their keys.
	Order []Order
	// Skip drops the first rows, and MaxRows, unless nil, caps the rest.
	Skip    int
	MaxRows *int
	// LimitPerFirstKey sorts by the first key before Order, and applies Skip and MaxRows to each of
	// its values apart: the top ten of each day, say.
	LimitPerFirstKey bool
	// FillBuckets adds an empty group for each time bucket that has no rows, between the first and
	// the last stored time in Intervals. The only key must be a Bucket.
	FillBuckets bool
	// UnknownIsNull reads a column that the table lacks as null, and a missing table as empty.
	// Otherwise each is an error.
	UnknownIsNull bool
}

// Order is one step of a sort. A sketch sorts by its estimate, and a quantiles sketch by its count.
type Order struct {
	By         Expr
	Descending bool
	Nulls      NullOrder
}

// NullOrder says where nulls go in a sort.
type NullOrder uint8

// By default a null is the lowest value: first when ascending, last when descending.
const (
	NullsLowest NullOrder = iota
	NullsFirst
	NullsLast
)

// Asc sorts by a column, an alias or an expression, lowest first.
func Asc(by any) Order { return Order{By: asColumn(by)} }

// Desc sorts by a column, an alias or an expression, highest first.
func Desc(by any) Order { return Order{By: asColumn(by), Descending: true} }

// From starts a query of a table.
func From(table string) Query { return Query{Table: table} }

// FromQuery starts a query of another query's result.
func FromQuery(source Query) Query { return Query{Source: &source} }

// During adds intervals of time to read.
func (q Query) During(intervals ...Interval) Query {
	q.Intervals = slices.Concat(q.Intervals, intervals)
	return q
}

// Where keeps the rows for which the filter, and any given before, is true.
func (q Query) Where(filter Expr) Query {
	q.Filter = And(q.Filter, filter)
	return q
}

// GroupBy adds keys, and an output for each.
func (q Query) GroupBy(keys ...any) Query {
	q.Keys = slices.Concat(q.Keys, asColumns(keys))
	return q.Select(keys...)
}

// Select adds outputs.
func (q Query) Select(outputs ...any) Query {
	q.Outputs = slices.Concat(q.Outputs, asColumns(outputs))
	return q
}

// Having keeps the groups for which the condition, and any given before, is true.
func (q Query) Having(condition Expr) Query {
	q.Condition = And(q.Condition, condition)
	return q
}

// OrderBy adds steps to the sort.
func (q Query) OrderBy(order ...Order) Query {
	q.Order = slices.Concat(q.Order, order)
	return q
}

// Limit returns at most n rows.
func (q Query) Limit(n int) Query {
	q.MaxRows = &n
	return q
}

// Offset drops the first n rows.
func (q Query) Offset(n int) Query {
	q.Skip = n
	return q
}
