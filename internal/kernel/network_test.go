package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortColumnsEqualsTheLibrarysSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 5e-324, math.NaN()}
	columnOf := func(values []float64, column int) (reals []float64, bits []uint64) {
		for i := column; i < len(values); i += NetworkColumns {
			reals, bits = append(reals, values[i]), append(bits, math.Float64bits(values[i]))
		}
		return reals, bits
	}
	for rows := 2; rows <= 256; rows *= 2 {
		network := NewNetwork(rows)
		for trial := range 30 {
			before := make([]float64, rows*NetworkColumns)
			for i := range before {
				if before[i] = float64(random.IntN(2 + trial*trial)); trial%3 == 0 && random.IntN(4) == 0 {
					before[i] = odd[random.IntN(len(odd)-trial%2)]
				}
			}
			after, twin := slices.Clone(before), slices.Clone(before)
			network.SortColumns(after)
			sortColumnsGeneric(twin, network.pairs)
			for column := range NetworkColumns {
				got, gotBits := columnOf(after, column)
				_, twinBits := columnOf(twin, column)
				_, wantBits := columnOf(before, column)
				same := slices.Equal(gotBits, twinBits)
				slices.Sort(gotBits)
				slices.Sort(wantBits)
				if !same || !slices.Equal(gotBits, wantBits) || !slices.IsSorted(got) && !slices.ContainsFunc(got, math.IsNaN) {
					t.Fatalf("%d rows, trial %d: column %d is %v", rows, trial, column, got)
				}
			}
		}
	}
}

func BenchmarkSortColumns(b *testing.B) {
	for _, rows := range []int{8, 16, 32, 64} {
		network, values := NewNetwork(rows), make([]float64, rows*NetworkColumns)
		for name, sort := range map[string]func([]float64, [][2]uint8){"chosen": sortColumns, "generic": sortColumnsGeneric} {
			b.Run(fmt.Sprint(rows, " rows/", name), func(b *testing.B) {
				for b.Loop() {
					sort(values, network.pairs)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(values)), "ns/value")
			})
		}
	}
}
