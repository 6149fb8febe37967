package writer

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

var visits = Schema{
	Rollup: query.Hour, Dimensions: []Dimension{{"page", column.String}},
	Metrics: []query.Expr{query.Count(), query.Theta("user"), query.HLL("user")},
}

func visitsAt(n int, random *rand.Rand, timeOf func(row int) int64) *column.Batch {
	times, users, pages := make([]int64, n), make([]int64, n), make([]string, n)
	for row := range n {
		times[row], users[row], pages[row] = timeOf(row), random.Int64(), fmt.Sprint("/a/page/of/the/site/", random.IntN(1e6))
	}
	return batchOf(at, column.Times(times...), "user", column.Longs(users...), "page", column.Strings(pages...))
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The heap is measured as each file is about to be written, when the most is held.
func TestTheHeapStaysWithinTheBudget(t *testing.T) {
	const budget = 4 << 20
	random, base, peak := rand.New(rand.NewPCG(1, 1)), liveHeap(), int64(0)
	names := 0
	w := must(New(visits, Options{Dir: t.TempDir(), Workers: 1, MemoryBudget: budget, NewName: func() string {
		names, peak = names+1, max(peak, liveHeap()-base)
		return fmt.Sprint(names)
	}}))
	for range 100 {
		noError(t, w.Add(t.Context(), visitsAt(1000, random, func(int) int64 { return random.Int64N(day) })))
	}
	must(w.Finish(t.Context()))
	if stats := w.Stats(); peak > budget || stats.Spills == 0 {
		t.Errorf("the heap reached %d bytes, with %+v", peak, stats)
	}
}

func TestEventsInOrderAreWrittenOnce(t *testing.T) {
	for _, late := range []bool{false, true} {
		random := rand.New(rand.NewPCG(1, 1))
		f := newFixture(t, visits, Options{MemoryBudget: 4 << 20})
		for d := range int64(4) {
			f.add(visitsAt(4800, random, func(row int) int64 { return d*day + int64(row)*day/4800 }))
		}
		want := 0
		if late {
			want = 3 // its own day, the day that shares its table, and that table
			f.add(visitsAt(1, random, func(int) int64 { return 0 }))
		}
		if files := f.finish(); len(files) != 4 || f.Stats().Spills != want {
			t.Errorf("late %t: %d files and %d spills, want 4 and %d", late, len(files), f.Stats().Spills, want)
		}
	}
}

func TestScatteredPartitionsShareTemporaryFiles(t *testing.T) {
	const partitions = 200
	random := rand.New(rand.NewPCG(1, 1))
	f := newFixture(t, visits, Options{MemoryBudget: 2 << 20})
	f.add(visitsAt(10_000, random, func(int) int64 { return random.Int64N(partitions * day) }))
	runs := f.sorter.cutter
	if files := f.finish(); len(files) != partitions || runs.run < 4 || f.Stats().Spills > partitions+4*runs.run {
		t.Errorf("%d runs made %d spills and %d files", runs.run+1, f.Stats().Spills, len(files))
	}
}

func TestMoreRunsThanCanBeOpenAtOnce(t *testing.T) {
	const runs = 2*maxFanIn + 10
	f := newFixture(t, Schema{KeepRows: true, Metrics: []query.Expr{query.LongSum("n")}}, Options{MemoryBudget: 1 << 20, Workers: 1})
	want, most := make([]string, 2*runs), 0
	for run := range int64(runs) {
		f.add(batchOf(at, column.Times(0, 1), "n", column.Longs(run, run)))
		noError(t, f.sorter.seal())
		want[run], want[runs+run] = fmt.Sprint("0 ", run), fmt.Sprint("1 ", run)
	}
	f.fs.SetHook(func(op, _ string) error {
		if op == "map" {
			most = max(most, f.fs.Handles()+1)
		}
		return nil
	})
	if f.want(want...); most != maxFanIn {
		t.Errorf("%d files were mapped at once, want %d", most, maxFanIn)
	}
}
