package sqldriver

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func openDB(t *testing.T, name string) *stdsql.DB {
	db, err := stdsql.Open("ogham", name)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

const insert = `INSERT INTO views SELECT t AS __time, show, DS_THETA(uid) AS viewers
	FROM (VALUES (?, 'Tides', 'u1'), (TIMESTAMP '2024-03-01', 'Tides', 'u2'), (TIMESTAMP '2024-03-02', 'Embers', ?)) v (t, show, uid)
	GROUP BY 1, 2 PARTITIONED BY DAY`

var march = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

func filled(t *testing.T) (db *stdsql.DB, dir string) {
	dir = t.TempDir()
	db = openDB(t, dir)
	result, err := db.Exec(insert, march, stdsql.NullString{String: "u2", Valid: true})
	check(t, err)
	if rows, err := result.RowsAffected(); rows != 2 {
		t.Fatal(rows, err)
	}
	return db, dir
}

func TestValuesAndTypes(t *testing.T) {
	_, dir := filled(t)
	rows, err := openDB(t, dir+"?readonly=true&sqlTimeZone=+09:00").Query(
		`SELECT __time, show, 1 = 1, 7, CAST(0.5 AS FLOAT), NULLIF(1, 1), STRING_TO_MV('a,b', ',') AS list FROM views WHERE show IN (?)`, []string{"Embers"})
	check(t, err)
	defer rows.Close()
	types, err := rows.ColumnTypes()
	check(t, err)
	var cells []any
	for _, c := range types {
		cells = append(cells, reflect.New(c.ScanType()).Interface())
	}
	got := ""
	for rows.Next() {
		check(t, rows.Scan(cells...))
		for i, c := range types {
			got += fmt.Sprintf("%s %s %v; ", c.Name(), c.DatabaseTypeName(), reflect.Indirect(reflect.ValueOf(cells[i]).Elem()))
		}
	}
	const want = `__time TIMESTAMP 2024-03-02 09:00:00 +0900 +09:00; show VARCHAR Embers; EXPR$2 BOOLEAN true; EXPR$3 BIGINT 7; EXPR$4 FLOAT 0.5; ` +
		`EXPR$5 BIGINT <invalid reflect.Value>; list VARCHAR ["a","b"]; `
	if check(t, rows.Err()); got != want {
		t.Error(got)
	}
}

func TestASketchGoesOutAndComesBack(t *testing.T) {
	db, _ := filled(t)
	var sketch []byte
	check(t, db.QueryRow("SELECT DS_THETA(viewers) FROM views WHERE show = ?", "Embers").Scan(&sketch))
	shared, err := db.Prepare("SELECT THETA_SKETCH_ESTIMATE(THETA_SKETCH_NOT(DS_THETA(viewers), DECODE_BASE64_COMPLEX('thetaSketch', ?))) FROM views")
	check(t, err)
	defer shared.Close()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var others float64
			if err := shared.QueryRow(sketch).Scan(&others); others != 1 {
				t.Error(others, err)
			}
		})
	}
	group.Wait()
}

func TestAQueryThatWritesRunsUnread(t *testing.T) {
	db, _ := filled(t)
	rows, err := db.Query(insert, march, "u3")
	check(t, err)
	check(t, rows.Close())
	var viewers int
	if err := db.QueryRow("SELECT COUNT(DISTINCT viewers) FROM views").Scan(&viewers); viewers != 3 {
		t.Error(viewers, err)
	}
}

func TestRefusals(t *testing.T) {
	db, dir := filled(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	const extern = `SELECT * FROM TABLE(EXTERN('{"type": "inline", "data": "a\n1"}', '{"type": "csv"}')) (a BIGINT)`
	failure := func(_ any, err error) error { return err }
	for i, c := range [][2]error{
		{failure(openDB(t, dir+"?readonly=1").Exec(insert, march, "u")), sql.ErrNotAllowed},
		{failure(db.Exec(extern)), sql.ErrNotAllowed},
		{failure(openDB(t, dir+"?extern=true").Exec(extern)), nil},
		{failure(db.Begin()), errors.ErrUnsupported},
		{failure(db.ExecContext(cancelled, "SELECT 1")), context.Canceled},
		{failure(db.Exec("SELECT * FROM view")), ogham.ErrNoTable},
		{failure(stdsql.Open("ogham", dir+"/none?readonly=true")), ogham.ErrNoStore},
		{db.QueryRow("SELECT 1 WHERE FALSE").Scan(), stdsql.ErrNoRows},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
	for i, err := range []error{
		failure(stdsql.Open("ogham", dir+"?readonly=maybe")),
		failure(stdsql.Open("ogham", dir+"?readOnly=true")),
		failure(db.Exec("SELECT ?", stdsql.Named("a", 1))),
		failure(db.Exec("SET sqlTimeZone = 'Asia/Tokyo'")),
		db.QueryRow("SELECT 1 / 0").Err(),
	} {
		if err == nil {
			t.Errorf("case %d was accepted", i)
		}
	}
}

func TestAConnectorServesAViewAndLeavesItsStoreOpen(t *testing.T) {
	first, dir := filled(t)
	check(t, first.Close())
	store, err := ogham.Open(dir, nil)
	check(t, err)
	defer store.Close()
	db := stdsql.OpenDB(NewConnector(sql.Session{Store: store.View(query.Eq("show", "Embers"))}))
	var viewers int
	if err := db.QueryRow("SELECT COUNT(DISTINCT viewers) FROM views").Scan(&viewers); viewers != 1 {
		t.Error(viewers, err)
	}
	check(t, db.Close(), store.DropTable(t.Context(), "views")) // which also needs the lock that the first database held
}
