package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeepAtMostEqualsAPlainLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 266 {
		for limit := range 256 {
			n, sparse := n, n >= 260
			if sparse {
				n = random.IntN(8000)
			}
			gates, words := make([]byte, n), make([]uint64, (n+63)/64)
			for i := range words {
				if !sparse || random.IntN(limit%16+1) == 0 {
					words[i] = random.Uint64() | random.Uint64()
				}
			}
			want := make([]uint64, len(words))
			for i := range gates {
				if gates[i] = byte(limit + random.IntN(3) - 1); i%2 == 0 {
					gates[i] = byte(random.Uint32())
				}
				if int(gates[i]) <= limit {
					want[i/64] |= words[i/64] & (1 << (i % 64))
				}
			}
			twin := slices.Clone(words[:n/64])
			keepAtMostGeneric(twin, gates, byte(limit))
			KeepAtMost(words, gates, byte(limit))
			if !slices.Equal(words, want) || !slices.Equal(twin, want[:n/64]) {
				t.Fatalf("%d gates, limit %d: got %x and its twin %x, want %x", n, limit, words, twin, want)
			}
		}
	}
}

func BenchmarkKeepAtMost(b *testing.B) {
	gates, words := make([]byte, 1<<16), make([]uint64, 1<<10)
	for name, keep := range map[string]func([]uint64, []byte, byte){"chosen": keepAtMost, "generic": keepAtMostGeneric} {
		b.Run(name, func(b *testing.B) {
			for i := range words {
				words[i] = ^uint64(0)
			}
			b.SetBytes(int64(len(gates)))
			for b.Loop() {
				keep(words, gates, 7)
			}
		})
	}
}
