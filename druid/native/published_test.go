package native_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/testenv"
)

// These tests reach the figures that Druid's documentation prints and its Java tests assert, from
// its own files, through specs and native queries.

// holds reports whether got has all of want. In want, "5±0.1" is a number with a tolerance, and
// "~text" is any string that contains the text. Other numbers are exact.
func holds(got, want any) bool {
	number, _ := got.(json.Number)
	x, err := number.Float64()
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && holds(got[key], value)
		}
		return ok
	case []any:
		got, _ := got.([]any)
		return slices.EqualFunc(got, want, holds)
	case json.Number:
		y, _ := want.Float64()
		return err == nil && x == y
	case string:
		var y, tolerance float64
		if _, unread := fmt.Sscanf(want, "%g±%g", &y, &tolerance); unread == nil {
			return err == nil && math.Abs(x-y) <= tolerance
		}
		if part, loose := strings.CutPrefix(want, "~"); loose {
			text, _ := got.(string)
			return strings.Contains(text, part)
		}
	}
	return got == want
}

func expectFigures(t *testing.T, got any, want string) {
	t.Helper()
	if !holds(got, decode(t, want)) {
		text, _ := json.Marshal(got)
		t.Errorf("\n got %s\nwant %s", text, want)
	}
}

func TestWikipediaTutorial(t *testing.T) {
	dir, store := testenv.Shared(t, "data", "wikipedia"), newStore(t)
	text := func(name string) string { return string(readFile(t, filepath.Join(dir, name))) }
	load(t, store, []byte(text("wikipedia-index.json")), filepath.Join(dir, "wikiticker-2015-09-12-sampled.json.gz"))
	expectFigures(t, answer(t, store, `{"queryType": "timeseries", "dataSource": "wikipedia", "intervals": "2015/2016", "granularity": "all",
		"aggregations": [{"type": "count", "name": "n"}]}`), `[{"result": {"n": 39244}}]`)

	// The printed answer leaves the order within a tie open, and ours is by page.
	want := decode(t, text("wikipedia-top-pages.expected.json"))
	slices.SortFunc(want.([]any)[0].(map[string]any)["result"].([]any), func(a, b any) int {
		first, second := a.(map[string]any), b.(map[string]any)
		if first["count"] != second["count"] {
			return strings.Compare(fmt.Sprint(second["count"]), fmt.Sprint(first["count"])) // all have two digits
		}
		return strings.Compare(first["page"].(string), second["page"].(string))
	})
	if got := answer(t, store, text("wikipedia-top-pages.json")); !same(got, want) {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

func druidFile(t *testing.T, name string) string {
	return testenv.Shared(t, "data", "druid-tests", name)
}

func druidText(t *testing.T, name string) string { return string(readFile(t, druidFile(t, name))) }

// parsedBy loads files with a parser and aggregators, less the one whose source is missing on purpose.
func parsedBy(t *testing.T, parser, aggregators string, files ...string) *ogham.Store {
	t.Helper()
	metrics, err := json.Marshal(slices.DeleteFunc(decode(t, aggregators).([]any), func(metric any) bool {
		return metric.(map[string]any)["fieldName"] == "non_existing_col"
	}))
	if err != nil {
		t.Fatal(err)
	}
	store := newStore(t)
	for _, file := range files {
		load(t, store, fmt.Appendf(nil, `{"dataSource": "test_datasource", "parser": %s, "metricsSpec": %s}`, parser, metrics), druidFile(t, file))
	}
	return store
}

func TestDruidsThetaFigures(t *testing.T) {
	counts := func(name, n string) string {
		return fmt.Sprintf(`%q: %s, "sketchEstimatePostAgg": %[2]s, "sketchUnionPostAggEstimate": %[2]s, "sketchIntersectionPostAggEstimate": %[2]s,
			"sketchAnotBPostAggEstimate": 0, "non_existing_col_validation": 0`, name, n)
	}
	var products []string
	for i, product := range []int{3, 1, 2, 4, 5} {
		products = append(products, fmt.Sprintf(`{"timestamp": "2014-10-19T00:00:00.000Z", "event": {"product": "product_%d", %s}}`,
			product, counts("sketch_count", []string{"38", "42"}[min(i, 1)])))
	}
	withConstant := func(product, count, union, intersection, difference int) string {
		return fmt.Sprintf(`{"product": "product_%d", "sketch_count": %d, "sketchEstimatePostAggForSketchConstant": 2, "sketchUnionPostAggEstimate": %d,
			"sketchIntersectionPostAggEstimate": %d, "sketchAnotBPostAggEstimate": %d}`, product, count, union, intersection, difference)
	}
	const (
		simple, sketches = "simple_test_data", "sketch_test_data"
		bounds           = `{"estimate": 50, "lowBound": 50, "highBound": 50, "numStdDev": 2}`
	)
	byProduct := "[" + strings.Join(products, ",") + "]"
	for _, c := range []struct {
		data, parser, aggregators string
		times                     int
		answers                   map[string]string
	}{
		{simple, simple + "_record_parser", simple + "_aggregators", 2, map[string]string{
			simple + "_group_by_query": byProduct,
			"timeseries_query":         `[{"timestamp": "2014-10-20T00:00:00.000Z", "result": {` + counts("sketch_count", "50") + `}}]`,
			"topn_query":               `[{"timestamp": "2014-10-20T00:00:00.000Z", "result": [{"product": "product_3", ` + counts("sketch_count", "38") + `}]}]`,
			"topn_query_sketch_const":  `[{"result": [` + withConstant(3, 38, 39, 1, 37) + "," + withConstant(1, 42, 42, 2, 40) + "," + withConstant(2, 42, 42, 2, 40) + `]}]`,
		}},
		{simple, simple + "_record_parser2", "", 1, map[string]string{simple + "_group_by_query": byProduct}},
		{simple, simple + "_record_parser", "oldapi/old_simple_test_data_aggregators", 1, map[string]string{
			"oldapi/old_simple_test_data_group_by_query": `[{"event": {` + counts("sketch_count", "50") + `}}]`}},
		{sketches, sketches + "_record_parser", sketches + "_aggregators", 1, map[string]string{
			sketches + "_group_by_query": `[{"event": {` + counts("sids_sketch_count", "50") + `, "sids_sketch_count_with_err": ` + bounds +
				`, "sketchEstimatePostAggWithErrorBounds": ` + bounds + `, "sketchSummary": "~50"}}]`}},
		{sketches, sketches + "_record_parser", "oldapi/old_sketch_test_data_aggregators", 1, map[string]string{
			"oldapi/old_sketch_test_data_group_by_query": `[{"event": {` + counts("sids_sketch_count", "50") + `}}]`}},
		{"empty_sketch_data", "empty_sketch_data_record_parser", "empty_sketch_test_data_aggregators", 1, map[string]string{
			"empty_sketch_group_by_query": `[{"event": {"product": "product_b", "sketch_count": 0}}]`}},
		{"retention_test_data", simple + "_record_parser", simple + "_aggregators", 1, map[string]string{
			"retention_test_data_group_by_query": `[{"event": {"product": "product_1", "p1_unique_country_day_1": 20, "p1_unique_country_day_2": 20,
				"p1_unique_country_day_3": 10, "sketchEstimatePostAgg": 20, "sketchIntersectionPostAggEstimate1": 10, "sketchIntersectionPostAggEstimate2": 5,
				"non_existing_col_validation": 0}}]`}},
	} {
		t.Run(c.parser+" "+c.aggregators, func(t *testing.T) {
			aggregators := `[{"type": "count", "name": "count"}]`
			if c.aggregators != "" {
				aggregators = druidText(t, c.aggregators+".json")
			}
			store := parsedBy(t, druidText(t, c.parser+".json"), aggregators, slices.Repeat([]string{c.data + ".tsv"}, c.times)...)
			for query, want := range c.answers {
				expectFigures(t, answer(t, store, druidText(t, query+".json")), want)
			}
		})
	}
}

// tsvParser describes a file whose first column is the time. A column marked * is a dimension, and one marked # a long dimension.
func tsvParser(timeFormat, listDelimiter, columns string) string {
	names, dimensions := []string{"time"}, []any{}
	for column := range strings.FieldsSeq(columns) {
		name := strings.TrimRight(column, "*#")
		if names = append(names, name); name != column {
			dimensions = append(dimensions, object{"name": name, "type": map[bool]string{true: "long", false: "string"}[column == name+"#"]})
		}
	}
	return encode(object{"parseSpec": object{
		"format": "tsv", "columns": names, "listDelimiter": listDelimiter,
		"timestampSpec": object{"column": "time", "format": timeFormat}, "dimensionsSpec": object{"dimensions": dimensions},
	}})
}

type object = map[string]any

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// post is a post-aggregator of one field, with some more properties.
func post(kind, name, field, more string) string {
	return fmt.Sprintf(`{"type": %q, "name": %q, "field": %s, %s}`, kind, name, field, more)
}

const theSketch = `{"type": "fieldAccess", "fieldName": "s"}`

// total returns the one row of a groupBy over an interval.
func total(t *testing.T, store *ogham.Store, interval, aggregators string, posts ...string) any {
	t.Helper()
	return answer(t, store, fmt.Sprintf(`{"queryType": "groupBy", "dataSource": "test_datasource", "granularity": "all", "intervals": %q,
		"aggregations": [%s], "postAggregations": [%s]}`, interval, aggregators, strings.Join(posts, ","))).([]any)[0].(object)["event"]
}

func TestDruidsHLLFigures(t *testing.T) {
	const january, merge = "2017-01-01/2017-01-31", `{"type": "HLLSketchMerge", "name": "s", "fieldName": "s"}`
	const rounded = `, {"type": "HLLSketchMerge", "name": "rounded", "fieldName": "s", "round": true}`
	union := `{"type": "HLLSketchUnion", "fields": [` + theSketch + "," + theSketch + `]}`
	for times := 1; times <= 2; times++ {
		store := parsedBy(t, tsvParser("yyyyMMdd", ",", "dim* multiDim* s"), "["+merge+"]", slices.Repeat([]string{"hll/hll_sketches.tsv"}, times)...)
		expectFigures(t, total(t, store, january, merge+rounded,
			post("HLLSketchEstimateWithBounds", "two", theSketch, `"numStdDev": 2`), post("HLLSketchEstimateWithBounds", "one", theSketch, ""),
			post("HLLSketchEstimateWithBounds", "union", union, ""), post("HLLSketchToString", "summary", union, "")),
			`{"s": 200.0000988444255, "rounded": 200, "two": ["200±0.1", "200±0.1", "200±0.1"], "summary": "~200",
			"one": [200.0000988444255, 200, 200.01008469948434], "union": [200.0000988444255, 200, 200.01008469948434]}`)
	}
	store := parsedBy(t, tsvParser("yyyyMMdd", ",", "dim* multiDim* id*"), `[{"type": "HLLSketchBuild", "name": "s", "fieldName": "id"}]`, "hll/hll_raw.tsv")
	expectFigures(t, total(t, store, january, merge+`, {"type": "HLLSketchBuild", "name": "built", "fieldName": "id"},
		{"type": "HLLSketchBuild", "name": "rounded", "fieldName": "id", "round": true}, {"type": "HLLSketchBuild", "name": "lists", "fieldName": "multiDim"}`),
		`{"s": "200±0.1", "built": "200±0.1", "rounded": 200, "lists": "14±0.1"}`)
}

func tupleOf(name, field, more string) string {
	return fmt.Sprintf(`{"type": "arrayOfDoublesSketch", "name": %q, "fieldName": %q, "nominalEntries": 1024, %s}`, name, field, more)
}

func tupleOperation(operation string, width int, other string) string {
	return fmt.Sprintf(`{"type": "arrayOfDoublesSketchSetOp", "operation": %q, "nominalEntries": 1024, "numberOfValues": %d, "fields": [%s, %s]}`,
		operation, width, theSketch, other)
}

// checkTuple checks a sketch whose every key has the value 1 in its first column, 2 in its second and so on.
func checkTuple(t *testing.T, store *ogham.Store, aggregator string, keys, width int) {
	t.Helper()
	const prefix = "arrayOfDoublesSketch"
	posts := []string{
		post(prefix+"ToEstimate", "estimate", theSketch, ""), post(prefix+"ToEstimateAndBounds", "bounds", theSketch, `"numStdDevs": 2`),
		post(prefix+"ToNumEntries", "retained", theSketch, ""), post(prefix+"ToMeans", "means", theSketch, ""),
		post(prefix+"ToVariances", "variances", theSketch, ""), post(prefix+"ToMetricsSumEstimate", "sums", theSketch, ""),
	}
	for _, operation := range []string{"UNION", "INTERSECT", "NOT"} {
		posts = append(posts, post(prefix+"ToEstimate", operation, tupleOperation(operation, width, theSketch), ""))
	}
	want := object{
		"s": keys, "estimate": keys, "bounds": []int{keys, keys, keys}, "retained": keys, "UNION": keys, "INTERSECT": keys, "NOT": 0, "missing": 0,
		"means": []int{1, 2, 3}[:width], "variances": make([]int, width), "sums": []int{keys, 2 * keys, 3 * keys}[:width],
	}
	for c := 1; c <= width; c++ {
		values, ends, n := post(prefix+"ToQuantilesSketch", "q", theSketch, fmt.Sprint(`"column": `, c)), fmt.Sprint("ends", c), fmt.Sprint("n", c)
		posts = append(posts, post("quantilesDoublesSketchToQuantiles", ends, values, `"fractions": [0, 1]`),
			post("quantilesDoublesSketchToHistogram", n, values, `"splitPoints": [100]`))
		want[ends], want[n] = []int{c, c}, []int{keys, 0}
	}
	expectFigures(t, total(t, store, "2015-01-01/2015-01-31", aggregator+","+tupleOf("missing", "nothing", ""), posts...), encode(want))
}

func TestDruidsTupleFigures(t *testing.T) {
	for _, c := range []struct {
		file, columns, source, options string
		keys, width                    int
	}{
		{"sketch_data", "sketch", "sketch", "", 40, 1},
		{"sketch_data_two_values", "sketch", "sketch", `"numberOfValues": 2`, 40, 2},
		{"build_data", "key number a", "key", `"metricColumns": ["a"]`, 40, 1},
		{"build_data_two_values", "key a b", "key", `"metricColumns": ["a", "b"]`, 40, 2},
		{"build_data_two_values_and_key_as_number", "key number# a b", "number", `"metricColumns": ["a", "b"]`, 40, 2},
		{"build_data_three_values_and_nulls", "key a b c", "key", `"metricColumns": ["a", "b", "c"]`, 30, 3},
	} {
		t.Run(c.file, func(t *testing.T) {
			metric := strings.Replace(tupleOf("s", c.source, c.options), ", }", "}", 1)
			store := parsedBy(t, tsvParser("yyyyMMddHH", "|", "product* "+c.columns), "["+metric+"]", "tuple/array_of_doubles_"+c.file+".tsv")
			checkTuple(t, store, tupleOf("s", "s", fmt.Sprint(`"numberOfValues": `, c.width)), c.keys, c.width)
		})
	}
	t.Run("built in a query", func(t *testing.T) {
		store := parsedBy(t, tsvParser("yyyyMMddHH", "|", "product* key* number# a"), `[{"type": "doubleSum", "name": "a", "fieldName": "a"}]`, "tuple/array_of_doubles_build_data.tsv")
		checkTuple(t, store, tupleOf("s", "key", `"metricColumns": ["a"]`), 40, 1)
		checkTuple(t, store, tupleOf("s", "number", `"metricColumns": ["a"]`), 40, 1)
		expectFigures(t, total(t, store, "2015-01-01/2015-01-31", `{"type": "count", "name": "rows"}`), `{"rows": 40}`)
	})
	t.Run("a constant", func(t *testing.T) {
		merge := tupleOf("s", "s", `"numberOfValues": 2`)
		store := parsedBy(t, tsvParser("yyyyMMddHH", "|", "product* s"), "["+merge+"]", "tuple/array_of_doubles_sketch_data_two_values.tsv")
		both := tupleOperation("INTERSECT", 2, `{"type": "arrayOfDoublesSketchConstant", "name": "c",
			"value": "AQEJAwgCzJP/////////fwIAAAAAAAAAbakWvEpmYR4+utyjb2+2IAAAAAAAAPA/AAAAAAAAAEAAAAAAAADwPwAAAAAAAABA"}`)
		expectFigures(t, total(t, store, "2015-01-01/2015-01-31", merge,
			post("arrayOfDoublesSketchToMetricsSumEstimate", "sums", both, ""), post("arrayOfDoublesSketchToBase64String", "bytes", both, "")),
			`{"sums": [4, 8], "bytes": "AQEJAwgCzJP/////////fwIAAAAAAAAAbakWvEpmYR4+utyjb2+2IAAAAAAAAABAAAAAAAAAEEAAAAAAAAAAQAAAAAAAABBA"}`)
	})
	t.Run("a t-test", func(t *testing.T) {
		store := parsedBy(t, tsvParser("yyyyMMdd", "|", "label* userid parameter"),
			`[{"type": "arrayOfDoublesSketch", "name": "s", "fieldName": "userid", "metricColumns": ["parameter"]}]`, "tuple/bucket_test_data.tsv")
		arm := `{"type": "filtered", "filter": {"type": "selector", "dimension": "label", "value": %q}, "aggregator": {"type": "arrayOfDoublesSketch", "name": %[1]q, "fieldName": "s"}}`
		expectFigures(t, total(t, store, "2017-01-01/2017-01-31", fmt.Sprintf(arm, "test")+","+fmt.Sprintf(arm, "control"),
			`{"type": "arrayOfDoublesSketchTTest", "name": "p", "fields": [{"type": "fieldAccess", "fieldName": "test"}, {"type": "fieldAccess", "fieldName": "control"}]}`),
			`{"p": ["0±0.001"]}`)
	})
}

func TestDruidsQuantilesFigures(t *testing.T) {
	sketchOf := func(name, field string) string {
		return fmt.Sprintf(`{"type": "quantilesDoublesSketch", "name": %q, "fieldName": %q, "k": 128}`, name, field)
	}
	loaded := parsedBy(t, tsvParser("yyyyMMddHH", "|", "product* sketch"), "["+sketchOf("loaded", "sketch")+"]", "quantiles/doubles_sketch_data.tsv")
	built := parsedBy(t, tsvParser("yyyyMMddHH", "|", "sequence* product* value gappy"), "["+sketchOf("built", "value")+","+sketchOf("builtGappy", "gappy")+
		`, {"type": "doubleSum", "name": "value", "fieldName": "value"}, {"type": "doubleSum", "name": "gappy", "fieldName": "gappy"}]`, "quantiles/doubles_build_data.tsv")
	figures := func(n int, quantiles, bin string) string {
		return fmt.Sprintf(`{"s": %d, "missing": 0, "quantiles": [%s], "bins": [%q, %[3]q, %[3]q, %[3]q]}`, n, quantiles, bin)
	}
	uniform := figures(400, `"0±0.05", "0.5±0.05", "1±0.05"`, "100±20")
	for _, c := range []struct {
		store               *ogham.Store
		field, splits, want string
	}{
		{loaded, "loaded", "0.25, 0.5, 0.75", uniform},
		{built, "built", "0.25, 0.5, 0.75", uniform},
		{built, "value", "0.25, 0.5, 0.75", uniform},
		{built, "builtGappy", "6.25, 7.5, 8.75", figures(377, `"5±0.05", "7.55±0.05", "10±0.05"`, "100±50")},
		{built, "gappy", "6.25, 7.5, 8.75", figures(377, `"5±0.05", "7.5±0.1", "10±0.05"`, "100±80")},
	} {
		t.Run(c.field, func(t *testing.T) {
			expectFigures(t, total(t, c.store, "2016-01-01/2016-01-31", sketchOf("s", c.field)+","+sketchOf("missing", "nothing"),
				post("quantilesDoublesSketchToQuantiles", "quantiles", theSketch, `"fractions": [0, 0.5, 1]`),
				post("quantilesDoublesSketchToHistogram", "bins", theSketch, `"splitPoints": [`+c.splits+"]")), c.want)
		})
	}
}

// The figures that need no file to be ingested are in package hyperunique's tests.
func TestDruidsHyperUniqueFigures(t *testing.T) {
	const merge = `{"type": "hyperUnique", "name": "s", "fieldName": "s"}`
	const count = `{"type": "hyperUniqueCardinality", "name": "n", "fieldName": "s"}`
	store := parsedBy(t, tsvParser("auto", "\x01", "market quality* placement* placementish* index partial"),
		`[{"type": "hyperUnique", "name": "s", "fieldName": "market"}]`, "hyperunique/druid.sample.tsv")
	expectFigures(t, total(t, store, "1970/2050", merge, count), `{"s": "3±0.1", "n": "3±0.1"}`)
	store = parsedBy(t, tsvParser("auto", "\x01", "market* s"),
		`[{"type": "hyperUnique", "name": "s", "fieldName": "s", "isInputHyperUnique": true}]`, "hyperunique/druid.hll.sample.tsv")
	expectFigures(t, total(t, store, "1970/2050", merge, count), `{"s": "4±0.1", "n": "4±0.1"}`)

	store = parsedBy(t, tsvParser("iso", "\x01", "market* quality* long float double numeric a b c placement* placementish* index partial*"),
		`[{"type": "doubleSum", "name": "index", "fieldName": "index"}, {"type": "hyperUnique", "name": "s", "fieldName": "quality"}]`, "hyperunique/druid.sample.numeric.tsv")
	expectFigures(t, answer(t, store, `{"queryType": "timeseries", "dataSource": "test_datasource", "granularity": "day", "intervals": "2011-04-01/2011-04-03",
		"aggregations": [`+merge+`, {"type": "count", "name": "rows"}, {"type": "longSum", "name": "sum", "fieldName": "index"},
		{"type": "longMin", "name": "min", "fieldName": "index"}, {"type": "floatMax", "name": "max", "fieldName": "index"}],
		"postAggregations": [{"type": "doubleGreatest", "name": "widened", "fields": [{"type": "fieldAccess", "fieldName": "max"}]}]}`),
		`[{"timestamp": "2011-04-01T00:00:00.000Z", "result": {"rows": 13, "sum": 6619, "s": 9.019833517963864, "min": 78, "widened": 1522.043701171875}},
		{"timestamp": "2011-04-02T00:00:00.000Z", "result": {"rows": 13, "sum": 5827, "s": 9.019833517963864, "min": 97, "widened": 1321.375}}]`)
}
