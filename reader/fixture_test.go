package reader_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

const dayMillis = 24 * 60 * 60 * 1000

// viewsSchema keeps a row for each event. Its sketches are small, so that few rows fill them.
func viewsSchema() ogham.Schema {
	return ogham.Schema{
		Partition: query.Week, Rollup: query.Day,
		Dimensions: append(ogham.Strings("show", "country"), ogham.Dimension{Name: "serial", Kind: column.Long}),
		Metrics: []query.Expr{
			query.Theta("uid").Size(256).As("theta"), query.HLL("uid").Size(6).As("hll"), query.Tuple("uid", "amount").Size(256).As("tuple"),
			query.HyperUnique("uid").As("hyperunique"), query.Quantiles("amount").As("quantiles"), query.DoubleSum("amount").As("amount"),
		},
	}
}

// fill writes events over 20 days into the table "views" of a new store, and returns its folder.
func fill(t testing.TB, schema ogham.Schema, events int) string {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(events), 1))
	times, uids, serials, amounts := make([]int64, events), make([]int64, events), make([]int64, events), make([]float64, events)
	shows, countries := make([]string, events), make([]string, events)
	showNames := make([]string, 40)
	for i := range showNames {
		showNames[i] = fmt.Sprint("s", i)
	}
	for i := range events {
		u := random.Float64()
		times[i], uids[i], serials[i], amounts[i] = random.Int64N(20*dayMillis), random.Int64N(int64(events)), int64(i), random.ExpFloat64()
		shows[i], countries[i] = showNames[int(u*u*u*40)], []string{"de", "fr", "ie"}[random.IntN(3)]
	}
	batch := new(column.Batch).Add(column.TimeName, column.Times(times...)).Add("uid", column.Longs(uids...)).Add("serial", column.Longs(serials...)).
		Add("amount", column.Doubles(amounts...)).Add("show", column.Strings(shows...)).Add("country", column.Strings(countries...))
	dir := t.TempDir()
	tx, err := open(t, dir, ogham.Options{}).Begin("views", schema, ogham.TxOptions{})
	if err == nil {
		err = tx.AddBatch(t.Context(), batch)
	}
	if err == nil {
		err = tx.Commit(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// scaled returns a number of events, or a fifth of it in a short run.
func scaled(events int) int {
	if testing.Short() {
		return events / 5
	}
	return events
}

func open(t testing.TB, dir string, options ogham.Options) *ogham.Store {
	t.Helper()
	store, err := ogham.Open(dir, &options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	})
	return store
}

// ask returns a query's rows, each as text that shows every bit of its numbers.
func ask(t testing.TB, store ogham.Querier, q query.Query) []string {
	t.Helper()
	result, err := store.Query(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	rows := make([]string, result.Len())
	for i := range rows {
		values, err := result.Values(i)
		if err != nil {
			t.Fatal(err)
		}
		rows[i] = fmt.Sprintln(values...)
	}
	return rows
}

var views = query.From("views")

func uniques(aggregator query.Expr) query.Expr { return query.Estimate(aggregator).As("uniques") }
