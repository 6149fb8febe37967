package property

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ogham/ogham/query"
)

// truth is ordered so that and is min, and or is max.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// filter is a test, as the engine takes it and as plain Go.
type filter struct {
	expr query.Expr
	test func(event) truth
}

var everything = filter{test: func(event) truth { return yes }}

// compare orders two values of one type, with nil lowest.
func compare(a, b any) int {
	if a == nil || b == nil {
		return int(truthOf(a != nil) - truthOf(b != nil))
	}
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case int64:
		return cmp.Compare(a, b.(int64))
	}
	return cmp.Compare(a.(float64), b.(float64))
}

// onValues is true if any of a field's values passes, and unknown on a null.
func onValues(expr query.Expr, name string, passes func(any) bool) filter {
	return filter{expr, func(e event) truth {
		result := no
		for _, value := range e.values(name) {
			if value == nil {
				result = max(result, unknown)
			} else {
				result = max(result, truthOf(passes(value)))
			}
		}
		return result
	}}
}

func randomValue(random *rand.Rand, name string) any {
	for {
		if value := oneOf(random, domains[name]...); value != nil {
			if text, ok := value.(string); ok && random.IntN(5) == 0 {
				return text + "!" // in no dictionary
			}
			return value
		}
	}
}

func randomInterval(random *rand.Rand) query.Interval {
	start := epoch + hour*int64(random.IntN(oneOf(random, 4, spanHours))-2)
	return query.Interval{Start: start, End: start + hour*int64(1+random.IntN(spanHours))}
}

func randomFilter(random *rand.Rand, depth int) filter {
	if depth == 0 || random.IntN(3) == 0 {
		return randomLeaf(random)
	}
	a, b := randomFilter(random, depth-1), randomFilter(random, depth-1)
	return oneOf(random,
		filter{query.Not(a.expr), func(e event) truth { return yes - a.test(e) }},
		filter{query.And(a.expr, b.expr), func(e event) truth { return min(a.test(e), b.test(e)) }},
		filter{query.Or(a.expr, b.expr), func(e event) truth { return max(a.test(e), b.test(e)) }},
	)
}

func randomLeaf(random *rand.Rand) filter {
	name, text := oneOf(random, "kind", "tags", "plan", "n", "x"), oneOf(random, "kind", "tags", "plan")
	a, b, lowOpen, highOpen := randomValue(random, name), randomValue(random, name), random.IntN(2), random.IntN(2)
	interval := randomInterval(random)
	return oneOf(random,
		onValues(query.Eq(name, a), name, func(v any) bool { return v == a }),
		onValues(query.In(name, a, b), name, func(v any) bool { return v == a || v == b }),
		onValues(query.Lt(name, a), name, func(v any) bool { return compare(v, a) < 0 }),
		onValues(query.Le(query.Lit(a), query.Col(name)), name, func(v any) bool { return compare(v, a) >= 0 }),
		onValues(query.Range(name, a, b, lowOpen == 1, highOpen == 1), name, func(v any) bool {
			return compare(v, a) >= lowOpen && compare(v, b) <= -highOpen
		}),
		onValues(query.Like(text, "a%"), text, func(v any) bool { return strings.HasPrefix(v.(string), "a") }),
		onValues(query.Regex(text, "[bxd]$"), text, func(v any) bool { return strings.TrimRight(v.(string), "bxd") != v }),
		onValues(query.Contains(text, "a"), text, func(v any) bool { return strings.Contains(v.(string), "a") }),
		onValues(query.Eq(query.Call("upper", query.Col(text)), "A"), text, func(v any) bool { return v == "a" }),
		onValues(query.Gt(query.Add("n", 1), 1), "n", func(v any) bool { return v.(int64) > 0 }),
		filter{query.IsNull(name), func(e event) truth { return truthOf(slices.Contains(e.values(name), nil)) }},
		filter{query.During(interval), func(e event) truth { return truthOf(interval.Start <= e.time && e.time < interval.End) }},
	)
}
