package sql

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/catalog"
)

func aggregating(r rule) rule {
	r.aggregate = true
	return r
}

func aggregateRules() map[string]rule {
	return map[string]rule{
		"COUNT":       aggregating(special("[x]", countRows)),
		"SUM":         aggregating(plain("x", func(c *call) term { return c.aggregate("sum", nil, c.number(0)) })),
		"AVG":         aggregating(plain("x", average)),
		"MIN":         aggregating(plain("x", extreme("min"))),
		"MAX":         aggregating(plain("x", extreme("max"))),
		"ANY_VALUE":   aggregating(plain("x[, maxBytes[, aggregateLists]]", extreme("min"))),
		"EARLIEST":    aggregating(plain("x[, maxBytes]", byRowTime("first"))),
		"LATEST":      aggregating(plain("x[, maxBytes]", byRowTime("last"))),
		"EARLIEST_BY": aggregating(plain("x, t[, maxBytes]", byGivenTime("first"))),
		"LATEST_BY":   aggregating(plain("x, t[, maxBytes]", byGivenTime("last"))),
	}
}

func (s scope) aggregate(e *syntax.Expr, r rule) term {
	if s.barred != "" {
		s.fail(e.At, "%s is an aggregate, which cannot be used in %s", e.Name, s.barred)
	}
	if e.Distinct && e.Name != "COUNT" && e.Name != "MIN" && e.Name != "MAX" {
		s.refuse(e.At, "%s(DISTINCT ...) is not supported: select the distinct values in a subquery", e.Name)
	}
	c, args := s.rows("another aggregate").newCall(e), e.Args
	c.filter = s.rows("FILTER").condition(e.Filter)
	if e.Name == "COUNT" && len(args) == 1 && args[0].Kind == syntax.Star {
		args = nil
	}
	return c.run(r, args)
}

// options are an aggregator's settings.
type options map[string]any

// aggregate calls one of the engine's aggregators under the call's filter. The engine checks it, and gives its type.
func (c *call) aggregate(op string, settings options, args ...term) term {
	t, _ := c.combine(op, anys(args))
	for option, value := range settings {
		t.expr = t.expr.With(option, value)
	}
	t.expr = t.expr.Where(c.filter.expr)
	c.include(&t, c.filter)
	if c.err != nil {
		return literal(nil)
	}
	env := aggregate.Call{Hashing: c.scope.input.origin.hashing}
	for _, arg := range args {
		name, isColumn := arg.expr.Column()
		if !isColumn {
			name = "the argument of " + c.name
		}
		env.Args = append(env.Args, column.Field{Name: name, Type: arg.typ})
	}
	aggregator, err := catalog.Bind(t.expr, env)
	if !c.check(c.at, err) {
		return literal(nil)
	}
	if t.typ, t.aggregated, t.loose = aggregator.State, true, nil; aggregator.Finish != nil {
		t.typ = aggregator.Result
	}
	return t
}

func countRows(c *call) term {
	switch {
	case c.tree.Distinct && len(c.args) == 0:
		c.fail(c.at, "COUNT(DISTINCT ...) needs a column")
	case c.tree.Distinct && c.args[0].typ.Kind == column.Sketch:
		return approximateCount(c)
	case c.tree.Distinct:
		return c.aggregate("count_distinct", nil, c.plain(0))
	case len(c.args) == 1:
		return c.countOf(c.args[0])
	}
	return c.aggregate("count", nil)
}

// countOf counts the rows in which a term is not null.
func (c *call) countOf(x term) term {
	present, narrowed := c.apply("not", c.apply("is_null", x)), *c
	switch {
	case present.value() == true || x.typ.Kind == column.Sketch:
	case c.filter.expr.IsZero():
		narrowed.filter = present
	default:
		narrowed.filter = c.apply("and", c.filter, present)
	}
	return narrowed.aggregate("count", nil)
}

// average adds doubles, so that it cannot overflow. Text that is no number is left out of the count too.
func average(c *call) term {
	x := c.number(0)
	if x.is(column.String) {
		x = c.cast(x, column.Double)
	}
	return c.apply("div", c.aggregate("sum", options{"type": column.Double.String()}, x), c.countOf(x))
}

func extreme(op string) func(*call) term {
	return func(c *call) term { return c.aggregate(op, nil, c.args[0]).as(c.args[0].form) }
}

func byRowTime(op string) func(*call) term {
	return func(c *call) term {
		at, found := c.find(c.scope.input.columns, syntax.Name{At: c.at, Text: column.TimeName})
		if input := c.scope.input; !found && input.query.Table != "" {
			at = columnTerm(column.TimeName, column.Type{Kind: column.Time})
		} else if !at.is(column.Time) {
			c.fail(c.at, "%s needs a TIMESTAMP column called %s: use %s_BY to name another", c.name, column.TimeName, c.name)
		}
		return c.aggregate(op, nil, c.args[0], at).as(c.args[0].form)
	}
}

func byGivenTime(op string) func(*call) term {
	return func(c *call) term {
		x := c.args[0]
		if x.typ.Stamped { // a value that is itself a first or a last would bring its own time
			x = c.apply("case", true, x)
		}
		return c.aggregate(op, nil, x, c.time(1)).as(c.args[0].form)
	}
}
