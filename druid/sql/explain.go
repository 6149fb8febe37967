package sql

import (
	"context"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// steps is a plan for people: a row for each step, with its name and its detail.
type steps [][]any

func (s *steps) add(step, format string, args ...any) {
	*s = append(*s, []any{step, fmt.Sprintf(format, args...)})
}

func textFields(names ...string) []column.Field {
	fields := make([]column.Field, len(names))
	for i, name := range names {
		fields[i] = column.Field{Name: name, Type: column.Type{Kind: column.String}}
	}
	return fields
}

// explain returns the statement that lists a query's steps, and then some more.
func (p *planner) explain(at int, o *origin, q query.Query, more steps) *Statement {
	var plan steps
	plan.add("read", "%s", p.describeRead(at, o, q))
	plan.addQuery(q)
	batch, err := batchOf(textFields("STEP", "DETAIL"), append(plan, more...))
	if !p.checkStore(err) {
		return nil
	}
	return p.newStatement(newRelation("", p.inMemory("", batch)).columns, func(_ context.Context, yield func(*column.Batch) error) error {
		return yield(batch)
	})
}

func (p *planner) describeRead(at int, o *origin, q query.Query) string {
	if o.store == nil {
		return o.description
	}
	plan, err := o.prepare(q)
	if !p.check(at, err) {
		return ""
	}
	table, err := o.store.Inspect(p.ctx, o.table)
	if !p.checkStore(err) {
		return ""
	}
	read := 0
	for _, segment := range table.Segments {
		if plan.Reads(segment.Span) {
			read++
		}
	}
	return fmt.Sprintf("table %q: %d of %d segments", o.table, read, len(table.Segments))
}

func (s *steps) addQuery(q query.Query) {
	if q.Source != nil {
		s.addQuery(*q.Source)
	}
	s.addTests("where", q.Filter)
	for _, key := range q.Keys {
		s.add("group by", "%s", key)
	}
	s.addTests("having", q.Condition)
	for _, order := range q.Order {
		s.add("order by", "%s%s%s", order.By, map[bool]string{true: " descending"}[order.Descending],
			map[query.NullOrder]string{query.NullsFirst: ", nulls first", query.NullsLast: ", nulls last"}[order.Nulls])
	}
	if q.Skip > 0 {
		s.add("offset", "%d", q.Skip)
	}
	if q.MaxRows != nil {
		s.add("limit", "%d", *q.MaxRows)
	}
	for _, output := range q.Outputs {
		s.addNamed("select", output)
	}
}

func (s *steps) addNamed(step string, e query.Expr) {
	if name, _ := e.Column(); name == e.Name() {
		s.add(step, "%s", e)
	} else {
		s.add(step, "%s as %q", e, e.Name())
	}
}

func (s *steps) addTests(step string, filter query.Expr) {
	if filter.Op == "and" {
		for _, test := range filter.Args {
			s.addTests(step, test)
		}
	} else if !filter.IsZero() {
		s.add(step, "%s", filter)
	}
}
