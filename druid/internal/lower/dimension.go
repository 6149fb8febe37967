package lower

import (
	"math"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// Dimension lowers a dimension spec, or a bare name. Its values are strings unless it has an outputType.
func (s Scope) Dimension(v *jsondoc.Value) Field {
	t, name, kind := s.readDimension(v)
	field := Field{Name: name, Term: t.as(kind), From: v}
	// Numbers and their text form the same groups, and only the groups need be spelt out.
	if field.Key = field.Term; kind == column.String && t.isNumber() {
		field.Key = t
	}
	return field
}

var dimensionRules = map[string]func(t Term, spec *jsondoc.Value) Term{
	"default":    func(t Term, _ *jsondoc.Value) Term { return t },
	"extraction": func(t Term, spec *jsondoc.Value) Term { return extract(t, spec.Get("extractionFn")) },
	"lookup":     lookup,
}

// readDimension returns a spec's values before they are converted to its output type.
func (s Scope) readDimension(v *jsondoc.Value) (t Term, name string, output column.Kind) {
	if v.Kind() != jsondoc.Object {
		return s.scalar(v), v.Text(), column.String
	}
	rule, source := dimensionRules["default"], v.Get("dimension")
	if kind := v.Get("type"); kind.IsSet() {
		var ok bool
		if rule, ok = Pick(kind, "dimension spec", dimensionRules, "listFiltered", "regexFiltered", "prefixFiltered"); !ok {
			return literal(nil), "", column.String
		}
	}
	if output = column.String; v.Get("outputType").IsSet() {
		output = Kind(v.Get("outputType"))
	}
	return rule(s.scalar(source), v), v.Get("outputName").TextOr(source.Text()), output
}

// An extraction function is built without "case", which would choose once for a whole list of values.
var extractionRules map[string]func(t Term, fn *jsondoc.Value) Term

// The table is filled here because cascade calls extract, which reads it.
func init() {
	extractionRules = map[string]func(Term, *jsondoc.Value) Term{
		"identity":     func(t Term, _ *jsondoc.Value) Term { return t },
		"upper":        func(t Term, fn *jsondoc.Value) Term { checkLocale(fn); return call(column.String, "upper", t.text()) },
		"lower":        func(t Term, fn *jsondoc.Value) Term { checkLocale(fn); return call(column.String, "lower", t.text()) },
		"strlen":       func(t Term, _ *jsondoc.Value) Term { return call(column.Long, "length", t.text()) },
		"substring":    substringExtraction,
		"regex":        regexExtraction,
		"partial":      partialExtraction,
		"stringFormat": formatExtraction,
		"timeFormat":   timeExtraction,
		"lookup":       lookup,
		"cascade": func(t Term, fn *jsondoc.Value) Term {
			for _, step := range AtLeast(0, fn.Get("extractionFns")) {
				t = extract(t, step)
			}
			return t
		},
	}
}

// extract applies an extraction function, whose result is always text.
func extract(t Term, fn *jsondoc.Value) Term {
	if rule, ok := Pick(fn.Get("type"), "extraction function", extractionRules, "javascript", "registeredLookup", "searchQuery", "bucket", "time"); ok {
		t = rule(t, fn)
	}
	return t.as(column.String)
}

func checkLocale(fn *jsondoc.Value) {
	locale := fn.Get("locale")
	if name := strings.ToLower(locale.TextOr("en")); name != "en" && name != "en-us" && name != "en_us" {
		locale.Failf("the locale %.40q is not supported: only English is", locale.Text())
	}
}

func substringExtraction(t Term, fn *jsondoc.Value) Term {
	length := int64(-1)
	if named := fn.Get("length"); named.IsSet() {
		length = int64(named.IntIn(1, math.MaxInt32))
	}
	return substring(t, literal(int64(fn.Get("index").IntIn(0, math.MaxInt32))), literal(length))
}

// substring counts from 0, is null at or past the end, and takes a negative length as no limit.
func substring(t, index, length Term) Term {
	rest := query.Call("nullif", query.Call("substring", t.text(), query.Add(index.as(column.Long).Expr, 1)), query.Lit(""))
	limit := length.as(column.Long).Expr
	return call(column.String, "left", rest, query.If(query.Lt(limit, 0), math.MaxInt32, limit))
}

// blankIfMatches is "" where a pattern matches, and null elsewhere.
func blankIfMatches(text query.Expr, pattern string) query.Expr {
	return query.Call("left", query.Call("regex_extract", text, query.Lit(pattern)), query.Lit(0))
}

func partialExtraction(t Term, fn *jsondoc.Value) Term {
	return call(column.String, "concat", t.text(), blankIfMatches(t.text(), pattern(fn.Get("expr")).String()))
}

// regexExtraction gives a group of the match, which is null if the group took no part. Where nothing
// matches it gives the value, or its replacement.
func regexExtraction(t Term, fn *jsondoc.Value) Term {
	compiled, group := pattern(fn.Get("expr")), fn.Get("index").IntOr(1)
	if group < 0 || group > int64(compiled.NumSubexp()) {
		fn.Get("expr").Failf("has no group %d: put the part to extract in parentheses", group)
	}
	missing := t.text()
	if replacement := textOrNull(fn.Get("replaceMissingValueWith")); fn.Get("replaceMissingValue").BoolOr(false) {
		missing = query.Lit(replacement)
	}
	outcome := query.Call("coalesce", blankIfMatches(t.text(), compiled.String()), query.Lit("miss"))
	blankIfMisses := query.Call("lookup", outcome, query.Lit([]any{"miss"}), query.Lit([]any{""}))
	found := query.Call("regex_extract", t.text(), query.Lit(compiled.String()), query.Lit(group))
	return call(column.String, "coalesce", found, query.Call("concat", missing, blankIfMisses))
}

func formatExtraction(t Term, fn *jsondoc.Value) Term {
	format := fn.Get("format")
	before, after, found := strings.Cut(format.Text(), "%s")
	if !found || strings.Contains(before+after, "%") {
		format.Failf("only a format with one %%s, and no other %%, is supported")
	}
	text := t.text()
	switch fn.Get("nullHandling").ChoiceOr("nullString", "emptyString", "returnNull") {
	case "nullString":
		text = query.Call("coalesce", text, query.Lit("null"))
	case "emptyString":
		text = query.Call("coalesce", text, query.Lit(""))
	}
	return call(column.String, "concat", query.Lit(before), text, query.Lit(after))
}

func timeExtraction(t Term, fn *jsondoc.Value) Term {
	checkLocale(fn)
	when, format := t.Expr, fn.Get("format")
	if fn.Get("asMillis").BoolOr(false) && format.IsSet() {
		format.Failf(`cannot be given beside "asMillis"`)
	}
	if !t.isNumber() {
		when = query.Call("time_parse", when, query.Lit("auto"))
	}
	if named := fn.Get("granularity"); named.IsSet() {
		if g := Granularity(named); !g.IsZero() {
			when = query.Call("time_floor", when, query.Lit(g))
		}
	}
	zone := zoneName(fn.Get("timeZone"))
	if fn.Get("asMillis").BoolOr(false) {
		return typed(query.Cast(when, column.Long), column.Long)
	}
	if format.IsSet() {
		_, err := calendar.CompilePattern(format.Text())
		format.Check(err)
	}
	return call(column.String, "time_format", when, query.Lit(textOrNull(format)), query.Lit(zone))
}

// lookup applies an inline map, from an extraction function or a dimension spec.
func lookup(t Term, v *jsondoc.Value) Term {
	if name := v.Get("name"); name.IsSet() {
		name.Failf(`registered lookups are not supported: give the "lookup" inline`)
	}
	v.Accept("injective", "optimize")
	table := v.Get("lookup")
	table.Get("type").Choice("map")
	table.Accept("isOneToOne")
	table.Get("map").Require()
	keys, values := []any{}, []any{}
	for _, entry := range table.Get("map").Members() {
		keys, values = append(keys, entry.Name()), append(values, entry.Text())
	}
	found := query.Call("lookup", t.text(), query.Lit(keys), query.Lit(values))
	retain, replacement := v.Get("retainMissingValue").BoolOr(false), v.Get("replaceMissingValueWith")
	switch {
	case retain && replacement.TextOr("") != "":
		replacement.Failf(`cannot be given beside "retainMissingValue"`)
	case retain:
		return call(column.String, "coalesce", found, t.text())
	case replacement.IsSet():
		return call(column.String, "coalesce", found, query.Lit(replacement.Text()))
	}
	return typed(found, column.String)
}
