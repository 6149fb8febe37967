package lower

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// Pick returns the entry that an object's "type" names. It fails if there is none, and says so
// plainly when the type is one of Druid's that is unsupported.
func Pick[T any](typeName *jsondoc.Value, sort string, table map[string]T, unsupported ...string) (T, bool) {
	name := typeName.Text()
	entry, ok := table[name]
	if slices.Contains(unsupported, name) {
		typeName.Failf("the %s %q is not supported", sort, name)
	} else if !ok {
		typeName.Unknown(sort, slices.Sorted(maps.Keys(table)))
	}
	return entry, ok
}

type filterRule func(Scope, *jsondoc.Value) query.Expr

var filterRules map[string]filterRule

// The table is filled here because its rules call Filter, which reads it.
func init() {
	filterRules = map[string]filterRule{
		"true":             func(Scope, *jsondoc.Value) query.Expr { return query.Lit(true) },
		"false":            func(Scope, *jsondoc.Value) query.Expr { return query.Lit(false) },
		"and":              func(s Scope, v *jsondoc.Value) query.Expr { return query.And(s.operands(v)...) },
		"or":               func(s Scope, v *jsondoc.Value) query.Expr { return query.Or(s.operands(v)...) },
		"not":              func(s Scope, v *jsondoc.Value) query.Expr { return query.Not(s.Filter(v.Get("field"))) },
		"istrue":           func(s Scope, v *jsondoc.Value) query.Expr { return IsTrue(s.Filter(v.Get("field"))) },
		"isfalse":          func(s Scope, v *jsondoc.Value) query.Expr { return IsTrue(query.Not(s.Filter(v.Get("field")))) },
		"null":             func(s Scope, v *jsondoc.Value) query.Expr { return query.IsNull(s.typedSubject(v).Expr) },
		"expression":       func(s Scope, v *jsondoc.Value) query.Expr { return truth(s.Expression(v.Get("expression"))) },
		"selector":         Scope.Selector,
		"in":               Scope.inFilter,
		"equals":           Scope.equalsFilter,
		"inType":           Scope.typedInFilter,
		"bound":            Scope.boundFilter,
		"range":            Scope.rangeFilter,
		"interval":         Scope.intervalFilter,
		"like":             Scope.likeFilter,
		"regex":            Scope.regexFilter,
		"search":           func(s Scope, v *jsondoc.Value) query.Expr { return search(s.subject(v).text(), v.Get("query")) },
		"extraction":       Scope.Selector,
		"columnComparison": Scope.comparisonFilter,
	}
}

// Filter lowers a filter, which must be set.
func (s Scope) Filter(v *jsondoc.Value) query.Expr {
	rule, ok := Pick(v.Get("type"), "filter", filterRules, "javascript", "spatial", "bloom", "arrayContainsElement")
	if !ok {
		return query.Lit(false)
	}
	v.Accept("filterTuning")
	return rule(s, v)
}

// OptionalFilter is Filter, but gives the zero Expr when v is not set.
func (s Scope) OptionalFilter(v *jsondoc.Value) query.Expr {
	if !v.IsSet() {
		return query.Expr{}
	}
	return s.Filter(v)
}

// AtLeast returns the items of an array that must have a number of them.
func AtLeast(least int, v *jsondoc.Value) []*jsondoc.Value {
	if v.Require() && len(v.Items()) < least {
		v.Failf("needs at least %d, but has %d", least, len(v.Items()))
	}
	return v.Items()
}

func (s Scope) operands(v *jsondoc.Value) []query.Expr {
	var filters []query.Expr
	for _, field := range AtLeast(1, v.Get("fields")) {
		filters = append(filters, s.Filter(field))
	}
	return filters
}

// subject is what one of the older filters tests: a dimension, after any extraction function.
func (s Scope) subject(v *jsondoc.Value) Term {
	t := s.scalar(v.Get("dimension"))
	if fn := v.Get("extractionFn"); fn.IsSet() {
		return extract(t, fn)
	}
	return t
}

func (s Scope) typedSubject(v *jsondoc.Value) Term { return s.scalar(v.Get("column")) }

// scalar returns the column that v names, which must hold plain values.
func (s Scope) scalar(v *jsondoc.Value) Term {
	t := s(v.Text()).Plain()
	if t.Type.Kind == column.Sketch || t.Numbers {
		v.Failf("needs plain values, but %s", t.describe())
	}
	if t.Type.Kind == column.Bool {
		return t.Value()
	}
	return t
}

func (s Scope) likeFilter(v *jsondoc.Value) query.Expr {
	escape := v.Get("escape")
	if escape.IsSet() && utf8.RuneCountInString(escape.Text()) != 1 {
		escape.Failf("must be one character")
	}
	return like(s.subject(v), v.Get("pattern").Text(), escape.TextOr(""))
}

func like(t Term, pattern, escape string) query.Expr {
	if escape == "" {
		return query.Like(t.text(), pattern)
	}
	return query.Call("like", t.text(), query.Lit(pattern), query.Lit(escape))
}

func (s Scope) regexFilter(v *jsondoc.Value) query.Expr {
	return query.Regex(s.subject(v).text(), pattern(v.Get("pattern")).String())
}

// pattern compiles a regular expression, so that a fault in it has a place in the JSON.
func pattern(v *jsondoc.Value) *regexp.Regexp {
	compiled, err := regexp.Compile(v.Text())
	if !v.Check(err) {
		return regexp.MustCompile("")
	}
	return compiled
}

func search(text query.Expr, spec *jsondoc.Value) query.Expr {
	switch spec.Get("type").Choice("contains", "insensitive_contains", "fragment", "regex", "all") {
	case "contains":
		return contains(text, spec.Get("value").Text(), spec.Get("caseSensitive").BoolOr(false))
	case "insensitive_contains":
		return contains(text, spec.Get("value").Text(), false)
	case "fragment":
		var tests []query.Expr
		for _, fragment := range AtLeast(1, spec.Get("values")) {
			tests = append(tests, contains(text, fragment.Text(), spec.Get("caseSensitive").BoolOr(false)))
		}
		return query.And(tests...)
	case "regex":
		return query.Regex(text, pattern(spec.Get("pattern")).String())
	}
	return query.Contains(text, "")
}

func contains(text query.Expr, part string, caseSensitive bool) query.Expr {
	if caseSensitive {
		return query.Contains(text, part)
	}
	return query.Call("contains", text, query.Lit(part), query.Lit(true))
}

// comparisonFilter compares columns as text, and holds that null equals null.
func (s Scope) comparisonFilter(v *jsondoc.Value) query.Expr {
	var texts, tests []query.Expr
	for i, spec := range AtLeast(2, v.Get("dimensions")) {
		if texts = append(texts, s.Dimension(spec).Term.text()); i > 0 {
			tests = append(tests, notDistinct(query.Eq(texts[0], texts[i]), texts[0], texts[i]))
		}
	}
	return query.And(tests...)
}

// notDistinct is the test that a equals b, made true when both are null and false when one is.
func notDistinct(equal, a, b query.Expr) query.Expr {
	return query.Or(IsTrue(equal), query.And(query.IsNull(a), query.IsNull(b)))
}
