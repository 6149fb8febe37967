package lower

import (
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// Selector lowers the body of a selector filter, which a dimSelector having spec shares.
func (s Scope) Selector(v *jsondoc.Value) query.Expr {
	return oneOf(s.subject(v), []any{textOrNull(v.Get("value"))})
}

func (s Scope) inFilter(v *jsondoc.Value) query.Expr {
	var values []any
	for _, item := range AtLeast(0, v.Get("values")) {
		values = append(values, textOrNull(item))
	}
	return oneOf(s.subject(v), values)
}

func textOrNull(v *jsondoc.Value) any {
	if !v.IsSet() {
		return nil
	}
	return v.Text()
}

func (s Scope) equalsFilter(v *jsondoc.Value) query.Expr {
	value := v.Get("matchValue")
	value.Require()
	return oneOf(s.typedSubject(v), []any{matchValue(value, matchKind(v))})
}

func (s Scope) typedInFilter(v *jsondoc.Value) query.Expr {
	kind := matchKind(v)
	var values []any
	for _, item := range AtLeast(0, either(v, "values", "sortedValues")) {
		values = append(values, matchValue(item, kind))
	}
	return oneOf(s.typedSubject(v), values)
}

// either returns whichever of two properties is set, or else the first. Both may not be.
func either(v *jsondoc.Value, name, other string) *jsondoc.Value {
	first, second := v.Get(name), v.Get(other)
	if !second.IsSet() {
		return first
	}
	if first.IsSet() {
		second.Failf("cannot be given beside %q", name)
	}
	return second
}

var kindsByName = map[string]column.Kind{"STRING": column.String, "LONG": column.Long, "DOUBLE": column.Double, "FLOAT": column.Float}

// Kind reads the name of one of Druid's scalar types.
func Kind(v *jsondoc.Value) column.Kind {
	return kindsByName[v.Choice("STRING", "LONG", "DOUBLE", "FLOAT")]
}

func matchKind(filter *jsondoc.Value) column.Kind { return Kind(filter.Get("matchValueType")) }

// matchValue reads a typed filter's value as nil, a string, an int64 or a float64.
func matchValue(v *jsondoc.Value, kind column.Kind) any {
	switch {
	case !v.IsSet():
		return nil
	case kind == column.String:
		return v.Text()
	case kind == column.Long:
		n, ok := column.ParseLong(v.Text())
		if !ok {
			v.Failf("must be a number that fits a long, not %.80q", v.Text())
		}
		return n
	}
	return v.Float()
}

// oneOf tests that t equals one of the values, which are all strings or all numbers, and of which
// nil matches null. Text and numbers meet as numbers; text that is no number matches none.
func oneOf(t Term, values []any) query.Expr {
	matchesNull := slices.Contains(values, nil)
	values = slices.DeleteFunc(values, func(value any) bool { return value == nil })
	var test query.Expr
	switch {
	case len(values) == 0 && matchesNull:
		return query.IsNull(t.Expr)
	case len(values) == 0:
		return never(t)
	case t.isNumber():
		test = numberIn(t, values)
	case column.KindOf(values[0]) == column.String:
		test = in(t.as(column.String), values)
	default:
		test = ofText(t, numberIn(t, values))
	}
	if matchesNull {
		return query.Or(test, query.IsNull(t.Expr))
	}
	return test
}

func in(t Term, values []any) query.Expr {
	switch len(values) {
	case 0:
		return never(t)
	case 1:
		return query.Eq(t.Expr, values[0])
	}
	return query.In(t.Expr, values...)
}

func numberIn(t Term, values []any) query.Expr {
	var numbers []any
	for _, value := range values {
		if number := numberOf(value); number != nil {
			numbers = append(numbers, number)
		}
	}
	return in(t, numbers)
}

// numberOf returns text as an int64 if it is whole and fits one, else as a float64, or nil if it is no
// number. It returns anything else unchanged.
func numberOf(value any) any {
	text, isText := value.(string)
	if !isText {
		return value
	}
	x, ok := column.ParseDouble(text)
	if !ok {
		return nil
	}
	if n, fits := column.ParseLong(text); fits && x == math.Trunc(x) {
		return n
	}
	return x
}

// ofText makes a numeric test of text false where that is no number, and unknown only where it is null.
func ofText(t Term, test query.Expr) query.Expr { return query.Or(IsTrue(test), never(t)) }
