package hashes

import (
	"fmt"

	"github.com/ogham/ogham/column"
)

// maxEntries is the most entries that one vector or accumulator holds.
const maxEntries = 1 << 30

var errTooLarge = fmt.Errorf("the sketches hold more than %d entries: ask for fewer groups or a smaller size", maxEntries)

// RowReader reads rows of sketches as sets, in memory that it reuses. A vector of kind Null has empty rows.
type RowReader struct {
	// Set is the last row that was read. It may view the vector's hashes.
	Set     Set
	entries []uint64
	values  []float64
}

// Read reads a row of sketches of this width. With a width of 0 it leaves out any values.
func (r *RowReader) Read(v *column.Vector, row, width int) error {
	if r.Set = (Set{Width: width}); v.Type.Kind == column.Null {
		return nil
	}
	e := &v.Entries
	start, end := int(e.Starts[row]), int(e.Ends[row])
	if e.Ranked == nil {
		r.Set.Hashes = e.Hashes[start:end]
	} else {
		r.entries = column.Resize(r.entries, end-start)
		if err := e.Ranked.ReadHashes(r.entries, start); err != nil {
			return err
		}
		r.Set.Hashes = r.entries
	}
	if last := end - start - 1; last >= 0 && r.Set.Hashes[last] >= thetaFlag {
		r.Set.setTheta(r.Set.Hashes[last] &^ thetaFlag)
		r.Set.Hashes = r.Set.Hashes[:last]
	}
	n := len(r.Set.Hashes) * width
	if n == 0 {
		return nil
	}
	r.values = column.Resize(r.values, n)
	r.Set.Values = r.values
	return e.Reals.ReadReals(r.values, column.Selection{From: start * width, To: start*width + n})
}

// EachRow visits the first n rows of sketches, as a RowReader reads them.
func EachRow(v *column.Vector, n, width int, visit func(row int, set *Set) error) error {
	var reader RowReader
	for row := range n {
		if err := reader.Read(v, row, width); err != nil {
			return err
		}
		if err := visit(row, &reader.Set); err != nil {
			return err
		}
	}
	return nil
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
