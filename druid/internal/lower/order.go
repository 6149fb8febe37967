package lower

import (
	"math"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// Ordering is one of Druid's ways to compare a dimension's values. Null is lowest in each.
type Ordering string

// The orderings.
const (
	Lexicographic Ordering = "lexicographic"
	// Numeric puts text that is no number first, in lexicographic order.
	Numeric Ordering = "numeric"
	// Alphanumeric ignores letter case, and compares runs of digits as numbers.
	Alphanumeric Ordering = "alphanumeric"
	// Strlen is by length, and then lexicographic.
	Strlen Ordering = "strlen"
)

// OrderingOf reads an ordering, given by name or as {"type": name}. The default is Lexicographic.
func OrderingOf(v *jsondoc.Value) Ordering {
	if v.Kind() == jsondoc.Object {
		v = v.Get("type")
	}
	return Ordering(v.ChoiceOr(string(Lexicographic), string(Numeric), string(Alphanumeric), string(Strlen)))
}

// Keys returns the steps that sort a dimension in this ordering.
func (o Ordering) Keys(dimension Field) []query.Expr {
	t := dimension.Term
	switch {
	case o != Numeric:
		return []query.Expr{o.textKey(t.text())}
	case dimension.Key.isNumber():
		return []query.Expr{dimension.Key.Expr}
	}
	// The long parts numbers that are too large for a double to tell apart.
	return []query.Expr{t.double(), t.as(column.Long).Expr, t.text()}
}

// Beyond tests that a dimension's value comes after a text in this ordering, or before it when descending.
func (o Ordering) Beyond(dimension Field, stop *jsondoc.Value, descending bool) query.Expr {
	key, limit := o.textKey(dimension.Term.text()), any(o.textKey(query.Lit(stop.Text())))
	if o == Numeric {
		stop.Float()
		key, limit = dimension.Key.Expr, numberOf(stop.Text())
	}
	if descending {
		return query.And(query.Not(IsTrue(query.Ge(key, limit))), query.Not(query.IsNull(dimension.Key.Expr)))
	}
	return query.Gt(key, limit)
}

// textKey returns a text whose bytes sort as the given one does in this ordering, which is not Numeric.
func (o Ordering) textKey(text query.Expr) query.Expr {
	switch o {
	case Strlen:
		return query.Call("concat", query.Add(query.Call("length", text), 1_000_000_000), text)
	case Alphanumeric:
		// A run of digits becomes U+0001, its value in 40 digits, U+0002 and then its leading zeros.
		padded := regexReplace(query.Call("lower", text), `(0*)([0-9]+)`, "\x01"+strings.Repeat("0", 40)+"$2\x02$1\x01")
		return regexReplace(padded, "\x010*([0-9]{40,}\x02)", "\x01$1")
	}
	return text
}

func regexReplace(text query.Expr, pattern, replacement string) query.Expr {
	return query.Call("regex_replace", text, query.Lit(pattern), query.Lit(replacement))
}

func (o Ordering) limitKeys(l limits) limits {
	if l.low != nil {
		l.low = o.textKey(query.Lit(l.low))
	}
	if l.high != nil {
		l.high = o.textKey(query.Lit(l.high))
	}
	return l
}

// Ranks returns the steps that sort an aggregator or a post-aggregator. A sketch ranks by its
// unrounded estimate. It fails at v when the field is a list.
func (f Field) Ranks(v *jsondoc.Value) []query.Expr {
	switch t := f.Term; {
	case t.Numbers:
		v.Failf("cannot order by %q, which is a list of numbers", f.Name)
	case t.Type.Kind == column.Sketch:
		return []query.Expr{query.Estimate(t.Expr)}
	case f.FiniteFirst && t.Type.Kind.Real():
		return []query.Expr{query.Lt(query.Call("abs", t.Expr), math.Inf(1)), t.Expr}
	}
	return []query.Expr{f.Term.Expr}
}
