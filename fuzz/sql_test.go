package fuzz

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
)

func sqlTestdata(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("..", "druid", "sql", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func sqlCases(t testing.TB) (statements []string) {
	for _, name := range []string{"clauses.txt", "functions.txt", "sketches.txt", "refusals.txt"} {
		for line := range strings.Lines(sqlTestdata(t, name)) {
			if !strings.ContainsAny(line[:1], "# \n") {
				statements = append(statements, line)
			}
		}
	}
	return statements
}

// sqlTables returns a store with the tables that the cases read.
func sqlTables(t testing.TB) *ogham.Store {
	store := druidOpen(t)
	session := sql.Session{Store: store, AllowWrites: true, AllowExtern: true}
	for statement, err := range session.Script(t.Context(), strings.Replace(sqlTestdata(t, "tables.sql"), "testdata/", "../druid/sql/testdata/", 1)) {
		if err == nil {
			err = sqlRun(t, statement)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return store
}

// sqlRun checks that every row is valid JSON, and that no error blames a sound store.
func sqlRun(t testing.TB, statement *sql.Statement) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for row, err := range statement.Rows(ctx) {
		var text []byte
		if err == nil {
			text, err = row.AppendObject(nil)
		}
		if err == nil && !json.Valid(text) || errors.Is(err, ogham.ErrCorrupt) {
			t.Fatalf("%v: %.300s", err, text)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// sqlCheckRefusal checks that a refusal has a place in the text, and an excerpt that is safe to print.
func sqlCheckRefusal(t *testing.T, text string, err error) {
	fault, ok := errors.AsType[*sql.Error](err)
	if !ok || fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n") || fault.Column < 1 ||
		strings.Count(fault.Excerpt(), "\n") != 1 || strings.ContainsAny(fault.Excerpt(), "\x1b\r\u009b") {
		t.Fatalf("%q was refused with %#v", text, err)
	}
}

// FuzzSQL parses, plans and runs a statement that may only read.
func FuzzSQL(f *testing.F) {
	for _, statement := range sqlCases(f) {
		f.Add(statement)
	}
	f.Add(sqlTestdata(f, "tables.sql"))
	session := sql.Session{Store: sqlTables(f)}
	f.Fuzz(func(t *testing.T, text string) {
		sql.Complete(text)
		if statement, err := session.Prepare(t.Context(), text); err != nil {
			sqlCheckRefusal(t, text, err)
		} else {
			_ = sqlRun(t, statement)
		}
		if _, err := (sql.Scope{Open: true}).Filter(strings.TrimPrefix(text, "SELECT")); err != nil {
			sqlCheckRefusal(t, text, err)
		}
	})
}

// FuzzSQLInsert stores what a query gives, and reads that back. It cannot reach EXTERN, and so no file.
func FuzzSQLInsert(f *testing.F) {
	for _, query := range []string{
		"SELECT * FROM sk PARTITIONED BY MONTH CLUSTERED BY kind",
		"SELECT * FROM ev WHERE n > 1 PARTITIONED BY FLOOR(__time TO WEEK)",
		"SELECT uid, AVG(n) AS n, DS_THETA(tags) AS t FROM ev GROUP BY 1 HAVING n > 0 PARTITIONED BY ALL",
		"SELECT FLOOR(__time TO DAY) __time, tags, COUNT(x) c, LATEST(uid) l, MAX(x / n) FILTER (WHERE n <> 0) m, DS_HLL(n, 4) h FROM ev GROUP BY 1, 2 PARTITIONED BY 'P1M'",
		"SELECT DS_THETA(th, 16) a, DS_HLL(hl) b, DS_TUPLE_DOUBLES(tu) c, DS_QUANTILES_SKETCH(qu) d, DECODE_BASE64_COMPLEX('thetaSketch', 'AQMDAAAeAAA=') e FROM sk PARTITIONED BY ALL",
	} {
		f.Add(query)
	}
	store := sqlTables(f)
	session := sql.Session{Store: store, AllowWrites: true}
	f.Fuzz(func(t *testing.T, query string) {
		text := "INSERT INTO t " + query
		insert, err := session.Prepare(t.Context(), text)
		if err != nil {
			sqlCheckRefusal(t, text, err)
			return
		}
		if sqlRun(t, insert) != nil {
			_ = store.DropTable(t.Context(), "t") // a timeout may come after the commit
			return
		}
		read, err := session.Prepare(t.Context(), "SELECT * FROM t")
		if err == nil {
			err = sqlRun(t, read)
		}
		if err := errors.Join(err, store.DropTable(t.Context(), "t")); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
	})
}
