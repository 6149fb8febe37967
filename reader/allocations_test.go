// The race detector makes pools drop some of what they are given.
//go:build !race

package reader_test

import (
	"runtime/debug"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

func TestAllocationsDoNotGrowWithRows(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties the pools
	schema := viewsSchema()
	schema.Metrics = schema.Metrics[:2]
	few := open(t, fill(t, schema, 10_000), ogham.Options{Workers: 1})
	many := open(t, fill(t, schema, scaled(1_000_000)), ogham.Options{Workers: 1})
	for name, q := range map[string]query.Query{
		"Theta":            views.Select(uniques(query.Theta("theta"))),
		"Theta, filtered":  views.Where(query.Eq("country", "fr")).Select(uniques(query.Theta("theta"))),
		"Theta by country": views.GroupBy("country").Select(uniques(query.Theta("theta"))),
		"HLL":              views.Select(uniques(query.HLL("hll"))),
		"HLL by country":   views.GroupBy("country").Select(uniques(query.HLL("hll"))),
	} {
		count := func(store *ogham.Store) float64 { return testing.AllocsPerRun(3, func() { ask(t, store, q) }) }
		// A large scan adds a pilot, whose cost is fixed: 100 allocations are one for each 10,000 added rows.
		if small, large := count(few), count(many); large > small+100 {
			t.Errorf("%s: %v allocations for 10 thousand rows, and %v for %d", name, small, large, scaled(1_000_000))
		} else {
			t.Logf("%s: %v and %v allocations", name, small, large)
		}
	}
}
