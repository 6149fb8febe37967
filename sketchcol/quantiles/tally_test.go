package quantiles

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/internal/aggregate"
)

// drifting returns whole values whose range moves by a step for each value.
func drifting(n, width int, step float64) []float64 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = float64(random.IntN(width) + int(float64(i)*step))
	}
	return values
}

func TestWholeValuesAreCountedExactly(t *testing.T) {
	const k = 16
	for _, step := range []float64{0, 0.01, -0.01} {
		values, a := drifting(40*firstLevelSizes*k, 300, step), emptyAccumulator(k)
		check(t, a.Add(aggregate.Groups{Count: 1}, rowsOf(k, values, 7)))
		got, want := a.uppers[0].tally, make([]uint32, int(slices.Max(values)-slices.Min(values))+1)
		least := slices.Min(values)
		for _, value := range values {
			want[int(value-least)]++
		}
		if got.low != int64(least) || got.total != uint64(len(values)) || !slices.Equal(got.counts, want) {
			t.Errorf("step %v: counted %d values from %d", step, got.total, got.low)
		}
	}
}

func TestTalliesKeepTheBoundWhateverFollows(t *testing.T) {
	const k, n = 32, 100_003
	mixed, zeros := drifting(n, 500, 0), drifting(n, 3, 0)
	for i := 0; i < n; i += 9001 {
		mixed[i], zeros[i] = mixed[i]+0.5, math.Copysign(0, -1)
	}
	for name, values := range map[string][]float64{
		"one value": drifting(n, 1, 0), "steady": drifting(n, 2000, 0), "rising past a tally": drifting(n, 100, 0.2), "falling": drifting(n, 100, -0.2),
		"too wide": drifting(n, 1<<31-1, 0), "some fractions": mixed, "some negative zeros": zeros,
		"far apart": slices.Concat(drifting(n, 50, 0), slices.Repeat([]float64{math.MinInt32}, n), slices.Repeat([]float64{math.MaxInt32}, n)),
	} {
		sorted := slices.Sorted(slices.Values(values))
		for _, s := range []Sketch{merged(t, k, rowsOf(k, values, 5)), absorbed(t, k, values, 700), absorbed(t, k, values, 9000)} {
			if s.N() != uint64(len(values)) || toKey(s.Min()) != toKey(slices.Min(values)) || s.Max() != slices.Max(values) || worstRankError(s, sorted) > s.RankError() {
				t.Errorf("%s: %v has a rank error of %v", name, s, worstRankError(s, sorted))
			}
			if i := slices.IndexFunc(s.items, func(item float64) bool { _, found := slices.BinarySearch(sorted, item); return !found }); i >= 0 {
				t.Errorf("%s: %v was never added", name, s.items[i])
			}
		}
	}
}

func TestATallyOfEverySizeBecomesASoundSketch(t *testing.T) {
	for _, k := range []int{2, 16} {
		for parts := 1; parts < 150; parts++ {
			values, a := drifting(2*k*parts, 3, 0), emptyAccumulator(k)
			check(t, a.extend(1))
			if !must(a.tallyItems(0, values)) {
				t.Fatalf("%d values were not counted", len(values))
			}
			first, again := emitted(t, a, 1)[0], emitted(t, a, 1)[0]
			if first.N() != uint64(len(values)) || !slices.Equal(first.items, again.items) {
				t.Errorf("%d values gave %v, and then %v", len(values), first, again)
			}
		}
	}
}
