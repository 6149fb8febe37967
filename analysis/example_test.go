package analysis_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/query"
)

func ExampleRetention() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "store")
	check(err)
	defer os.RemoveAll(dir)
	store, err := ogham.Open(dir, nil)
	check(err)
	defer store.Close()
	views, err := store.CreateTable("views", ogham.Schema{Rollup: query.Day, Metrics: []query.Expr{query.Theta("uid").As("viewers")}})
	check(err)
	tx := views.Begin()
	for week, uids := range [][]string{{"u1", "u2", "u3", "u4"}, {"u1", "u5"}, {"u1", "u2", "u5"}} {
		check(tx.Add(time.Date(2024, 1, 1+7*week, 0, 0, 0, 0, time.UTC), ogham.Row{"uid": uids}))
	}
	check(tx.Commit(ctx))

	triangle, err := analysis.Retention{Scope: analysis.Scope{Table: "views", IDs: "viewers"}, Period: query.Week}.Run(ctx, store)
	check(err)
	for later, back := range triangle.Cohorts[0].Returns {
		fmt.Println(later, back.Share.Value, back.Partial)
	}
	// Output:
	// 0 1 false
	// 1 0.25 false
	// 2 0.5 true
}
