package column

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestGatherAndConcatKeepRows(t *testing.T) {
	for _, values := range [][]any{
		{"b", nil, "a", "b"},
		{int64(1), int64(2), nil, int64(4)},
		{[]any{"x", "y"}, nil, "z", []any{"y", nil}},
	} {
		v := vectorOf(t, values...)
		if v.Type.Kind == Mixed {
			v, _ = new(Buffer).Convert(v, String, true)
		}
		joined, err := Concat(v.Type, new(Buffer).Gather(v, []uint32{3, 3, 1}), new(Buffer).AllNull(v.Type, 1), v)
		want := slices.Concat([]any{values[3], values[3], values[1], nil}, values)
		if err != nil || !reflect.DeepEqual(valuesOf(joined), want) {
			t.Errorf("got %v, %v; want %v", valuesOf(joined), err, want)
		}
	}
}

func TestCloneOfSketchesTakesOnlyItsRowsEntries(t *testing.T) {
	v := &Vector{Type: Type{Kind: Sketch, Sketch: SketchType{Family: "test", EntryBytes: 8, Width: 1}}, Len: 3}
	v.Entries = Entries{Hashes: []uint64{1, 2, 3, 4}, Reals: RealSlice{10, 20, 30, 40}, Gates: []byte{7, 8, 9}}
	v.Entries.SetOffsets([]uint32{0, 2, 3, 4})
	clone, err := new(Buffer).Gather(v, []uint32{2, 0}).Clone()
	clear(v.Entries.Hashes)
	want := Entries{Hashes: []uint64{4, 1, 2}, Reals: RealSlice{40, 10, 20}, Gates: []byte{9, 7}}
	want.SetOffsets([]uint32{0, 1, 3})
	if err != nil || !reflect.DeepEqual(clone.Entries, want) {
		t.Errorf("got %+v, %v; want %+v", clone.Entries, err, want)
	}
}

func TestCompareOrdersNullFirstAndNaNLast(t *testing.T) {
	lists, _ := new(Buffer).Convert(vectorOf(t, nil, "a", []string{"a", "a"}, []string{"a", "b"}, "b"), String, true)
	for _, v := range []*Vector{vectorOf(t, nil, math.Inf(-1), -1.0, math.Copysign(0, -1), 0.0, 5e-324, math.Inf(1), math.NaN()), lists} {
		for i := range v.Len {
			for j := range v.Len {
				if got := Compare(v, i, v, j); (got < 0) != (i < j) || (got == 0) != (i == j) {
					t.Errorf("%v against %v gives %d", v.Value(i), v.Value(j), got)
				}
			}
		}
	}
}
