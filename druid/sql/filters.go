package sql

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// admitWords lets text that is no number pass a negated comparison of its column with numbers, as in
// Druid: 'timeout' passes status <> 200. The comparison alone is null for it, as it is for a null.
func (s scope) admitWords(filter query.Expr, negated bool) query.Expr {
	if isLogic(filter) {
		args := make([]query.Expr, len(filter.Args))
		for i, arg := range filter.Args {
			args[i] = s.admitWords(arg, negated != (filter.Op == "not"))
		}
		return query.Call(filter.Op, args...)
	}
	if !negated || !comparesWithNumbers(filter) {
		return filter
	}
	tested := filter.Args[0]
	isText := func(c output) bool {
		return c.term.is(column.String) && sameExpr(c.term.expr, tested) && (s.barred != "" || s.keys.has(c.term))
	}
	if !slices.ContainsFunc(s.input.columns, isText) {
		return filter
	}
	return query.Or(query.Call("is_true", filter), query.IsNull(tested))
}

func isLogic(e query.Expr) bool { return e.Op == "and" || e.Op == "or" || e.Op == "not" }

func comparesWithNumbers(test query.Expr) bool {
	if !slices.Contains([]string{"eq", "lt", "le", "gt", "ge", "range", "in"}, test.Op) || test.Args[0].Op != query.OpColumn || !allLiterals(test.Args[1:]) {
		return false
	}
	values, isList := test.Args[1].Value.([]any)
	if !isList {
		values = []any{test.Args[1].Value}
	}
	return !slices.Contains(values, nil) && slices.ContainsFunc(values, func(v any) bool { return column.KindOf(v) == column.Long || column.KindOf(v).Real() })
}

// joinBounds makes one range of a lower and an upper bound on a column of text, wherever a filter asks
// for both. Then, as with BETWEEN and as in Druid, one of a row's values must lie between them.
func joinBounds(filter query.Expr) query.Expr {
	if !isLogic(filter) {
		return filter
	}
	if filter.Op == "and" {
		filter = query.Call("and", conjuncts(filter)...)
	}
	var args []query.Expr
	ranges := map[string]int{} // the position in args of each column's test
	for _, arg := range filter.Args {
		name, span := textRange(arg)
		if at, seen := ranges[name]; seen && !span.IsZero() {
			_, earlier := textRange(args[at])
			args[at] = narrowed(narrowed(earlier, span, lowEnd), span, highEnd)
			continue
		} else if filter.Op == "and" && !span.IsZero() {
			ranges[name] = len(args)
		}
		args = append(args, joinBounds(arg))
	}
	if filter.Op == "and" {
		return query.And(args...)
	}
	return query.Call(filter.Op, args...)
}

func conjuncts(filter query.Expr) (tests []query.Expr) {
	if filter.Op != "and" {
		return []query.Expr{filter}
	}
	for _, arg := range filter.Args {
		tests = append(tests, conjuncts(arg)...)
	}
	return tests
}

// textRange spells a comparison of a column with constant text as a range. It gives the zero Expr for any other test.
func textRange(test query.Expr) (name string, span query.Expr) {
	if !slices.Contains([]string{"lt", "le", "gt", "ge", "range"}, test.Op) || !allLiterals(test.Args[1:]) {
		return "", span
	}
	name, isColumn := test.Args[0].Column()
	other := func(end query.Expr) bool {
		_, isText := end.Value.(string)
		return !isText && (end.Value != nil || test.Op != "range")
	}
	switch {
	case !isColumn || slices.ContainsFunc(test.Args[1:min(3, len(test.Args))], other):
		return "", span
	case test.Op == "range":
		return name, test
	case test.Op[0] == 'g':
		return name, query.Range(test.Args[0], test.Args[1], nil, test.Op == "gt", false)
	}
	return name, query.Range(test.Args[0], nil, test.Args[1], false, test.Op == "lt")
}

// The positions of a range's ends among its arguments. Whether each is open comes two places later.
const lowEnd, highEnd = 1, 2

// narrowed returns a range with one end of another, if that is tighter than its own.
func narrowed(span, by query.Expr, end int) query.Expr {
	own, bounded := span.Args[end].Value.(string)
	other, ok := by.Args[end].Value.(string)
	if ok && (!bounded || other == own && by.Args[end+2].Value == true || other != own && (other > own) == (end == lowEnd)) {
		span.Args = slices.Clone(span.Args)
		span.Args[end], span.Args[end+2] = by.Args[end], by.Args[end+2]
	}
	return span
}
