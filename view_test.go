package ogham

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// tenants returns a store with the rows of tenant "me" and, if crowded, those of another around them.
func tenants(t *testing.T, crowded bool, options Options) (*Store, *memfs.FS) {
	disk := memfs.New()
	s := openAt(t, disk, memDir, options)
	schema := Schema{Partition: query.Day, Rollup: query.Hour, Dimensions: Strings("tenant", "show"), Metrics: []query.Expr{
		query.Count().As("events"), query.Theta("uid").As("viewers"), query.LongSum("n").As("n"),
	}}
	if crowded {
		schema.Filter = query.Ne("tenant", "secret-banned")
		schema.Metrics[0] = query.Count().Where(query.Ne("tenant", "secret-unbilled")).As("events")
	}
	tx := ok(s.Begin("views", schema, TxOptions{}))
	noError(t, tx.Add(hour(26), Row{"tenant": "me", "show": "1", "uid": 1, "n": 1}), tx.Add(hour(28), Row{"tenant": "me", "show": "2", "uid": 2, "n": 2}))
	if crowded {
		for _, at := range []float64{1, 25, 27, 40, 70} {
			noError(t, tx.Add(hour(at), Row{"tenant": "secret", "show": "secret", "uid": 3, "n": math.MaxInt64}))
			noError(t, tx.Add(hour(at), Row{"show": "0", "uid": 4}))
		}
		noError(t, tx.SetCheckpoint("secret", "secret"))
		noError(t, put(t, s, "viewz", Schema{Dimensions: Strings("secret")}, Row{"secret": "secret"}))
	}
	noError(t, tx.Commit(t.Context()))
	return s, disk
}

var segmentIDs = regexp.MustCompile(`[0-9a-f]{24}`)

// probe returns everything that can be learnt through a view.
func probe(t *testing.T, view Querier) (learnt []string) {
	note := func(values ...any) {
		learnt = append(learnt, segmentIDs.ReplaceAllString(fmt.Sprintf("%+v", values), "ID"))
	}
	views := query.From("views")
	filled := views.GroupBy(query.Bucket(query.Hour)).Select(query.Count())
	filled.FillBuckets = true
	lenient := query.From("viewz")
	lenient.UnknownIsNull = true
	snapshot := ok(view.Snapshot())
	defer snapshot.Close()
	for _, q := range []query.Query{
		views, filled, lenient, query.From("viewz"), query.From("viewz").Select("secre"), query.From("viewy"), views.Select("sho"),
		views.Select(query.Min(query.Time()), query.Max(query.Time()), query.Count(), query.Sum("n"), query.Theta("viewers"), query.CountDistinct("show")),
		views.GroupBy("tenant", "show"), views.OrderBy(query.Desc("n")).Limit(1),
		views.Where(query.Or(query.Ne("tenant", "me"), query.IsNull("tenant"))), views.Where(query.Lit(true)),
		views.Select(query.Theta("show").Where(query.Eq("tenant", "secret"))),
		query.FromQuery(views.Select(query.Lit("me").As("tenant"), "show")).GroupBy("show"),
		query.FromQuery(query.FromQuery(views)).Select(query.Count()),
		// These fail on a hidden row's values, if they are ever evaluated there.
		views.Where(query.Gt(query.Div(query.Lit(1), query.Cast("show", column.Long)), 0)),
		views.GroupBy(query.Div(query.Lit(2), query.Cast("show", column.Long))),
		views.Select(query.Sum(query.Div(query.Lit(2), query.Cast("show", column.Long)))),
		views.Where(query.Gt(query.Add("n", query.Lit(1)), 0)), views.Select(query.Theta("show").FromSketches()),
		views.GroupBy(query.Bucket(query.Day.In("Asia/Kathmandu"))),
		views.GroupBy(query.Bucket(query.Day.In("Asia/Kathmandu"))).During(hours(0, 24)),
	} {
		result, err := view.Query(t.Context(), q)
		note(spellResult(result, err))
		note(view.Describe(q))
		note(snapshot.Segments(t.Context(), q))
		if err != nil {
			continue
		}
		note(result.Summary)
		for _, batch := range result.Batches {
			for _, v := range batch.Vectors {
				for i := 0; v.Dict != nil && i < v.Dict.Len(); i++ {
					note(v.Dict.At(i))
				}
				note(v.Entries.Hashes)
			}
		}
		sent := ok(ok(snapshot.ScanPartial(t.Context(), q, nil)).MarshalBinary())
		note(bytes.Contains(sent, []byte("secret")))
	}
	note(view.Tables())
	note(*viewsInfo(t, view))
	note(view.Inspect(t.Context(), "viewz"))
	return learnt
}

func TestAViewIsTheSameWhateverItHides(t *testing.T) {
	mine := query.Eq("tenant", "me")
	alone, _ := tenants(t, false, Options{})
	crowded, _ := tenants(t, true, Options{})
	want := probe(t, alone.View(mine))
	wantEqual(t, want[0], "[26h me 1 1 1 1; 28h me 2 1 1 2 <nil>]")
	snapshot := ok(crowded.Snapshot())
	defer snapshot.Close()
	for _, view := range []Querier{crowded.View(mine), snapshot.View(mine), ok(crowded.View(mine).Snapshot())} {
		for i, got := range probe(t, view) {
			wantEqual(t, got, want[i])
		}
	}
}

func TestAViewCannotBeWidened(t *testing.T) {
	s, _ := tenants(t, true, Options{})
	count := query.From("views").Select(query.Count())
	wantEqual(t, ask(t, s.View(query.Eq("tenant", "me")).View(query.Lit(true)), count), "2")
	wantEqual(t, ask(t, s.View(query.Eq("tenant", "me")).View(query.Eq("tenant", "secret")), count), "0")
	wantIs(t, errorOf(s.View(query.And()).Query(t.Context(), count)), ErrNoTable)
	wantIs(t, errorOf(s.View(query.Eq("tenamt", "me")).Query(t.Context(), count)), ErrNoTable)
}

func TestAViewHearsOfDamageButNotWhere(t *testing.T) {
	var log strings.Builder
	s, disk := tenants(t, true, Options{NoAutoCompaction: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	path := viewsInfo(t, s).Segments[0].Path
	noError(t, disk.Remove(path))
	err := errorOf(s.View(query.Eq("tenant", "me")).Query(t.Context(), allEvents))
	wantIs(t, err, ErrCorrupt)
	wantEqual(t, err.Error(), "damaged data: the store's log has the details")
	wantEqual(t, strings.Contains(log.String(), segmentIDs.FindString(path)), true)
}
