package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// eachWidth runs a test or a benchmark with each set of kernels that can run here.
func eachWidth[T interface{ Run(string, func(T)) bool }](t T, run func(T)) {
	defer func(wide, narrow bool) { useAVX512, useAVX2 = wide, narrow }(useAVX512, useAVX2)
	if useAVX512 {
		t.Run("avx512", run)
	}
	if useAVX512 = false; useAVX2 {
		t.Run("avx2", run)
	}
	useAVX2 = false
	t.Run("go", run)
}

const canary = 0xdeadbeef

// fenced returns room for n items, and a check that nothing was written after it.
func fenced(t *testing.T, n int) (room []uint32, check func()) {
	all := slices.Repeat([]uint32{canary}, n+vectorLanes)
	return all[:n:n], func() {
		if slices.ContainsFunc(all[n:], func(x uint32) bool { return x != canary }) {
			t.Fatalf("wrote past %d items", n)
		}
	}
}

// runsOf returns n ids below a limit, in runs of about some length.
func runsOf(random *rand.Rand, n, limit, length int) []uint32 {
	ids := make([]uint32, n)
	for i := range ids {
		if i > 0 && random.IntN(length) > 0 {
			ids[i] = ids[i-1]
		} else {
			ids[i] = uint32(random.IntN(limit))
		}
	}
	return ids
}

func randomWords(random *rand.Rand, n, oneIn int) []uint64 {
	words := make([]uint64, n)
	for bit := range 64 * n {
		if random.IntN(oneIn) == 0 {
			words[bit/64] |= 1 << (bit % 64)
		}
	}
	return words
}

func TestPositionsEqualsAPlainLoop(t *testing.T) {
	eachWidth(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 1000 {
			words, room := randomWords(random, round%100, []int{1, 2, 4, 30, 2000}[round%7%5]), random.IntN(1500)
			var want []uint32
			wantUsed := 0
			for ; wantUsed < len(words) && len(want)+64 <= room; wantUsed++ {
				for bit := range 64 {
					if words[wantUsed]>>bit&1 != 0 {
						want = append(want, uint32(640+64*wantUsed+bit))
					}
				}
			}
			dst, check := fenced(t, room)
			if n, used := Positions(dst, words, 640); used != wantUsed || !slices.Equal(dst[:n], want) {
				t.Fatalf("%x into %d: got %v from %d words, want %v from %d", words, room, dst[:n], used, want, wantUsed)
			}
			check()
		}
	})
}

func TestPassGatesEqualsAPlainLoop(t *testing.T) {
	eachWidth(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			n, limits := round%100, make([]byte, 1+random.IntN(140))
			for i := range limits {
				limits[i] = byte(random.Uint32())
			}
			groups, checkGroups := fenced(t, n)
			copy(groups, runsOf(random, n, len(limits), 1))
			gates := make([]byte, n)
			var wantRows, wantGroups []uint32
			for i, group := range groups {
				if gates[i] = limits[group] + byte(random.IntN(3)-1); gates[i] <= limits[group] {
					wantRows, wantGroups = append(wantRows, uint32(77+i)), append(wantGroups, group)
				}
			}
			rows, checkRows := fenced(t, n)
			if kept := PassGates(rows, groups, groups, gates, limits, 77); !slices.Equal(rows[:kept], wantRows) || !slices.Equal(groups[:kept], wantGroups) {
				t.Fatalf("got rows %v of groups %v, want %v of %v", rows[:kept], groups[:kept], wantRows, wantGroups)
			}
			checkRows()
			checkGroups()
		}
	})
}

func TestGatherAndRunEndsEqualPlainLoops(t *testing.T) {
	eachWidth(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			table := make([]uint32, 1+random.IntN(130))
			for i := range table {
				table[i] = 1 << random.IntN(32)
			}
			index := runsOf(random, round%200, len(table), 1+round%3*20)
			var want, wantEnds []uint32
			var wantSeen uint32
			for i, at := range index {
				if want, wantSeen = append(want, table[at]), wantSeen|table[at]; i+1 == len(index) || index[i+1] != at {
					wantEnds = append(wantEnds, uint32(i+1))
				}
			}
			dst, check := fenced(t, len(index))
			if seen := Gather(dst, table, index); seen != wantSeen || !slices.Equal(dst, want) {
				t.Fatalf("%v of %x: got %x and %x, want %x and %x", index, table, dst, seen, want, wantSeen)
			}
			if ends := RunEnds(dst, index); !slices.Equal(ends, wantEnds) {
				t.Fatalf("the runs of %v end at %v, want %v", index, ends, wantEnds)
			}
			var ids []uint32
			for _, end := range wantEnds {
				ids = append(ids, index[end-1])
			}
			if Spread(dst, ids, wantEnds); !slices.Equal(dst, index) {
				t.Fatalf("the runs of %v were spread as %v", index, dst)
			}
			check()
		}
	})
}

func TestAppendDigitsEqualsAPlainLoop(t *testing.T) {
	eachWidth(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for n := range 40 {
			numbers, check := fenced(t, n)
			copy(numbers, runsOf(random, n, 1000, 1))
			digits := runsOf(random, n, 51, 1)
			var want []uint32
			for i, number := range numbers {
				want = append(want, 51*number+digits[i])
			}
			if AppendDigits(numbers, numbers, digits, 51); !slices.Equal(numbers, want) {
				t.Fatalf("got %v, want %v", numbers, want)
			}
			check()
		}
	})
}

func BenchmarkPicking(b *testing.B) {
	const rows = 1 << 13
	random := rand.New(rand.NewPCG(1, 2))
	sparse, dense := randomWords(random, 100*rows/64, 200), randomWords(random, 2*rows/64, 3)
	few, many, sorted := runsOf(random, rows, 50, 1), runsOf(random, rows, 1000, 1), runsOf(random, rows, 1000, 45)
	dst, kept, table, gates := make([]uint32, rows), make([]uint32, rows), make([]uint32, 1000), make([]byte, rows)
	for name, run := range map[string]func(){
		"positions, sparse":   func() { Positions(dst, sparse, 0) },
		"positions, dense":    func() { Positions(dst, dense, 0) },
		"gates of 50 groups":  func() { PassGates(dst, kept, few, gates, gates[:50], 0) },
		"gather of 50":        func() { Gather(dst, table[:50], few) },
		"gather of 1000":      func() { Gather(dst, table, many) },
		"gather of 1000 runs": func() { Gather(dst, table, sorted) },
		"run ends":            func() { RunEnds(dst, sorted) },
	} {
		b.Run(name, func(b *testing.B) {
			eachWidth(b, func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		})
	}
}
