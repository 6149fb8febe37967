package reader_test

import (
	"slices"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

// A query of another query's rows uses no gate, index or guess, so it is every scan's plain twin.
func plain(q query.Query) query.Query {
	q.Table, q.Source = "", &views
	return q
}

func TestScansEqualTheirPlainTwins(t *testing.T) {
	sketches := []query.Expr{query.Theta("theta"), query.HLL("hll"), query.Tuple("tuple"), query.HyperUnique("hyperunique")}
	byTenant := viewsSchema()
	byTenant.Leading = 1
	for _, schema := range []ogham.Schema{viewsSchema(), byTenant} {
		store := open(t, fill(t, schema, scaled(200_000)), ogham.Options{})
		for i, sketch := range sketches {
			if testing.Short() && i/2 != schema.Leading { // each layout then takes two of the four
				continue
			}
			all := views.Select(uniques(sketch))
			for name, q := range map[string]query.Query{
				"all rows":        all,
				"a common value":  all.Where(query.Eq("show", "s0")),
				"a rare value":    all.Where(query.Eq("show", "s39")),
				"no value":        all.Where(query.Eq("show", "s4x")),
				"some days":       all.Where(query.In("show", "s1", "s3")).During(query.Interval{Start: 2 * dayMillis, End: 13 * dayMillis}),
				"own filters":     all.Select(query.Estimate(sketch.Where(query.Eq("country", "ie"))), query.Count()),
				"by day":          all.GroupBy(query.Bucket(query.Day)),
				"a show by day":   all.Where(query.Eq("show", "s1")).GroupBy(query.Bucket(query.Day)),
				"by show":         all.GroupBy("show"),
				"top shows":       all.GroupBy("show").OrderBy(query.Desc("uniques")).Limit(3),
				"top pairs":       all.GroupBy("show", "country").Select(query.Count()).OrderBy(query.Desc(sketch)).Limit(4).Offset(2),
				"nearly all":      all.GroupBy("show").OrderBy(query.Desc("uniques")).Limit(38),
				"top small shows": all.GroupBy("show").Having(query.Lt("uniques", 5000)).OrderBy(query.Desc("uniques")).Limit(3),
			} {
				if got, want := ask(t, store, q), ask(t, store, plain(q)); !slices.Equal(got, want) {
					t.Errorf("%s, %s, %d leading: got %q, want %q", sketch, name, schema.Leading, got, want)
				}
			}
		}
	}
}
