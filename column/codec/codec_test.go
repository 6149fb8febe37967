package codec

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
)

type damage int

func (d damage) Error() string { return fmt.Sprintf("damage at %d", int(d)) }

func sectionOf(data []byte) *Section {
	aligned := append(Cast[byte](make([]uint64, len(data)/8+1))[:0], data...)
	return NewSection(aligned, AppendChecksums(nil, data), func(offset int, _ string) error { return damage(offset) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSectionVerifiesOnlyWhatIsAskedFor(t *testing.T) {
	const pages, bad = 130, 64
	s := sectionOf(make([]byte, pages*PageBytes-1))
	s.data[bad*PageBytes+7]++
	for _, test := range []struct {
		from, to int
		want     error
	}{
		{0, bad * PageBytes, nil},
		{(bad + 1) * PageBytes, s.Len(), nil},
		{bad*PageBytes + 7, bad*PageBytes + 7, nil},
		{0, bad*PageBytes + 1, damage(bad * PageBytes)},
		{(bad+1)*PageBytes - 1, s.Len(), damage(bad * PageBytes)},
	} {
		if err := s.Check(test.from, test.to); !errors.Is(err, test.want) || s.Verified() {
			t.Errorf("bytes %d to %d: %v, want %v", test.from, test.to, err, test.want)
		}
	}
	if s.data[bad*PageBytes+7]--; s.Check(0, s.Len()) != nil || !s.Verified() {
		t.Error("a sound section is not verified")
	}
}

func TestIntsOfEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for bits := range 65 {
		values := make([]int64, BlockValues+64)
		for i := range values {
			values[i] = int64(rng.Uint64()>>(64-bits)) - 1<<40
		}
		width := bits
		if bits > 57 {
			width = 64
		}
		encoded := AppendInts(nil, values, nil)
		if want := 2*entryBytes + len(values)*width/8; len(encoded) != want {
			t.Errorf("%d bits take %d bytes, want %d", bits, len(encoded), want)
		}
		v, got := must(ViewInts[int64](sectionOf(encoded), len(values), math.MinInt64, math.MaxInt64)), make([]int64, len(values))
		if err := v.Read(got, column.Selection{To: len(values)}); err != nil || !slices.Equal(got, values) {
			t.Errorf("%d bits: wrong values, %v", bits, err)
		}
		at, seconds := column.Sequence(nil, len(values)), make([]int64, len(values)-1)
		clear(got[:len(seconds)])
		if err := v.PickPairs(got, seconds, at[:len(seconds)]); err != nil || !slices.Equal(got, values) || !slices.Equal(seconds, values[1:]) {
			t.Errorf("%d bits: wrong pairs, %v", bits, err)
		}
		slices.Reverse(at)
		slices.Reverse(values)
		if err := v.Pick(got, at); err != nil || !slices.Equal(got, values) {
			t.Errorf("%d bits: wrong picks, %v", bits, err)
		}
	}
}

func TestSearchEqualsTheLibrarys(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{0, 1, BlockValues, 3*BlockValues + 5} {
		for _, spread := range []int64{1, 3, 5000, math.MaxInt64} {
			values := make([]int64, n)
			for i := range values {
				values[i] = rng.Int64N(spread) - rng.Int64N(spread)
			}
			slices.Sort(values)
			v := must(ViewInts[int64](sectionOf(AppendInts(nil, values, nil)), n, math.MinInt64, math.MaxInt64))
			for _, near := range append(values, 0, math.MaxInt64) {
				for _, target := range []int64{near, near + 1} {
					if want, _ := slices.BinarySearch(values, target); must(v.Search(target)) != want {
						t.Fatalf("%d among %d values is at %d, not %d", target, n, want, must(v.Search(target)))
					}
				}
			}
		}
	}
}

func TestIntsStayWithinTheirLimits(t *testing.T) {
	encoded := AppendInts(nil, []uint32{10, 14, 12}, nil)
	if _, err := must(ViewInts[uint32](sectionOf(encoded), 3, 0, 13)).At(0); !errors.Is(err, damage(0)) {
		t.Errorf("a block above the limit: %v", err)
	}
	encoded[entryBytes] |= 7
	if _, err := must(ViewInts[uint32](sectionOf(encoded), 3, 0, 14)).At(0); !errors.Is(err, damage(entryBytes)) {
		t.Errorf("a value above its block's maximum: %v", err)
	}
}

func TestRealsTakeTheirSmallestForm(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, test := range map[string]struct {
		next       func(i int) float64
		form       byte
		scale, max int // max is in bits a value
	}{
		"constant":      {func(int) float64 { return 2.5 }, formPacked, 1, 0},
		"whole":         {func(i int) float64 { return float64(i - 9) }, formPacked, 0, 10},
		"largest whole": {func(i int) float64 { return float64(1<<51 - 1 - i) }, formPacked, 0, 10},
		"too large":     {func(int) float64 { return float64(1<<52 + rng.Int64N(1<<50)) }, formRaw, 0, 64},
		"cents":         {func(i int) float64 { return float64(i) / 100 }, formPacked, 2, 10},
		"one fraction":  {func(i int) float64 { return float64(1000+i/1023) / 1000 }, formPacked, 3, 1},
		"float tenths":  {func(i int) float64 { return float64(float32(i) / 10) }, formPacked, 1, 10},
		"floats":        {func(int) float64 { return float64(float32(rng.NormFloat64())) }, formRaw, 0, 32},
		"doubles":       {func(int) float64 { return rng.NormFloat64() }, formRaw, 0, 64},
		"thirds":        {func(i int) float64 { return float64(i%7) / 3 }, formS2, 0, 2},
		"signed zeros":  {func(i int) float64 { return math.Copysign(0, float64(i%2)-0.5) }, formS2, 0, 1},
		"NaN payloads":  {func(int) float64 { return math.Float64frombits(0x7ff0000000000001 | rng.Uint64()) }, formRaw, 0, 64},
	} {
		values, got := make([]float64, BlockValues), make([]float64, BlockValues)
		for i := range values {
			values[i] = test.next(i)
		}
		encoded := must(AppendReals(nil, column.RealSlice(values), len(values), nil))
		v := must(ViewReals(sectionOf(encoded), len(values)))
		if b := must(v.block(0)); b.form() != test.form || b.scale() != test.scale || len(encoded) > entryBytes+test.max*BlockValues/8 {
			t.Errorf("%s: form %d, scale %d, %d bytes", name, b.form(), b.scale(), len(encoded))
		}
		var r RealsReader
		r.Reset(v)
		if err := r.ReadReals(got, column.Selection{To: len(got)}); err != nil || !slices.Equal(Cast[uint64](got), Cast[uint64](values)) {
			t.Errorf("%s: wrong values, %v", name, err)
		}
	}
}

func TestCompressedStrings(t *testing.T) {
	long := strings.Repeat("m", 3*chunkTextBytes)
	for name, next := range map[string]func(i int) string{
		"short":       func(i int) string { return fmt.Sprintf("%05d", 2*i) },
		"repetitive":  func(i int) string { return fmt.Sprintf("%s%05d", long[:2000], i) },
		"some longer": func(i int) string { return fmt.Sprintf("%05d%s", i, long[:len(long)*(i%1000/998)]) },
	} {
		want := column.Strings("").Dict // the place of null
		for i := range 5000 {
			want.Append(next(i))
		}
		v := must(ViewCompressedStrings(sectionOf(AppendCompressedStrings(nil, want)), want.Len()))
		got := must(v.Dictionary())
		for code := range want.Len() {
			if got.At(code) != want.At(code) {
				t.Fatalf("%s: value %d is wrong", name, code)
			}
		}
		for _, end := range chunkEnds(want)[:2] {
			for _, target := range []string{"", want.At(end - 1), want.At(end-1) + "!", want.At(min(end, 5000)), "z"} {
				at, found := searchDictionary(want, 1, target)
				if gotAt, gotFound, err := v.Search(1, target); gotAt != at || gotFound != found || err != nil {
					t.Errorf("%s: Search(%.20q) = %d, %v, %v; want %d, %v", name, target, gotAt, gotFound, err, at, found)
				}
			}
		}
	}
}

func TestCompressedStringsBoundTheirMemory(t *testing.T) {
	d := column.Strings("a", strings.Repeat("b", chunkTextBytes)).Dict
	encoded := AppendCompressedStrings(nil, d)
	if got := must(must(ViewCompressedStrings(sectionOf(encoded), 2)).Dictionary()); got.At(1) != d.At(1) {
		t.Error("a value that compresses beyond the limit did not come back")
	}
	encoded[8+7] = 0xff // 4 GB of text
	if _, err := must(ViewCompressedStrings(sectionOf(encoded), 2)).Dictionary(); !errors.Is(err, damage(0)) {
		t.Errorf("got %v", err)
	}
}
