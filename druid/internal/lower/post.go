package lower

import (
	"maps"
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// Results holds the fields of a query by name, for post-aggregators, having specs and limit specs to read.
type Results map[string]Field

// Field returns the field that v names.
func (r Results) Field(v *jsondoc.Value) Field {
	return r.find(v.Text(), v)
}

func (r Results) find(name string, at *jsondoc.Value) Field {
	field, ok := r[name]
	if !ok && at.Err() == nil {
		at.Failf("no dimension, aggregator or earlier post-aggregator is named %.80q%s", name, spell.Hint(name, slices.Collect(maps.Keys(r))))
	}
	return field
}

// Scope returns the fields as a scope, in which an unknown name is a fault of v.
func (r Results) Scope(v *jsondoc.Value) Scope {
	return func(name string) Term { return r.find(name, v).Term }
}

type postRule func(Results, *jsondoc.Value) Term

var postRules map[string]postRule

// The table is filled here because its rules call operand, which reads it.
func init() {
	postRules = map[string]postRule{
		"fieldAccess":            Results.access,
		"finalizingFieldAccess":  Results.access,
		"hyperUniqueCardinality": Results.access,
		"constant":               constant,
		"arithmetic":             Results.arithmetic,
		"expression":             Results.expression,
		"longGreatest":           extreme("greatest", column.Long),
		"longLeast":              extreme("least", column.Long),
		"doubleGreatest":         extreme("greatest", column.Double),
		"doubleLeast":            extreme("least", column.Double),
	}
	maps.Copy(postRules, sketchPostRules())
}

// PostAggregator lowers a post-aggregator. The fields that it reads are written into its expression.
func (r Results) PostAggregator(v *jsondoc.Value) Field {
	field := Field{Term: r.operand(v), From: v}
	switch kind, name := v.Get("type").Text(), v.Get("name"); {
	case kind == "hyperUniqueCardinality" && !name.IsSet():
		field.Name = v.Get("fieldName").Text()
	case kind == "arithmetic" || kind == "expression":
		field.Name, field.FiniteFirst = name.Text(), v.Get("ordering").IsSet()
	default:
		field.Name, field.Serialized = name.Text(), kind == "fieldAccess"
	}
	return field
}

func (r Results) operand(v *jsondoc.Value) Term {
	rule, ok := Pick(v.Get("type"), "post-aggregator", postRules, "javascript")
	if !ok {
		return literal(nil)
	}
	v.Accept("name")
	return rule(r, v)
}

func (r Results) access(v *jsondoc.Value) Term { return r.Field(v.Get("fieldName")).Term }

func constant(_ Results, v *jsondoc.Value) Term { return literal(Number(v.Get("value"))) }

// Number reads a required number: an int64 if it is written as one, and otherwise a float64.
func Number(v *jsondoc.Value) any {
	if v.Kind() == jsondoc.Number {
		return v.Scalar()
	}
	return v.Float()
}

func checkOrdering(v *jsondoc.Value) { v.Get("ordering").ChoiceOr("numericFirst") }

func (r Results) expression(v *jsondoc.Value) Term {
	checkOrdering(v)
	v.Accept("outputType")
	text := v.Get("expression")
	return r.Scope(text).Expression(text).Value()
}

// numbers lowers the operands of a post-aggregator that works in one numeric kind.
func (r Results) numbers(v *jsondoc.Value, least int, kind column.Kind) []query.Expr {
	var numbers []query.Expr
	for _, spec := range AtLeast(least, v.Get("fields")) {
		t := r.operand(spec).Plain()
		if t.Type.Kind == column.Sketch || t.Numbers {
			spec.Failf("must be a number, but %s", t.describe())
		}
		numbers = append(numbers, t.as(kind).Expr)
	}
	return numbers
}

func extreme(op string, kind column.Kind) postRule {
	return func(r Results, v *jsondoc.Value) Term { return call(kind, op, r.numbers(v, 1, kind)...) }
}

var arithmeticOps = map[string]string{"+": "add", "-": "sub", "*": "mul", "/": "div", "quotient": "div", "pow": "pow"}

func (r Results) arithmetic(v *jsondoc.Value) Term {
	checkOrdering(v)
	fn := v.Get("fn").Choice("+", "-", "*", "/", "quotient", "pow")
	result := query.Lit(math.NaN())
	for i, operand := range r.numbers(v, 2, column.Double) {
		switch {
		case i == 0:
			result = operand
		case fn == "/":
			// Dividing by zero gives 0, unless what is divided is null.
			byZero := query.And(query.Eq(operand, 0.0), query.Not(query.IsNull(result)))
			result = query.If(byZero, 0.0, query.Div(result, operand))
		default:
			result = query.Call(arithmeticOps[fn], result, operand)
		}
	}
	return typed(result, column.Double)
}
