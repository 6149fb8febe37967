package ogham

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
)

// The sweeps make much garbage on a tiny heap, so at the usual pace a third of their time is collection.
func TestMain(m *testing.M) {
	debug.SetGCPercent(300)
	m.Run()
}

// memDir is where tests keep a store in a filesystem in memory.
var memDir, _ = filepath.Abs("/data/store")

// hour returns a time some hours into March 2024.
func hour(n float64) time.Time {
	return time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n * float64(time.Hour)))
}

func hours(from, to float64) query.Interval { return query.Span(hour(from), hour(to)) }

func viewsSchema() Schema {
	return Schema{
		Partition: query.Day, Rollup: query.Hour, Dimensions: Strings("show"),
		Metrics: []query.Expr{query.Count().As("events"), query.Theta("uid").As("viewers")},
	}
}

// watch is an event of viewsSchema.
type watch struct {
	hour float64
	show any
	uid  any
}

func noError(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// ok returns a value that must have come without an error.
func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func wantIs(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("got error %v, want %v", err, target)
	}
}

func wantSays(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one that says %q", err, part)
		}
	}
}

func wantEqual[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func openAt(t testing.TB, files vfs.FS, dir string, options Options) *Store {
	t.Helper()
	s, err := open(files, dir, &options)
	noError(t, err)
	t.Cleanup(func() { noError(t, s.Close()) })
	return s
}

// quiet opens a store that does nothing in the background.
func quiet(t testing.TB, files vfs.FS) *Store {
	t.Helper()
	return openAt(t, files, memDir, Options{NoAutoCompaction: true, Workers: 1})
}

func beginWatches(s *Store, options TxOptions, events ...watch) (*Tx, error) {
	tx, err := s.Begin("views", viewsSchema(), options)
	for i := 0; err == nil && i < len(events); i++ {
		if err = tx.Add(hour(events[i].hour), Row{"show": events[i].show, "uid": events[i].uid}); err != nil {
			tx.Rollback()
		}
	}
	return tx, err
}

func ingest(t testing.TB, s *Store, options TxOptions, events ...watch) error {
	tx, err := beginWatches(s, options, events...)
	if err != nil {
		return err
	}
	return tx.Commit(t.Context())
}

// put commits rows of any schema, at hour 0.
func put(t testing.TB, s *Store, table string, schema Schema, rows ...Row) error {
	tx, err := s.Begin(table, schema, TxOptions{})
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, row := range rows {
		if err := tx.Add(hour(0), row); err != nil {
			return err
		}
	}
	return tx.Commit(t.Context())
}

// spellResult writes a result as "cell cell; cell cell", with times as hours and sketches as estimates.
func spellResult(result *Result, err error) (string, error) {
	if err != nil {
		return "", err
	}
	rows := make([]string, result.Len())
	for row := range rows {
		values, err := result.Values(row)
		if err != nil {
			return "", err
		}
		for i, value := range values {
			switch cell := value.(type) {
			case time.Time:
				values[i] = fmt.Sprintf("%gh", cell.Sub(hour(0)).Hours())
			case Sketch:
				values[i] = math.Round(cell.Estimate()*1e6) / 1e6 // HLL counts two ids as 2.000000005
			}
		}
		rows[row] = strings.TrimSuffix(fmt.Sprintln(values...), "\n")
	}
	return strings.Join(rows, "; "), nil
}

func ask(t testing.TB, from Querier, q query.Query) string {
	t.Helper()
	text, err := spellResult(from.Query(t.Context(), q))
	noError(t, err)
	return text
}

var (
	byHourAndShow = query.From("views").GroupBy(query.Time(), "show").Select(query.Sum("events"), query.Theta("viewers"))
	allEvents     = query.From("views").Select(query.Sum("events"))
)

// watched returns "hour show events viewers" for each group of the views table.
func watched(t testing.TB, from Querier) string {
	t.Helper()
	return ask(t, from, byHourAndShow)
}

func viewsTable(s *Store) *Table { return &Table{s, "views"} }

func viewsInfo(t testing.TB, from Querier) *TableInfo {
	t.Helper()
	info, err := from.Inspect(t.Context(), "views")
	noError(t, err)
	return info
}

// strays returns the files in a store's directory that its manifest does not call for.
func strays(t testing.TB, s *Store) []string {
	t.Helper()
	live := ok(s.latest()).IDs()
	return slices.DeleteFunc(ok(s.fs.ReadDir(s.path)), func(name string) bool {
		id, pending := manifest.ParseName(name)
		return name == manifest.Name || name == manifest.LockName || !pending && live[id]
	})
}

func wantTidy(t testing.TB, s *Store) {
	t.Helper()
	if names := strays(t, s); len(names) > 0 {
		t.Fatalf("stray files: %q", names)
	}
	if v, err := verify(t.Context(), s.fs, s.path); err != nil || len(v.Faults) > 0 {
		t.Fatalf("verify: %v, %v", v, err)
	}
}

// overwrite gives a name new content. The old file's mappings keep the old.
func overwrite(t testing.TB, files vfs.FS, path string, data []byte) {
	t.Helper()
	_ = files.Remove(path)
	f := ok(files.Create(path))
	noError(t, errorOf(f.Write(data)), f.Close())
}

// onlyInFull skips, in a short run, a test that no race detector or other processor could tell more of.
func onlyInFull(t *testing.T) {
	if testing.Short() {
		t.Skip("left to the full run")
	}
}

// scaled returns a count, or a tenth of it in a short run.
func scaled(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}
