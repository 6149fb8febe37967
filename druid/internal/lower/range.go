package lower

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// limits are the ends of a range. A nil end is no limit, and an open one is left out.
type limits struct {
	low, high         any
	lowOpen, highOpen bool
}

func (l limits) test(e query.Expr) query.Expr {
	return query.Range(e, l.low, l.high, l.lowOpen, l.highOpen)
}

func (l limits) require(filter *jsondoc.Value) limits {
	if l.low == nil && l.high == nil {
		filter.Failf(`needs "lower", "upper" or both`)
	}
	return l
}

func (s Scope) rangeFilter(v *jsondoc.Value) query.Expr {
	t, kind := s.typedSubject(v), matchKind(v)
	l := limits{
		low: matchValue(v.Get("lower"), kind), lowOpen: v.Get("lowerOpen").BoolOr(false),
		high: matchValue(v.Get("upper"), kind), highOpen: v.Get("upperOpen").BoolOr(false),
	}.require(v)
	switch {
	case kind == column.String:
		return l.test(t.text())
	case kind == column.Double && t.Type.Kind == column.Float:
		return numberRange(t.as(column.Double), l)
	case t.isNumber():
		return numberRange(t, l)
	}
	return ofText(t, l.test(t.Expr))
}

func (s Scope) boundFilter(v *jsondoc.Value) query.Expr {
	t, ordering := s.subject(v), OrderingOf(v.Get("ordering"))
	if v.Get("alphaNumeric").BoolOr(false) {
		ordering = Alphanumeric
	}
	l := limits{
		low: textOrNull(v.Get("lower")), lowOpen: v.Get("lowerStrict").BoolOr(false),
		high: textOrNull(v.Get("upper")), highOpen: v.Get("upperStrict").BoolOr(false),
	}.require(v)
	switch {
	case ordering == Lexicographic && (l.low != nil || t.isNumber()):
		return l.test(t.text())
	case ordering == Lexicographic:
		return query.Or(l.test(t.text()), query.IsNull(t.Expr))
	case ordering != Numeric && t.isNumber():
		return ordering.limitKeys(l).test(ordering.textKey(t.text()))
	case ordering != Numeric:
		return nullLowest(t.Expr, ordering.limitKeys(l).test(ordering.textKey(t.text())), l)
	case t.isNumber() && l.low != nil && numberOf(l.low) == nil:
		l.low = nil // text that is no number lies below every number
		return numberRange(t, l)
	case t.isNumber():
		return numberRange(t, l)
	}
	// Between texts that are no numbers Druid falls back on another order, so such an end is refused.
	for _, end := range []*jsondoc.Value{v.Get("lower"), v.Get("upper")} {
		if end.IsSet() {
			end.Float()
		}
	}
	return nullLowest(t.double(), numberRange(t, l), l)
}

// nullLowest makes a range test treat a null key as a value below all others.
func nullLowest(key, test query.Expr, l limits) query.Expr {
	if l.low == nil {
		return query.Or(test, query.IsNull(key))
	}
	return IsTrue(test)
}

// numberRange reads the ends as numbers. One that is no number matches nothing.
func numberRange(t Term, l limits) query.Expr {
	low, high := numberOf(l.low), numberOf(l.high)
	if (low == nil) != (l.low == nil) || (high == nil) != (l.high == nil) {
		return never(t)
	}
	l.low, l.high = low, high
	return l.test(t.Expr)
}

func (s Scope) intervalFilter(v *jsondoc.Value) query.Expr {
	t := s.subject(v)
	var tests []query.Expr
	for _, interval := range query.Condense(Intervals(v.Get("intervals"))) {
		tests = append(tests, query.Range(t.Expr, interval.Start, interval.End, false, true))
	}
	switch {
	case len(tests) == 0:
		return query.Lit(false)
	case !t.isNumber():
		return IsTrue(query.Or(tests...))
	}
	return query.Or(tests...)
}
