package native_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

// loadText ingests a file's text into the table "events", by a dataSchema's other properties.
func loadText(t *testing.T, store *ogham.Store, properties, format, text string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	load(t, store, fmt.Appendf(nil, `{"type": "index_parallel", "spec": {"dataSchema": {"dataSource": "events", %s},
		"ioConfig": {"type": "index_parallel", "inputFormat": %s}}}`, properties, format), file)
}

const (
	asJSON = `{"type": "json"}`
	asCSV  = `{"type": "csv", "findColumnsFromHeader": true, "listDelimiter": "|"}`
	byKey  = `"timestampSpec": {"column": "at"}, "dimensionsSpec": {"dimensions": ["k"]}`
	ofIDs  = `"metricsSpec": [{"type": "thetaSketch", "name": "ids", "fieldName": "id"}]`
	idsAre = `"aggregations": [{"type": "thetaSketch", "name": "n", "fieldName": "ids"}]`
	asRows = `{"queryType": "groupBy", "granularity": "all", "context": {"resultAsArray": true}, `
)

func TestPitfallEveryQueryTypeGivesOneEstimate(t *testing.T) {
	const ids = 100_000
	var text strings.Builder
	text.WriteString("at,k,id\n")
	for i := range ids {
		fmt.Fprintf(&text, "2024-01-0%d,a,u%d\n", 1+i%4, i)
	}
	store := newStore(t)
	loadText(t, store, byKey+", "+ofIDs, asCSV, text.String())
	var estimate float64
	statement, err := (&sql.Session{Store: store}).Prepare(t.Context(), "SELECT THETA_SKETCH_ESTIMATE(DS_THETA(ids)) FROM events")
	if err != nil {
		t.Fatal(err)
	}
	for row, err := range statement.Rows(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		value, _ := row.Value(0)
		estimate, _ = value.(float64)
	}
	if estimate == ids || math.Abs(estimate/ids-1) > 0.03 {
		t.Errorf("SQL gives %v, want an estimate of %d", estimate, ids)
	}
	for q, want := range map[string]string{
		asRows + idsAre + "}": `[[%v]]`,
		`{"queryType": "timeseries", "granularity": "all", ` + idsAre + "}":                                            `[{"timestamp": "2024-01-01T00:00:00.000Z", "result": {"n": %v}}]`,
		`{"queryType": "topN", "granularity": "all", "dimension": "k", "metric": "n", "threshold": 1, ` + idsAre + "}": `[{"timestamp": "2024-01-01T00:00:00.000Z", "result": [{"k": "a", "n": %v}]}]`,
	} {
		expect(t, answer(t, store, q), fmt.Sprintf(want, estimate))
	}
}

func TestPitfallQuantilesOfNoRowsAreNaN(t *testing.T) {
	const sizes = `"field": {"type": "fieldAccess", "fieldName": "q"}`
	expect(t, answer(t, eventStore(t), asRows+`"filter": {"type": "false"},
		"aggregations": [{"type": "quantilesDoublesSketch", "name": "q", "fieldName": "sizes"}],
		"postAggregations": [{"type": "quantilesDoublesSketchToQuantile", "name": "one", "fraction": 0.5, `+sizes+`},
			{"type": "quantilesDoublesSketchToQuantiles", "name": "two", "fractions": [0.5, 0.99], `+sizes+`}]}`),
		`[[0, "NaN", ["NaN", "NaN"]]]`)
}

func TestPitfallAnIDIsTheSameInCSVAndJSON(t *testing.T) {
	const schema = byKey + `, "hashing": "text", ` + ofIDs
	store := newStore(t)
	loadText(t, store, schema, asCSV, "at,k,id\n2024-01-01,a,42\n")
	loadText(t, store, schema, asJSON, `{"at": "2024-01-02", "k": "a", "id": 42}`+"\n"+`{"at": "2024-01-02", "k": "a", "id": 42.0}`)
	expect(t, answer(t, store, asRows+idsAre+"}"), `[[1.0]]`)
}

func TestPitfallAListIsTheSameInCSVAndJSON(t *testing.T) {
	for format, text := range map[string]string{
		asCSV:  "at,k,id\n2024-01-01,a|b,a|b\n2024-01-01,b|c,b|c\n",
		asJSON: `{"at": "2024-01-01", "k": ["a", "b"], "id": ["a", "b"]}` + "\n" + `{"at": "2024-01-01", "k": ["b", "c"], "id": ["b", "c"]}`,
	} {
		store := newStore(t)
		loadText(t, store, byKey+", "+ofIDs, format, text)
		expect(t, answer(t, store, asRows+`"dimensions": ["k"], `+idsAre+"}"), `[["a", 2.0], ["b", 3.0], ["c", 2.0]]`)
	}
}

func TestPitfallAPatternOfDigitsReadsANumber(t *testing.T) {
	store := newStore(t)
	loadText(t, store, `"timestampSpec": {"column": "at", "format": "yyyyMMddHH"}, "dimensionsSpec": {"dimensions": ["k"]}`, asJSON,
		`{"at": 2019102120, "k": "bare"}`+"\n"+`{"at": "2019102120", "k": "quoted"}`)
	expect(t, scanned(t, store, `"intervals": "2019/2020", "columns": ["__time"]`), `[1571688000000, 1571688000000]`)
}

func TestAViewsTimestampTellsOfNoHiddenRow(t *testing.T) {
	view := eventStore(t).View(query.Eq("user", "eve"))
	expect(t, answer(t, view, `{"queryType": "timeseries", "granularity": "all"}`), `[{"timestamp": "2024-03-05T00:00:01.000Z", "result": {}}]`)
}

func TestTheTimestampOfAllTimeIsDruids(t *testing.T) {
	store := eventStore(t)
	const count = `"granularity": "all", "aggregations": [{"type": "count", "name": "n"}], `
	const never = `"filter": {"type": "interval", "dimension": "__time", "intervals": ["2024-06/2024-07"]}`
	for rows, want := range map[string]struct {
		stamp string
		n     int
	}{
		`"intervals": "2024/2025"`:       {"2024-03-01T01:00:00.000Z", 8},
		`"intervals": "2024-03-03/2025"`: {"2024-03-03T00:00:00.000Z", 4},
		`"intervals": "2024-03-20/2025"`: {"2024-03-20T00:00:00.000Z", 0},
		never:                            {"2024-03-01T01:00:00.000Z", 0},
	} {
		expect(t, answer(t, store, `{"queryType": "timeseries", `+count+rows+"}"), fmt.Sprintf(`[{"timestamp": %q, "result": {"n": %d}}]`, want.stamp, want.n))
		top := fmt.Sprintf(`{"none": null, "n": %d}`, want.n)
		if want.n == 0 {
			top = ""
		}
		expect(t, answer(t, store, `{"queryType": "topN", "dimension": "none", "metric": "n", "threshold": 1, `+count+rows+"}"),
			fmt.Sprintf(`[{"timestamp": %q, "result": [%s]}]`, want.stamp, top))
	}
}

func TestARefusalNamesTheFamiliesThatWouldDo(t *testing.T) {
	_, err := eventStore(t).Describe(query.From("events").Select(query.Bounds(query.Col("users_hu"), 2)))
	if want := "the families that do: theta, hll, tuple"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
