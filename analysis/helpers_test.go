package analysis_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// event is one row of every test's table. An empty id or group, and a NaN value, are null.
type event struct {
	at              time.Time
	id, group, kind string
	value           float64
}

var (
	day0    = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	noValue = math.NaN()
	scope   = analysis.Scope{Table: "events", IDs: "users"}
)

func day(n int) time.Time { return day0.AddDate(0, 0, n) }

func schema(rollup query.Granularity) ogham.Schema {
	return ogham.Schema{
		Partition: query.Month, Rollup: rollup, Dimensions: ogham.Strings("group", "kind"),
		Metrics: []query.Expr{
			query.Count().As("count"), query.Theta("id").As("users"), query.HLL("id").As("hll"), query.HyperUnique("id").As("hyper"),
			query.Tuple("id", "value").As("spend"),
		},
	}
}

func load(t testing.TB, schema ogham.Schema, events []event) *ogham.Store {
	t.Helper()
	times, values := make([]int64, len(events)), column.Doubles(make([]float64, len(events))...)
	values.Nulls = make([]bool, len(events))
	for i, e := range events {
		times[i], values.Doubles[i], values.Nulls[i] = e.at.UnixMilli(), e.value, math.IsNaN(e.value)
	}
	batch := new(column.Batch).Add(column.TimeName, column.Times(times...)).Add("value", values)
	for name, field := range map[string]func(event) string{
		"id": func(e event) string { return e.id }, "group": func(e event) string { return e.group }, "kind": func(e event) string { return e.kind },
	} {
		texts, nulls := make([]string, len(events)), make([]bool, len(events))
		for i, e := range events {
			texts[i], nulls[i] = field(e), field(e) == ""
		}
		v := column.Strings(texts...)
		v.Nulls = nulls
		batch.Add(name, v)
	}
	return loadBatch(t, schema, batch)
}

func loadBatch(t testing.TB, schema ogham.Schema, batch *column.Batch) *ogham.Store {
	t.Helper()
	store := must(ogham.Open(t.TempDir(), &ogham.Options{NoAutoCompaction: true}))(t)
	t.Cleanup(func() { store.Close() })
	tx := must(store.CreateTable("events", schema))(t).Begin()
	if err := tx.AddBatch(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	if err := tx.Commit(t.Context()); err != nil {
		t.Fatal(err)
	}
	return store
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// users returns an event for each id from one up to another.
func users(at time.Time, group string, from, to int) (events []event) {
	for id := from; id < to; id++ {
		events = append(events, event{at: at, id: strconv.Itoa(id), group: group, value: noValue})
	}
	return events
}

func near(got, want float64) bool {
	return math.Abs(got-want) <= 1e-9*math.Abs(want) || math.IsNaN(got) && math.IsNaN(want)
}

// judge compares a figure with the truth.
type judge func(what string, got analysis.Figure, want float64)

func wantExact(t *testing.T) judge {
	return func(what string, got analysis.Figure, want float64) {
		t.Helper()
		if !near(got.Value, want) || !near(got.Lower, want) || !near(got.Upper, want) || got.Few {
			t.Errorf("%s: got %+v, want exactly %v", what, got, want)
		}
	}
}

// coverage counts, for each kind of figure, how many estimates have bounds that hold the truth.
type coverage struct {
	t           *testing.T
	held, tried map[string]int
}

func newCoverage(t *testing.T) *coverage { return &coverage{t, map[string]int{}, map[string]int{}} }

func (c *coverage) judge(what string, got analysis.Figure, want float64) {
	c.t.Helper()
	switch {
	case math.IsNaN(want):
	case got.IsExact():
		wantExact(c.t)(what, got, want)
	case got.Lower > got.Value || got.Value > got.Upper || got.Lower < 0 || (what == "share" || what == "jaccard") && got.Upper > 1:
		c.t.Errorf("%s: %+v is out of order or range", what, got)
	default:
		if c.tried[what]++; got.Lower <= want && want <= got.Upper {
			c.held[what]++
		}
	}
}

// check fails for bounds that are too narrow, and for ones so wide that they never miss.
func (c *coverage) check(kinds ...string) {
	c.t.Helper()
	for _, what := range kinds {
		rate := float64(c.held[what]) / float64(c.tried[what])
		if c.t.Logf("%s: %d of %d, %.3f", what, c.held[what], c.tried[what], rate); !(rate >= 0.92 && rate <= 0.99) {
			c.t.Errorf("the bounds of %s held %d times in %d", what, c.held[what], c.tried[what])
		}
	}
}
