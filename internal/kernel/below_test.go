package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeepBelowEqualsAPlainLoop(t *testing.T) {
	page := pageBeforeAHole(t)
	unpackTwins(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 5000 {
			hashes, bound := make([]uint64, round%70), random.Uint64()>>1
			for i := range hashes {
				hashes[i] = []uint64{random.Uint64() >> 1, bound, bound - 1, 0, 1<<63 - 1}[max(0, random.IntN(20)-15)]
				if random.IntN(100) == 0 {
					hashes[i] |= 1 << 63
				}
			}
			room := random.IntN(80)
			all := slices.Repeat([]uint64{canary}, room+8)
			kept, read, marked := KeepBelow(all[:room], wordsAtEnd(page, hashes), bound, 256)
			want := slices.DeleteFunc(slices.Clone(hashes[:read]), func(hash uint64) bool { return hash >= bound && hash < 1<<63 })
			wantMarked := slices.ContainsFunc(want, func(hash uint64) bool { return hash >= 1<<63 })
			if !slices.Equal(all[:kept], want) || marked != wantMarked || read < len(hashes) && kept < room {
				t.Fatalf("%x below %x into %d: got %x from %d and %v, want %x", hashes, bound, room, all[:kept], read, marked, want)
			}
			if slices.ContainsFunc(all[room:], func(x uint64) bool { return x != canary }) {
				t.Fatalf("wrote past %d items", room)
			}
		}
	})
}
