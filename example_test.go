package ogham_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// How many viewers watched both episodes?
func Example() {
	dir, err := os.MkdirTemp("", "ogham")
	check(err)
	defer os.RemoveAll(dir)
	ctx := context.Background()

	store, err := ogham.Open(dir, nil)
	check(err)
	defer store.Close()
	views, err := store.CreateTable("views", ogham.Schema{
		Partition: query.Day, Rollup: query.Hour,
		Dimensions: ogham.Strings("episode"),
		Metrics:    []query.Expr{query.Theta("user").As("viewers")},
	})
	check(err)

	tx := views.Begin()
	check(tx.Add(time.Now(), ogham.Row{"episode": "E1", "user": "u1"}))
	check(tx.Add(time.Now(), ogham.Row{"episode": "E1", "user": "u2"}))
	check(tx.Add(time.Now(), ogham.Row{"episode": "E2", "user": "u2"}))
	check(tx.Commit(ctx))

	first := query.Theta("viewers").Where(query.Eq("episode", "E1"))
	second := query.Theta("viewers").Where(query.Eq("episode", "E2"))
	result, err := store.Query(ctx, query.From("views").Select(query.Estimate(query.Intersect(first, second))))
	check(err)
	both, err := result.Value(0, 0)
	check(err)
	fmt.Println(both, "watched both")
	// Output: 1 watched both
}

var march1 = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

// exampleStore returns a store with an empty table, and a function that removes it.
func exampleStore() (*ogham.Store, *ogham.Table, func()) {
	dir, err := os.MkdirTemp("", "ogham")
	check(err)
	store, err := ogham.Open(dir, nil)
	check(err)
	views, err := store.CreateTable("views", ogham.Schema{
		Partition: query.Day, Rollup: query.Hour, Dimensions: ogham.Strings("tenant"),
		Metrics: []query.Expr{query.Count().As("events"), query.Theta("user").As("viewers")},
	})
	check(err)
	return store, views, func() {
		check(store.Close())
		check(os.RemoveAll(dir))
	}
}

// addViews commits three events over two days.
func addViews(views *ogham.Table) {
	tx := views.Begin()
	check(tx.Add(march1, ogham.Row{"tenant": "acme", "user": 1}))
	check(tx.Add(march1.Add(time.Hour), ogham.Row{"tenant": "acme", "user": 2}))
	check(tx.Add(march1.AddDate(0, 0, 1), ogham.Row{"tenant": "zenith", "user": 3}))
	check(tx.Commit(context.Background()))
}

var viewersByTenant = query.From("views").GroupBy("tenant").Select(query.Estimate(query.Theta("viewers")).As("viewers"))

func printRows(result *ogham.Result, err error) {
	check(err)
	for row := range result.Len() {
		values, err := result.Values(row)
		check(err)
		fmt.Println(values...)
	}
}

func ExampleTx_AddBatch() {
	store, views, done := exampleStore()
	defer done()
	ctx, at := context.Background(), march1.UnixMilli()

	tx := views.Begin()
	defer tx.Rollback()
	check(tx.AddBatch(ctx, new(column.Batch).
		Add(column.TimeName, column.Times(at, at+1, at+2)).
		Add("tenant", column.Strings("acme", "acme", "acme")).
		Add("user", column.Longs(1, 2, 1))))
	check(tx.Commit(ctx))

	fmt.Println(tx.Report().Events, "events in", tx.Report().Rows, "row")
	printRows(store.Query(ctx, viewersByTenant))
	// Output:
	// 3 events in 1 row
	// acme 2
}

func ExampleTx_SetCheckpoint() {
	_, views, done := exampleStore()
	defer done()

	consume := func() error {
		tx := views.Begin()
		defer tx.Rollback()
		check(tx.Add(march1, ogham.Row{"tenant": "acme", "user": 1}))
		check(tx.SetCheckpoint("partition 0", "1041"))
		return tx.Commit(context.Background())
	}
	check(consume())
	position, err := views.Checkpoint("partition 0")
	check(err)
	fmt.Println("resume after", position)
	fmt.Println(consume())
	// Output:
	// resume after 1041
	// the content of "partition 0 up to 1041" was already ingested into table "views", and would be counted twice
}

func ExampleRows() {
	store, views, done := exampleStore()
	defer done()
	addViews(views)

	result, err := store.Query(context.Background(), viewersByTenant)
	check(err)
	rows, err := ogham.Rows[struct {
		Tenant  string
		Viewers float64
	}](result)
	check(err)
	fmt.Printf("%+v\n", rows)
	// Output: [{Tenant:acme Viewers:2} {Tenant:zenith Viewers:1}]
}

func ExampleView() {
	store, views, done := exampleStore()
	defer done()
	addViews(views)

	acme := store.View(query.Eq("tenant", "acme"))
	printRows(acme.Query(context.Background(), viewersByTenant))
	// Output: acme 2
}

func ExampleTable_Compact() {
	_, views, done := exampleStore()
	defer done()
	addViews(views)

	did, err := views.Compact(context.Background(), ogham.CompactOptions{Partition: query.Month, Rollup: query.Day})
	check(err)
	fmt.Println("segments:", did.Before.Segments, "to", did.After.Segments)
	fmt.Println("rows:", did.Before.Rows, "to", did.After.Rows)
	// Output:
	// segments: 2 to 1
	// rows: 3 to 2
}

// Each worker could be another process: it needs only the job's ID, and sends back bytes.
func ExampleJob() {
	store, views, done := exampleStore()
	defer done()
	addViews(views)
	ctx := context.Background()

	job, err := store.StartJob(time.Hour, "views")
	check(err)
	defer func() { check(job.End()) }()
	snapshot, err := job.Snapshot()
	check(err)
	defer snapshot.Close()
	segments, err := snapshot.Segments(ctx, viewersByTenant)
	check(err)

	var partials []*ogham.Partial
	for _, mine := range segments {
		scanned, err := snapshot.ScanPartial(ctx, viewersByTenant, func(s ogham.SegmentInfo) bool { return s.ID == mine.ID })
		check(err)
		sent, err := scanned.MarshalBinary()
		check(err)

		received := new(ogham.Partial)
		check(received.UnmarshalBinary(sent))
		partials = append(partials, received)
	}
	printRows(snapshot.Finish(ctx, viewersByTenant, partials...))
	// Output:
	// acme 2
	// zenith 1
}
