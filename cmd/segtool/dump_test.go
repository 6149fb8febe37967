package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/query"
)

func mustRun(t *testing.T, args ...string) {
	t.Helper()
	var out, errs bytes.Buffer
	if run(newConsole(t.Context(), nil, &out, &errs), args) != 0 {
		t.Fatalf("segtool %q: %s", args, &errs)
	}
}

// storedRows spells out table t of a store without the help of a dump: its settings, its columns'
// types, and every bit of its rows.
func storedRows(t *testing.T, dir string) (lines []string) {
	t.Helper()
	err := storeArg{dir}.read(func(store *ogham.Store) error {
		info, err := store.Inspect(t.Context(), "t")
		if err != nil {
			return err
		}
		first := info.Segments[0]
		lines = append(lines, fmt.Sprint(info.Schema.Hashing, info.Schema.Leading, first.Rollup, first.KeepRows, first.Partition))
		for _, f := range info.Columns {
			f.Type.Sketch.Spellings = 0
			lines = append(lines, fmt.Sprintf("%#v", f))
		}
		for batch, err := range store.Scan(t.Context(), query.From("t")) {
			for row := 0; err == nil && row < batch.Len; row++ {
				var line []byte
				for i := 0; err == nil && i < len(batch.Vectors); i++ {
					line, err = appendStored(line, batch.Vectors[i], row)
				}
				lines = append(lines, string(line))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}

// appendStored makes no difference between a null and a list of no values, as no query does.
// A sparse hyperUnique row may also hold values that a higher one in their bucket hides.
func appendStored(dst []byte, v *column.Vector, row int) ([]byte, error) {
	if v.Type.Kind == column.String && !v.Type.Stamped {
		return fmt.Appendf(dst, "%#v", v.Value(row)), nil
	}
	if v.Type.Sketch.Family == "hyperunique" {
		sketch, err := catalog.Value(v, row)
		if err != nil {
			return nil, err
		}
		data, err := sketch.(ogham.Sketch).MarshalBinary()
		return fmt.Appendf(dst, "%v %x", sketch, data), err
	}
	return segtest.AppendRow(dst, v, row)
}

// checkRestores dumps something, ingests the dump, and compares the result with a store.
func checkRestores(t *testing.T, from, want, format string) {
	t.Helper()
	dir := t.TempDir()
	file, spec, restored := filepath.Join(dir, "rows."+format), filepath.Join(dir, "spec.json"), filepath.Join(dir, "copy")
	args := []string{"dump", from, "--table", "t", "-o", file, "--spec", spec}
	if format == "csv" {
		args = append(args, "--raw")
	}
	mustRun(t, args...)
	mustRun(t, "ingest", restored, "--spec", spec, file)
	before, after := storedRows(t, want), storedRows(t, restored)
	if len(before) != len(after) {
		t.Fatalf("%s: %d rows and columns came back as %d", format, len(before), len(after))
	}
	for i := range before {
		if before[i] != after[i] {
			at := 0
			for at < min(len(before[i]), len(after[i])) && before[i][at] == after[i][at] {
				at++
			}
			t.Fatalf("%s: row %.40q, from byte %d of %d: %.60q came back as %.60q", format, before[i], at, len(before[i]), before[i][at:], after[i][at:])
		}
	}
}

func awkwardStore(t *testing.T, schema ogham.Schema, texts ...any) string {
	t.Helper()
	schema.Dimensions = append(ogham.Strings("text"), ogham.Dimension{Name: "long", Kind: column.Long},
		ogham.Dimension{Name: "double", Kind: column.Double}, ogham.Dimension{Name: "float", Kind: column.Float},
		ogham.Dimension{Name: "a,flag", Kind: column.Bool}, ogham.Dimension{Name: `"seen" \ at`, Kind: column.Time})
	schema.Metrics = []query.Expr{
		query.Count().As("events"), query.Count().Where(query.Eq("a,flag", true)).As("flagged"), query.DoubleSum("double").As("sum"),
		query.Max("long").Typed(column.Long).As("most"), query.Min("uid").Typed(column.String).As("least"),
		query.Max(query.Time()).Typed(column.Time).As("latest"), query.First("uid").Typed(column.String).As("first"),
		query.Last("double").Typed(column.Double).As("last"), query.Last("a,flag").Typed(column.Bool).As("last__time"),
		query.Theta("uid").Size(16).As("theta"), query.Theta("uid").Exact().As("exact"), query.HLL("uid").Size(6).As("hll"),
		query.HLL("uid").Hashing(column.HashTyped).With("format", "HLL_6").As("hll6"), query.Tuple("uid", "n", "n").Size(32).As("tuple"),
		query.Quantiles("n").Size(16).As("quantiles"), query.HyperUnique("uid").As("unique"), query.Cardinality("uid").As("cardinality"),
	}
	longs := []any{nil, int64(math.MaxInt64), int64(math.MinInt64), int64(1234567890123456789), 0}
	reals := []any{nil, math.NaN(), math.Inf(-1), 0.1, 5.0, 1e30, -5e-324}
	dir, start := filepath.Join(t.TempDir(), "data"), time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	err := storeArg{dir}.write(func(store *ogham.Store) error {
		table, err := store.CreateTable("t", schema)
		if err != nil {
			return err
		}
		tx, events := table.Begin(), 0
		for i := 0; i < 36 && err == nil; i++ {
			row := ogham.Row{
				"text": texts[i%len(texts)], "long": longs[i%len(longs)], "double": reals[i%len(reals)], "float": reals[(i+3)%len(reals)],
				"a,flag": []any{true, false, nil}[i%3], `"seen" \ at`: []any{nil, time.UnixMilli(int64(-i))}[i%2],
			}
			for n := 0; n <= i*i/8 && err == nil && (n == 0 || !schema.KeepRows); n++ {
				row["uid"], row["n"], events = []any{fmt.Sprint("u", events), nil}[(i+n)%7/6], n, events+1
				err = tx.Add(start.Add(time.Duration(i)*time.Hour+time.Duration(n+1)*time.Millisecond), row)
			}
		}
		if err != nil {
			return err
		}
		return tx.Commit(t.Context())
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestADumpIngestsBackUnchanged(t *testing.T) {
	texts := []any{nil, "=1+1", "a,\"b\"\nc\r", " x ", "\x1b[2J\u202e😀", "null", "007", `["a"]`, []any{"", "a", "a", "b,"}}
	for name, schema := range map[string]ogham.Schema{
		"text":  {Rollup: query.Minutes(15).In("Asia/Kathmandu"), Partition: query.Week.In("Asia/Kathmandu"), Leading: 1},
		"typed": {KeepRows: true, Hashing: column.HashTyped, Partition: query.All},
	} {
		t.Run(name, func(t *testing.T) {
			store := awkwardStore(t, schema, texts...)
			checkRestores(t, store, store, "csv")
			store = awkwardStore(t, schema, append(texts, "", "a\x01b", "\r\n", []any{nil, "a"})...)
			checkRestores(t, store, store, "jsonl")
			checkRestores(t, store, store, "parquet")
			if files, _ := filepath.Glob(filepath.Join(store, "*.seg")); name == "text" {
				checkRestores(t, files[0], store, "jsonl")
			}
		})
	}
}

func TestADumpThatWouldComeBackChangedIsRefused(t *testing.T) {
	for want, text := range map[string]any{"as null": "", "as a list": "a\x01b", "carriage": "a\r\nb", "as the empty string": []any{nil, "a"}} {
		dir := t.TempDir()
		var errs bytes.Buffer
		args := []string{"dump", awkwardStore(t, ogham.Schema{KeepRows: true}, "a", text), "--raw", "-o", filepath.Join(dir, "t.csv"), "--spec", filepath.Join(dir, "t.json")}
		if status := run(newConsole(t.Context(), nil, nil, &errs), args); status != exitFailed || !strings.Contains(errs.String(), want) {
			t.Errorf("%q: status %d: %s", text, status, &errs)
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%q left %v", text, left)
		}
	}
}

// Compacted rows keep their times, whatever the table's own granularities are.
func TestADumpOfMixedRollupsKeepsItsTimes(t *testing.T) {
	store, dir := awkwardStore(t, ogham.Schema{Rollup: query.Hour}, "a"), t.TempDir()
	mustRun(t, "compact", store, "--table", "t", "--interval", "2024-03-01/P1D", "--rollup", "day")
	file, spec, restored := filepath.Join(dir, "t.jsonl"), filepath.Join(dir, "spec.json"), filepath.Join(dir, "copy")
	mustRun(t, "dump", store, "-o", file, "--spec", spec)
	mustRun(t, "ingest", restored, "--spec", spec, file)
	isSettings := func(line string) bool { return strings.HasPrefix(line, string(column.HashText)) }
	if !slices.Equal(slices.DeleteFunc(storedRows(t, store), isSettings), slices.DeleteFunc(storedRows(t, restored), isSettings)) {
		t.Error("the rows differ")
	}
}

func TestADumpOfDruidsSegmentIngestsAsItImports(t *testing.T) {
	check := func(t *testing.T, path string, formats ...string) {
		imported := filepath.Join(t.TempDir(), "data")
		mustRun(t, "import", imported, "--table", "t", path)
		for _, format := range formats {
			checkRestores(t, path, imported, format)
		}
	}
	for _, name := range []string{"rollup.zip", "lz4.zip"} {
		t.Run(name, func(t *testing.T) {
			check(t, filepath.Join("..", "..", "druid", "segments", "testdata", name), "jsonl", "parquet")
		})
	}
	t.Run("wiki_sketches", func(t *testing.T) {
		paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "druid-segments", "druid-33", "wiki_sketches"), "*"))
		check(t, paths[0], "parquet")
	})
}
