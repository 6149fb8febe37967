package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMaxBytesEqualsAPlainLoop(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for n := range 300 {
		// The byte after the n must be left alone.
		dst, src := make([]byte, n+1), bytes.Repeat([]byte{255}, n+1)
		_, _ = random.Read(dst[:n])
		_, _ = random.Read(src[:n])
		want, twin := slices.Clone(dst), slices.Clone(dst)
		for i := range n {
			want[i] = max(dst[i], src[i])
		}
		MaxBytes(dst[:n], src)
		maxBytesGeneric(twin[:n], src[:n])
		if !bytes.Equal(dst, want) || !bytes.Equal(twin, want) {
			t.Fatalf("%d bytes: got %x and its twin %x, want %x", n, dst, twin, want)
		}
	}
}

func TestLanesCompareEveryPairOfBytes(t *testing.T) {
	const lanes = 0x0101010101010101
	for a := range uint64(256) {
		for b := range uint64(256) {
			var want uint64
			if a >= b {
				want = 0xFF * lanes
			}
			if got := lanesNotBelow(a*lanes, b*lanes); got != want {
				t.Fatalf("%d against %d: got %x", a, b, got)
			}
		}
	}
}

func TestLeastByteFindsItAnywhere(t *testing.T) {
	if got := LeastByte(nil); got != 255 {
		t.Errorf("the least of none is %d", got)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		for at := range n {
			values, want := make([]byte, n+1), byte(1+random.IntN(254))
			for i := range n {
				values[i] = want + 1 + byte(random.IntN(255-int(want)))
			}
			values[at] = want
			if got, twin := LeastByte(values[:n]), leastByteGeneric(values[:n]); got != want || twin != want {
				t.Fatalf("%d at %d of %d: got %d and its twin %d", want, at, n, got, twin)
			}
		}
	}
}

func BenchmarkMaxBytes(b *testing.B) {
	dst, src := make([]byte, 4096), make([]byte, 4096)
	for name, merge := range map[string]func(dst, src []byte){"chosen": maxBytes, "generic": maxBytesGeneric} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				merge(dst, src)
			}
		})
	}
}
