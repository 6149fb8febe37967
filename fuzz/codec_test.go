package fuzz

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/segtest"
)

// Each target here uses its input twice: as an encoded section, and as values to encode and read back.

var errCodecDamage = errors.New("damage")

// codecSection returns a section whose checksums match.
func codecSection(data []byte) *codec.Section {
	return codec.NewSection(segtest.Aligned(data), codec.AppendChecksums(nil, data), func(_ int, reason string) error {
		return fmt.Errorf("%w: %s", errCodecDamage, reason)
	})
}

// codecRefused reports whether there is an error, which must be damage.
func codecRefused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !errors.Is(err, errCodecDamage) {
		t.Fatalf("not damage: %v", err)
	}
	return err != nil
}

// codecReadBothWays reads n values as a range and then one position in three, which must agree.
func codecReadBothWays[T comparable](t *testing.T, n int, read func([]T, column.Selection) error) (all []T, ok bool) {
	all, thirds := make([]T, n), []uint32{}
	if codecRefused(t, read(all, column.Selection{To: n})) {
		return nil, false
	}
	for i := 0; i < n; i += 3 {
		thirds = append(thirds, uint32(i))
	}
	picked := make([]T, len(thirds))
	err := read(picked, column.Selection{To: n, Picked: thirds})
	if err != nil || !slices.EqualFunc(picked, thirds, func(value T, at uint32) bool { return value == all[at] }) {
		t.Fatalf("picked values differ from the range: %v", err)
	}
	return all, true
}

func codecWords(data []byte) []int64 { return codec.Cast[int64](segtest.Aligned(data[:len(data)&^7])) }

func FuzzCodecInts(f *testing.F) {
	f.Add(codec.AppendInts(nil, []int64{-3, 900, 12}, nil), uint16(3))
	f.Add(codec.AppendInts(nil, column.Sequence(nil, 1030), nil), uint16(1030))
	f.Fuzz(func(t *testing.T, data []byte, n uint16) {
		read := func(data []byte, n int, low, high int64) ([]int64, bool) {
			v, err := codec.ViewInts(codecSection(data), n, low, high)
			if codecRefused(t, err) {
				return nil, false
			}
			return codecReadBothWays(t, n, v.Read)
		}
		const limit = 1 << 60
		if got, _ := read(data, int(n), -limit, limit); slices.ContainsFunc(got, func(x int64) bool { return x < -limit || x > limit }) {
			t.Fatal("a value is outside the view's limits")
		}
		want := codecWords(data)
		for i := range want {
			want[i] >>= n % 64
		}
		if got, ok := read(codec.AppendInts(nil, want, nil), len(want), math.MinInt64, math.MaxInt64); !ok || !slices.Equal(got, want) {
			t.Fatalf("wrote %v, read %v", want, got)
		}
	})
}

func FuzzCodecReals(f *testing.F) {
	encode := func(t testing.TB, values []float64) []byte {
		data, err := codec.AppendReals(nil, column.RealSlice(values), len(values), nil)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	for _, values := range [][]float64{{1.25, -7}, {math.Pi, math.NaN()}, {float64(float32(0.1)), 2}, slices.Repeat([]float64{1.0 / 3}, 40)} {
		f.Add(encode(f, values), uint16(len(values)))
	}
	f.Fuzz(func(t *testing.T, data []byte, n uint16) {
		readBits := func(data []byte, n int) ([]int64, bool) {
			v, err := codec.ViewReals(codecSection(data), n)
			if codecRefused(t, err) {
				return nil, false
			}
			var r codec.RealsReader
			r.Reset(v)
			return codecReadBothWays(t, n, func(dst []int64, sel column.Selection) error { return r.ReadReals(codec.Cast[float64](dst), sel) })
		}
		readBits(data, int(n))
		decimals := make([]float64, len(data)/8)
		for i, word := range codecWords(data) {
			decimals[i] = float64(word>>(n%64)) / math.Pow10(int(n/64%18))
		}
		for _, want := range [][]float64{codec.Cast[float64](codecWords(data)), decimals} {
			if got, ok := readBits(encode(t, want), len(want)); !ok || !slices.Equal(got, codec.Cast[int64](want)) {
				t.Fatalf("wrote %v, read %v", want, codec.Cast[float64](got))
			}
		}
	})
}

func FuzzCodecRuns(f *testing.F) {
	f.Add(codec.AppendInts(nil, []uint32{20, 21, 90}, nil), uint8(3), uint16(90))
	f.Fuzz(func(t *testing.T, data []byte, count uint8, n uint16) {
		read := func(values []int64, ends []byte, n int) ([]int64, bool) {
			var runs codec.Runs
			var valuesErr, endsErr error
			runs.Values, valuesErr = codec.ViewInts[int64](codecSection(codec.AppendInts(nil, values, nil)), len(values), 0, 255)
			runs.Ends, endsErr = codec.ViewInts(codecSection(ends), len(values), 1, uint32(n))
			if codecRefused(t, errors.Join(valuesErr, endsErr)) {
				return nil, false
			}
			read := func(dst []int64, sel column.Selection) error { return new(codec.RunsReader).Read(dst, &runs, sel) }
			if codecRefused(t, runs.Verify(n)) {
				codecRefused(t, read(make([]int64, n), column.Selection{To: n}))
				return nil, false
			}
			return codecReadBothWays(t, n, read)
		}
		read(make([]int64, count), data, int(n))
		var want []int64
		for _, b := range data {
			want = append(want, slices.Repeat([]int64{int64(b)}, 1+int(b%64))...)
		}
		if values, ends := codec.FindRuns(want); ends != nil {
			if got, ok := read(values, codec.AppendInts(nil, ends, nil), len(want)); !ok || !slices.Equal(got, want) {
				t.Fatalf("wrote %v, read %v", want, got)
			}
		}
	})
}

func FuzzCodecBits(f *testing.F) {
	f.Add([]byte{0x81, 0, 0x7e}, uint16(19))
	f.Fuzz(func(t *testing.T, data []byte, n uint16) {
		v, err := codec.ViewBits(codecSection(data), int(n))
		if codecRefused(t, err) {
			return
		}
		flags, _ := codecReadBothWays(t, int(n), func(dst []bool, sel column.Selection) error {
			anySet, err := v.Read(dst, sel)
			if anySet != slices.Contains(dst, true) {
				t.Fatalf("%v is wrong about %v", anySet, dst)
			}
			return err
		})
		want := bytes.Clone(data[:(int(n)+7)/8])
		if n%8 != 0 {
			want[n/8] &= 1<<(n%8) - 1
		}
		if got := codec.AppendBits(nil, flags); !bytes.Equal(got, want) {
			t.Fatalf("read %x, wrote %x", want, got)
		}
	})
}

func FuzzCodecPlainStrings(f *testing.F) {
	fuzzCodecStrings(f, codec.AppendPlainStrings, codec.ViewPlainStrings)
}

func FuzzCodecCompressedStrings(f *testing.F) {
	fuzzCodecStrings(f, codec.AppendCompressedStrings, codec.ViewCompressedStrings)
}

func fuzzCodecStrings(f *testing.F, encode func([]byte, *column.Dictionary) []byte, view func(*codec.Section, int) (codec.Strings, error)) {
	f.Add(encode(nil, column.Strings("", "a", "abababababababababababababababababab").Dict), uint16(3), "a")
	f.Add(encode(nil, column.Strings("a", strings.Repeat("b", 30000), strings.Repeat("c", 3000)).Dict), uint16(3), "c")
	f.Fuzz(func(t *testing.T, data []byte, n uint16, target string) {
		read := func(data []byte, n int) (values []string, position int, found bool) {
			v, err := view(codecSection(data), n)
			if codecRefused(t, err) {
				return nil, 0, false
			}
			position, found, err = v.Search(0, target)
			if !codecRefused(t, err) && (position < 0 || position > n) {
				t.Fatalf("a search of %d values gave position %d", n, position)
			}
			if d, err := v.Dictionary(); !codecRefused(t, err) {
				for code := range n {
					values = append(values, d.At(code))
				}
			}
			return values, position, found
		}
		read(data, int(n))
		want := slices.Compact(slices.Sorted(strings.SplitSeq(string(data), "\x00")))
		got, position, found := read(encode(nil, column.Strings(want...).Dict), len(want))
		if wantPosition, wantFound := slices.BinarySearch(want, target); !slices.Equal(got, want) || position != wantPosition || found != wantFound {
			t.Fatalf("wrote %q, read %q, and the search gave %d, %v", want, got, position, found)
		}
	})
}
