package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/sketchcol/theta"
)

func TestNumberGivesEqualHashesEqualIDsOverManyRounds(t *testing.T) {
	random, pool := rand.New(rand.NewPCG(1, 1)), make([]uint64, 8*roundHashes)
	for i := range pool {
		pool[i] = 1 + random.Uint64N(theta.NoLimit-1)>>(i%3*20) // two thirds crowd near zero
	}
	pool = append(pool, 1, theta.NoLimit-1)
	slices.Sort(pool)
	pool = slices.Compact(pool)
	var samples []sample
	for _, share := range []float64{0.5, 0, 0.001, 0.9, 0.1, 1} {
		samples = append(samples, sample{hashes: slices.DeleteFunc(slices.Clone(pool), func(uint64) bool { return random.Float64() >= share })})
	}
	for _, workers := range []int{1, 2, 5} {
		distinct, err := number(t.Context(), samples, workers)
		if err != nil || distinct != len(pool) {
			t.Fatalf("%d workers: got %d ids (%v), want %d", workers, distinct, err, len(pool))
		}
		hashOf := make([]uint64, distinct)
		for _, s := range samples {
			for i, id := range s.ids {
				if hashOf[id] != 0 && hashOf[id] != s.hashes[i] {
					t.Fatalf("%d workers: %#x and %#x are both id %d", workers, hashOf[id], s.hashes[i], id)
				}
				hashOf[id] = s.hashes[i]
			}
		}
	}
}
