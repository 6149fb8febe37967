package sql

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

func TestParameters(t *testing.T) {
	s, store := sample(t)
	expect(t, s, "SELECT n, ? FROM ev WHERE kind = ? AND __time > ? AND n IN (?, ?) ORDER BY ?, n LIMIT ?", `[-7,"'; --"] [2,"'; --"]`,
		"'; --", "b", time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), []int{2, 3}, int8(-7), 9, uint(5))
	expect(t, s, "SELECT COUNT(*), ?, ? FROM ev WHERE kind IN (?)", "[0,null,0.1]", nil, float32(0.1), []string{})
	expect(t, s, "SELECT TIME_FLOOR(TIMESTAMP '2024-01-31' + INTERVAL ? DAY, ?)", `["2024-02-01T00:00:00.000Z"]`, 3, "P1M")
	expect(t, s, "SELECT 1 + ?", "! column 12: parameter 1:", struct{}{})
	expect(t, s, "SELECT ?", "! an ARRAY cannot be a result", []int{1})
	expect(t, s, "SELECT UPPER(?)", "! needs a plain value", []byte{1})
	expect(t, s, "SELECT 1", "! was given 1 parameters", 1)

	result, err := store.Query(t.Context(), query.From("ev").Select(query.Theta("uid")))
	if err != nil {
		t.Fatal(err)
	}
	sketch, _ := result.Value(0, 0)
	expect(t, s, "SELECT THETA_SKETCH_ESTIMATE(DECODE_BASE64_COMPLEX('thetaSketch', ?))", "[4.0]", sketch)
}

func TestColumnsAndCells(t *testing.T) {
	s, _ := sample(t)
	s.Context = map[string]any{"sqlTimeZone": "+09:00", "sqlFinalizeOuterSketches": "false", "timeout": 60_000.0, "sqlQueryId": "a"}
	statement, err := s.Prepare(t.Context(), `SELECT MIN(__time), CAST(MIN(__time) AS DATE) AS d, TRUE, COUNT(*), CAST(0.1 AS FLOAT), 1.0, NULL, STRING_TO_MV('a,b', ','),
		DS_THETA(kind), DS_TUPLE_DOUBLES_METRICS_SUM_ESTIMATE(DS_TUPLE_DOUBLES(uid, n)) FROM ev WHERE kind = 'a'`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for row, err := range statement.Rows(t.Context()) {
		for i, c := range statement.Columns() {
			value, valueErr := row.Value(i)
			text, textErr := row.AppendText(nil, i)
			if err := errors.Join(err, valueErr, textErr); err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprintf("%v %T %s", c, value, text))
		}
	}
	const want = `{EXPR$0 TIMESTAMP LONG} time.Time 2024-01-01T19:00:00.000+09:00
{d DATE LONG} time.Time 2024-01-01T00:00:00.000+09:00
{EXPR$2 BOOLEAN LONG} bool true
{EXPR$3 BIGINT LONG} int64 2
{EXPR$4 FLOAT FLOAT} float32 0.1
{EXPR$5 DOUBLE DOUBLE} float64 1.0
{EXPR$6 NULL STRING} <nil> 
{EXPR$7 VARCHAR STRING} []interface {} ["a","b"]
{EXPR$8 OTHER COMPLEX<thetaSketch>} theta.Sketch AQMDAAA6zJMXwR1ShQcBew==
{EXPR$9 ARRAY ARRAY<DOUBLE>} []float64 [4.0]`
	if text := strings.Join(got, "\n"); text != want {
		t.Error(text)
	}
}

func TestASessionDoesOnlyWhatItAllows(t *testing.T) {
	_, store := sample(t)
	view := store.View(query.Eq("uid", "u2"))
	const insert, extern = "INSERT INTO t SELECT * FROM ev PARTITIONED BY DAY", `TABLE(EXTERN('{"type": "local", "files": ["testdata/events.json"]}', '{"type": "json"}')) (n BIGINT)`
	for _, c := range []struct {
		session Session
		text    string
	}{
		{Session{Store: store, AllowExtern: true}, insert},
		{Session{Store: store}, "EXPLAIN REPLACE INTO ev OVERWRITE ALL SELECT * FROM ev PARTITIONED BY DAY"},
		{Session{Store: view, AllowWrites: true}, insert},
		{Session{Store: store, AllowWrites: true}, "SELECT * FROM " + extern},
		{Session{Store: store}, "WITH unused AS (SELECT * FROM " + extern + ") SELECT 1"},
	} {
		if _, err := c.session.Prepare(t.Context(), c.text); !errors.Is(err, ErrNotAllowed) {
			t.Errorf("%s: %v", c.text, err)
		}
	}

	tenant := &Session{Store: view}
	expect(t, tenant, "SELECT COUNT(*), MAX(n) FROM (SELECT n FROM ev WHERE uid <> 'u2' OR TRUE LIMIT 9)", "[1,2]")
	expect(t, tenant, "SELECT DISTINCT TABLE_NAME FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = 'druid'", `["ev"]`)
	expect(t, tenant, "EXPLAIN SELECT n FROM ev", `["read","table \"ev\": 1 of 1 segments"] ["select","\"n\""]`)
	if _, err := tenant.Prepare(t.Context(), "SELECT * FROM skk"); !errors.Is(err, ogham.ErrNoTable) || strings.Contains(err.Error(), `"sk"`) {
		t.Error("a hint must not name a table that the view has no rows of:", err)
	}
}

func TestSetLastsForAStatementOrAScript(t *testing.T) {
	s, _ := sample(t)
	shared := map[string]any{"sqlOuterLimit": 1}
	s.Context = shared
	expect(t, s, "SET sqlOuterLimit = 2; SELECT n FROM ev", "[1] [2]")
	expect(t, s, "SELECT n FROM ev", "[1]")
	runScript(t, s, ";; SET sqlOuterLimit = 3;")
	expect(t, s, "SELECT n FROM ev", "[1] [2] [3]")
	if shared["sqlOuterLimit"] != 1 {
		t.Error("a script changed the caller's map")
	}
	for statement, err := range s.Script(t.Context(), "INSERT INTO t SELECT * FROM ev PARTITIONED BY DAY; SELEC 1") {
		if statement != nil || err == nil {
			t.Error("a script that does not parse yielded a statement")
		}
	}
	s.Context = map[string]any{"timout": 1}
	expect(t, s, "SELECT 1", `! unknown context key "timout"; did you mean "timeout"?`)
}

func TestErrorsHaveAPlace(t *testing.T) {
	s, _ := sample(t)
	for text, want := range map[string]string{
		"\ufeffSELECT é":                      "1:8 \nSELECT é\n       ^",
		"SELECT\r\n\t'日\x1b', knd\r\nFROM ev": "2:8 kind\n '日\ufffd', knd\n        ^",
		"SELECT 1 +  -- more\n":               "1:11 \nSELECT 1 +  -- more\n          ^",
		"SELECT " + strings.Repeat("1, ", 40) + "n" + strings.Repeat(", 2", 40): "1:128 \n..." + strings.Repeat("1, ", 20) + "n" + strings.Repeat(", 2", 19) + ", ...\n" + strings.Repeat(" ", 63) + "^",
	} {
		_, err := s.Prepare(t.Context(), text)
		e, ok := errors.AsType[*Error](err)
		if !ok {
			t.Fatalf("%q: %v", text, err)
		}
		if got := fmt.Sprintf("%d:%d %s\n%s", e.Line, e.Column, e.Nearest, e.Excerpt()); got != want {
			t.Errorf("%q gave\n%s\nwant\n%s", text, got, want)
		}
	}
	expect(t, s, "\xff\xfeS\x00", "! UTF-16")
	for _, text := range []string{"SELECT 1 FROM ev, sk", "SELECT RANK()"} {
		if _, err := s.Prepare(t.Context(), text); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAStatementStopsAndRunsAgain(t *testing.T) {
	s, _ := sample(t)
	statement, err := s.Prepare(t.Context(), "SELECT n FROM ev WHERE n > 2")
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range statement.Rows(t.Context()) {
		if err == nil {
			break
		}
	}
	if got, err := rowsOf(t, statement); got != "[3] [5]" {
		t.Error(got, err)
	}
	statement.timeout = time.Nanosecond
	if _, err := rowsOf(t, statement); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestComplete(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "-- a": true, "SELECT 1; -- done\n": true, "SELECT `;": true,
		"SELECT 1": false, "SELECT ';": false, `SELECT 1; "a;`: false, "SELECT 1 -- ;": false, "; /* ;": false,
	} {
		if Complete(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func TestLoneExpressions(t *testing.T) {
	table, raw := Scope{Columns: []column.Field{{Name: "n", Type: column.Type{Kind: column.Long}}}, Context: map[string]any{"sqlTimeZone": "+01:00"}}, Scope{Open: true}
	for _, c := range []struct {
		lower      func(string) (query.Expr, error)
		text, want string
	}{
		{table.Filter, "n > '1' AND NOT __time < '2024'", `and(gt("n", 1), range("__time", 2023-12-31T23:00:00.000Z, null, false, true)) `},
		{table.Expression, "n * (1 + 1) AS twice", `mul("n", 2) twice`},
		{raw.Expression, `UPPER("a b") || c`, `concat(upper("a b"), "c") `},
		{raw.Filter, "paid", `cast("paid", 'bool') `},
		{raw.Filter, "a = 1 OR b", `or(eq("a", 1), "b") `},
		{table.Filter, "m = 1", `line 1, column 1: the input has no column "m"`},
		{table.Filter, "n", `line 1, column 1: a condition must be true or false, but this is "n", a BIGINT`},
		{table.Filter, "n = 1 AS a", "line 1, column 10: a condition takes no name"},
		{table.Filter, "n = ?", "line 1, column 5: a parameter cannot be used here"},
		{table.Filter, "n = 1; SELECT 1", `line 1, column 6: expected the end of the statement, but found ";"`},
		{raw.Expression, "SUM(n)", "line 1, column 1: SUM is an aggregate, which cannot be used in a row's expression"},
	} {
		e, err := c.lower(c.text)
		got := e.String() + " " + e.Alias
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}
