package native_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

// load ingests a file by a spec.
func load(t testing.TB, store *ogham.Store, specText []byte, file string) {
	t.Helper()
	parsed, err := spec.Parse(specText)
	if err != nil {
		t.Fatal(err)
	}
	parsed.Plan.Tx.Mode, parsed.Plan.Tx.AllowRepeats = ogham.Append, true
	if _, err := ingest.Run(t.Context(), store, parsed.Plan, ingest.Source{Name: file}); err != nil {
		t.Fatal(err)
	}
}

func newStore(t testing.TB) *ogham.Store {
	t.Helper()
	store, err := ogham.Open(t.TempDir(), &ogham.Options{NoAutoCompaction: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func eventStore(t testing.TB) *ogham.Store {
	store := newStore(t)
	load(t, store, readFile(t, "testdata/events.spec.json"), "testdata/events.jsonl")
	return store
}

// complete gives a query the table and the intervals that the tests leave out.
func complete(query string) string {
	var properties map[string]json.RawMessage
	if json.Unmarshal([]byte(query), &properties) != nil {
		return query
	}
	query = strings.TrimSuffix(strings.TrimSpace(query), "}")
	if properties["dataSource"] == nil {
		query += `, "dataSource": "events"`
	}
	if properties["intervals"] == nil {
		query += `, "intervals": "2024/2025"`
	}
	return query + "}"
}

func answer(t testing.TB, store ogham.Querier, query string) any {
	t.Helper()
	var out bytes.Buffer
	if err := native.Run(t.Context(), store, []byte(complete(query)), &out); err != nil {
		t.Fatalf("%s\n%v", query, err)
	}
	return decode(t, out.String())
}

func decode(t testing.TB, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || decoder.More() {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// same compares integers exactly and reals to within rounding. One never equals the other.
func same(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key, value := range want {
			found, present := got[key]
			ok = ok && present && (key == "segmentId" || same(found, value))
		}
		return ok && len(got) == len(want)
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i := 0; ok && i < len(want); i++ {
			ok = same(got[i], want[i])
		}
		return ok
	case json.Number:
		got, _ := got.(json.Number)
		a, _ := got.Float64()
		b, _ := want.Float64()
		return got == want || strings.ContainsAny(string(got), ".e") && strings.ContainsAny(string(want), ".e") && math.Abs(a-b) <= 1e-12*math.Abs(b)
	}
	return got == want
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if !same(got, decode(t, want)) {
		text, _ := json.Marshal(got)
		t.Errorf("\n got %s\nwant %s", text, want)
	}
}

// eachRecorded runs the lines of a file of questions and Druid's answers, named by the comment above if there is one.
func eachRecorded(t *testing.T, file string, ask func(t *testing.T, question string) any) {
	lines := strings.Split(string(readFile(t, "testdata/"+file)), "\n")[1:]
	for i, line := range lines {
		question, want, isCase := strings.Cut(line, " => ")
		name := question
		if i > 0 && strings.HasPrefix(lines[i-1], "# ") {
			name = lines[i-1][2:]
		}
		if isCase {
			t.Run(name, func(t *testing.T) { expect(t, ask(t, question), want) })
		}
	}
}

// scanned returns the one column of a scan.
func scanned(t *testing.T, store ogham.Querier, properties string) []any {
	t.Helper()
	values := []any{}
	for _, batch := range answer(t, store, `{"queryType": "scan", "resultFormat": "compactedList", `+properties+"}").([]any) {
		for _, event := range batch.(map[string]any)["events"].([]any) {
			values = append(values, event.([]any)[0])
		}
	}
	return values
}

func TestQueriesAnswerAsDruid(t *testing.T) {
	store := eventStore(t)
	eachRecorded(t, "queries.txt", func(t *testing.T, query string) any { return answer(t, store, query) })
}

func TestFiltersMatchAsDruid(t *testing.T) {
	store := eventStore(t)
	eachRecorded(t, "filters.txt", func(t *testing.T, filter string) any {
		return []any{
			scanned(t, store, `"columns": ["id"], "filter": `+filter),
			scanned(t, store, `"columns": ["id"], "filter": {"type": "not", "field": `+filter+"}"),
		}
	})
}

func TestExpressionsEvaluateAsDruid(t *testing.T) {
	store := eventStore(t)
	eachRecorded(t, "expressions.txt", func(t *testing.T, expression string) any {
		return scanned(t, store, fmt.Sprintf(`"columns": ["v"], "virtualColumns": [{"type": "expression", "name": "v", "expression": %q}]`, expression))
	})
}

func TestAnswersThatDifferFromDruid(t *testing.T) {
	store := eventStore(t)
	const all = `"granularity": "all", "context": {"resultAsArray": true}`
	for name, c := range map[string]struct{ query, want string }{
		"topN groups empty lists under null": {
			`{"queryType": "topN", "granularity": "all", "dimension": "tags", "metric": "n", "threshold": 2, "aggregations": [{"type": "count", "name": "n"}]}`,
			`[{"timestamp": "2024-03-01T01:00:00.000Z", "result": [{"tags": "x", "n": 4}, {"tags": null, "n": 3}]}]`},
		"an exact sketch, a built hyperUnique, any and a sum of text": {
			`{"queryType": "groupBy", ` + all + `, "aggregations": [{"type": "thetaSketch", "name": "a", "fieldName": "user", "exact": true},
			{"type": "hyperUnique", "name": "b", "fieldName": "user", "round": true}, {"type": "longAny", "name": "c", "fieldName": "l"},
			{"type": "filtered", "filter": {"type": "selector", "dimension": "id", "value": 1}, "aggregator": {"type": "longSum", "name": "d", "fieldName": "s"}}]}`,
			`[[5.0, 5, -7, null]]`},
		"a source's sketch both merges and counts": {
			`{"queryType": "groupBy", ` + all + `, "dataSource": {"type": "query", "query": {"queryType": "timeseries", "dataSource": "events",
			"intervals": "2024/2025", "granularity": "day", "aggregations": [{"type": "thetaSketch", "name": "u", "fieldName": "users"}]}},
			"aggregations": [{"type": "thetaSketch", "name": "a", "fieldName": "u"}, {"type": "doubleSum", "name": "b", "fieldName": "u"},
			{"type": "quantilesDoublesSketch", "name": "days", "fieldName": "u"}]}`,
			`[[5.0, 8.0, 5]]`},
		// Druid gives 12.04: it loses the empty string, whose hash overflows its bucket.
		"cardinality counts the empty string": {
			`{"queryType": "groupBy", ` + all + `, "aggregations": [{"type": "cardinality", "name": "n", "fieldNames": ["s", "l"], "round": true}]}`, `[[13]]`},
		// Druid groups the one empty list under null, apart from the nulls that it extracts from.
		"extraction reads an empty list as a null": {
			`{"queryType": "groupBy", ` + all + `, "aggregations": [{"type": "count", "name": "n"}], "dimensions": [{"type": "extraction", "dimension": "tags",
			"extractionFn": {"type": "regex", "expr": "([xz])", "replaceMissingValue": true, "replaceMissingValueWith": "other"}}]}`,
			`[["other", 6], ["x", 4], ["z", 1]]`},
		"formatting reads an empty list as a null": {
			`{"queryType": "groupBy", ` + all + `, "aggregations": [{"type": "count", "name": "n"}],
			"dimensions": [{"type": "extraction", "dimension": "tags", "extractionFn": {"type": "stringFormat", "format": "<%s>"}}]}`,
			`[["<10>", 1], ["<null>", 3], ["<x>", 4], ["<y>", 2], ["<z>", 1]]`},
		// Druid finds row 6, whose l is null.
		"a selector that no long can equal matches nothing": {
			`{"queryType": "scan", "filter": {"type": "or", "fields": [{"type": "selector", "dimension": "l", "value": "1.5"}, {"type": "selector", "dimension": "l", "value": "abc"}]}}`, `[]`},
		// Druid gives the long 6.
		"greatest has one type": {
			`{"queryType": "groupBy", ` + all + `, "virtualColumns": [{"type": "expression", "name": "v", "expression": "greatest(id, d)"}],
			"filter": {"type": "null", "column": "d"}, "dimensions": ["v"]}`, `[["6.0"]]`},
		"a scan orders by any column": {
			`{"queryType": "scan", "columns": ["id"], "orderBy": [{"columnName": "spent", "order": "descending"}], "limit": 2}`,
			`[{"segmentId": null, "columns": ["id"], "events": [{"id": 8}, {"id": 2}], "rowSignature": [{"name": "id", "type": "LONG"}]}]`},
	} {
		t.Run(name, func(t *testing.T) { expect(t, answer(t, store, c.query), c.want) })
	}
}

func TestRefusalsNameTheirPlace(t *testing.T) {
	store := eventStore(t)
	const series = "{\"queryType\": \"timeseries\", \"granularity\": \"all\",\n"
	const count = `"aggregations": [{"type": "count", "name": "n"}]`
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `{"type": "expression", "name": "v%d", "expression": "v%d + v%[2]d"},`, i, i+1)
	}
	for query, want := range map[string]string{
		`[]`:                                       "line 1, column 1: must be an object, not an array",
		`{"queryType": "groupby"}`:                 `line 1, column 15: queryType: unknown query type "groupby"; did you mean "groupBy"?`,
		`{"queryType": "search"}`:                  `line 1, column 15: queryType: the query type "search" is not supported`,
		`{"queryType": "groupBy"}`:                 `line 1, column 1: property "granularity" is missing`,
		series + `"agregations": []}`:              `line 2, column 1: unknown property "agregations"; did you mean "aggregations"?`,
		series + `"context": {"finalise": false}}`: `line 2, column 13: context: unknown property "finalise"; did you mean "finalize"?`,
		series + `"context": {"bySegment": true}}`: "line 2, column 26: context.bySegment: is supported only as false",
		series + `"dataSource": {"type": "join"}}`: `line 2, column 24: dataSource.type: the data source "join" is not supported`,
		series + `"intervals": ["2024", "x"]}`:     "line 2, column 15: intervals[0]: ",
		series + `"limit": -1}`:                    "line 2, column 10: limit: must be at least 0, not -1",
		series + `"filter": {"type": "expression", "expression": "l +"}}`:                                                              "line 2, column 48: filter.expression: character 4: expected a value",
		series + `"filter": {"type": "expression", "expression": "regexp_like(s, '(')"}}`:                                              "line 2, column 11: filter: ",
		series + count + `, "postAggregations": [{"type": "constant", "name": "n", "value": 1}]}`:                                      `line 2, column 72: postAggregations[0]: the name "n" is taken`,
		series + `"postAggregations": [{"type": "thetaSketchConstant", "name": "c", "value": "AgMDAAAazJMFAAAA"}]}`:                    "line 2, column 22: postAggregations[0]: ",
		series + `"virtualColumns": [{"type": "expression", "name": "s", "expression": "upper(s)"}]}`:                                  `line 2, column 70: virtualColumns[0].expression: the virtual column "s" depends on itself`,
		series + `"virtualColumns": [` + strings.TrimSuffix(doubling.String(), ",") + `], "filter": {"type": "null", "column": "v0"}}`: "line 1, column 1: an expression has more than 1000000 parts",
		`{"queryType": "groupBy", "granularity": "all", "subtotalsSpec": []}`:                                                          "line 1, column 65: subtotalsSpec: is not supported",
		`{"queryType": "groupBy", "granularity": "all", "limitSpec": {"columns": ["x"]}}`:                                              `line 1, column 74: limitSpec.columns[0]: no dimension, aggregator or earlier post-aggregator is named "x"`,
		`{"queryType": "groupBy", "granularity": "all", "dimensions": ["users"]}`:                                                      `line 1, column 63: dimensions[0]: needs plain values, but "users" is a theta sketch column`,
	} {
		var out bytes.Buffer
		err := native.Run(t.Context(), store, []byte(complete(query)), &out)
		if _, located := errors.AsType[*native.Error](err); !located || !strings.HasPrefix(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%.200s\n got %v and %d bytes\nwant %s", query, err, out.Len(), want)
		}
	}
}

func TestALoneFilterRefusesAnUnknownColumn(t *testing.T) {
	store := eventStore(t)
	columns, err := store.Describe(query.From("events"))
	if err != nil {
		t.Fatal(err)
	}
	filter, err := native.ParseFilter([]byte(`{"type": "selector", "dimension": "user", "value": "bob"}`), columns)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, scanned(t, store.View(filter), `"columns": ["id"]`), "[2, 5]")
	for _, text := range []string{`{"type": "null", "column": "usr"}`, `{"type": "expression", "expression": "isnull(usr)"}`} {
		if _, err := native.ParseFilter([]byte(text), columns); err == nil || !strings.Contains(err.Error(), `no column "usr"; did you mean "user"?`) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestTooManyBucketsAreRefused(t *testing.T) {
	store := eventStore(t)
	for _, query := range []string{
		`{"queryType": "timeseries", "granularity": "none"}`,
		`{"queryType": "topN", "granularity": "none", "dimension": "s", "metric": {"type": "dimension"}, "threshold": 1}`,
	} {
		if err := native.Run(t.Context(), store, []byte(complete(query)), io.Discard); err == nil || !strings.Contains(err.Error(), "1000000") {
			t.Errorf("%s: got %v", query, err)
		}
	}
}
