package sql

import (
	"cmp"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/theta"
)

// plainAggregator names the aggregator that merges a column, if that is a metric in the table being
// written or else in the one that it is copied from.
func (m *mapping) plainAggregator(c output) string {
	table, name := m.stored, c.name
	if _, exists := storedType(table, name); !exists && !m.rows.grouped {
		table = m.source
		name, _ = c.term.expr.Column()
	}
	at := slices.IndexFunc(table.Schema.Metrics, func(metric query.Expr) bool { return metric.Name() == name })
	switch {
	case at < 0:
		return ""
	case table.Schema.Metrics[at].Op == "count":
		return "sum"
	}
	return table.Schema.Metrics[at].Op
}

func (m *mapping) metric(c output) query.Expr {
	t := c.term
	var call query.Expr
	switch op := m.plainAggregator(c); {
	case m.rollup && t.aggregated:
		call = m.deferred(c)
	case t.within != nil && !t.aggregated && t.typ.Kind == column.Sketch:
		return m.withWidth(c, query.Call(t.typ.Sketch.Family, m.input(c.name, t.within.expr)).FromSketches())
	case t.typ.Kind == column.Sketch:
		return m.merging(c, query.Call(t.typ.Sketch.Family, m.input(c.name, t.expr)))
	case op == "first" || op == "last":
		call = query.Call(op, m.input(c.name, t.expr), query.Time())
	case op == "sum" || op == "min" || op == "max":
		call = query.Call(op, m.input(c.name, t.expr))
	default:
		m.fail(c.at, "column %.80q of the table holds sketches, but this is %s", c.name, t.describe())
	}
	switch {
	case t.merges:
		return m.merging(c, call)
	case t.typ.Kind == column.Sketch:
		return m.withWidth(c, call)
	case call.Op != "count":
		return call.Typed(m.kindOf(c))
	}
	return call
}

// deferred returns an aggregate as the writer runs it, over inputs that the load's query computes.
func (m *mapping) deferred(c output) query.Expr {
	call := c.term.expr
	args := slices.Clone(call.Args)
	for i, arg := range args {
		name, isColumn := arg.Column()
		if !isColumn && call.Filter != nil { // the filter may guard it against an error
			arg = query.Call("case", *call.Filter, arg)
		}
		if i == 1 && (call.Op == "first" || call.Op == "last") { // rows added from Go have only their own time
			args[i] = query.Call("coalesce", m.input(c.name+"_time", arg), query.Time())
		} else {
			args[i] = m.input(cmp.Or(name, c.name), arg)
		}
	}
	if call.Args = args; call.Filter != nil {
		filter := m.input(c.name+"_filter", *call.Filter)
		call.Filter = &filter
	}
	return call
}

// merging gives a metric that reads finished sketches their size and hashing, which the writer cannot see ahead.
func (m *mapping) merging(c output, call query.Expr) query.Expr {
	sketch := c.term.typ.Sketch
	_, exists := storedType(m.stored, c.name)
	switch {
	case exists || sketch.Family == hyperUniqueFamily:
	case sketch.Family == thetaFamily && sketch.Size == theta.ExactSize:
		call = call.Exact()
	default:
		call = call.Size(sketch.Size)
	}
	if sketch.Format != "" {
		call = call.With("format", sketch.Format)
	}
	switch {
	case sketch.Family == quantilesFamily:
		return call
	case sketch.Hashing == column.HashUnknown:
		call = call.FromSketches()
	default:
		call = call.Hashing(sketch.Hashing)
	}
	if sketch.Family == tupleFamily {
		call = call.With("width", sketch.Width)
	}
	return call
}

// withWidth lets serialised tuple sketches have as many values as the table's column.
func (m *mapping) withWidth(c output, call query.Expr) query.Expr {
	if stored, _ := storedType(m.stored, c.name); call.Op == tupleFamily && len(call.Args) == 1 {
		return call.With("width", max(stored.Sketch.Width, 1))
	}
	return call
}
