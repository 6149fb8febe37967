// Package lower turns the pieces that Druid's queries and specs share (filters, expressions,
// dimensions, aggregators, granularities and intervals) into the values of package query.
//
// Druid's quirks end here: each becomes a plain expression, chosen by what a [Scope] knows of the
// columns' types. Faults are recorded in the JSON document, so ask it for them before using a result.
package lower

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// Term is an expression and its type. Kind Mixed means that the type is not known until rows come.
type Term struct {
	Expr query.Expr
	Type column.Type
	// Numbers marks a list of doubles, such as a histogram, which has no order.
	Numbers bool
	// Finish, unless nil, says how this sketch is shown as a number.
	Finish *Finish
}

// Finish is what Druid calls finalising a sketch.
type Finish struct {
	Whole bool // rounds the estimate to a long
	// Deviations, unless 0, shows the estimate with its bounds.
	Deviations int
}

// Scope gives the term that a name stands for.
type Scope func(name string) Term

// Columns is the scope of a table. A name that it lacks is null.
func Columns(fields []column.Field) Scope {
	types := map[string]column.Type{column.TimeName: {Kind: column.Time}}
	for _, field := range fields {
		types[field.Name] = field.Type
	}
	return func(name string) Term { return Term{Expr: query.Col(name), Type: types[name]} }
}

// Input is the scope of rows being ingested, in which every field but the time has one kind: String
// for CSV, and Mixed for JSON.
func Input(kind column.Kind) Scope {
	return func(name string) Term {
		if name == column.TimeName {
			return typed(query.Time(), column.Time)
		}
		return typed(query.Col(name), kind)
	}
}

func typed(e query.Expr, kind column.Kind) Term { return Term{Expr: e, Type: column.Type{Kind: kind}} }

func literal(value any) Term { return typed(query.Lit(value), column.KindOf(value)) }

func call(kind column.Kind, name string, args ...query.Expr) Term {
	return typed(query.Call(name, args...), kind)
}

func exprsOf(terms []Term) []query.Expr {
	exprs := make([]query.Expr, len(terms))
	for i, t := range terms {
		exprs[i] = t.Expr
	}
	return exprs
}

// Plain returns an aggregated sketch as its finalised number, and any other term as it is.
func (t Term) Plain() Term {
	switch {
	case t.Finish == nil:
		return t
	case t.Finish.Whole:
		return call(column.Double, "round", query.Estimate(t.Expr)).as(column.Long)
	}
	return typed(query.Estimate(t.Expr), column.Double)
}

// Estimate is Plain, but also gives a number for a sketch that has no finalised form.
func (t Term) Estimate() Term {
	if t.Type.Kind == column.Sketch && t.Finish == nil {
		t.Finish = &Finish{}
	}
	return t.Plain()
}

// as converts t, leaving out a cast that would change nothing. A boolean is Druid's 1 or 0.
func (t Term) as(kind column.Kind) Term {
	switch t = t.Plain(); {
	case t.Type.Kind == kind:
		return t
	case t.Type.Kind == column.Bool && kind == column.String:
		t = t.as(column.Long)
	}
	return typed(query.Cast(t.Expr, kind), kind)
}

func (t Term) text() query.Expr { return t.as(column.String).Expr }

func (t Term) double() query.Expr { return t.as(column.Double).Expr }

// Value returns t in one of the types that Druid's expressions have: booleans and times are longs,
// and floats are doubles.
func (t Term) Value() Term {
	switch t = t.Plain(); t.Type.Kind {
	case column.Bool, column.Time:
		return t.as(column.Long)
	case column.Float:
		return t.as(column.Double)
	}
	return t
}

func (t Term) isNumber() bool { return t.Type.Kind.Integral() || t.Type.Kind.Real() }

// describe names t in a message.
func (t Term) describe() string {
	if name, ok := t.Expr.Column(); ok {
		return fmt.Sprintf("%q is a %s column", name, t.Type)
	}
	if t.Numbers {
		return "this is a list of numbers"
	}
	return "this is a " + t.Type.String()
}

// IsTrue is true where the test is, and false where it is false or unknown.
func IsTrue(test query.Expr) query.Expr { return query.Call("is_true", test) }

// never is a test of t that no value passes. Like any other, it is unknown on null.
func never(t Term) query.Expr {
	return query.And(query.IsNull(t.Expr), query.Cast(query.Lit(nil), column.Bool))
}
