package export_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/export"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// storeOf returns a store whose table "views" has an event for each show and id.
func storeOf(dir string, shows []string, ids []int64) *ogham.Store {
	ctx, store := context.Background(), must(ogham.Open(dir, nil))
	schema := ogham.Schema{Dimensions: ogham.Strings("show"), Metrics: []query.Expr{query.Theta("uid").Exact().As("viewers")}}
	tx := must(store.CreateTable("views", schema)).Begin()
	for _, show := range shows {
		batch := new(column.Batch).Add(column.TimeName, column.Times(make([]int64, len(ids))...)).Add("uid", column.Longs(ids...))
		must(0, tx.AddBatch(ctx, batch.Add("show", new(column.Buffer).Gather(column.Strings(show), make([]uint32, len(ids))))))
	}
	must(0, tx.Commit(ctx))
	return store
}

func Example() {
	dir := must(os.MkdirTemp("", "export"))
	defer os.RemoveAll(dir)
	ctx, store := context.Background(), storeOf(dir, []string{"Embers", "Tides"}, []int64{1, 2, 3})
	defer store.Close()

	source := must(export.OpenTable(ctx, store, "views"))
	defer source.Close()
	dump := must(source.Dump(export.Options{Filter: query.Eq("show", "Tides"), Estimates: true}))
	for row, err := range dump.Rows(ctx) {
		fmt.Printf("%s\n", must(must(row, err).AppendObject(nil)))
	}
	// Output: {"__time":"1970-01-01T00:00:00.000Z","show":"Tides","viewers":3.0}
}

func TestOnlyParquetRestoresAHugeRow(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a sketch of 26 MB")
	}
	ids := make([]int64, 3_200_000)
	for i := range ids {
		ids[i] = int64(i)
	}
	store := storeOf(t.TempDir(), []string{"Tides"}, ids)
	defer store.Close()
	source := must(export.OpenTable(t.Context(), store, "views"))
	defer source.Close()
	var last error
	for _, last = range must(source.Dump(export.Options{Restore: export.JSONLines})).Rows(t.Context()) {
		continue
	}
	if last == nil || !strings.Contains(last.Error(), "Parquet") {
		t.Errorf("as JSON lines: %v", last)
	}
	var file bytes.Buffer
	source.Table = "copy"
	dump := must(source.Dump(export.Options{Restore: export.Parquet}))
	must(0, dump.WriteParquet(t.Context(), &file))
	must(ingest.Run(t.Context(), store, must(spec.Parse(dump.Spec())).Plan, ingest.Source{Name: "dump", Reader: &file}))
	result := must(store.Query(t.Context(), query.From("copy").Select(query.Estimate(query.Theta("viewers")))))
	if got := must(result.Value(0, 0)); got != float64(len(ids)) {
		t.Errorf("the copy has %v ids", got)
	}
}
