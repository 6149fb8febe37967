//go:build linux || darwin

package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
)

// unpackTwins runs a test with the assembly, where there is any, and without.
func unpackTwins(t *testing.T, test func(*testing.T)) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	if useAVX2 {
		t.Run("avx2", test)
	}
	useAVX2 = false
	t.Run("go", test)
}

// pageBeforeAHole returns memory that is followed by a page that cannot be read.
func pageBeforeAHole(t *testing.T) []byte {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	if err := syscall.Mprotect(pages[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return pages[:size:size]
}

// packAtEnd packs values a bit at a time into the last bytes of page.
func packAtEnd(page []byte, values []uint64, width int) []byte {
	src := page[len(page)-(len(values)*width+7)/8:]
	clear(src)
	for bit := range len(values) * width {
		src[bit/8] |= byte(values[bit/width]>>(bit%width)&1) << (bit % 8)
	}
	return src
}

func TestUnpackEveryWidthAndShortLength(t *testing.T) {
	unpackTwins(t, func(t *testing.T) {
		page, rng := pageBeforeAHole(t), rand.New(rand.NewPCG(1, 2))
		for bits := range 65 {
			for n := 0; n < 200; n += 1 + n/40*4 {
				checkUnpack[int64](t, rng, page, bits, n, math.MinInt64+5)
				if bits <= 32 {
					checkUnpack[uint32](t, rng, page, bits, n, 3)
				}
			}
		}
	})
}

func checkUnpack[T Integer](t *testing.T, rng *rand.Rand, page []byte, bits, n int, base T) {
	full := uint64(1)<<bits - 1
	span, values, want := full, make([]uint64, n), make([]T, n)
	if bits > 1 {
		span-- // leaves room for a value above it
	}
	for i := range values {
		values[i] = min(rng.Uint64()&full, span)
		want[i] = base + T(values[i])
	}
	width, first := int(PackedWidth(span)), rng.IntN(min(n, 17)+1)
	src, got := packAtEnd(page, values, width), make([]T, n-first+1)
	if !Unpack(got[:n-first], src, first, base, span) || !slices.Equal(got, append(slices.Clone(want[first:]), 0)) {
		t.Fatalf("%d bits, values %d to %d: got %v, want %v", bits, first, n, got, want[first:])
	}

	const origin = 5000
	at, stop := make([]uint32, n), rng.IntN(2*n+1)
	for i := range at {
		if at[i] = origin + uint32(n-1-i); i == stop {
			at[i] = []uint32{origin - 1, origin + uint32(n)}[i%2]
		}
	}
	slices.Reverse(want)
	for _, src := range [][]byte{src, slices.Concat(src, []byte{255, 255, 255, 255})} {
		got = make([]T, n)
		if done, ok := UnpackAt(got, src, at, origin, uint32(n), base, span); !ok || done != min(stop, n) || !slices.Equal(got[:done], want[:done]) {
			t.Fatalf("%d bits, %d picks: did %d, %v, and should stop at %d", bits, n, done, ok, stop)
		}
	}

	if bits < 2 || first == n {
		return
	}
	bad := first + rng.IntN(n-first)
	values[bad] = full
	src = slices.Concat(packAtEnd(page, values, width), make([]byte, 16))
	_, picked := UnpackAt(got, src, slices.Repeat([]uint32{uint32(bad)}, n), 0, uint32(n), base, span)
	if picked || Unpack(got[:n-first], src, first, base, span) {
		t.Fatalf("%d bits: value %d of %d is above the span, and passed", bits, bad, n)
	}
}

func TestUnpackDecimals(t *testing.T) {
	unpackTwins(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		digits := []int64{0, MaxDecimal, -MaxDecimal, -1}
		for n := range 40 {
			for _, divisor := range []float64{1, 100, 1e15} {
				got := make([]float64, n)
				UnpackDecimals(got, digits[:n], divisor)
				for i, value := range got {
					if want := float64(digits[i]) / divisor; math.Float64bits(value) != math.Float64bits(want) {
						t.Fatalf("%d / %v = %v, want %v", digits[i], divisor, value, want)
					}
				}
			}
			digits = append(digits, int64(rng.Uint64())>>(13+n))
		}
	})
}

func TestDescentIsFoundAnywhere(t *testing.T) {
	unpackTwins(t, func(t *testing.T) {
		for n := range 40 {
			values := make([]uint32, n)
			for i := range values {
				values[i] = math.MaxInt32 - 5 + uint32(i/2)
			}
			if got := Descent(values); got != -1 {
				t.Fatalf("%d ascending values descend at %d", n, got)
			}
			for i := n - 1; i > 0; i-- {
				if values[i] = values[i-1] - 1; Descent(values) != i {
					t.Fatalf("%d values descend at %d, not %d", n, i, Descent(values))
				}
			}
		}
	})
}

func BenchmarkUnpack(b *testing.B) {
	defer func(was bool) { useAVX2 = was }(useAVX2)
	src, dst := make([]byte, 4096), make([]uint32, 1024)
	for name, assembly := range map[string]bool{"default": useAVX2, "go": false} {
		b.Run(name, func(b *testing.B) {
			useAVX2 = assembly
			for b.Loop() {
				Unpack(dst, src, 0, 0, 999)
			}
		})
	}
}
