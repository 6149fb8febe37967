package fuzz

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/quantiles"
)

func quantilesRow(t testing.TB, k int, values []float64) *column.Vector {
	v, err := quantiles.FromValues(k, [][]float64{values})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// quantilesValue returns a sound row's sketch and image.
func quantilesValue(t testing.TB, v *column.Vector) (quantiles.Sketch, []byte) {
	if err := quantiles.Family.Check(v); err != nil {
		t.Fatal(err)
	}
	s, err := quantiles.Family.Value(v, 0)
	if err != nil {
		t.Fatal(err)
	}
	image, err := s.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return s.(quantiles.Sketch), image
}

func quantilesUnion(inputs ...*column.Vector) (*column.Vector, error) {
	args := make([]function.Arg, len(inputs))
	for i, v := range inputs {
		args[i].Type = v.Type
	}
	bound, err := quantiles.Family.Methods["union"](args)
	if err != nil {
		return nil, err
	}
	return bound.Apply(new(column.Buffer), inputs, 1)
}

// quantilesInput spends two bytes on each double, which reaches every sign, size and special value.
func quantilesInput(data []byte) []float64 {
	values := make([]float64, len(data)/2)
	for i := range values {
		values[i] = math.Float64frombits(uint64(binary.BigEndian.Uint16(data[2*i:])) << 48)
	}
	return values
}

var quantilesSeed = bytes.Repeat([]byte("\x3f\xf0\xc0\x08\x7f\xf0\x00\x00\x80\x00\x7f\xf8\x40\x59"), 20)

// Whatever decodes must come back the same from its own image, and from a column.
func FuzzQuantilesDecode(f *testing.F) {
	for _, n := range []int{0, 2, 10, len(quantilesSeed)} {
		_, image := quantilesValue(f, quantilesRow(f, 2, quantilesInput(quantilesSeed[:n])))
		f.Add(image)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := quantiles.Family.Decode(data)
		if err != nil {
			return
		}
		s, image := quantilesValue(t, v)
		if median := s.Quantile(0.5); s.N() > 0 && (median < s.Min() || median > s.Max() || s.Rank(median) < 0.5) {
			t.Fatalf("%v has rank %v at its median", s, s.Rank(median))
		}
		if v, err = quantiles.Family.Decode(image); err != nil {
			t.Fatal(err)
		}
		if _, again := quantilesValue(t, v); !bytes.Equal(again, image) {
			t.Fatalf("%x came back as %x", image, again)
		}
		if v, err = quantilesUnion(v); err != nil {
			t.Fatal(err)
		}
		if alone, _ := quantilesValue(t, v); alone.N() != s.N() || s.N() > 0 && alone.Quantile(0.5) != s.Quantile(0.5) {
			t.Fatalf("%v became %v", s, alone)
		}
	})
}

// Entries from a file are untrusted: merging gives an error or some answer, and a sound row a sound one.
func FuzzQuantilesEntries(f *testing.F) {
	f.Add([]byte("\x40\x10\x40\x00\x3f\xf0\x40\x00\x3f\xf0\x40\x00"))
	f.Add(quantilesSeed)
	f.Fuzz(func(t *testing.T, data []byte) {
		v, entries := quantilesRow(t, 4, nil), quantilesInput(data)
		v.Entries.Reals = column.RealSlice(entries)
		v.Entries.SetOffsets([]uint32{0, uint32(len(entries))})
		union, err := quantilesUnion(v, v, v)
		if err == nil && quantiles.Family.Check(v) == nil {
			one, _ := quantilesValue(t, v)
			if three, _ := quantilesValue(t, union); three.N() != 3*one.N() {
				t.Fatalf("three of %v are %v", one, three)
			}
		}
	})
}

// In any order and grouping a union has the same n, min and max, and while it is exact the same bytes.
func FuzzQuantilesMerge(f *testing.F) {
	f.Add(quantilesSeed, quantilesSeed[:6], quantilesSeed[2:40], uint8(0), uint8(3))
	f.Add(quantilesSeed[:4], []byte{}, quantilesSeed[4:10], uint8(5), uint8(1))
	f.Fuzz(func(t *testing.T, x, y, z []byte, lgK, otherLgK uint8) {
		k, otherK := 2<<(lgK%6), 2<<(otherLgK%6)
		xs, ys, zs := quantilesInput(x), quantilesInput(y), quantilesInput(z)
		union := func(inputs ...*column.Vector) *column.Vector {
			v, err := quantilesUnion(inputs...)
			if err != nil {
				t.Fatal(err)
			}
			return v
		}
		a, b, c := quantilesRow(t, k, xs), quantilesRow(t, otherK, ys), quantilesRow(t, k, zs)
		all := slices.DeleteFunc(slices.Concat(xs, ys, zs), math.IsNaN)
		_, whole := quantilesValue(t, quantilesRow(t, max(k, otherK), all))
		for _, v := range []*column.Vector{union(a, b, c), union(union(c, b), a), union(b, union(a, c))} {
			s, image := quantilesValue(t, v)
			if s.N() != uint64(len(all)) || len(all) > 0 && (s.Min() != slices.Min(all) || s.Max() != slices.Max(all)) {
				t.Fatalf("%v is not the union of %v", s, all)
			}
			if s.IsExact() && !bytes.Equal(image, whole) {
				t.Fatalf("the exact union is %x, want %x", image, whole)
			}
		}
	})
}
