package registers

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/internal/ids"
)

// Source says how one argument of an aggregator becomes states.
type Source struct {
	State column.Type
	Rule  ids.Rule
	// Coupon makes a coupon from the two words of an id's hash.
	Coupon func(h1, h2 uint64) uint32
	// Decode reads the family's portable bytes.
	Decode func(data []byte) (Row, error)
	// FromSketches takes text as a sketch in base64 rather than as an id.
	FromSketches bool
}

// NewLifter returns a lifter of ids, serialised sketches and finished states.
func (s Source) NewLifter() aggregate.Lifter {
	return (&lifter{Source: s, hasher: ids.NewHasher(s.Rule, s.Coupon)}).lift
}

type lifter struct {
	Source
	hasher  *ids.Hasher[uint32]
	rows    Builder
	idsOnly []any
	states  column.Vector
}

func (l *lifter) lift(args []*column.Vector, _ int) (*column.Vector, error) {
	v := args[0]
	switch {
	case v.Type.Kind == column.Sketch:
		return l.passStates(v)
	case l.FromSketches || ids.HoldsSketches(v):
		return l.load(v)
	}
	hashed, err := l.hasher.Hash(v)
	if err != nil {
		return nil, err
	}
	return l.rows.Over(l.State, hashed), nil
}

func (l *lifter) passStates(v *column.Vector) (*column.Vector, error) {
	if _, err := family.Combine(l.State.Sketch.Family, []function.Arg{{Type: l.State}, {Type: v.Type}}); err != nil {
		return nil, err
	}
	if v.Type.Sketch.EntryBytes != 4 {
		return nil, fmt.Errorf("a %s has entries of 4 bytes, not %d", v.Type, v.Type.Sketch.EntryBytes)
	}
	l.states = *v
	l.states.Type = l.State
	l.states.Type.Sketch.Spellings |= v.Type.Sketch.Spellings
	return &l.states, nil
}

// load lifts rows of which some or all are serialised sketches.
func (l *lifter) load(v *column.Vector) (*column.Vector, error) {
	isSketch := func(row int) bool {
		if l.FromSketches {
			return true
		}
		_, isBytes := v.Any[row].([]byte)
		return isBytes
	}
	l.idsOnly = column.Resize(l.idsOnly, v.Len)
	for row := range l.idsOnly {
		if l.idsOnly[row] = nil; !isSketch(row) {
			l.idsOnly[row] = v.Any[row]
		}
	}
	hashed, err := l.hasher.Hash(&column.Vector{Type: column.Type{Kind: column.Mixed}, Len: v.Len, Any: l.idsOnly})
	if err != nil {
		return nil, err
	}
	l.rows.Reset()
	for row := range v.Len {
		sketch := Row{Coupons: hashed.Entries[hashed.Offsets[row]:hashed.Offsets[row+1]]}
		if isSketch(row) {
			if sketch, err = l.decodeRow(v, row); err != nil {
				return nil, &column.RowError{Row: row, Err: err}
			}
		}
		l.rows.appendRow(sketch)
		l.rows.EndRow()
	}
	return l.rows.Vector(l.State, hashed.Spellings)
}

func (l *lifter) decodeRow(v *column.Vector, row int) (Row, error) {
	data, err := ids.SketchBytes(v, row)
	if err != nil {
		return Row{}, err
	}
	return l.Decode(data)
}

// Builder is reusable memory for a lifter's result. Its rows are fit only for an accumulator: a
// sparse one may be unsorted, repeat coupons or be of any length, and has a gate that always passes.
type Builder struct {
	words, offsets []uint32
	gates          []byte // all liftedGate, but for the rows in denseRows
	denseRows      []int
	vector         column.Vector
}

// liftedGate is the lowest that a sparse row can have.
const liftedGate = denseGate + 1

// Reset starts a new vector, and ends the life of the one before.
func (b *Builder) Reset() { b.words, b.offsets = b.words[:0], append(b.offsets[:0], 0) }

// AppendCoupons adds to the current row.
func (b *Builder) AppendCoupons(coupons []uint32) { b.words = append(b.words, coupons...) }

// appendRow gives the current row all its content.
func (b *Builder) appendRow(r Row) {
	from := len(b.words)
	b.words = slices.Grow(b.words, r.words())[:from+r.words()]
	r.writeTo(b.words[from:])
}

// EndRow closes the current row.
func (b *Builder) EndRow() { b.offsets = append(b.offsets, uint32(len(b.words))) }

// Vector returns the rows since Reset.
func (b *Builder) Vector(t column.Type, spellings column.Spellings) (*column.Vector, error) {
	if uint64(len(b.words)) > math.MaxUint32 {
		return nil, errTooLarge
	}
	v := b.Over(t, &ids.Hashed[uint32]{Entries: b.words, Offsets: b.offsets, Spellings: spellings})
	for row := range v.Len {
		if gateOf(b.words[b.offsets[row]:b.offsets[row+1]]) == denseGate {
			b.gates[row], b.denseRows = denseGate, append(b.denseRows, row)
		}
	}
	return v, nil
}

// Over returns hashed ids as a vector, in their own memory.
func (b *Builder) Over(t column.Type, hashed *ids.Hashed[uint32]) *column.Vector {
	n := len(hashed.Offsets) - 1
	for _, row := range b.denseRows {
		b.gates[row] = liftedGate
	}
	if b.denseRows = b.denseRows[:0]; len(b.gates) < n {
		b.gates = bytes.Repeat([]byte{liftedGate}, max(n, 2*len(b.gates)))
	}
	t.Sketch.Spellings |= hashed.Spellings
	b.vector = column.Vector{Type: t, Len: n, Entries: column.Entries{Coupons: hashed.Entries, Gates: b.gates[:n]}}
	b.vector.Entries.SetOffsets(hashed.Offsets)
	return &b.vector
}
