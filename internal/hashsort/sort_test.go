package hashsort

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// shapes gives hashes as they are and as a hostile file could make them.
func shapes(r *rand.Rand) map[string]func(i int) uint64 {
	return map[string]func(i int) uint64{
		"uniform":     func(int) uint64 { return r.Uint64() >> 1 },
		"repeats":     func(int) uint64 { return r.Uint64N(5000) * 0x9E3779B97F4A7C15 >> 1 },
		"one":         func(int) uint64 { return 1 << 50 },
		"consecutive": func(i int) uint64 { return 1<<63 - 1 - uint64(i) },
		"geometric":   func(int) uint64 { return r.Uint64() >> r.IntN(65) },
		"two clumps":  func(i int) uint64 { return uint64(i%2)<<61 + r.Uint64N(1<<20) },
	}
}

func TestLeastAndFindEqualTheStandardLibrary(t *testing.T) {
	r, sorter := rand.New(rand.NewPCG(1, 1)), Borrow()
	defer sorter.Return()
	var finder Finder
	for name, next := range shapes(r) {
		for _, n := range []int{0, 1, 2, 3, fewHashes, fewHashes + 1, 100, 3000, tableHashes + 1, 3 * tableHashes} {
			hashes := make([]uint64, n)
			for i := range hashes {
				hashes[i] = next(i)
			}
			sorted := slices.Compact(slices.Sorted(slices.Values(hashes)))
			for _, most := range []int{1, n/3 + 1, n + 1} {
				for _, ceiling := range []uint64{0, 1 << 61, 1 << 63} {
					below, _ := slices.BinarySearch(sorted, ceiling)
					want := sorted[:min(below, most)]
					if got := sorter.Least(slices.Clone(hashes), ceiling, most); !slices.Equal(got, want) {
						t.Fatalf("%s, %d of %d below %#x: got %d hashes, want %d, or they differ", name, most, n, ceiling, len(got), len(want))
					}
					if len(want) > 0 && ceiling == 1<<63 {
						checkFind(t, &finder, want, hashes)
					}
				}
			}
		}
	}
}

func checkFind(t *testing.T, finder *Finder, keys, hashes []uint64) {
	places := make([]uint32, len(hashes))
	finder.Reset(keys)
	finder.Find(places, hashes)
	for i, hash := range hashes {
		if want, _ := slices.BinarySearch(keys, hash); int(places[i]) != want {
			t.Fatalf("%#x is at %d of %d keys, want %d", hash, places[i], len(keys), want)
		}
	}
}

func BenchmarkLeast(b *testing.B) {
	r, sorter := rand.New(rand.NewPCG(1, 1)), Borrow()
	for _, n := range []int{4, 12, 13, 200, 25_000, 1_000_000} {
		hashes, scratch := make([]uint64, max(n, 1<<16)/n*n), make([]uint64, n)
		for i := range hashes {
			hashes[i] = r.Uint64() >> 1
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				for part := range slices.Chunk(hashes, n) {
					sorter.Least(append(scratch[:0], part...), 1<<63, n)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(hashes)), "ns/hash")
		})
	}
}
