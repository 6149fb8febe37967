package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQueueRealsEqualsAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 500 {
		count, room := 1+random.IntN(20), random.IntN(90)
		var ids []uint32
		offsets := []uint32{7}
		for row := range random.IntN(100) {
			ids, offsets = append(ids, uint32(random.IntN(count))), append(offsets, offsets[row]+uint32(random.IntN(1+random.IntN(20))))
		}
		reals := make([]float64, int(offsets[len(ids)]-7)+random.IntN(6))
		for i := range reals {
			reals[i] = []float64{float64(i), float64(i), 0, math.NaN()}[random.IntN(4)]
		}
		for name, queue := range map[string]func([][]float64, []uint32, []uint32, []uint32, []float64) (int, int){
			"chosen": QueueReals, "generic": queueRealsGeneric,
		} {
			// The queues lie end to end, so a write past one's capacity spoils the next.
			got, want, memory := make([][]float64, count), make([][]float64, count), make([]float64, count*room)
			for i := range got {
				got[i] = memory[i*room:][:0:room]
			}
			for first := 0; first < len(ids); first++ {
				rest := reals[offsets[first]-7:]
				rows, used := queue(got, ids[first:], offsets[first:], offsets[first+1:], rest)
				from, left := first, rest
				for ; first < len(ids); first++ {
					id, n := ids[first], int(offsets[first+1]-offsets[first])
					if n+ShortRow > min(len(left), room-len(want[id])) || n > ShortRow && left[0] > left[1] {
						break
					}
					want[id], left = append(want[id], left[:n]...), left[n:]
				}
				if rows != first-from || used != len(rest)-len(left) {
					t.Fatalf("trial %d, %s: took %d rows and %d reals, want %d and %d", trial, name, rows, used, first-from, len(rest)-len(left))
				}
			}
			if !slices.EqualFunc(got, want, func(a, b []float64) bool { return slices.Compare(a, b) == 0 }) {
				t.Fatalf("trial %d, %s: got %v, want %v", trial, name, got, want)
			}
		}
	}
}
