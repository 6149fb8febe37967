package sql

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

// inline returns the FROM of some CSV with a header.
func inline(csv, columns string) string {
	return fmt.Sprintf(` FROM TABLE(EXTERN('{"type": "inline", "data": %s}', '{"type": "csv", "findColumnsFromHeader": true}')) EXTEND (%s) `, strconv.Quote(csv), columns)
}

func local(dir, columns string) string {
	return fmt.Sprintf(` FROM TABLE(EXTERN('{"type": "local", "baseDir": %q, "filter": "*.csv"}', '{"type": "csv"}')) (%s) `, dir, columns)
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func inspect(t *testing.T, store *ogham.Store, table string) *ogham.TableInfo {
	t.Helper()
	info, err := store.Inspect(t.Context(), table)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func expectSchema(t *testing.T, store *ogham.Store, table, want string) {
	t.Helper()
	s := inspect(t, store, table).Schema
	got := fmt.Sprintf("%s, %s, keeps %t, leading %d: %v", s.Partition, s.Rollup, s.KeepRows, s.Leading, s.Dimensions)
	for _, metric := range s.Metrics {
		got += " " + metric.Name() + "=" + metric.Op
	}
	if got != want {
		t.Errorf("%s has the schema\n     %s\nwant %s", table, got, want)
	}
}

const sketchTotals = `SELECT SUM(events), SUM(n), LATEST(last_x), COUNT(DISTINCT th), COUNT(DISTINCT hl),
	DS_TUPLE_DOUBLES_METRICS_SUM_ESTIMATE(DS_TUPLE_DOUBLES(tu)), APPROX_QUANTILE_DS(qu, 0.5) FROM `

const sampleTotals = `[6,4,10.0,4,4,"[1.0,16.0]",1.5]`

func TestGroupByBecomesTheTablesRollup(t *testing.T) {
	s, store := sample(t)
	expectSchema(t, store, "ev", "P1D, none, keeps true, leading 0: [{kind string} {tags string} {uid string} {n long} {x double}]")
	const metrics = "n=sum last_x=last th=theta hl=hll tu=tuple qu=quantiles"
	expectSchema(t, store, "sk", "P1Y, P1M, keeps false, leading 0: [{kind string}] events=count "+metrics)
	expect(t, s, sketchTotals+"sk", sampleTotals)

	runScript(t, s, "INSERT INTO copy SELECT * FROM sk PARTITIONED BY 'P3M'")
	expectSchema(t, store, "copy", "P3M, P1M, keeps true, leading 0: [{kind string}] events=sum "+metrics)
	expect(t, s, sketchTotals+"copy", sampleTotals)
	for i, field := range inspect(t, store, "copy").Columns {
		if want := inspect(t, store, "sk").Columns[i]; field != want {
			t.Errorf("a copy has %+v, want %+v", field, want)
		}
	}

	runScript(t, s, `REPLACE INTO sk OVERWRITE ALL
		SELECT FLOOR(__time TO YEAR) AS __time, SUM(events) AS events, SUM(n) AS n, LATEST(last_x) AS last_x,
		  DS_THETA(th) AS th, DS_HLL(hl) AS hl, DS_TUPLE_DOUBLES(tu) AS tu, DS_QUANTILES_SKETCH(qu) AS qu
		FROM sk GROUP BY 1 PARTITIONED BY ALL TIME`)
	expect(t, s, sketchTotals+"sk", sampleTotals)
	expect(t, s, "SELECT __time, kind FROM sk", `["2024-01-01T00:00:00.000Z",null]`)
}

func TestACopyKeepsItsTimes(t *testing.T) {
	s, store := newSession(t, ogham.Options{})
	tx, err := store.Begin("weeks", ogham.Schema{Partition: query.Month, Rollup: query.Week}, ogham.TxOptions{})
	if err == nil {
		err = errors.Join(tx.Add(time.Date(2024, 3, 2, 0, 0, 0, 0, time.UTC), nil), tx.Commit(t.Context()))
	}
	if err != nil {
		t.Fatal(err)
	}
	runScript(t, s, "INSERT INTO copy SELECT * FROM weeks PARTITIONED BY YEAR; INSERT INTO copy SELECT FLOOR(__time TO WEEK) AS __time FROM weeks GROUP BY 1 PARTITIONED BY DAY")
	expect(t, s, "SELECT * FROM copy ORDER BY 1", `["2024-02-26T00:00:00.000Z"] ["2024-03-01T00:00:00.000Z"]`)
}

func TestRollupKeepsListsAndHonoursFilters(t *testing.T) {
	s, _ := sample(t)
	runScript(t, s, `INSERT INTO r SELECT tags, 'all' AS scope, COUNT(x) AS xs, SUM(6 / (n - 1)) FILTER (WHERE n <> 1) AS sixths,
		  MIN(uid) AS uid, EARLIEST_BY(uid, MILLIS_TO_TIMESTAMP(n)) AS lowest
		FROM ev WHERE MV_CONTAINS(tags, 'x') GROUP BY tags PARTITIONED BY ALL`)
	expect(t, s, "SELECT * FROM r", `["1970-01-01T00:00:00.000Z","x","all",1,6,"u2","u2"] ["1970-01-01T00:00:00.000Z","[\"x\",\"y\"]","all",1,null,"u1","u1"]`)
}

func TestAGroupByThatIsNoRollupRunsAsAQuery(t *testing.T) {
	s, store := sample(t)
	for i, c := range [][2]string{
		{"uid, AVG(n) AS v FROM ev GROUP BY 1", "[4,6.0]"},
		{"uid, SUM(n) AS v FROM ev GROUP BY 1 HAVING SUM(n) > 0", "[2,7]"},
		{"uid, SUM(n) AS v FROM ev GROUP BY 1, kind", "[5,4]"},
		{"uid, SUM(n) AS v FROM ev GROUP BY 1 ORDER BY 2 DESC LIMIT 1", "[1,5]"},
		{"APPROX_COUNT_DISTINCT_DS_HLL(uid) AS v FROM ev", "[1,4]"},
	} {
		runScript(t, s, fmt.Sprintf("INSERT INTO q%d SELECT %s PARTITIONED BY ALL", i, c[0]))
		expect(t, s, fmt.Sprint("SELECT COUNT(*), SUM(v) FROM q", i), c[1])
	}
	runScript(t, s, `SET finalizeAggregations = FALSE;
		INSERT INTO kept SELECT kind, APPROX_COUNT_DISTINCT_DS_HLL(uid) AS h, APPROX_COUNT_DISTINCT(uid) AS u FROM ev GROUP BY 1 PARTITIONED BY ALL;
		INSERT INTO again SELECT APPROX_COUNT_DISTINCT(u) AS u FROM kept PARTITIONED BY ALL`)
	expectSchema(t, store, "kept", "all, none, keeps false, leading 0: [{kind string}] h=hll u=cardinality")
	expect(t, s, "SELECT APPROX_COUNT_DISTINCT(u) FROM again", "[4]")
}

// The groups would not fit the query's budget, so this passes only if no query makes them.
func TestRollupRunsInTheWritersMemory(t *testing.T) {
	const groups = 60_000
	s, _ := newSession(t, ogham.Options{QueryBudget: 2 << 20, IngestBudget: 4 << 20, Workers: 1})
	var csv strings.Builder
	for i := range groups {
		fmt.Fprintf(&csv, "%d,%d\n", i, i)
	}
	dir := writeFiles(t, map[string]string{"a.csv": "k,id\n" + csv.String()})
	runScript(t, s, "INSERT INTO raw SELECT *"+local(dir, "k BIGINT, id BIGINT")+"PARTITIONED BY ALL")
	const rollup = "SELECT k, DS_THETA(id) AS ids, MIN(id) AS least, MAX(id) AS most FROM raw GROUP BY 1"
	if _, err := answer(t, s, rollup); !errors.Is(err, ogham.ErrMemoryBudget) {
		t.Fatal("as a query it should pass the budget:", err)
	}
	runScript(t, s, "INSERT INTO rolled "+rollup+" PARTITIONED BY ALL")
	expect(t, s, "SELECT COUNT(*), SUM(THETA_SKETCH_ESTIMATE(ids)) FROM rolled", "[60000,60000.0]")
}

func TestReplace(t *testing.T) {
	s, _ := sample(t)
	const january2 = `REPLACE INTO ev OVERWRITE WHERE __time >= DATE '2024-01-02' AND NOT __time >= '2024-01-03' OR TIME_IN_INTERVAL(__time, '2024-03/P1M') `
	expect(t, s, january2+"SELECT * FROM ev PARTITIONED BY DAY", "! 2024-01-01T10:00:00.000Z lies outside OVERWRITE WHERE")
	expect(t, s, "SELECT COUNT(*) FROM ev", "[6]")
	runScript(t, s, january2+"SELECT __time, NULL AS kind, n * 10 AS n, n AS x FROM ev WHERE n = 3 PARTITIONED BY DAY")
	expect(t, s, "SELECT n, x FROM ev ORDER BY __time", "[1,0.5] [2,1.5] [30,3.0] [5,4.0]")
	expect(t, s, "REPLACE INTO ev OVERWRITE ALL SELECT *"+inline("n\n", "n BIGINT")+"PARTITIONED BY ALL", "! the input is empty")
	runScript(t, s, "REPLACE INTO first OVERWRITE ALL SELECT *"+inline("n\n1\n2\n", "n BIGINT")+"LIMIT 1 PARTITIONED BY ALL")
	expect(t, s, "SELECT n FROM first", "[1]")
	expect(t, s, "REPLACE INTO sk OVERWRITE WHERE __time < '2024-01-02' SELECT * FROM sk WHERE FALSE PARTITIONED BY YEAR", "! cut")
	expect(t, s, "REPLACE INTO ev OVERWRITE ALL SELECT * FROM ev WHERE FALSE PARTITIONED BY ALL", `["ev",0,0,0,0,4]`)
}

// meddler is a store that does something else once a scan has ended.
type meddler struct {
	*ogham.Store
	meanwhile func()
}

func (m meddler) Scan(ctx context.Context, q query.Query) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		m.Store.Scan(ctx, q)(yield)
		m.meanwhile()
	}
}

func TestRewritingATableKeepsWhatWasCommittedMeanwhile(t *testing.T) {
	const january = " WHERE __time < TIMESTAMP '2024-02-01' "
	for meanwhile, want := range map[string]struct {
		err error
		sum string
	}{
		"INSERT INTO ev (__time, n) VALUES (TIMESTAMP '2024-01-05', 100) PARTITIONED BY DAY":    {ogham.ErrConflict, "[104]"},
		"REPLACE INTO ev OVERWRITE ALL SELECT __time, n * 10 AS n FROM ev PARTITIONED BY DAY":   {ogham.ErrConflict, "[40]"},
		"INSERT INTO ev (__time, n) VALUES (TIMESTAMP '2024-05-01', 100) PARTITIONED BY DAY":    {nil, "[110]"},
		"INSERT INTO other (__time, n) VALUES (TIMESTAMP '2024-01-05', 100) PARTITIONED BY DAY": {nil, "[10]"},
	} {
		s, store := sample(t)
		p := s.newPlanner(t.Context(), "REPLACE INTO ev OVERWRITE"+january+"SELECT __time, n * 2 AS n FROM ev"+january+"PARTITIONED BY DAY")
		trees, _ := syntax.Parse(p.text)
		l := p.load(trees[0])
		l.origin.store = meddler{store, func() { runScript(t, s, meanwhile) }}
		if err := l.run(t.Context(), func(*column.Batch) error { return nil }); !errors.Is(err, want.err) {
			t.Errorf("%s: %v", meanwhile, err)
		}
		expect(t, s, "SELECT SUM(n) FROM ev", want.sum)
	}
}

func TestRowsFromNoTableKeepToTheQueryBudget(t *testing.T) {
	s, _ := newSession(t, ogham.Options{QueryBudget: 64 << 10})
	var ids []string
	for i := range 20000 {
		ids = append(ids, strconv.Itoa(i))
	}
	for _, from := range []string{inline("id\n"+strings.Join(ids, "\n"), "id BIGINT"), " FROM (VALUES " + strings.Join(ids, ",") + ") v (id) "} {
		if _, err := answer(t, s, "SELECT id, COUNT(*)"+from+"GROUP BY 1"); !errors.Is(err, ogham.ErrMemoryBudget) {
			t.Errorf("%.30s: %v", from, err)
		}
	}
}

func TestClustering(t *testing.T) {
	s, store := sample(t)
	const from = " SELECT __time, kind, uid, n FROM ev PARTITIONED BY TIME_FLOOR(__time, 'P1Y', NULL, 'Asia/Tokyo') CLUSTERED BY "
	runScript(t, s, "INSERT INTO a"+from+"n, 3; SET forceSegmentSortByTime = FALSE; SET rowsPerSegment = 4; INSERT INTO b"+from+"uid, __time, n")
	expectSchema(t, store, "a", "P1Y in Asia/Tokyo, none, keeps true, leading 0: [{n long} {uid string} {kind string}]")
	expectSchema(t, store, "b", "P1Y in Asia/Tokyo, none, keeps true, leading 1: [{uid string} {n long} {kind string}]")
	expect(t, s, "EXPLAIN SELECT n FROM b", `["read","table \"b\": 2 of 2 segments"] ["select","\"n\""]`)
}

func TestSerialisedSketchesLoad(t *testing.T) {
	s, _ := newSession(t, ogham.Options{})
	const csv = "k,s\na,AQMDAAA6zJMXwR1ShQcBew==\na,AQMDAAA6zJMV+X3LvYahBQ==\nb,\n"
	runScript(t, s, "INSERT INTO rows SELECT *"+inline(csv, "k VARCHAR, s TYPE('COMPLEX<thetaSketch>')")+"PARTITIONED BY ALL;"+
		"INSERT INTO rolled SELECT k, DS_THETA(DECODE_BASE64_COMPLEX('thetaSketch', s), 32) AS s"+inline(csv, "k VARCHAR, s VARCHAR")+"GROUP BY 1 PARTITIONED BY ALL;"+
		"INSERT INTO copy SELECT * FROM rolled PARTITIONED BY ALL")
	expect(t, s, "SELECT k, THETA_SKETCH_ESTIMATE(s) FROM rows", `["a",1.0] ["a",1.0] ["b",0.0]`)
	expect(t, s, "SELECT k, THETA_SKETCH_ESTIMATE(s) FROM copy", `["a",2.0] ["b",0.0]`)
	expect(t, s, "INSERT INTO bad SELECT *"+inline("s\n\"\"\nAAAA\n", "s TYPE('COMPLEX<thetaSketch>')")+"PARTITIONED BY ALL", `! inline data:3: field "s"`)
}

func TestSQLAndGoWriteOneTableByItsRule(t *testing.T) {
	s, store := sample(t)
	_, err := store.CreateTable("ids", ogham.Schema{Metrics: []query.Expr{query.Count().As("events"), query.Theta("id").Size(64).As("ids")}})
	if err != nil {
		t.Fatal(err)
	}
	runScript(t, s, "INSERT INTO ids SELECT COUNT(*) AS events, DS_THETA(id) AS ids FROM (VALUES 42) v (id) PARTITIONED BY ALL;"+
		"INSERT INTO ids SELECT 5 AS events, DS_THETA(id) AS ids FROM (VALUES '42') v (id) HAVING TRUE PARTITIONED BY ALL;"+
		"INSERT INTO ids SELECT 10 AS events, DS_THETA(id) AS ids FROM (VALUES 42.0) v (id) PARTITIONED BY ALL")
	expect(t, s, "SELECT SUM(events), COUNT(DISTINCT ids) FROM ids", "[16,1]")

	table, _ := store.Table("sk")
	tx := table.Begin()
	err = tx.Add(time.Date(2024, 3, 20, 0, 0, 0, 0, time.UTC), ogham.Row{"kind": "b", "uid": "u9", "n": 1, "x": 7.5})
	if err := errors.Join(err, tx.Commit(t.Context())); err != nil {
		t.Fatal(err)
	}
	expect(t, s, "SELECT SUM(events), LATEST(last_x), COUNT(DISTINCT th) FROM sk", "[7,7.5,5]")
	if rule := inspect(t, store, "sk").Schema.Hashing; rule != column.HashTyped {
		t.Errorf("a table made by SQL hashes as %s", rule)
	}
}

func TestExtern(t *testing.T) {
	s, _ := newSession(t, ogham.Options{})
	dir := writeFiles(t, map[string]string{"a.csv": "\ufeffid,old\r\n007,1\r\n", "b.csv": "new,id\n2,9007199254740993\n", "c.txt": "?"})
	from := local(dir, "id VARCHAR, old BIGINT, new BIGINT, typo BIGINT")
	expect(t, s, "SELECT id, CAST(id AS BIGINT), COALESCE(old, new)"+from, `["007",7,1] ["9007199254740993",9007199254740993,2]`)
	expect(t, s, "SELECT COUNT(*)"+from, "[2]")
	expect(t, s, "SELECT id"+from+"LIMIT 1", `["007"]`)
	expect(t, s, "SELECT typo"+from, `! no file has the field "typo"`)
	expect(t, s, "INSERT INTO t SELECT SUM(old) AS old"+from+"PARTITIONED BY ALL", "! b.csv")
	expect(t, s, `SELECT * FROM TABLE(EXTERN(?, '{"type": "json"}', '[{"name": "a", "type": "float"}, {"name": "__time", "type": "string"}]')) WHERE __time > 'a'`,
		`[0.1,"b"]`, `{"type": "inline", "data": "{\"a\": 0.1, \"__time\": \"b\"}"}`)

	load := "INSERT INTO t SELECT id" + from
	runScript(t, s, load+"WHERE id < '1' PARTITIONED BY ALL;"+load+"WHERE id >= '1' PARTITIONED BY ALL")
	_, err := answer(t, s, load+"WHERE id < '1' PARTITIONED BY ALL")
	if _, repeats := errors.AsType[*ogham.RepeatError](err); !repeats {
		t.Error("the same rows went in twice:", err)
	}
	runScript(t, s, "SET allowRepeats = TRUE;"+load+"WHERE id < '1' PARTITIONED BY ALL")
	expect(t, s, "SELECT COUNT(*) FROM t", "[3]")
}

func TestABadRowIsNamedAndNothingIsStored(t *testing.T) {
	s, store := newSession(t, ogham.Options{})
	for csv, want := range map[string]input.Error{
		"t,n\n2024-01-01,1\n2024-01-01,x\n":           {Line: 3, Field: "n"},
		"t,n\n2024-01-01,0\n2024-01-01,1\nnever,1\n":  {Line: 4, Field: "__time"},
		"t,n\n2024-01-01,1\n\n2024-01-01,1,surplus\n": {Line: 4},
	} {
		_, err := answer(t, s, "INSERT INTO t SELECT TIME_PARSE(t) AS __time, SUM(n) AS n"+inline(csv, "t VARCHAR, n BIGINT")+"WHERE n > 0 GROUP BY 1 PARTITIONED BY DAY")
		if got, ok := errors.AsType[*input.Error](err); !ok || got.File != "inline data" || got.Line != want.Line || got.Field != want.Field {
			t.Errorf("%q: %v", csv, err)
		}
	}
	if tables, err := store.Tables(); len(tables) > 0 || err != nil {
		t.Error(tables, err)
	}
}

func TestInsertRefusals(t *testing.T) {
	s, _ := sample(t)
	const all = " FROM ev PARTITIONED BY ALL"
	for text, want := range map[string]string{
		"INSERT INTO t SELECT * FROM ev":                                                "expected PARTITIONED BY",
		"INSERT INTO t SELECT * FROM ev PARTITIONED BY DAYS":                            `did you mean "day"?`,
		"INSERT INTO t SELECT n FROM ev PARTITIONED BY DAY":                             "select a TIMESTAMP AS __time",
		"INSERT INTO t SELECT n AS __time" + all:                                        "use TIME_PARSE",
		"INSERT INTO t SELECT n + 1" + all:                                              "needs a name",
		"INSERT INTO t SELECT n, x AS n" + all:                                          `the name "n" is taken`,
		"INSERT INTO t SELECT NULL AS a" + all:                                          "NULL has no type",
		"INSERT INTO t SELECT DS_CDF(DS_QUANTILES_SKETCH(x), 1) AS a" + all:             "an ARRAY cannot be stored",
		"INSERT INTO t SELECT n" + all + " CLUSTERED BY x":                              "CLUSTERED BY takes",
		"INSERT INTO t SELECT *" + all + " CLUSTERED BY n, __time":                      "forceSegmentSortByTime",
		"INSERT INTO ev SELECT kind AS n" + all:                                         "is a long dimension",
		"INSERT INTO sk SELECT n AS th" + all:                                           "holds sketches",
		"INSERT INTO INFORMATION_SCHEMA.TABLES SELECT n" + all:                          "cannot be written",
		"REPLACE INTO t SELECT *" + all:                                                 "expected OVERWRITE ALL",
		"REPLACE INTO t OVERWRITE WHERE n > 1 SELECT *" + all:                           `OVERWRITE WHERE has no column "n"`,
		"REPLACE INTO t OVERWRITE WHERE EXTRACT(DAY FROM __time) = 1 SELECT *" + all:    "can only compare __time",
		"REPLACE INTO t OVERWRITE WHERE __time BETWEEN 5 AND 4 SELECT *" + all:          "true for no time",
		"SET groupByEnableMultiValueUnnesting = TRUE; INSERT INTO t SELECT *" + all:     "only by SELECT",
		"SELECT *" + inline("a\n", "a VARCHR"):                                          `did you mean "VARCHAR"?`,
		"SELECT *" + inline("a\n", "a VARCHAR, a BIGINT"):                               `the name "a" is taken`,
		`SELECT * FROM TABLE(EXTERN('{"type": "http"}', '{"type": "csv"}')) (a BIGINT)`: `"http" is not supported`,
		`SELECT * FROM TABLE(EXTERN('{"type": "inline", "data": ""}', '{}'))`:           "EXTEND",
	} {
		expect(t, s, text, "! "+want)
	}
	expect(t, s, "EXPLAIN REPLACE INTO t OVERWRITE ALL SELECT kind, COUNT(*) AS c FROM ev GROUP BY 1 PARTITIONED BY ALL",
		`["read","table \"ev\": 4 of 4 segments"] ["select","1970-01-01T00:00:00.000Z as \"__time\""] ["select","\"kind\""] `+
			`["write","table \"t\", rolled up (times to none), in partitions of all"] ["dimension","\"kind\", a string"] ["metric","count() as \"c\""] ["overwrite","all time"]`)
	expect(t, s, "SELECT * FROM t", "! no such table")
}
