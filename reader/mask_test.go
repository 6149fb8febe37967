package reader

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMasksEqualPlainSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		from := random.IntN(200)
		to := from + 1 + random.IntN(900)
		var m mask
		m.fill(from, to)
		held := slices.Repeat([]bool{true}, to+1)
		clear(held[:from])
		held[to] = false
		for range random.IntN(14) {
			start := from + random.IntN(to-from)
			end := min(to, start+random.IntN(1+random.IntN(200)))
			m.remove(start, end)
			clear(held[start:end])
		}
		var want []rowRun
		count := 0
		for row := from; row < to; row++ {
			if (m.bit(uint32(row)) == 1) != held[row] {
				t.Fatalf("row %d of %d to %d is wrong", row, from, to)
			} else if !held[row] {
				continue
			}
			if count++; row == from || !held[row-1] {
				want = append(want, rowRun{row, row + slices.Index(held[row:], false)})
			}
		}
		var runs rowRuns
		if runs.find(&m, from, to); runs.few != (len(want) <= len(runs.runs)) || runs.few && !slices.Equal(runs.all(), want) {
			t.Fatalf("found %+v, want %v", runs, want)
		}
		if got := m.countAbout(from, to); got != count { // so few words are all counted
			t.Fatalf("counted %d of %d rows", got, count)
		}
	}
}
