package hyperunique

import (
	"errors"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// cardinalityLifter lifts several fields at once: each of their values as an id, or each row as one.
type cardinalityLifter struct {
	state column.Type
	// lone takes a field that is alone, or that holds sketches.
	lone    aggregate.Lifter
	byRow   *rowHasher
	byValue []*ids.Hasher[uint32]
	hashed  []*ids.Hashed[uint32]
	rows    registers.Builder
}

func newCardinalityLifter(source registers.Source, fields int, byRow bool) aggregate.Lifter {
	l := &cardinalityLifter{state: source.State, lone: source.NewLifter()}
	if byRow {
		l.byRow = &rowHasher{rule: source.Rule}
		return l.lift
	}
	for range fields {
		l.byValue = append(l.byValue, ids.NewHasher(source.Rule, couponOf))
	}
	l.hashed = make([]*ids.Hashed[uint32], fields)
	return l.lift
}

func (l *cardinalityLifter) lift(args []*column.Vector, n int) (*column.Vector, error) {
	switch {
	case slices.ContainsFunc(args, holdsSketches):
		if slices.ContainsFunc(args[1:], func(v *column.Vector) bool { return v.Type.Kind != column.Null }) ||
			l.byRow != nil && slices.ContainsFunc(args[0].Any, isID) {
			return nil, errors.New("cardinality cannot take sketches and ids together")
		}
		return l.lone(args[:1], n)
	case l.byRow != nil:
		return l.rows.Over(l.state, l.byRow.hash(args, n)), nil
	case len(args) == 1:
		return l.lone(args, n)
	}
	return l.liftValues(args, n)
}

func holdsSketches(v *column.Vector) bool {
	return v.Type.Kind == column.Sketch || ids.HoldsSketches(v)
}

func isID(value any) bool {
	_, isBytes := value.([]byte)
	return value != nil && !isBytes
}

func (l *cardinalityLifter) liftValues(args []*column.Vector, n int) (_ *column.Vector, err error) {
	var spellings column.Spellings
	for i, v := range args {
		if l.hashed[i], err = l.byValue[i].Hash(v); err != nil {
			return nil, err
		}
		spellings |= l.hashed[i].Spellings
	}
	l.rows.Reset()
	for row := range n {
		for _, field := range l.hashed {
			l.rows.AppendCoupons(field.Entries[field.Offsets[row]:field.Offsets[row+1]])
		}
		l.rows.EndRow()
	}
	return l.rows.Vector(l.state, spellings)
}
