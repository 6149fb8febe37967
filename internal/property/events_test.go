package property

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

const (
	table     = "events"
	hour      = int64(time.Hour / time.Millisecond)
	spanHours = 24 * 20
	thetaSize = 32
	hllLgK    = 5
)

// epoch is a week before New York's clocks go forward.
var epoch = time.Date(2024, 3, 3, 0, 0, 0, 0, time.UTC).UnixMilli()

// event holds nil, string, int64 or float64 in each field, but for tags, which is a list.
type event struct {
	time   int64
	fields map[string]any
	tags   []any
}

// values returns a field as a list. The empty list is one null.
func (e event) values(name string) []any {
	if name == "tags" && len(e.tags) > 0 {
		return e.tags
	}
	return []any{e.fields[name]}
}

var domains = map[string][]any{
	"kind": {nil, "", "a", "ab", "b", "ä", "10", "9", "a%b"},
	"tags": {"x", "y", "z", "w", nil},
	"plan": {nil, "free", "paid"},
	"n":    {nil, int64(0), int64(1), int64(-3), int64(7), int64(1<<53 + 1)},
	"x":    {nil, 0.5, -2.25, 7.0, 1e10},
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// skewed favours the first choices, so that groups differ widely in size.
func skewed[T any](random *rand.Rand, choices []T) T {
	return choices[int(random.Float64()*random.Float64()*float64(len(choices)))]
}

// randomEvents gives the first half no plan, so that a layout may add that column later.
func randomEvents(random *rand.Rand, n int) []event {
	events, ids, hours := make([]event, n), 1+random.IntN(2*n), oneOf(random, 3, 50, spanHours)
	for i := range events {
		e := event{time: epoch + random.Int64N(int64(hours)*hour), fields: map[string]any{}}
		for _, name := range []string{"kind", "n", "x"} {
			e.fields[name] = skewed(random, domains[name])
		}
		if i >= n/2 {
			e.fields["plan"] = skewed(random, domains["plan"])
		}
		for range random.IntN(3) {
			e.tags = append(e.tags, skewed(random, domains["tags"]))
		}
		if random.IntN(20) > 0 {
			e.fields["uid"] = fmt.Sprint("u", random.IntN(ids))
		}
		if random.IntN(5) > 0 {
			// Quarters add up exactly, so even the sums of doubles must be equal.
			e.fields["amount"], e.fields["price"] = random.Int64N(2000)-500, float64(random.IntN(4000)-900)/4
		}
		events[i] = e
	}
	return events
}

// layout is one of the ways to store events that must not change an answer.
type layout struct {
	Options           ogham.Options
	Partition, Rollup query.Granularity
	Leading, Commits  int
	PlanAddedLater    bool
}

func randomLayout(random *rand.Rand, events int) layout {
	return layout{
		Options: ogham.Options{
			Workers: oneOf(random, 1, 2, 8), NoAutoCompaction: true,
			MaxSegmentRows: oneOf(random, 0, 0, events/7+1), IngestBudget: oneOf[int64](random, 0, 0, 4<<20),
		},
		Partition: oneOf(random, query.Day, query.Week, query.Year, query.All),
		Rollup:    oneOf(random, query.Granularity{}, query.Millisecond, query.Minutes(15), query.Hour),
		Leading:   oneOf(random, 0, 0, 1), Commits: oneOf(random, 1, 2, 4), PlanAddedLater: random.IntN(2) == 0,
	}
}

func (l layout) schema(withPlan bool) ogham.Schema {
	dimensions := append(ogham.Strings("kind", "tags"), ogham.Dimension{Name: "n", Kind: column.Long}, ogham.Dimension{Name: "x", Kind: column.Double})
	if withPlan {
		dimensions = append(dimensions, ogham.Strings("plan")...)
	}
	return ogham.Schema{
		Partition: l.Partition, Rollup: l.Rollup, Leading: l.Leading, Dimensions: dimensions,
		Metrics: []query.Expr{
			query.Count().As("events"),
			query.LongSum("amount").As("amounts"),
			query.DoubleSum("price").As("prices"),
			query.Min("amount").Typed(column.Long).As("least"),
			query.Max("price").Typed(column.Double).As("most"),
			query.First("amount").Typed(column.Long).As("opening"),
			query.Last("uid").Typed(column.String).As("closing"),
			query.Theta("uid").Size(thetaSize).As("users"),
			query.Theta("uid").Exact().As("all_users"),
			query.HLL("uid").Size(hllLgK).As("users_hll"),
			query.Tuple("uid", "price").Size(thetaSize).As("spend"),
			query.Quantiles("price").As("spread"),
		},
	}
}

func (l layout) store(t *testing.T, events []event) *ogham.Store {
	t.Helper()
	store, err := ogham.Open(t.TempDir(), &l.Options)
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	done := 0
	for commit := range slices.Chunk(events, (len(events)+l.Commits-1)/l.Commits) {
		done += len(commit)
		tx, err := store.Begin(table, l.schema(!l.PlanAddedLater || done > len(events)/2), ogham.TxOptions{})
		check(t, err)
		for _, e := range commit {
			row := ogham.Row{"tags": e.tags}
			for name, value := range e.fields {
				if value != nil {
					row[name] = value
				}
			}
			check(t, tx.Add(time.UnixMilli(e.time), row))
		}
		check(t, tx.Commit(t.Context()))
	}
	return store
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
