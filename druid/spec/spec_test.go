package spec_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

// schema is a dataSchema with some more properties.
func schema(more string) string {
	return `{"dataSource": "t", "timestampSpec": {"column": "at"}, ` + more + "}"
}

func task(inSchema, beside string) string {
	return `{"type": "index_parallel", "spec": {"dataSchema": ` + schema(inSchema) + ", " + beside + "}}"
}

func parse(t *testing.T, text string) *spec.Spec {
	t.Helper()
	s, err := spec.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return s
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestEachFormHasDruidsDefaults(t *testing.T) {
	const bare = `{"dataSource": "t", "timestampSpec": {}}`
	for _, text := range []string{bare, `{"dataSchema": ` + bare + "}", `{"type": "index", "id": "x", "context": {"a": 1}, "spec": {"dataSchema": ` + bare + "}}"} {
		equal(t, parse(t, text).Plan, ingest.Plan{
			Table: "t", Time: ingest.Time{Field: "timestamp", Format: "auto"}, Discover: true,
			Schema: ogham.Schema{Partition: query.Day, Hashing: column.HashTyped}, Tx: ogham.TxOptions{Mode: ogham.RefuseOccupied},
		})
	}
}

func TestTaskOptions(t *testing.T) {
	const intervals = `"granularitySpec": {"segmentGranularity": "MONTH", "intervals": ["2024-01-10/2024-02-01"]}`
	s := parse(t, task(intervals, `"ioConfig": {"dropExisting": true}, "tuningConfig": {"maxParseExceptions": 3, "maxRowsInMemory": 1,
		"partitionsSpec": {"type": "dynamic", "maxRowsPerSegment": 70}}`))
	january := query.Span(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC))
	equal(t, s.Plan.Tx, ogham.TxOptions{Mode: ogham.RefuseOccupied, Intervals: []query.Interval{january}, MaxSegmentRows: 70})
	equal(t, []any{s.Replacing, s.Plan.MaxBadRows}, []any{ogham.ReplaceIntervals, int64(3)})

	s = parse(t, task("", `"ioConfig": {"appendToExisting": true}, "tuningConfig": {"maxParseExceptions": 2147483647}`))
	equal(t, []any{s.Plan.Tx.Mode, s.Replacing, s.Plan.MaxBadRows}, []any{ogham.Append, ogham.Replace, int64(0)})
}

func TestFormats(t *testing.T) {
	for text, want := range map[string]input.Format{
		`{"type": "csv", "findColumnsFromHeader": true, "columns": ["a"], "skipHeaderRows": 2}`: {Kind: input.CSV, SkipLines: 2},
		`{"type": "tsv", "delimiter": ";", "listDelimiter": "|", "columns": ["a", "b"]}`:        {Kind: input.TSV, Delimiter: ";", ListDelimiter: "|", Columns: []string{"a", "b"}},
		`{"type": "json", "flattenSpec": {"fields": ["r", {"type": "path", "name": "p", "expr": "$.a[1]"}, {"type": "tree", "name": "t", "nodes": ["a", "b"]}]}}`: {
			Kind: input.JSON, Paths: map[string]input.Path{"r": {{Key: "r"}}, "p": {{Key: "a"}, {Index: 1, IsIndex: true}}, "t": {{Key: "a"}, {Key: "b"}}}},
	} {
		equal(t, parse(t, task("", `"ioConfig": {"inputFormat": `+text+"}")).Plan.Format, want)
	}
}

func TestDimensionsThatSortBeforeTime(t *testing.T) {
	for list, want := range map[string]int{`"a", "__time", "b"`: 1, `"__time", "a", "b"`: 0, `"a", "b"`: 2} {
		got := parse(t, schema(`"dimensionsSpec": {"forceSegmentSortByTime": false, "dimensions": [`+list+`]}`)).Plan.Schema
		equal(t, []any{got.Leading, got.Dimensions}, []any{want, ogham.Strings("a", "b")})
	}
}

func TestRefusalsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		`{"timestampSpec": {}}`:             `line 1, column 1: property "dataSource" is missing`,
		`{"dataSource": "t"}`:               `property "timestampSpec" is missing`,
		`{"type": "kafka", "spec": {}}`:     `type: the task type "kafka" is not supported`,
		schema("\n" + `"metricSpec": []`):   `line 2, column 1: unknown property "metricSpec"; did you mean "metricsSpec"?`,
		schema(`"projections": [{"a": 1}]`): "projections: is not supported",

		`{"dataSource": "t", "timestampSpec": {"format": "yyyy-bb"}}`:                                "timestampSpec.format: ",
		schema(`"dimensionsSpec": {"dimensions": ["a", "a"]}`):                                       `dimensionsSpec.dimensions[1]: the name "a" is taken`,
		schema(`"dimensionsSpec": {"dimensions": ["a", "__time"]}`):                                  "forceSegmentSortByTime",
		schema(`"dimensionsSpec": {"dimensions": [{"type": "json", "name": "a"}]}`):                  `the dimension type "json" is not supported`,
		schema(`"dimensionsSpec": {"dimensions": [{"name": "a", "multiValueHandling": "ARRAY"}]}`):   "lists are stored sorted",
		schema(`"metricsSpec": [{"type": "thetaSketch", "name": "a", "fieldName": "a", "size": 9}]`): "metricsSpec[0].size: must be from 16",
		schema(`"metricsSpec": [{"type": "doubleMean", "name": "a", "fieldName": "a"}]`):             "works only in queries",
		schema(`"granularitySpec": {"segmentGranularity": "none"}`):                                  "a segment for each millisecond",
		schema(`"granularitySpec": {"intervals": ["2024/2024"]}`):                                    "granularitySpec.intervals: ",

		schema(`"metricsSpec": [{"type": "count", "name": "n"}, {"type": "longSum", "name": "a", "expression": "regexp_like(a, '(')"}]`): "metricsSpec[1]: ",
		schema(`"transformSpec": {"filter": {"type": "expression", "expression": "regexp_like(a, '(')"}}`):                               "transformSpec: ",
		schema(`"transformSpec": {"transforms": [{"type": "expression", "name": "a", "expression": "1 +"}]}`):                            "transforms[0].expression: character 4",

		task("", `"ioConfig": {"inputFormat": {"type": "avro_ocf"}}`):                            `the input format "avro_ocf" is not supported`,
		task("", `"ioConfig": {"inputFormat": {"type": "csv", "findColumnsFromHeader": false}}`): `needs "columns"`,
		task("", `"ioConfig": {"dropExisting": true}`):                                           "needs granularitySpec.intervals",
		task("", `"ioConfig": {"appendToExisitng": true}`):                                       `did you mean "appendToExisting"?`,
	} {
		_, err := spec.Parse([]byte(text))
		if _, placed := errors.AsType[*spec.Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestSources(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"in/a[1].csv", "in/deep/b[1].csv", "in/c1.csv"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	sources := func(source string) ([]ingest.Source, error) {
		return parse(t, task("", `"ioConfig": {"inputSource": `+source+"}")).Sources()
	}
	got, _ := sources(`{"type": "local", "baseDir": "in", "filter": "*[1].csv", "files": ["./in/a[1].csv", "other.csv"]}`)
	equal(t, got, ingest.Files(filepath.FromSlash("in/a[1].csv"), filepath.FromSlash("in/deep/b[1].csv"), "other.csv"))
	got, _ = sources(`{"type": "inline", "data": "at\n1"}`)
	text, _ := io.ReadAll(got[0].Reader)
	equal(t, string(text), "at\n1")
	for source, want := range map[string]string{
		`null`:                       "has no inputSource",
		`{"type": "s3", "uris": []}`: `the input source "s3" is not supported`,
		`{"type": "local", "baseDir": "in", "filter": "*.json"}`: `no file in "in" matches "*.json"`,
	} {
		if _, err := sources(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

// The rows are those that Druid 33.0.0 stored, but for the order of the two metrics.
func TestTransformsDiscoveryAndIntervalsAreDruids(t *testing.T) {
	s := parse(t, schema(`"dimensionsSpec": {"dimensionExclusions": ["ex"]},
		"metricsSpec": [{"type": "longSum", "name": "s", "fieldName": "m2"},
			{"type": "filtered", "filter": {"type": "selector", "dimension": "big", "value": "q"}, "aggregator": {"type": "count", "name": "c"}}],
		"transformSpec": {"transforms": [
			{"type": "expression", "name": "a", "expression": "upper(a)"}, {"type": "expression", "name": "b", "expression": "concat(a, b)"},
			{"type": "expression", "name": "fresh", "expression": "n + 1"}, {"type": "expression", "name": "m2", "expression": "m * 2"},
			{"type": "expression", "name": "__time", "expression": "__time + 3600000"}]},
		"granularitySpec": {"segmentGranularity": "month", "intervals": ["2024-01-01/2024-01-02"]}`))
	store, err := ogham.Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if _, err := ingest.Run(t.Context(), store, s.Plan, ingest.Source{Name: "rows", Reader: strings.NewReader(`
		{"at": "2024-01-01T00:00:00Z", "a": "x", "b": "k", "n": 5, "m": 1, "tags": ["b", "a", "b"], "big": "q", "ex": 1}
		{"at": "2024-01-05T00:00:00Z", "a": "y", "b": "l", "n": "7", "m": 2, "tags": ["c"], "big": "q", "ex": 1}`)}); err != nil {
		t.Fatal(err)
	}
	result, err := store.Query(t.Context(), query.From("t").OrderBy(query.Asc(query.Time())))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(result.Batches[0].Names)}
	for row := range result.Len() {
		values, _ := result.Values(row)
		got = append(got, fmt.Sprint(values[0].(time.Time).UnixMilli(), values[1:]))
	}
	equal(t, got, []string{"[__time a b n m tags s c]", "1704070800000 [X xk 5 1 [a b b] 2 1]", "1704416400000 [Y yl 7 2 c 4 1]"})
}

// stored ingests JSON lines by a spec, and returns the columns with their types, and then the rows without their times.
func stored(t *testing.T, more, lines string) ([]string, error) {
	t.Helper()
	store, err := ogham.Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if _, err := ingest.Run(t.Context(), store, parse(t, schema(more)).Plan, ingest.Source{Name: "rows", Reader: strings.NewReader(lines)}); err != nil {
		return nil, err
	}
	result, err := store.Query(t.Context(), query.From("t").OrderBy(query.Asc(query.Time())))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(result.Fields[1:])}
	for row := range result.Len() {
		values, _ := result.Values(row)
		got = append(got, fmt.Sprint(values[1:]))
	}
	return got, nil
}

func TestASortedSetRollsUpWhileMetricsReadTheWholeList(t *testing.T) {
	got, err := stored(t, `"dimensionsSpec": {"dimensions": [{"name": "tags", "multiValueHandling": "SORTED_SET"}]},
		"metricsSpec": [{"type": "count", "name": "c"}, {"type": "longSum", "name": "sum", "fieldName": "tags"}]`, `
		{"at": "2024-01-01", "tags": [2, 1, 2]}
		{"at": "2024-01-01", "tags": ["1", "2"]}
		{"at": "2024-01-02", "tags": [7, 7]}
		{"at": "2024-01-03", "tags": []}`)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, got[1:], []string{"[[1 2] 2 8]", "[7 1 14]", "[<nil> 1 <nil>]"})
}

func TestSchemaDiscoveryFindsKinds(t *testing.T) {
	const discovery = `"dimensionsSpec": {"useSchemaDiscovery": true, "dimensions": ["listed"], "dimensionExclusions": ["ex"]}`
	got, err := stored(t, discovery, `
		{"at": "2024-01-01", "listed": 1, "l": 9007199254740993, "d": 1, "s": 1, "b": true, "digits": "7", "ex": {"a": 1}}
		{"at": "2024-01-02", "listed": 2, "l": null, "d": 2.5, "s": "x", "b": false, "digits": "8"}`)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, got, []string{"[{listed string} {l long} {d double} {s string} {b long} {digits string}]", "[1 9007199254740993 1 1 1 7]", "[2 <nil> 2.5 x 0 8]"})
	for field, want := range map[string]string{`"a": [1]`: `field "a" holds a list`, `"o": {"x": 1}`: `field "o" is nested`, `"a": [[1]]`: `field "a" is nested`} {
		if _, err := stored(t, discovery, `{"at": "2024-01-01", `+field+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", field, err, want)
		}
	}
}
