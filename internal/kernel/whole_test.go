package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWholesEqualsAPlainLoop(t *testing.T) {
	misfits := []float64{0.5, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1 << 31, -1<<31 - 1, 1 << 40}
	eachWidth(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			reals, want := make([]float64, 1+round%50), make([]int32, 1+round%50)
			for i := range reals {
				want[i] = []int32{math.MinInt32, math.MaxInt32, 0, int32(random.Uint32())}[min(random.IntN(200), 3)]
				reals[i] = float64(want[i])
			}
			got := make([]int32, len(reals))
			if low, high, ok := Wholes(got, reals); !ok || low != slices.Min(want) || high != slices.Max(want) || !slices.Equal(got, want) {
				t.Fatalf("%v: got %v, from %d to %d, %t", reals, got, low, high, ok)
			}
			reals[random.IntN(len(reals))] = misfits[random.IntN(len(misfits))]
			if _, _, ok := Wholes(got, reals); ok {
				t.Fatalf("%v passed as whole", reals)
			}
		}
	})
}

func BenchmarkWholes(b *testing.B) {
	reals, wholes := make([]float64, 4096), make([]int32, 4096)
	eachWidth(b, func(b *testing.B) {
		for b.Loop() {
			Wholes(wholes, reals)
		}
	})
}
