package server

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

const boundary = `{"queryType": "timeBoundary", "dataSource": "views", "bound": "maxTime"}`

func TestRoutes(t *testing.T) {
	store, _ := newStore(t)
	h := New(store, Options{})
	for _, slash := range []string{"", "/", "/?pretty"} {
		wantAnswer(t, ask(h, request("/druid/v2"+slash, boundary)), `[{"timestamp":"2024-03-02T00:00:00.000Z","result":{"maxTime":"2024-03-02T00:00:00.000Z"}}]`+"\n")
		wantAnswer(t, ask(h, request("/druid/v2/sql"+slash, `{"query": "SELECT COUNT(*) n FROM views"}`)), `[{"n":2}]`+"\n")
		wantAnswer(t, ask(h, request("/druid/v2/datasources"+slash, "")), `["views"]`+"\n")
	}
	wantAnswer(t, ask(h, request("/status/health", "")), "true")
	if got := []int{ask(h, request("/druid/v2/sql", "")).Code, ask(h, request("/druid/v2/sql/task", "{}")).Code}; got[0] != 405 || got[1] != 404 {
		t.Errorf("got %v", got)
	}
}

// The texts are Druid 33's, but that it types a constant more narrowly and writes an empty string as null in CSV.
func TestResultFormats(t *testing.T) {
	store, _ := newStore(t)
	h := New(store, Options{})
	const (
		statement = `SELECT 'a,"b' s, events n, CAST(NULL AS VARCHAR) z FROM views`
		object    = `{"s":"a,\"b","n":1,"z":null}`
		array     = `["a,\"b",1,null]`
		described = `{"s":{"type":"STRING","sqlType":"VARCHAR"},"n":{"type":"LONG","sqlType":"BIGINT"},"z":{"type":"STRING","sqlType":"VARCHAR"}}`
		names     = `["s","n","z"]`
		types     = `["STRING","LONG","STRING"]`
		sqlTypes  = `["VARCHAR","BIGINT","VARCHAR"]`
		csv       = `"a,""b",1,`
		all       = `, "header": true, "typesHeader": true, "sqlTypesHeader": true`
	)
	list := func(items ...string) string { return "[" + strings.Join(items, ",") + "]\n" }
	lines := func(items ...string) string { return strings.Join(items, "\n") + "\n\n" }
	for options, want := range map[string]string{
		`"object"`:                 list(object, object),
		`"object", "header": true`: list(`{"s":null,"n":null,"z":null}`, object, object),
		`"object"` + all:           list(described, object, object),
		`"array"` + all:            list(names, types, sqlTypes, array, array),
		`"array", "header": true, "sqlTypesHeader": true`: list(names, sqlTypes, array, array),
		`"objectlines"` + all:                             lines(described, object, object),
		`"arrayLines"`:                                    lines(array, array),
		`"csv"` + all:                                     lines("s,n,z", "STRING,LONG,STRING", "VARCHAR,BIGINT,VARCHAR", csv, csv),
	} {
		w := ask(h, sqlRequestFor(statement, `"resultFormat": `+options))
		wantAnswer(t, w, want)
		if said := w.Header().Get("X-Druid-SQL-Header-Included") == "yes"; said != strings.Contains(options, "header") {
			t.Errorf("%s: the header says %t", options, said)
		}
	}
	wantAnswer(t, ask(h, sqlRequestFor(statement+" WHERE FALSE")), "[]\n")
	wantAnswer(t, ask(h, sqlRequestFor(statement+" WHERE FALSE", `"resultFormat": "csv"`)), "\n")
}

func TestCSVHasNoFormulaAndNoEarlyEnd(t *testing.T) {
	store, _ := newStore(t)
	h, csv := New(store, Options{}), `"resultFormat": "csv", "header": true`
	wantAnswer(t, ask(h, sqlRequestFor(`SELECT '=1+1' "@a", '-2' b, -3 c, '' d`, csv)), "'@a,b,c,d\n'=1+1,-2,-3,\"\"\n\n")
	wantAnswer(t, ask(h, sqlRequestFor(`SELECT NULLIF(show, 'Tides') s FROM views`, csv)), "s\n\"\"\nEmbers\n\n")
}

func TestParameters(t *testing.T) {
	store, _ := newStore(t)
	h := New(store, Options{})
	for parameter, want := range map[string]string{
		`"VARCHAR", "value": "' OR 1=1 --"`:            `"' OR 1=1 --"`,
		`"VARCHAR", "value": null`:                     `null`,
		`"BIGINT", "value": 9223372036854775807`:       `9223372036854775807`,
		`"DOUBLE", "value": 1`:                         `1.0`,
		`"BOOLEAN", "value": true`:                     `true`,
		`"TIMESTAMP", "value": "2020-01-01 00:00:00"`:  `"2020-01-01T00:00:00.000+09:00"`,
		`"TIMESTAMP", "value": 1000`:                   `"1970-01-01T00:00:01.000+09:00"`,
		`"TIMESTAMP", "value": "2020-01-01T00:00:00Z"`: `"2020-01-01T09:00:00.000+09:00"`,
		`"DATE", "value": "2020-01-02"`:                `"2020-01-02T00:00:00.000+09:00"`,
	} {
		given, want := `"parameters": [{"type": `+parameter+`}]`, `[{"a":`+want+"}]\n"
		wantAnswer(t, ask(h, sqlRequestFor("SELECT ? a", given, `"context": {"sqlTimeZone": "Asia/Tokyo"}`)), want)
		wantAnswer(t, ask(h, sqlRequestFor("SET sqlTimeZone = 'Asia/Tokyo'; SELECT ? a", given)), want)
	}
	shows := `"parameters": [{"type": "ARRAY", "value": ["Embers", "Ash"]}]`
	wantAnswer(t, ask(h, sqlRequestFor("SELECT tenant FROM views WHERE show IN (?)", shows)), `[{"tenant":"bolt"}]`+"\n")
}

func TestFaultyRequests(t *testing.T) {
	store, _ := newStore(t)
	h := New(store, Options{})
	for words, r := range map[string]*http.Request{
		`did you mean "resultFormat"`: sqlRequestFor("SELECT 1", `"resultFormats": "csv"`),
		"resultFormat":                sqlRequestFor("SELECT 1", `"resultFormat": "xml"`),
		"must be true for":            sqlRequestFor("SELECT 1", `"typesHeader": true`),
		"unknown context key":         sqlRequestFor("SELECT 1", `"context": {"sqlTimezone": "UTC"}`),
		"question marks":              sqlRequestFor("SELECT ?"),
		"parameters[0].value":         sqlRequestFor("SELECT ?", `"parameters": [{"type": "BIGINT", "value": 1.5}]`),
		"parameter 1":                 sqlRequestFor("SELECT ?", `"parameters": [{"type": "DATE", "value": "soon"}]`),
		"one statement":               sqlRequestFor("SELECT 1; SELECT 2"),
		"nest":                        sqlRequestFor("SELECT " + strings.Repeat("(", 100_000)),
		"128":                         request("/druid/v2", strings.Repeat("[", 100_000)),
		"query":                       request("/druid/v2/sql", "{}"),
		"queryType":                   request("/druid/v2", `{"queryType": "x"}`),
	} {
		if body := wantError(t, ask(h, r), 400, words); body.Category != "INVALID_INPUT" || body.Error != "druidException" {
			t.Errorf("got %+v", body)
		}
	}
	if at := wantError(t, ask(h, sqlRequestFor("SELECT *\nFROM nope")), 400, "nope").Context; at["line"] != "2" || at["column"] != "6" {
		t.Errorf("got %v", at)
	}
	wantError(t, ask(h, sqlRequestFor("SELECT SUM(events * 9223372036854775807) FROM views")), 500, "overflow")
}

func TestNothingIsWrittenAndNoFileIsRead(t *testing.T) {
	store, _ := newStore(t)
	h, file := New(store, Options{}), filepath.Join(t.TempDir(), "private.json")
	check(t, os.WriteFile(file, []byte(`{"a": "private"}`), 0o666))
	extern := `TABLE(EXTERN('{"type": "local", "files": [` + string(marshal(file)) + `]}', '{"type": "json"}')) EXTEND (a VARCHAR)`
	for _, statement := range []string{
		"INSERT INTO copy SELECT * FROM views PARTITIONED BY DAY",
		"REPLACE INTO views OVERWRITE ALL SELECT * FROM views LIMIT 1 PARTITIONED BY DAY",
		"SELECT * FROM " + extern,
		"EXPLAIN PLAN FOR WITH w AS (SELECT * FROM " + extern + ") SELECT * FROM w",
	} {
		wantError(t, ask(h, sqlRequestFor(statement)), 403, "not allowed")
	}
}

func TestEachTenantSeesOnlyItsRows(t *testing.T) {
	store, _ := newStore(t)
	tenants := map[string]ogham.Querier{"a": store.View(query.Eq("tenant", "acme")), "b": store.View(query.Eq("tenant", "bolt"))}
	rows := func(ctx context.Context, call *Call) error {
		info, err := call.Store.Inspect(ctx, call.Request.PathValue("table"))
		if err != nil {
			return Invalid(err)
		}
		return call.WriteJSON(info.Rows)
	}
	h := NewPerRequest(func(r *http.Request) ogham.Querier { return tenants[r.Header.Get("Key")] }, Options{Routes: map[string]Route{"GET /rows/{table}": rows}})
	const shows = `{"query": "SELECT show FROM views"}`
	wantAnswer(t, ask(h, request("/druid/v2/sql", shows, "Key", "a")), `[{"show":"Tides"}]`+"\n")
	wantAnswer(t, ask(h, request("/druid/v2/sql", shows, "Key", "b")), `[{"show":"Embers"}]`+"\n")
	wantAnswer(t, ask(h, request("/druid/v2", boundary, "Key", "a")), `[{"timestamp":"2024-03-01T00:00:00.000Z","result":{"maxTime":"2024-03-01T00:00:00.000Z"}}]`+"\n")
	wantAnswer(t, ask(h, request("/rows/views", "", "Key", "a")), "1\n")
	wantError(t, ask(h, request("/rows/nope", "", "Key", "a")), 400, "no such table")
	wantError(t, ask(h, request("/rows/views", "", "Key", "c")), 401, "credentials")
}

func TestFaultsOfTheStoreGoOnlyToTheLog(t *testing.T) {
	for _, pattern := range []string{"*.seg", "MANIFEST"} {
		written, dir := newStore(t)
		check(t, written.Close())
		store, err := ogham.Open(dir, &ogham.Options{ReadOnly: true})
		check(t, err)
		defer store.Close()
		files, _ := filepath.Glob(filepath.Join(dir, pattern))
		check(t, os.Remove(files[0]))
		check(t, os.WriteFile(files[0], []byte("damaged"), 0o666))
		var log strings.Builder
		h := New(store, Options{Logger: loggerTo(&log)})
		for _, r := range []*http.Request{sqlRequestFor("SELECT show FROM views"), request("/druid/v2", boundary)} {
			log.Reset()
			w := ask(h, r)
			wantError(t, w, 500, "the server's log has the details")
			name := filepath.Base(files[0])
			if strings.Contains(w.Body.String(), name) || !strings.Contains(log.String(), name) || !strings.Contains(log.String(), w.Header().Get("X-Druid-Query-Id")) {
				t.Errorf("answered %q, and logged %q", w.Body, &log)
			}
		}
	}
	for _, err := range []error{Invalid(ogham.ErrCorrupt), errors.New(filepath.Join("srv", "data") + " is odd")} {
		if f := explain(err); f.status != 500 || strings.Contains(f.message, err.Error()) {
			t.Errorf("%v: got %+v", err, f)
		}
	}
}
