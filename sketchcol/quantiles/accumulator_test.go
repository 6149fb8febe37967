package quantiles

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

var shapes = []string{"uniform", "ascending", "periodic", "ties", "wide"}

func randomValues(seed uint64, n int, shape string) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		switch u := r.Float64(); shape {
		case "uniform":
			values[i] = u
		case "ascending":
			values[i] = float64(i) + u
		case "periodic":
			values[i] = float64(i%8) + u
		case "ties":
			values[i] = math.Floor(1 + u*u*3600)
		case "wide":
			values[i] = math.Ldexp(r.NormFloat64(), r.IntN(2000)-1000) * float64(r.IntN(4))
		}
	}
	return values
}

// worstRankError compares ranks with those of the sorted values, on both sides of every step.
func worstRankError(s Sketch, sorted []float64) (worst float64) {
	for _, item := range s.items {
		for _, x := range []float64{item, math.Nextafter(item, math.Inf(-1))} {
			upTo, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
			worst = max(worst, math.Abs(s.Rank(x)-float64(upTo)/float64(len(sorted))))
		}
	}
	return worst
}

func emptyAccumulator(k int) *accumulator {
	return newAccumulator(columnType(k), aggregate.Resources{Budget: new(memory.Budget), Workers: 2})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emitted(t testing.TB, a aggregate.Accumulator, groups int) []Sketch {
	t.Helper()
	v := must(a.Emit(column.Sequence(nil, groups)))
	check(t, Family.Check(v))
	sketches := make([]Sketch, groups)
	for i := range sketches {
		sketches[i] = must(Family.Value(v, i)).(Sketch)
	}
	return sketches
}

func merged(t testing.TB, k int, inputs ...*column.Vector) Sketch {
	t.Helper()
	a := emptyAccumulator(k)
	for _, v := range inputs {
		check(t, a.Add(aggregate.Groups{Count: 1}, v))
	}
	return emitted(t, a, 1)[0]
}

func rowsOf(k int, values []float64, each int) *column.Vector {
	return must(FromValues(k, slices.Collect(slices.Chunk(values, each))))
}

func TestSorterEqualsTheLibrarys(t *testing.T) {
	var s sorter
	for _, shape := range shapes {
		for _, n := range []int{0, 1, 16, 17, 100, 5000} {
			values := append(randomValues(1, n, shape), math.Inf(1), math.Copysign(0, -1), math.Inf(-1))[:n+n%4]
			want := make([]int64, len(values))
			for i, x := range values {
				want[i] = column.OrderBits(x)
			}
			slices.Sort(want)
			s.load(values)
			if s.exactly(); !slices.Equal(s.keys, want) {
				t.Errorf("%d %s values are out of order", n, shape)
			}
		}
	}
}

// Each way of building is held to the bound that DataSketches states for 99% of sketches.
func TestRanksStayWithinTheBound(t *testing.T) {
	builds := map[string]func(k int, values []float64) Sketch{
		"one stream":     func(k int, values []float64) Sketch { return sketchOf(k, values...) },
		"stored rows":    func(k int, values []float64) Sketch { return merged(t, k, rowsOf(k, values, 5*k+3)) },
		"absorbed parts": func(k int, values []float64) Sketch { return absorbed(t, k, values, 10_000) },
		"repeated unions": func(k int, values []float64) Sketch {
			total := must(FromValues(k, [][]float64{nil}))
			for part := range slices.Chunk(values, len(values)/100) {
				total = must(unite(total.Type, []*column.Vector{total, rowsOf(k, part, len(part))}, 1))
			}
			return merged(t, k, total)
		},
	}
	sizes := []struct{ k, n, trials int }{{32, 3000, 8}, {32, 100_000, 3}, {128, 20_000, 3}, {128, 600_000, 1}}
	if testing.Short() {
		sizes = sizes[:3]
	}
	for _, size := range sizes {
		worst := map[string]float64{}
		for _, shape := range shapes {
			for trial := range size.trials {
				values := randomValues(uint64(trial), size.n, shape)
				sorted := slices.Sorted(slices.Values(values))
				for name, build := range builds {
					s := build(size.k, values)
					if s.N() != uint64(size.n) || s.Min() != sorted[0] || s.Max() != sorted[size.n-1] {
						t.Fatalf("%s of %d %s values: %v", name, size.n, shape, s)
					}
					share := worstRankError(s, sorted) / s.RankError()
					if worst[name] = max(worst[name], share); share > 1 {
						t.Errorf("%s of %d %s values, k %d: the error is %.2f of the bound", name, size.n, shape, size.k, share)
					}
				}
			}
		}
		t.Logf("k %d, n %d: worst errors as shares of the bound: %.2f", size.k, size.n, slices.Sorted(maps.Values(worst)))
	}
}

func absorbed(t testing.TB, k int, values []float64, each int) Sketch {
	total, part := emptyAccumulator(k), emptyAccumulator(k)
	for chunk := range slices.Chunk(values, each) {
		check(t, part.extend(1))
		check(t, part.addItems(0, 0, chunk))
		check(t, total.Absorb(part))
	}
	return emitted(t, total, 1)[0]
}

func TestThinningIsUnbiased(t *testing.T) {
	const trials, n = 300, 20_000
	total := 0.0
	for trial := range trials {
		values := randomValues(uint64(trial), n, "periodic")
		total += sketchOf(16, values...).Rank(3) - 3.0/8
	}
	// One sketch's error has a standard deviation near 0.015, so the mean's is under 0.001.
	if mean := total / trials; math.Abs(mean) > 0.003 {
		t.Errorf("ranks lean by %v", mean)
	}
}

// A worker may reuse an accumulator or make a new one, rows may be picked or adjacent, and groups
// are numbered in the order that workers happen to meet them.
func TestOneLayoutGivesOneAnswer(t *testing.T) {
	const k, groups = 8, 5
	r := rand.New(rand.NewPCG(2, 0))
	var lists [][]float64
	var ids []uint32
	want := make([]int, groups)
	for row := range 6000 {
		n := []int{0, 1, 1, 2, 4, 5, 15, 16, 70}[r.IntN(9)]
		lists, ids = append(lists, randomValues(uint64(row), n, "ties")), append(ids, uint32(r.IntN(groups)))
		want[ids[row]] += n
	}
	all := must(FromValues(k, lists))
	var first []Sketch
	for _, way := range []string{"fresh", "reused", "adjacent", "row by row", "renumbered"} {
		if way == "renumbered" {
			for row := range ids {
				ids[row] = groups - 1 - ids[row]
			}
		}
		total, part := emptyAccumulator(k), emptyAccumulator(k)
		for rows := range slices.Chunk(column.Sequence(nil, all.Len), 1500) {
			v := new(column.Buffer).Gather(all, rows)
			switch way {
			case "fresh":
				part = emptyAccumulator(k)
			case "adjacent":
				v = must(v.Clone())
			case "row by row":
				for _, row := range rows {
					check(t, part.Add(aggregate.Groups{Only: ids[row], Count: groups}, new(column.Buffer).Gather(all, []uint32{row})))
				}
				v.Len = 0
			}
			check(t, part.Add(aggregate.Groups{IDs: ids[rows[0]:][:v.Len], Count: groups}, v))
			check(t, total.Absorb(part))
		}
		got := emitted(t, total, groups)
		if way == "renumbered" {
			slices.Reverse(got)
		} else if first == nil {
			first = got
		}
		for group, s := range got {
			if s.N() != uint64(want[group]) || !slices.Equal(s.items, first[group].items) {
				t.Errorf("%s: group %d is %v, want %v with n %d", way, group, s, first[group], want[group])
			}
		}
	}
}

func TestRowsInAnyOrderAndOfAnyLength(t *testing.T) {
	all := must(FromValues(MaxK, [][]float64{{1}, nil, oneTo(3 * chunkEntries), {2, 3}}))
	s := merged(t, MaxK, new(column.Buffer).Gather(all, []uint32{3, 3, 1, 0, 2, 0, 1}))
	if want := slices.Sorted(slices.Values(append(oneTo(3*chunkEntries), 1, 1, 2, 2, 3, 3))); !slices.Equal(s.items, want) {
		t.Errorf("got %v", s)
	}
}

func TestMixedSizes(t *testing.T) {
	for _, c := range []struct{ k, otherK, otherN, wantK int }{
		{128, 16, 31, 128}, // an exact input is just its values
		{128, 16, 32, 16},
		{128, 1024, 2000, 128},
		{128, 1024, 50_000, 128},
	} {
		own, other := oneTo(10_000), oneTo(c.otherN)
		a, b := rowsOf(c.k, own, len(own)), rowsOf(c.otherK, other, len(other))
		sorted := slices.Sorted(slices.Values(append(own, other...)))
		for _, s := range []Sketch{merged(t, c.k, a, b), merged(t, c.k, b, a)} {
			if s.K() != c.wantK || s.N() != uint64(len(sorted)) || worstRankError(s, sorted) > s.RankError() {
				t.Errorf("%+v: %v", c, s)
			}
		}
	}
}

func TestCountsPastTheLimitAreRefused(t *testing.T) {
	huge := &column.Vector{Type: columnType(2), Len: 1}
	huge.Entries.Reals = column.RealSlice{maxCount, 2, 1, 2, 1, 2}
	huge.Entries.SetOffsets([]uint32{0, 6})
	if s := merged(t, 2, huge); s.N() != maxCount {
		t.Errorf("got %v", s)
	}
	for _, more := range []*column.Vector{huge, rowsOf(2, []float64{1}, 1)} {
		if _, err := unite(huge.Type, []*column.Vector{huge, more}, 1); !errors.Is(err, errTooMany) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCheckNamesTheBadRow(t *testing.T) {
	nan := math.NaN()
	for name, row := range map[string][]float64{
		"unsorted":       {2, 1},
		"inner NaN":      {1, nan, 2},
		"too long":       {1, 2, 3, 4},
		"lone NaN":       {nan},
		"short of items": {5, 2, 1, 2, 1, 2},
		"odd k":          {6, 3, 1, 3, 1, 2, 3},
		"k too high":     {8, 4, 1, 4, 1, 2, 3, 4},
		"partial n":      {4.5, 2, 1, 2, 1, 2},
		"outside range":  {4, 2, 1, 2, 1, 3},
	} {
		v := &column.Vector{Type: columnType(2), Len: 2}
		v.Entries.Reals = append(column.RealSlice{7}, row...)
		v.Entries.SetOffsets([]uint32{0, 1, uint32(1 + len(row))})
		if bad, ok := errors.AsType[*column.RowError](Family.Check(v)); !ok || bad.Row != 1 {
			t.Errorf("%s: %v", name, bad)
		}
	}
}

func smallGroups(groups int) (*column.Vector, aggregate.Groups) {
	ids := column.Sequence(nil, groups)
	return rowsOf(MaxK, oneTo(2*groups), 1), aggregate.Groups{IDs: append(ids, ids...), Count: groups}
}

func TestMemoryFollowsContent(t *testing.T) {
	states, groups := smallGroups(100_000)
	budget := &memory.Budget{Limit: 6 << 20}
	allocations := testing.AllocsPerRun(1, func() {
		a := newAccumulator(states.Type, aggregate.Resources{Budget: budget})
		check(t, a.Add(groups, states))
		must(a.Emit(groups.IDs[:groups.Count]))
		a.Release()
	})
	if allocations > 100 || budget.Used() != 0 {
		t.Errorf("%v allocations, and %d bytes never released", allocations, budget.Used())
	}
	budget.Limit = 4 << 20
	if err := newAccumulator(states.Type, aggregate.Resources{Budget: budget}).Add(groups, states); !errors.Is(err, memory.ErrBudget) {
		t.Errorf("over the budget: %v", err)
	}
}

// BenchmarkScan merges stored rows into 50 skewed groups, 128 thousand rows to an accumulator.
func BenchmarkScan(b *testing.B) {
	const rows, groups = 1 << 17, 50
	for _, shape := range []string{"ties", "uniform"} {
		r := rand.New(rand.NewPCG(3, 0))
		values, items := randomValues(3, 16*rows, shape), 0
		lists, ids := make([][]float64, rows), make([]uint32, rows)
		for row := range lists {
			n := min(200, int(math.Pow(1-r.Float64(), -0.7)))
			lists[row], ids[row], items = values[items:items+n], uint32(groups*math.Pow(r.Float64(), 3)), items+n
		}
		states := must(FromValues(DefaultK, lists))
		b.Run(shape, func(b *testing.B) {
			for b.Loop() {
				total, part := emptyAccumulator(DefaultK), emptyAccumulator(DefaultK)
				for range 32 {
					check(b, part.Add(aggregate.Groups{IDs: ids, Count: groups}, states))
					check(b, total.Absorb(part))
				}
				must(total.Emit(column.Sequence(nil, groups)))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*32*items), "ns/item")
		})
	}
}

// A sketch is coarsest just past a power of two. The values are a shuffle of 1 to n, which saves sorting them.
func TestTheBoundHoldsAtItsRate(t *testing.T) {
	trials := 100
	if testing.Short() {
		trials = 10
	}
	for _, c := range []struct{ k, n, part int }{{32, 8200, 700}, {128, 8200, 8200}, {128, 33_000, 33_000}, {128, 66_000, 2500}} {
		r, sorted, misses, total := rand.New(rand.NewPCG(4, 0)), oneTo(c.n), 0, 0.0
		values := slices.Clone(sorted)
		for range trials {
			r.Shuffle(c.n, func(i, j int) { values[i], values[j] = values[j], values[i] })
			s := absorbed(t, c.k, values, c.part)
			share := worstRankError(s, sorted) / s.RankError()
			if total += share; share > 1 {
				misses++
			}
		}
		t.Logf("%+v: %d misses, and on average %.2f of the bound", c, misses, total/float64(trials))
		if misses > trials/100 {
			t.Errorf("%+v: %d of %d sketches pass the bound", c, misses, trials)
		}
	}
}

// A heavy sketch thins with comparisons that take -0 and 0 as equal, and Java's extremes do not.
func TestExtremesKeepTheSignOfZero(t *testing.T) {
	for _, sign := range []float64{1, -1} {
		for at := 0; at < 1<<14; at += 1000 {
			values := make([]float64, 1<<14)
			for i := range values {
				values[i] = math.Copysign(float64(i%3), sign)
			}
			values[at] = math.Copysign(0, -sign)
			if s := sketchOf(DefaultK, values...); !math.Signbit(s.Min()) || math.Signbit(s.Max()) {
				t.Fatalf("with the other zero at %d: %v", at, s)
			}
		}
	}
}

func TestAListThatDescendsIsNoHeader(t *testing.T) {
	if s := sketchOf(8, 4, 2, 1, 2, 1, 2); !slices.Equal(s.items, []float64{1, 1, 2, 2, 2, 4}) {
		t.Errorf("got %v", s)
	}
}
