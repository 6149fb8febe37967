package sql

import (
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// reachIndexes returns the same question with its filters where, and in the shapes that, the engine
// answers from indexes and prunes segments by: tests of a bare column against literals.
func reachIndexes(q query.Query) query.Query {
	q.Filter = query.And(q.Filter, keyTests(q.Condition, simpleKeys(q)))
	if q.Source == nil {
		if q.Table != "" {
			q.Filter = sharpen(q.Filter, false)
		}
		return q
	}
	source := *q.Source
	if source.MaxRows == nil && source.Skip == 0 {
		keys, byOutput := simpleKeys(source), map[string]query.Expr{}
		for _, output := range source.Outputs {
			byOutput[query.Col(output.Alias).String()] = keys[output.String()]
		}
		source.Filter = query.And(source.Filter, keyTests(q.Filter, byOutput))
	}
	source = reachIndexes(source)
	q.Source = &source
	return q
}

// simpleKeys returns, by their text, the keys that are a column or a bucket of one.
func simpleKeys(q query.Query) map[string]query.Expr {
	keys := map[string]query.Expr{}
	for _, key := range q.Keys {
		if key.Op == query.OpColumn || key.Op == "time_floor" && key.Args[0].Op == query.OpColumn {
			keys[key.String()] = key
		}
	}
	return keys
}

var valueTests = []string{"eq", "lt", "le", "gt", "ge", "range", "in", "like", "regex", "contains", "is_null"}

// keyTests returns a test that every row passes whose group can pass a filter, or the zero Expr.
// It takes no negation: a row that holds a and b fails "not a", but belongs to the group of b.
func keyTests(filter query.Expr, keys map[string]query.Expr) query.Expr {
	if filter.Op == "and" || filter.Op == "or" {
		tests := make([]query.Expr, len(filter.Args))
		for i, arg := range filter.Args {
			if tests[i] = keyTests(arg, keys); tests[i].IsZero() && filter.Op == "or" {
				return query.Expr{}
			}
		}
		if filter.Op == "or" {
			return query.Or(tests...)
		}
		return query.And(tests...)
	}
	if slices.Contains(valueTests, filter.Op) && allLiterals(filter.Args[1:]) {
		if key := keys[filter.Args[0].String()]; !key.IsZero() {
			return query.Call(filter.Op, slices.Concat([]query.Expr{key}, filter.Args[1:])...)
		}
	}
	return query.Expr{}
}

func allLiterals(exprs []query.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e query.Expr) bool { return e.Op != query.OpLiteral })
}

// sharpen returns a filter on a table that passes the same rows, or when negated those for which it
// is false. It moves negations to the leaves, and makes ranges of the tests of time.
func sharpen(filter query.Expr, negated bool) query.Expr {
	switch {
	case filter.Op == "not":
		return sharpen(filter.Args[0], !negated)
	case filter.Op == "is_true" && !negated:
		return sharpen(filter.Args[0], false)
	case filter.Op == "and" || filter.Op == "or":
		args := make([]query.Expr, len(filter.Args))
		for i, arg := range filter.Args {
			args[i] = sharpen(arg, negated)
		}
		if (filter.Op == "and") != negated {
			return query.And(args...)
		}
		return query.Or(args...)
	}
	plain := filter
	if negated {
		plain = query.Not(filter)
	}
	times, g, ok := timesOf(filter)
	if negated {
		times = complement(times)
	}
	switch {
	case !ok || len(times) > maxRanges:
		return plain
	case g.Zone != "" || g.HasOrigin: // the engine must see such buckets, to refuse them if they cut through the rollup's
		return query.And(during(times), plain)
	}
	return during(times)
}

// maxRanges is where testing a list of times is quicker than a range for each.
const maxRanges = 64

func during(times []query.Interval) query.Expr {
	if len(times) == 0 { // unlike a plain false, an empty range prunes
		times = []query.Interval{{}}
	}
	var tests []query.Expr
	for _, span := range times {
		test := query.Range(query.Time(), nil, nil, false, true)
		if span.Start > query.AllTime.Start {
			test.Args[1] = query.Lit(time.UnixMilli(span.Start))
		}
		if span.End < query.AllTime.End {
			test.Args[2] = query.Lit(time.UnixMilli(span.End))
		}
		tests = append(tests, test)
	}
	return query.Or(tests...)
}

// complement takes intervals that are in order and apart.
func complement(times []query.Interval) []query.Interval {
	gaps := []query.Interval{query.AllTime}
	for _, span := range times {
		gaps[len(gaps)-1].End = span.Start
		gaps = append(gaps, query.Interval{Start: span.End, End: query.AllTime.End})
	}
	return query.Condense(gaps)
}

// timesOf returns the times that pass a comparison of constants with the time column, its
// milliseconds or its bucket. g is that bucket's granularity.
func timesOf(test query.Expr) (times []query.Interval, g query.Granularity, ok bool) {
	if len(test.Args) < 2 || !allLiterals(test.Args[1:]) {
		return nil, g, false
	}
	tested := test.Args[0]
	if tested.Op == "cast" && tested.Args[1].Value == column.Long.String() {
		tested = tested.Args[0]
	}
	if tested.Op == "time_floor" {
		g, tested = tested.Args[1].Value.(query.Granularity), tested.Args[0]
	}
	buckets, err := calendar.Compile(g)
	if name, _ := tested.Column(); name != column.TimeName || err != nil {
		return nil, g, false
	}
	values, ok := valuesPassing(test)
	for _, span := range values {
		// A bucket starts at or after x exactly when its rows are at or after the first start from x on.
		if span.Start > query.AllTime.Start {
			span.Start = buckets.Ceil(span.Start)
		}
		if span.End < query.AllTime.End {
			span.End = buckets.Ceil(span.End)
		}
		times = append(times, span)
	}
	return query.Condense(times), g, ok
}

// valuesPassing returns the instants that pass a comparison with literals.
func valuesPassing(test query.Expr) (spans []query.Interval, ok bool) {
	ok = true
	instant := func(value any, after bool) int64 {
		millis, isLong := value.(int64)
		if t, isTime := value.(time.Time); isTime {
			millis, isLong = t.UnixMilli(), true
		}
		if ok = ok && isLong && calendar.InRange(millis); !ok {
			return 0
		} else if after {
			return millis + 1
		}
		return millis
	}
	span, value := query.AllTime, test.Args[1].Value
	switch test.Op {
	case "eq":
		span = query.Interval{Start: instant(value, false), End: instant(value, true)}
	case "lt", "le":
		span.End = instant(value, test.Op == "le")
	case "gt", "ge":
		span.Start = instant(value, test.Op == "gt")
	case "range":
		span = query.Interval{Start: instant(value, test.Args[3].Value == true), End: instant(test.Args[2].Value, test.Args[4].Value != true)}
	case "in":
		for _, item := range value.([]any) {
			spans = append(spans, query.Interval{Start: instant(item, false), End: instant(item, true)})
		}
		return spans, ok
	default:
		return nil, false
	}
	return []query.Interval{span}, ok
}
