package expr

import (
	"errors"
	"slices"
	"sort"

	"github.com/ogham/ogham/column"
)

var (
	errTwoLists = errors.New("two arguments hold different lists in one row")
	errList     = errors.New("takes one value in a row, and not a list")
)

// pairing lines up the values of a call's inputs, so that a function of scalars can run on lists.
type pairing struct {
	offsets   []uint32 // of the result, in which no list is empty
	positions []uint32
	flat      []column.Vector
	buffers   []column.Buffer
	truths    column.Buffer
}

func (s *state) callPerValue(n *node, apply applier, rows int) (value, error) {
	p := &s.pairing
	s.origins = column.Resize(s.origins, rows)
	if err := p.measure(s.inputs, s.origins); err != nil {
		return value{}, err
	}
	p.flat, p.buffers = column.Resize(p.flat, len(s.inputs)), column.Resize(p.buffers, len(s.inputs))
	for i, input := range s.inputs {
		s.vectors[i] = p.spread(i, input.Vector)
	}
	values := int(p.offsets[rows])
	v, err := apply(&s.buffer, s.vectors, values)
	switch {
	case err != nil:
		return value{}, renumber(err, p.rowOf)
	case values == rows:
		return s.originate(n, s.retype(n, v)), nil
	case v.Offsets != nil || v.Type.Kind == column.Sketch:
		row := sort.Search(rows, func(row int) bool { return int(p.offsets[row+1]) > row+1 })
		return value{}, &column.RowError{Row: row, Err: errList}
	case v.Type.Kind == column.Bool:
		return value{Vector: anyTrue(&p.truths, v, p.offsets)}, nil
	}
	v = s.retype(n, v)
	v.Len, v.Offsets = rows, p.offsets
	return value{v, s.origins}, nil
}

// measure finds the one list, if any, that each row runs over.
func (p *pairing) measure(inputs []value, origins []int32) error {
	p.offsets = column.Resize(p.offsets, len(origins)+1)
	p.offsets[0] = 0
	for row := range origins {
		size := uint32(1)
		for _, input := range inputs {
			if input.Offsets == nil || input.Offsets[row+1]-input.Offsets[row] < 2 {
				continue
			}
			if size > 1 && origins[row] != input.origins[row] {
				return &column.RowError{Row: row, Err: errTwoLists}
			}
			size, origins[row] = input.Offsets[row+1]-input.Offsets[row], input.origins[row]
		}
		p.offsets[row+1] = p.offsets[row] + size
	}
	return nil
}

// spread returns input i with a row for each value of the result.
func (p *pairing) spread(i int, v *column.Vector) *column.Vector {
	flat, buffer := &p.flat[i], &p.buffers[i]
	*flat = v.Flat()
	values := int(p.offsets[v.Len])
	if slices.Equal(v.Offsets, p.offsets) {
		return flat
	}
	if flat.Len == 0 {
		return buffer.AllNull(v.Type, values)
	}
	p.positions = column.Resize(p.positions, values)
	for row := range v.Len {
		from, to := v.Span(row)
		at, step := uint32(min(from, flat.Len-1)), uint32(bit(to-from > 1))
		for j := p.offsets[row]; j < p.offsets[row+1]; j++ {
			p.positions[j] = at
			at += step
		}
	}
	spread := buffer.Gather(flat, p.positions)
	for row := range v.Len {
		if from, to := v.Span(row); from == to {
			for j := p.offsets[row]; j < p.offsets[row+1]; j++ {
				setNull(buffer, spread, int(j))
			}
		}
	}
	return spread
}

func (p *pairing) rowOf(position int) int {
	return sort.Search(len(p.offsets)-1, func(row int) bool { return int(p.offsets[row+1]) > position })
}

// setNull makes value i of out's own vector null.
func setNull(out *column.Buffer, v *column.Vector, i int) {
	switch v.Type.Kind {
	case column.Null:
	case column.Mixed:
		v.Any[i] = nil
	default:
		out.Nulls()[i] = true
	}
}

// anyTrue returns the three-valued "or" of each list of truths.
func anyTrue(out *column.Buffer, truths *column.Vector, offsets []uint32) *column.Vector {
	v := out.Make(column.Type{Kind: column.Bool}, len(offsets)-1)
	for row := range v.Longs {
		truth, unknown := int64(0), offsets[row] == offsets[row+1]
		for i := offsets[row]; i < offsets[row+1]; i++ {
			if truths.Nulls != nil && truths.Nulls[i] {
				unknown = true
			} else {
				truth |= truths.Longs[i]
			}
		}
		if v.Longs[row] = truth; unknown && truth == 0 {
			out.Nulls()[row] = true
		}
	}
	return v
}

// unnesting turns the []any rows of a Mixed vector into lists by offsets, as every other kind has them.
type unnesting struct {
	vector *column.Vector
}

func (u *unnesting) unnest(v *column.Vector) *column.Vector {
	isList := func(value any) bool { _, is := value.([]any); return is }
	if v.Type.Kind != column.Mixed || v.Offsets != nil || !slices.ContainsFunc(v.Any[:v.Len], isList) {
		return v
	}
	if u.vector == nil {
		u.vector = &column.Vector{Type: column.Type{Kind: column.Mixed}}
	}
	flat := u.vector
	flat.Len, flat.Any, flat.Offsets = v.Len, flat.Any[:0], append(flat.Offsets[:0], 0)
	for _, value := range v.Any[:v.Len] {
		if list, ok := value.([]any); ok {
			flat.Any = append(flat.Any, list...)
		} else {
			flat.Any = append(flat.Any, value)
		}
		flat.Offsets = append(flat.Offsets, uint32(len(flat.Any)))
	}
	return flat
}

// nest undoes unnest.
func nest(v *column.Vector) *column.Vector {
	nested := &column.Vector{Type: v.Type, Len: v.Len, Any: make([]any, v.Len)}
	for row := range nested.Any {
		nested.Any[row] = v.Value(row)
	}
	return nested
}
