package hashes

import (
	"fmt"

	"github.com/ogham/ogham/column"
)

// maxEntries is the most entries that one vector or accumulator holds.
const maxEntries = 1 << 30

var errTooLarge = fmt.Errorf("the sketches hold more than %d entries: ask for fewer groups or a smaller size", maxEntries)

// Row returns a view of a row's hashes and theta, without its values, in constant time.
// A vector of kind Null has empty rows.
func Row(v *column.Vector, row int) Set {
	if v.Type.Kind == column.Null {
		return Set{}
	}
	s := Set{Hashes: v.Entries.Hashes[v.Entries.Starts[row]:v.Entries.Ends[row]]}
	if last := len(s.Hashes) - 1; last >= 0 && s.Hashes[last] >= thetaFlag {
		s.setTheta(s.Hashes[last] &^ thetaFlag)
		s.Hashes = s.Hashes[:last]
	}
	return s
}

// Read makes s a row of sketches of this width. It views the row's hashes, and reads the values into
// the memory that s had for them.
func (s *Set) Read(v *column.Vector, row, width int) error {
	values := s.Values
	*s = Row(v, row)
	s.Width, s.Values = width, column.Resize(values, len(s.Hashes)*width)
	if len(s.Values) == 0 {
		return nil
	}
	from := int(v.Entries.Starts[row]) * width
	return v.Entries.Reals.ReadReals(s.Values, column.Selection{From: from, To: from + len(s.Values)})
}

// builder lays rows end to end.
type builder struct {
	offsets []uint32
	hashes  []uint64
	values  column.RealSlice
	vector  column.Vector
}

func (b *builder) reset() {
	b.offsets, b.hashes, b.values = append(b.offsets[:0], 0), b.hashes[:0], b.values[:0]
}

func (b *builder) addRow(s *Set) error {
	b.hashes, b.values = append(b.hashes, s.Hashes...), append(b.values, s.Values...)
	if !s.IsExact() {
		b.hashes, b.values = append(b.hashes, s.theta|thetaFlag), append(b.values, make([]float64, s.Width)...)
	}
	if len(b.hashes) > maxEntries {
		return errTooLarge
	}
	b.endRow()
	return nil
}

func (b *builder) endRow() { b.offsets = append(b.offsets, uint32(len(b.hashes))) }

// finish returns the rows, which live until the next reset.
func (b *builder) finish(t column.SketchType) *column.Vector {
	b.vector = column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: t}, Len: len(b.offsets) - 1}
	entries := &b.vector.Entries
	entries.SetOffsets(b.offsets)
	entries.Hashes = b.hashes
	if t.Width > 0 {
		entries.Reals = b.values
	}
	return &b.vector
}

// finishGated is finish with gates.
func (b *builder) finishGated(t column.SketchType) *column.Vector {
	v := b.finish(t)
	v.Entries.Gates = make([]byte, v.Len)
	for row := range v.Len {
		v.Entries.Gates[row] = rowGate(b.hashes[b.offsets[row]:b.offsets[row+1]])
	}
	return v
}
