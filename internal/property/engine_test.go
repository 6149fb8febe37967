package property

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

var seeds = flag.Int("seeds", 12, "how many random tables to try")

// scaled returns a count, or about a quarter of it in a short run.
func scaled(n int) int {
	if testing.Short() {
		return (n + 3) / 4
	}
	return n
}

// eachSeed runs a subtest, named by its seed, for each random table.
func eachSeed(t *testing.T, run func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(scaled(*seeds)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			run(t, rand.New(rand.NewPCG(seed, 0)))
		})
	}
}

// cells returns a result's rows, with times as milliseconds.
func cells(t *testing.T, result *ogham.Result, err error) (rows [][]any) {
	t.Helper()
	check(t, err)
	for i := range result.Len() {
		row, err := result.Values(i)
		check(t, err)
		for j, cell := range row {
			if at, ok := cell.(time.Time); ok {
				row[j] = at.UnixMilli()
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func ask(t *testing.T, store ogham.Querier, q query.Query) [][]any {
	t.Helper()
	result, err := store.Query(t.Context(), q)
	if err != nil {
		err = fmt.Errorf("%+v: %w", q, err)
	}
	return cells(t, result, err)
}

// askInParts scans alternate segments apart, and finishes the two partial results together.
func askInParts(t *testing.T, store *ogham.Store, q query.Query) [][]any {
	t.Helper()
	snapshot, err := store.Snapshot()
	check(t, err)
	defer snapshot.Close()
	var partials []*ogham.Partial
	for half := range byte(2) {
		partial, err := snapshot.ScanPartial(t.Context(), q, func(s ogham.SegmentInfo) bool { return s.ID[len(s.ID)-1]%2 == half })
		check(t, err)
		partials = append(partials, partial)
	}
	result, err := snapshot.Finish(t.Context(), q, partials...)
	return cells(t, result, err)
}

func expect(t *testing.T, got, want [][]any, context ...any) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("%+v\nrow %d of %d is %v\nwant %v, of %d", context, i, len(got), got[i:min(i+1, len(got))], want[i:min(i+1, len(want))], len(want))
		}
	}
}

func TestGroupsEqualANaiveEvaluator(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		events := randomEvents(random, scaled(oneOf(random, 40, 1500, 1500, 12_000)))
		var layouts []layout
		var stores []*ogham.Store
		for range 3 {
			l := randomLayout(random, len(events))
			layouts, stores = append(layouts, l), append(stores, l.store(t, events))
		}
		for range scaled(40) {
			q := randomQuestion(random)
			want := q.answer(events)
			for i, store := range stores {
				expect(t, ask(t, store, q.query()), want, layouts[i], q.query())
			}
			expect(t, askInParts(t, stores[0], q.query()), want, "in parts", layouts[0], q.query())
			expect(t, ask(t, stores[1], query.FromQuery(q.query())), want, "as a source", layouts[1], q.query())
		}
	})
}

// Grouping by every dimension and then asking again must equal asking directly, as the inner query is a rollup.
func TestAQueryOfARollupQueryEqualsANaiveEvaluator(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		events := randomEvents(random, 1000)
		for i := range events {
			events[i].tags = events[i].tags[:min(1, len(events[i].tags))]
		}
		l := randomLayout(random, len(events))
		store := l.store(t, events)
		rollup := query.From(table).GroupBy(query.Bucket(query.Hour), "kind", "tags", "plan", "n", "x").Select(
			query.Sum("events").As("events"), query.Sum("amounts").As("amounts"), query.Sum("prices").As("prices"),
			query.Min("least").As("least"), query.Max("most").As("most"), query.First("opening").As("opening"), query.Last("closing").As("closing"),
			query.Theta("users").As("users"), query.Theta("all_users").As("all_users"), query.HLL("users_hll").As("users_hll"),
			query.Tuple("spend").As("spend"), query.Quantiles("spread").As("spread"))
		for range scaled(25) {
			q := randomQuestion(random)
			outer := q.query()
			outer.Table, outer.Source = "", &rollup
			expect(t, ask(t, store, outer), q.answer(events), l, outer)
		}
	})
}

func TestListedRowsEqualANaiveEvaluator(t *testing.T) {
	eachSeed(t, func(t *testing.T, random *rand.Rand) {
		events := randomEvents(random, scaled(oneOf(random, 300, 20_000)))
		l := randomLayout(random, len(events))
		l.Rollup = query.Granularity{}
		store := l.store(t, events)
		for range scaled(15) {
			q := randomQuestion(random)
			// The order takes every column, so that rows which tie are equal.
			columns := oneOf(random, []string{"__time", "kind", "x"}, []string{"n", "plan", "__time"})
			listing := query.From(table).During(q.intervals...).Where(q.where.expr).Offset(q.offset).Limit(q.limit)
			for _, name := range columns {
				listing = listing.Select(name).OrderBy(query.Order{By: query.Col(name), Descending: q.descending})
			}
			want := listNaively(events, q, columns)
			expect(t, ask(t, store, listing), want, l, listing)
			expect(t, askInParts(t, store, listing), want, "in parts", l, listing)
			listing.Order = nil
			if got := ask(t, store, listing); len(got) != len(want) {
				t.Fatalf("%+v %+v: %d rows, want %d", l, listing, len(got), len(want))
			}
		}
	})
}

func listNaively(events []event, q question, columns []string) (rows [][]any) {
	for _, e := range events {
		if !q.reads(e) {
			continue
		}
		row := make([]any, len(columns))
		for i, name := range columns {
			if row[i] = e.fields[name]; name == "__time" {
				row[i] = e.time
			}
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b []any) int { return slices.CompareFunc(a, b, compare) })
	if q.descending {
		slices.Reverse(rows)
	}
	rows = rows[min(q.offset, len(rows)):]
	return rows[:min(q.limit, len(rows))]
}
