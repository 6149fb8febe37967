package reader_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// rolledUp returns a store of two weeks whose rows have from one id to thousands, so that some are
// samples or registers. The tag "rare" has too few ids for a pilot to see, and a device may be null.
func rolledUp(t *testing.T) *ogham.Store {
	const events = 90_000
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	schema := ogham.Schema{
		Partition: query.Week, Rollup: query.Day, Dimensions: ogham.Strings("show", "country", "device", "tags", "plan"),
		Metrics: []query.Expr{
			query.Theta("uid").Size(512).As("theta"), query.HLL("uid").Size(8).As("hll"), query.Tuple("uid", "amount").Size(512).As("tuple"), query.LongSum("amount").As("amount"),
		},
	}
	tx, err := open(t, dir, ogham.Options{}).Begin("views", schema, ogham.TxOptions{})
	for i := 0; i < events && err == nil; i++ {
		u, day := random.Float64(), 7+random.Int64N(8)
		row := ogham.Row{
			"uid": random.Int64N(4 * events), "amount": random.Int64N(100),
			"show": fmt.Sprint("s", int(u*u*u*60)), "country": fmt.Sprint("c", random.IntN(9)), "plan": "free",
			"device": []any{"phone", "tv", nil}[random.IntN(3)], "tags": [][]string{{"a"}, {"a", "b"}, {}}[random.IntN(3)],
		}
		if i%20 == 0 {
			row["show"], row["country"], row["device"], row["tags"] = "s0", "c0", "tv", []string{"a", "b"}
			day = int64(8 + i/20%2*5)
		} else if i == 1 {
			row["plan"] = "rare"
		}
		err = tx.Add(time.UnixMilli(day*dayMillis), row)
	}
	if err == nil {
		err = tx.Commit(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.seg"))
	if err != nil || len(files) != 2 {
		t.Fatal(files, err)
	}
	for _, file := range files {
		seg, err := segment.Open(vfs.OS, file)
		if err != nil {
			t.Fatal(err)
		}
		if seg.Column("theta").Shortlist(0) == nil || seg.Column("hll").Shortlist(0) == nil || seg.Column("tuple").Shortlist(0) == nil {
			t.Fatal("a column has no shortlist")
		}
		seg.Release()
	}
	return open(t, dir, ogham.Options{})
}

func TestShortlistsChangeNoAnswer(t *testing.T) {
	store := rolledUp(t)
	for _, sketch := range []query.Expr{query.Theta("theta").Size(256), query.HLL("hll").Size(4), query.Tuple("tuple").Size(256), query.Theta("theta")} {
		all := views.Select(sketch.As("sketch"))
		for name, q := range map[string]query.Query{
			"all rows":           all,
			"a few runs":         all.Where(query.In("show", "s0", "s2")),
			"many runs":          all.Where(query.Not(query.Eq("country", "c3"))),
			"a few rows":         all.Where(query.And(query.Eq("country", "c0"), query.Eq("device", "tv"), query.Eq("tags", "b"))),
			"own filters":        all.Select(sketch.Where(query.Eq("show", "s0")).As("a"), sketch.Where(query.Eq("device", "tv")).As("b")),
			"by week":            all.GroupBy(query.Bucket(query.Week)),
			"by device":          all.GroupBy("device"),
			"with a sum":         all.GroupBy("device").Select(query.Sum("amount")),
			"filtered by device": all.Where(query.Not(query.Eq("country", "c3"))).GroupBy("device"),
			"by week and device": all.GroupBy(query.Bucket(query.Week), "device"),
			"by list":            all.GroupBy("tags"),
			"an unseen group":    all.GroupBy("plan"),
			"by country":         all.GroupBy("country"),
			"by show and sum":    all.GroupBy("show").Select(query.Sum("amount")),
			"the top show":       all.GroupBy("show").Select(query.Count()).OrderBy(query.Desc("sketch")).Limit(1),
			"many groups":        views.Select(uniques(sketch)).GroupBy("show", "country").Having(query.Gt("uniques", 50)).OrderBy(query.Desc("uniques")),
		} {
			if got, want := ask(t, store, q), ask(t, store, plain(q)); len(got) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s, %s: got %.300q, want %.300q", sketch, name, got, want)
			}
		}
	}
}
