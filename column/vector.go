package column

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// NoStamp is the stamp of a first or last state that has seen no row.
const NoStamp = math.MinInt64

// Vector is a read-only view of one column's values for Len rows. Its slices may point into a
// mapped file or another's buffer, so it lives only as long as its producer says; Clone keeps it.
//
// Without Offsets, row i holds value i. With them, it holds the list of values from Offsets[i] to
// Offsets[i+1], and an empty list counts as null.
type Vector struct {
	Type Type
	Len  int
	// Offsets has Len+1 items and starts at 0, or is nil.
	Offsets []uint32
	// Nulls has an item per value, or is nil when no value is null. What lies under a null is
	// unspecified, except that a code is always in range. Null and Sketch vectors have none.
	Nulls []bool

	Longs   []int64     // Bool, Long, Time
	Doubles []float64   // Float, Double
	Codes   []uint32    // String: positions in Dict
	Dict    *Dictionary // String: may repeat values, and hold some that no row uses
	Entries Entries     // Sketch
	// Any holds Mixed values: nil, bool, int64, float32, float64, string, time.Time, a flat []any of
	// those, or a sketch as []byte.
	Any    []any
	Stamps []int64 // an item per row when Type.Stamped
}

// Values returns the number of values, which differs from Len when rows hold lists.
func (v *Vector) Values() int {
	if v.Offsets != nil {
		return int(v.Offsets[v.Len])
	}
	return v.Len
}

// Span returns the positions of a row's values.
func (v *Vector) Span(row int) (from, to int) {
	if v.Offsets != nil {
		return int(v.Offsets[row]), int(v.Offsets[row+1])
	}
	return row, row + 1
}

// Flat returns a view with a row for each of v's values.
func (v *Vector) Flat() Vector {
	flat := *v
	flat.Len, flat.Offsets = v.Values(), nil
	return flat
}

// IsNull reports whether value i is null.
func (v *Vector) IsNull(i int) bool {
	switch v.Type.Kind {
	case Null:
		return true
	case Mixed:
		return v.Any[i] == nil
	}
	return v.Nulls != nil && v.Nulls[i]
}

// Text returns value i of a String vector, without copying it.
func (v *Vector) Text(i int) string { return v.Dict.At(int(v.Codes[i])) }

// Value returns a copy of a row as nil, bool, int64, time.Time, float32, float64 or string. A list
// of doubles without nulls is a []float64. Any other list is a []any, but nil when empty and bare when
// it has one value. Sketch rows give nil: only their family can read them.
func (v *Vector) Value(row int) any {
	from, to := v.Span(row)
	switch {
	case from == to:
		return nil
	case v.Offsets != nil && v.Type.Kind == Double && (v.Nulls == nil || !slices.Contains(v.Nulls[from:to], true)):
		return append([]float64(nil), v.Doubles[from:to]...)
	case to-from == 1:
		return v.scalar(from)
	}
	list := make([]any, to-from)
	for i := range list {
		list[i] = v.scalar(from + i)
	}
	return list
}

func (v *Vector) scalar(i int) any {
	if v.IsNull(i) {
		return nil
	}
	switch v.Type.Kind {
	case Bool:
		return v.Longs[i] != 0
	case Long:
		return v.Longs[i]
	case Time:
		return time.UnixMilli(v.Longs[i]).UTC()
	case Float:
		return float32(v.Doubles[i])
	case Double:
		return v.Doubles[i]
	case String:
		return strings.Clone(v.Text(i))
	case Mixed:
		return v.Any[i]
	}
	return nil
}

// Compare orders row i of a and row j of b, which are of one kind. Null sorts first, NaN last,
// strings by their bytes, and lists value by value.
func Compare(a *Vector, i int, b *Vector, j int) int {
	if a.Offsets == nil && b.Offsets == nil {
		return compareValues(a, i, b, j)
	}
	i, iEnd := a.listSpan(i)
	j, jEnd := b.listSpan(j)
	for ; i < iEnd && j < jEnd; i, j = i+1, j+1 {
		if c := compareValues(a, i, b, j); c != 0 {
			return c
		}
	}
	return cmp.Compare(iEnd-i, jEnd-j)
}

// listSpan is Span with a lone null as the empty list, so that the two compare equal.
func (v *Vector) listSpan(row int) (from, to int) {
	from, to = v.Span(row)
	if to-from == 1 && v.IsNull(from) {
		return from, from
	}
	return from, to
}

func compareValues(a *Vector, i int, b *Vector, j int) int {
	aNull, bNull := a.IsNull(i), b.IsNull(j)
	switch {
	case aNull && bNull:
		return 0
	case aNull:
		return -1
	case bNull:
		return 1
	case a.Type.Kind.Integral():
		return cmp.Compare(a.Longs[i], b.Longs[j])
	case a.Type.Kind.Real():
		return cmp.Compare(OrderBits(a.Doubles[i]), OrderBits(b.Doubles[j]))
	case a.Type.Kind == String:
		return strings.Compare(a.Text(i), b.Text(j))
	}
	return 0
}

// OrderBits maps a double to an integer of the same order, with -0 below 0 and all NaNs equal and last.
func OrderBits(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(x))
	return bits ^ int64(uint64(bits>>63)>>1)
}

// FromOrderBits undoes OrderBits.
func FromOrderBits(bits int64) float64 {
	if bits == math.MaxInt64 {
		return math.NaN()
	}
	return math.Float64frombits(uint64(bits ^ int64(uint64(bits>>63)>>1)))
}

// Bytes returns about how much memory v's slices cover.
func (v *Vector) Bytes() int {
	n := len(v.Nulls) + 4*(len(v.Offsets)+len(v.Codes)) + 8*(len(v.Longs)+len(v.Doubles)+len(v.Stamps)) + 32*len(v.Any)
	if v.Dict != nil {
		n += v.Dict.Bytes()
	}
	return n + v.Entries.bytes()
}
