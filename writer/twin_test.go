package writer

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/query"
)

type event struct {
	at     int64
	tenant int64 // 0 is null
	tags   []string
	user   string
	amount int64
}

// workload is random events, and how to store them.
type workload struct {
	events []event
	schema Schema
}

var twinMetrics = []query.Expr{
	query.Count().As("events"), query.LongSum("amount").As("sum"), query.Last("amount").Typed(column.Long).As("last"),
	query.Count().Where(query.Gt("amount", 49)).As("large"),
	query.Theta("user").As("theta"), query.Tuple("user", "amount").As("tuple"), query.Quantiles("amount").As("quantiles"),
}

func newWorkload(random *rand.Rand, n int) workload {
	w := workload{schema: Schema{
		Partition: query.Day, Rollup: []query.Granularity{{}, query.Hour, query.Day, query.All}[random.IntN(4)],
		KeepRows: random.IntN(4) == 0, Leading: random.IntN(3), Metrics: twinMetrics,
		Dimensions: []Dimension{{"tenant", column.Long}, {"tags", column.String}},
	}}
	days, tags := 1+random.Int64N(6), 1+random.IntN(12)
	for range n {
		e := event{at: random.Int64N(days*48)*hour/2 - day, tenant: random.Int64N(4), user: fmt.Sprint("u", random.IntN(300)), amount: random.Int64N(100)}
		for range []int{0, 1, 1, 1, 1, 2, 3}[random.IntN(7)] {
			e.tags = append(e.tags, strings.Repeat("t", random.IntN(tags)))
		}
		w.events = append(w.events, e)
	}
	// Events come shuffled, in order, or in order but for a few.
	if order := random.IntN(3); order > 0 {
		slices.SortStableFunc(w.events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
		for range 3 * (order - 1) {
			i, j := random.IntN(n), random.IntN(n)
			w.events[i], w.events[j] = w.events[j], w.events[i]
		}
	}
	return w
}

func (w workload) batches(size int) (batches []*column.Batch) {
	for events := range slices.Chunk(w.events, size) {
		var times []int64
		var tenants, tags, users, amounts []any
		for _, e := range events {
			times, tags, users, amounts = append(times, e.at), append(tags, e.tags), append(users, e.user), append(amounts, e.amount)
			if tenants = append(tenants, nil); e.tenant != 0 {
				tenants[len(tenants)-1] = fmt.Sprint(e.tenant)
			}
		}
		batches = append(batches, batchOf(column.TimeName, column.Times(times...), "tenant", tenants, "tags", tags, "user", users, "amount", amounts))
	}
	return batches
}

func floorTo(at, length int64) int64 { return at - (at%length+length)%length }

func (w workload) storedTime(e event) int64 {
	return floorTo(e.at, map[query.Granularity]int64{{}: 1, query.Hour: hour, query.Day: day, query.All: day}[w.schema.Rollup])
}

func (w workload) compare(a, b event) int {
	orders := []int{cmp.Compare(a.tenant, b.tenant), slices.Compare(slices.Sorted(slices.Values(a.tags)), slices.Sorted(slices.Values(b.tags)))}
	orders = slices.Insert(orders, w.schema.Leading, cmp.Compare(w.storedTime(a), w.storedTime(b)))
	return cmp.Or(cmp.Compare(floorTo(a.at, day), floorTo(b.at, day)), cmp.Or(orders...))
}

// naive stores the events by sorting a slice of them.
func (w workload) naive() (lines []string) {
	events := slices.Clone(w.events)
	slices.SortStableFunc(events, w.compare)
	for len(events) > 0 {
		n := 1
		for !w.schema.KeepRows && n < len(events) && w.compare(events[0], events[n]) == 0 {
			n++
		}
		lines, events = append(lines, w.line(events[:n])), events[n:]
	}
	return lines
}

func (w workload) line(events []event) string {
	var tenant, tags any
	if events[0].tenant != 0 {
		tenant = events[0].tenant
	}
	if sorted := slices.Sorted(slices.Values(events[0].tags)); len(sorted) == 1 {
		tags = sorted[0]
	} else if len(sorted) > 1 {
		tags = sorted
	}
	sum, large, users := int64(0), 0, map[string]bool{}
	for _, e := range events {
		sum, large, users[e.user] = sum+e.amount, large+int(e.amount/50), true
	}
	last := slices.MaxFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.amount, b.amount)) })
	return fmt.Sprintf("%d %v %v %d %d %d@%d %d %d %d %d",
		w.storedTime(events[0]), tenant, tags, len(events), sum, last.amount, last.at, large, len(users), len(users), len(events))
}

func randomOptions(random *rand.Rand) Options {
	return Options{
		Workers: 1 + random.IntN(4), MemoryBudget: []int64{0, 4 << 20, 2 << 20, 128 << 10}[random.IntN(4)],
		MaxSegmentRows: []int{0, 0, 37, 300}[random.IntN(4)], MaxSegmentBytes: []int64{0, 0, 20_000}[random.IntN(3)],
	}
}

func sweep(t *testing.T, seeds uint64, run func(t *testing.T, random *rand.Rand)) {
	if testing.Short() {
		seeds /= 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { run(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func wantLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func TestRowsEqualThoseOfASortedSlice(t *testing.T) {
	sweep(t, 32, func(t *testing.T, random *rand.Rand) {
		w := newWorkload(random, 1+random.IntN(2000))
		f := newFixture(t, w.schema, randomOptions(random)).add(w.batches([]int{17, 100, 2000}[random.IntN(3)])...)
		want := w.naive()
		wantLines(t, f.table(), want)
		if stats := f.Stats(); stats.Events != int64(len(w.events)) || stats.Rows != int64(len(want)) {
			t.Errorf("stats are %+v for %d events in %d rows", stats, len(w.events), len(want))
		}
	})
}

func TestStatesMergeAsTheirEventsWould(t *testing.T) {
	sweep(t, 8, func(t *testing.T, random *rand.Rand) {
		w := newWorkload(random, 1000)
		merged := newFixture(t, w.schema, randomOptions(random))
		for _, batch := range w.batches(300) {
			part := newFixture(t, w.schema, Options{}).add(batch)
			for _, file := range part.finish() {
				states, _ := part.load(file)
				noError(t, merged.AddStates(t.Context(), states))
			}
		}
		wantLines(t, merged.table(), w.naive())
	})
}

func TestFilesDoNotDependOnWorkers(t *testing.T) {
	sweep(t, 8, func(t *testing.T, random *rand.Rand) {
		w, o := newWorkload(random, 1500), randomOptions(random)
		third := query.Div("amount", 3.1)
		w.schema.Metrics = append(slices.Clip(w.schema.Metrics), query.DoubleSum(third), query.Tuple("user", third).As("thirds"), query.HLL("user"))
		checksums := func(workers int) (sums []uint64) {
			o.Workers = workers
			for _, file := range newFixture(t, w.schema, o).add(w.batches(100)...).finish() {
				sums = append(sums, file.Checksum)
			}
			return sums
		}
		if one, many := checksums(1), checksums(5); !slices.Equal(one, many) {
			t.Errorf("one worker wrote %x, and five %x", one, many)
		}
	})
}

// Small sketches fill up, so that spilled runs hold thetas and registers.
func TestSpillingChangesNoSketch(t *testing.T) {
	w := newWorkload(rand.New(rand.NewPCG(1, 1)), 3000)
	w.schema = Schema{Rollup: query.Day, Dimensions: []Dimension{{"tenant", column.Long}}, Metrics: []query.Expr{
		query.Theta("user").Size(16), query.HLL("user").Size(5), query.HyperUnique("user"), query.Tuple("user", "amount").Size(16), query.Cardinality("user", "tags"),
	}}
	images := func(budget int64) (all map[string]string, spills int) {
		f := newFixture(t, w.schema, Options{MemoryBudget: budget}).add(w.batches(200)...)
		all = map[string]string{}
		for _, file := range f.finish() {
			batch, _ := f.load(file)
			for i, v := range batch.Vectors[2:] {
				for row := range v.Len {
					image := must(must(catalog.Value(v, row)).(family.Sketch).MarshalBinary())
					all[fmt.Sprint(cell(batch.Vectors[0], row), " ", cell(batch.Vectors[1], row), " ", i)] = string(image)
				}
			}
		}
		return all, f.Stats().Spills
	}
	whole, none := images(0)
	if spilled, some := images(256 << 10); none != 0 || some == 0 || !maps.Equal(whole, spilled) {
		t.Errorf("with %d and %d spills, equal sketches is %t", none, some, maps.Equal(whole, spilled))
	}
}
