package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSumIfSmallEqualsAPlainLoop(t *testing.T) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	for _, useAVX2 = range []bool{useAVX2, false} {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			values, want, wantSmall := make([]int64, round%50), int64(0), true
			for i := range values {
				if values[i] = int64(random.Uint64()) >> 24; random.IntN(40) == 0 {
					values[i] = []int64{-smallBias, smallBias - 1, -smallBias - 1, smallBias, math.MaxInt64, math.MinInt64}[random.IntN(6)]
				}
				want, wantSmall = want+values[i], wantSmall && -smallBias <= values[i] && values[i] < smallBias
			}
			if got, small := SumIfSmall(values); got != want || small != wantSmall {
				t.Fatalf("%v: got %d, %t; want %d, %t", values, got, small, want, wantSmall)
			}
			var ends []uint32
			var wants []int64
			for from := 0; from < len(values); from = int(ends[len(ends)-1]) {
				ends, wants = append(ends, uint32(min(len(values), from+1+random.IntN(20)))), append(wants, 0)
				for _, value := range values[from:ends[len(ends)-1]] {
					wants[len(wants)-1] += value
				}
			}
			got := make([]int64, len(ends))
			if small := SumRunsIfSmall(got, values, ends); small != wantSmall || !slices.Equal(got, wants) {
				t.Fatalf("%v in runs to %v: got %v, %t; want %v, %t", values, ends, got, small, wants, wantSmall)
			}
		}
	}
}

func BenchmarkSumIfSmall(b *testing.B) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	values := make([]int64, 200)
	for name, assembly := range map[string]bool{"default": useAVX2, "go": false} {
		b.Run(name, func(b *testing.B) {
			for useAVX2 = assembly; b.Loop(); {
				SumIfSmall(values)
			}
		})
	}
}
