package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

type demoCommand struct {
	Keep string `placeholder:"STORE" help:"Write the store to this directory, and leave it there."`
}

func (demoCommand) Help() string {
	return `Examples:

	segtool demo
	segtool demo --keep data && segtool inspect data`
}

const (
	demoEvents  = 1_000_000
	demoViewers = 400_000
	demoDays    = 28
)

var (
	demoShows     = []string{"Tides", "Embers", "Night Mail", "Orchard"}
	demoCountries = []string{"br", "de", "ie", "in", "jp", "ng", "us"}
	demoPlan      = ingest.Plan{
		Table: "views",
		Time:  ingest.Time{Field: "time", Format: "posix"},
		Schema: ogham.Schema{
			Partition: query.Week, Rollup: query.Day,
			Dimensions: ogham.Strings("show", "country"),
			Metrics:    []query.Expr{query.Count().As("events"), query.Theta("uid").As("viewers")},
		},
	}
)

func (cmd *demoCommand) Run(c *console) error {
	dir := cmd.Keep
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "ogham-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	return storeArg{dir}.write(func(store *ogham.Store) error {
		if _, err := store.Table(demoPlan.Table); err == nil {
			return fmt.Errorf("%s already has a table named %s, and the demo would add made-up events to it", dir, demoPlan.Table)
		}
		csv, watched := generateViews()
		c.printf("Generated %s of CSV: who watched which of %d shows, over %d days.", byteSize(int64(csv.Len())), len(demoShows), demoDays)
		start := time.Now()
		report, err := ingest.Run(c.ctx, store, demoPlan, ingest.Source{Name: "views.csv", Reader: csv})
		if err != nil {
			return err
		}
		printIngestion(c, demoPlan.Table, report)
		c.printf("That took %v. Each row holds a Theta sketch of its viewers, and no ids.", time.Since(start).Round(time.Millisecond))
		return askOverlap(c, store, watched)
	})
}

// generateViews returns the events and, for each viewer, a bit for each show that they watched.
func generateViews() (csv *bytes.Buffer, watched []uint8) {
	random := rand.New(rand.NewPCG(1, 2))
	first := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	csv, watched = bytes.NewBufferString("time,uid,show,country\n"), make([]uint8, demoViewers)
	for event := range int64(demoEvents) {
		viewer := int(math.Pow(random.Float64(), 2) * demoViewers)
		show := min(random.IntN(len(demoShows)), viewer%(len(demoShows)+1))
		watched[viewer] |= 1 << show
		fmt.Fprintf(csv, "%d,u%d,%s,%s\n", first+event*demoDays*86400/demoEvents, viewer, demoShows[show], demoCountries[viewer%len(demoCountries)])
	}
	return csv, watched
}

func askOverlap(c *console, store *ogham.Store, watched []uint8) error {
	a := query.Theta("viewers").Where(query.Eq("show", demoShows[0]))
	b := query.Theta("viewers").Where(query.Eq("show", demoShows[1]))
	audiences := []struct {
		name   string
		sketch query.Expr
		has    func(shows uint8) bool
	}{
		{demoShows[0], a, func(shows uint8) bool { return shows&1 != 0 }},
		{demoShows[1], b, func(shows uint8) bool { return shows&2 != 0 }},
		{"both", query.Intersect(a, b), func(shows uint8) bool { return shows&3 == 3 }},
		{"either", query.Union(a, b), func(shows uint8) bool { return shows&3 != 0 }},
		{demoShows[0] + " but not " + demoShows[1], query.Difference(a, b), func(shows uint8) bool { return shows&3 == 1 }},
	}
	q := query.From(demoPlan.Table)
	for _, audience := range audiences {
		q = q.Select(query.Bounds(audience.sketch, 2))
	}
	start := time.Now()
	result, err := store.Query(c.ctx, q)
	if err != nil {
		return err
	}
	c.printf("\nHow many people watched each? Answered in %v.\n", time.Since(start).Round(10*time.Microsecond))
	rows := [][]string{{"WATCHED", "ESTIMATE", "95% BOUNDS", "EXACT"}}
	for i, audience := range audiences {
		exact := 0
		for _, shows := range watched {
			if audience.has(shows) {
				exact++
			}
		}
		bound := func(at int) string { return digits(int64(math.Round(result.Batches[0].Vectors[i].Doubles[at]))) }
		rows = append(rows, []string{audience.name, bound(0), bound(1) + " to " + bound(2), digits(exact)})
	}
	c.printTable(rows)
	return nil
}
