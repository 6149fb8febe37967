package ingest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

func ExampleRun() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	store, err := ogham.Open(dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	plan := ingest.Plan{
		Table: "views",
		Time:  ingest.Time{Field: "date"},
		Schema: ogham.Schema{
			Rollup: query.Day, Dimensions: ogham.Strings("show"),
			Metrics: []query.Expr{query.Theta("uid").As("viewers")},
		},
	}
	csv := strings.NewReader("date,show,uid\n2024-03-01,Tides,u1\n2024-03-01,Tides,u2\n")
	report, err := ingest.Run(context.Background(), store, plan, ingest.Source{Name: "views.csv", Reader: csv})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Events, "events in", report.Rows, "row")
	// Output: 2 events in 1 row
}
