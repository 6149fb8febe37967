package lower

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
)

func sketchField(name, family string, size, width int) column.Field {
	return column.Field{Name: name, Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: family, Size: size, Width: width}}}
}

var table = Columns([]column.Field{
	{Name: "s", Type: column.Type{Kind: column.String}},
	{Name: "l", Type: column.Type{Kind: column.Long}},
	{Name: "d", Type: column.Type{Kind: column.Double}},
	sketchField("small", thetaFamily, 256, 0),
	sketchField("large", thetaFamily, 65536, 0),
	sketchField("pairs", tupleFamily, 1024, 2),
})

// check lowers each JSON text, and compares the result, or the end of the error, with what is wanted.
func check(t *testing.T, cases map[string]string, lower func(*jsondoc.Value) any) {
	t.Helper()
	for text, want := range cases {
		root, err := jsondoc.Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		result := lower(root)
		fault, wantsFault := strings.CutPrefix(want, "error: ")
		switch err := root.Finish(); {
		case wantsFault && (err == nil || !strings.Contains(err.Error(), fault)), !wantsFault && err != nil:
			t.Errorf("%s: got error %v, want %s", text, err, want)
		case !wantsFault && fmt.Sprint(result) != want:
			t.Errorf("%s:\n got %v\nwant %s", text, result, want)
		}
	}
}

// The indexes answer only plain tests of a bare column, so these must stay free of casts and wrappers.
func TestFiltersStayIndexable(t *testing.T) {
	check(t, map[string]string{
		`{"type": "selector", "dimension": "s", "value": "a"}`:                                       `eq("s", 'a')`,
		`{"type": "selector", "dimension": "s"}`:                                                     `is_null("s")`,
		`{"type": "selector", "dimension": "l", "value": "9007199254740993"}`:                        `eq("l", 9007199254740993)`,
		`{"type": "in", "dimension": "s", "values": ["a", null, 2]}`:                                 `or(in("s", ['a', '2']), is_null("s"))`,
		`{"type": "in", "dimension": "l", "values": ["1.0", "x", "3"]}`:                              `in("l", [1, 3])`,
		`{"type": "equals", "column": "d", "matchValueType": "DOUBLE", "matchValue": 2}`:             `eq("d", 2.0)`,
		`{"type": "inType", "column": "s", "matchValueType": "STRING", "sortedValues": ["a", "b"]}`:  `in("s", ['a', 'b'])`,
		`{"type": "range", "column": "s", "matchValueType": "STRING", "lower": "a"}`:                 `range("s", 'a', null, false, false)`,
		`{"type": "bound", "dimension": "s", "upper": "b", "upperStrict": true}`:                     `or(range("s", null, 'b', false, true), is_null("s"))`,
		`{"type": "bound", "dimension": "l", "lower": "2", "ordering": {"type": "numeric"}}`:         `range("l", 2, null, false, false)`,
		`{"type": "like", "dimension": "s", "pattern": "a%", "filterTuning": {"useBitmapIndex": 1}}`: `like("s", 'a%')`,
		`{"type": "regex", "dimension": "s", "pattern": "^a"}`:                                       `regex("s", '^a')`,
		`{"type": "search", "dimension": "s", "query": {"type": "contains", "value": "a"}}`:          `contains("s", 'a', true)`,
		`{"type": "interval", "dimension": "__time", "intervals": ["1970/PT1S"]}`:                    `range("__time", 0, 1000, false, true)`,
		`{"type": "expression", "expression": "s == 'a' && __time >= 5 && l < 3"}`:                   `and(eq("s", 'a'), ge("__time", 5), lt("l", 3))`,
	}, func(v *jsondoc.Value) any { return table.Filter(v) })
}

func TestFilterErrors(t *testing.T) {
	check(t, map[string]string{
		`{"type": "selecter"}`:          `error: type: unknown filter "selecter"; did you mean "selector"?`,
		`{"type": "spatial"}`:           `error: type: the filter "spatial" is not supported`,
		`{"type": "and", "fields": []}`: "error: fields: needs at least 1, but has 0",
		`{"type": "not"}`:               `error: property "field" is missing`,
		`{"type": "equals", "column": "s", "matchValueType": "STRING", "matchValue": null}`:   "error: matchValue: must not be null",
		`{"type": "equals", "column": "s", "matchValueType": "ARRAY<LONG>", "matchValue": 1}`: `error: not "ARRAY<LONG>"`,
		`{"type": "bound", "dimension": "s"}`:                                                 `error: needs "lower", "upper" or both`,
		`{"type": "bound", "dimension": "s", "lower": "1", "ordering": "version"}`:            `error: not "version"`,
		`{"type": "bound", "dimension": "s", "lower": "x", "ordering": "numeric"}`:            "error: lower: must be a number",
		`{"type": "regex", "dimension": "s", "pattern": "(?=a)"}`:                             "error: pattern: error parsing regexp",
		`{"type": "null", "column": "small"}`:                                                 `error: column: needs plain values, but "small" is a theta sketch column`,
	}, func(v *jsondoc.Value) any { return table.Filter(v) })
}

func TestAggregatorsOfAQuery(t *testing.T) {
	check(t, map[string]string{
		`{"type": "thetaSketch", "name": "n", "fieldName": "small", "isInputThetaSketch": true}`:                        `estimate(theta("small"))`,
		`{"type": "thetaSketch", "name": "n", "fieldName": "s", "exact": true}`:                                         `estimate(theta("s", exact=true))`,
		`{"type": "HLLSketchBuild", "name": "n", "fieldName": "l", "lgK": 8, "round": true}`:                            `cast(round(estimate(hll("l", size=8))), 'long')`,
		`{"type": "arrayOfDoublesSketch", "name": "n", "fieldName": "pairs"}`:                                           `estimate(tuple("pairs"))`,
		`{"type": "longSum", "name": "n", "expression": "l * 2"}`:                                                       `sum(mul("l", 2), type='long')`,
		`{"type": "filtered", "filter": {"type": "null", "column": "s"}, "aggregator": {"type": "count", "name": "n"}}`: `count( where is_null("s"))`,

		`{"type": "thetaSketch", "name": "n", "fieldName": "s", "size": 1000}`:                     "error: size: must be a power of two, not 1000",
		`{"type": "thetaSketch", "name": "n", "fieldName": "s", "size": 16, "exact": true}`:        "error: exact: an exact sketch keeps every id",
		`{"type": "HLLSketchBuild", "name": "n", "fieldName": "s", "lgK": 22}`:                     "error: lgK: must be from 4 to 21, not 22",
		`{"type": "HLLSketchMerge", "name": "n", "fieldName": "s"}`:                                `error: fieldName: HLLSketchMerge merges sketches, but "s" is a string column`,
		`{"type": "HLLSketchMerge", "name": "n", "fieldName": "small"}`:                            `error: but "small" is a theta sketch column`,
		`{"type": "arrayOfDoublesSketch", "name": "n", "fieldName": "pairs", "numberOfValues": 3}`: "error: numberOfValues: is 3, but the sketches have 2",
		`{"type": "hyperUnique", "name": "n", "fieldName": "s", "shouldFinalize": false}`:          `error: unknown property "shouldFinalize"`,
		`{"type": "longSum", "name": "n", "fieldName": "l", "expression": "l"}`:                    `error: expression: cannot be given beside "fieldName"`,
		`{"type": "count"}`:                 `error: property "name" is missing`,
		`{"type": "variance", "name": "n"}`: `error: the aggregator "variance" is not supported`,
	}, func(v *jsondoc.Value) any { return table.Aggregator(v).Term.Plain().Expr })
}

func TestAggregatorsOfASpec(t *testing.T) {
	check(t, map[string]string{
		`{"type": "sketchMerge", "name": "n", "fieldName": "x", "shouldFinalize": false}`:                    `theta("x", from_sketches=true)`,
		`{"type": "HLLSketchBuild", "name": "n", "fieldName": "x", "round": true, "stringEncoding": "UTF8"}`: `hll("x", encoding='utf8')`,
		`{"type": "HLLSketchMerge", "name": "n", "fieldName": "x", "stringEncoding": "utf16le"}`:             `hll("x", from_sketches=true, hashing='typed-utf16le')`,
		`{"type": "arrayOfDoublesSketch", "name": "n", "fieldName": "x"}`:                                    `tuple("x", from_sketches=true, width=1)`,
		`{"type": "arrayOfDoublesSketch", "name": "n", "fieldName": "x", "metricColumns": ["y"]}`:            `tuple("x", "y")`,
		`{"type": "quantilesDoublesSketchMerge", "name": "n", "k": 64}`:                                      `quantiles("n", from_sketches=true, size=64)`,
		`{"type": "hyperUnique", "name": "n", "fieldName": "x", "isInputHyperUnique": true}`:                 `hyperunique("x", from_sketches=true)`,
		`{"type": "floatLast", "name": "n", "fieldName": "x"}`:                                               `last("x", "__time", type='float')`,
		`{"type": "doubleMean", "name": "n", "fieldName": "x"}`:                                              `error: "doubleMean" works only in queries`,
	}, func(v *jsondoc.Value) any { return Input(column.Mixed).Metric(v) })
}

func TestUnionWithoutASizeTrimsNeitherBelowTheDefaultNorBelowItsInputs(t *testing.T) {
	results := Results{"small": {Term: table("small")}, "large": {Term: table("large")}}
	union := func(second, more string) string {
		return `{"type": "thetaSketchSetOp", "name": "n", "func": "UNION", "fields": [{"type": "fieldAccess", "fieldName": "small"},
			{"type": "fieldAccess", "fieldName": "` + second + `"}]` + more + "}"
	}
	check(t, map[string]string{
		union("small", ""):             `union_sized(16384, "small", "small")`,
		union("large", ""):             `union("small", "large")`,
		union("large", `, "size": 32`): `union_sized(32, "small", "large")`,
		union("smal", ""):              `error: fields[1].fieldName: no dimension, aggregator or earlier post-aggregator is named "smal"; did you mean "small"?`,
	}, func(v *jsondoc.Value) any { return results.PostAggregator(v).Term.Expr })
}

func TestGranularities(t *testing.T) {
	check(t, map[string]string{
		`"FIFTEEN_MINUTE"`: "PT15M",
		`{"type": "none"}`: "none",
		`{"type": "period", "period": "P1D", "timeZone": "UTC"}`:                                "P1D",
		`{"type": "period", "period": "P2W", "timeZone": "Asia/Tokyo", "origin": "2020-01-06"}`: "P2W in Asia/Tokyo from 2020-01-06T00:00:00.000Z",
		`{"type": "duration", "duration": 90050}`:                                               "PT90.050S from 1970-01-01T00:00:00.000Z",
		`"dya"`:                               `error: unknown granularity "dya"; did you mean "day"?`,
		`{"type": "period", "period": "all"}`: "error: period: ",
		`{"type": "period", "period": "P1D", "timeZone": "Mars/Olympus"}`: "error: timeZone: ",
		`{"type": "duration", "duration": 0}`:                             "error: duration: must be at least 1",
	}, func(v *jsondoc.Value) any { return Granularity(v) })
}

func TestExpressionSyntax(t *testing.T) {
	for text, want := range map[string]string{
		`1 + 2 * l - -3`:           `sub(add(1, mul(2, "l")), -3)`,
		`l-1`:                      `sub("l", 1)`,
		`-l ^ 2 ^ d`:               `power(neg("l"), power(2, "d"))`,
		`l < 1 || l > 2 && d`:      `and(or(lt("l", 1), gt("l", 2)), gt("d", 0))`,
		`"a b" + 'it\'s "\u00e9"'`: `add("a b", 'it''s "é"')`,
		`CONCAT(s, 1e3, null)`:     `concat("s", 1000.0, null)`,
		`-9223372036854775808`:     `-9223372036854775808`,

		``:                              "character 1: expected a value, but the expression ends",
		`'é' = 1`:                       `character 5: expected an operator, but found "= 1"`,
		`(1 + 2`:                        "character 7: expected ')', but the expression ends",
		`s == 'a`:                       "character 6: this quote is never closed",
		`regexp_like(s, '\d')`:          `character 16: this text has a bad escape: write a backslash as \\`,
		`9223372036854775808`:           "character 1: 9223372036854775808 does not fit 64 bits",
		`1 + uper(s)`:                   `character 5: the function "uper" is not supported; did you mean "upper"?`,
		`if(l, 1)`:                      "character 1: if cannot take 2 arguments",
		`cast(l, s)`:                    "character 1: argument 2 of cast must be a constant",
		`map((x) -> x + 1, s)`:          "character 9: lambdas are not supported",
		strings.Repeat("(", 1e5):        "character 101: the expression is nested more than 100 deep",
		strings.Repeat("!", 1e5):        "character 102: the expression is nested more than 100 deep",
		strings.Repeat("l+", 1e5) + "l": "character 204: the expression is nested more than 100 deep",
	} {
		term, err := table.ParseExpression(text)
		got := term.Expr.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%.40s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestALongRunOfTestsIsNotDeep(t *testing.T) {
	term, err := table.ParseExpression(strings.Repeat("l == 1 || ", 5000) + "d")
	if err != nil || len(term.Expr.Args) != 5001 {
		t.Errorf("got %d tests and error %v", len(term.Expr.Args), err)
	}
}
