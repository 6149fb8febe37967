package sql

import (
	"context"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/query"
)

// Scope lowers lone SQL expressions over one row's columns. A fault in one is an *Error.
type Scope struct {
	// Columns are a table's, as Describe gives them. The time column need not be among them.
	Columns []column.Field
	// Open takes any other name for a field of raw input, whose type is not known until rows come.
	Open bool
	// Context holds context keys, such as sqlTimeZone.
	Context map[string]any
}

// Expression lowers an expression that has no aggregates. "AS name" after it becomes its alias.
func (s Scope) Expression(text string) (query.Expr, error) {
	return s.lower(text, func(s scope, item syntax.Item) query.Expr {
		t := s.lower(item.Expr)
		if t.isInterval() || t.form == arrayForm {
			s.fail(item.Expr.At, "%s cannot be a result", t.describe())
		}
		return t.expr.As(item.Alias.Text)
	})
}

// Filter lowers a condition, as WHERE does.
func (s Scope) Filter(text string) (query.Expr, error) {
	return s.lower(text, func(s scope, item syntax.Item) query.Expr {
		if item.Alias.Text != "" {
			s.fail(item.Alias.At, "a condition takes no name")
		}
		filter := s.condition(item.Expr).expr
		if t, _ := s.find(s.input.columns, syntax.Name{Text: column.TimeName}); t.is(column.Time) {
			return sharpen(filter, false)
		}
		return filter
	})
}

func (s Scope) lower(text string, lower func(scope, syntax.Item) query.Expr) (query.Expr, error) {
	item, fault := syntax.ParseExpression(text)
	if fault != nil {
		return query.Expr{}, locate(text, fault)
	}
	fields := s.Columns
	if !slices.ContainsFunc(fields, func(f column.Field) bool { return f.Name == column.TimeName }) {
		fields = append([]column.Field{{Name: column.TimeName, Type: column.Type{Kind: column.Time}}}, fields...)
	}
	p := (&Session{Context: s.Context}).newPlanner(context.Background(), text)
	input := newRelation("the input", &origin{fields: fields})
	e := lower(scope{planner: p, input: input, open: s.Open, barred: "a row's expression"}, item)
	if p.err != nil {
		return query.Expr{}, p.err
	}
	return e, nil
}
