package expr

import "github.com/ogham/ogham/column"

// A guard says which rows reach which inputs of a call. Given an input and the open
// rows, it returns those that stay open, in open's memory, and for a condition those that go to
// the next input instead, in taken's.
type guard func(v *column.Vector, open, taken []uint32) (stillOpen, nowTaken []uint32)

var guards = map[string]guard{"and": untilTruth(0), "or": untilTruth(1), "coalesce": untilValue, "case": untilCondition}

func untilTruth(decisive int64) guard {
	return func(v *column.Vector, open, taken []uint32) ([]uint32, []uint32) {
		kept := 0
		for _, row := range open {
			undecided := (v.Longs[row] ^ decisive) & 1
			if v.Nulls != nil {
				undecided |= bit(v.Nulls[row])
			}
			open[kept] = row
			kept += int(undecided)
		}
		return open[:kept], taken
	}
}

func untilValue(v *column.Vector, open, taken []uint32) ([]uint32, []uint32) {
	kept := open[:0]
	for _, row := range open {
		from, to := v.Span(int(row))
		null := from == to
		for i := from; i < to && !null; i++ {
			null = v.IsNull(i)
		}
		if null {
			kept = append(kept, row)
		}
	}
	return kept, taken
}

func untilCondition(v *column.Vector, open, taken []uint32) ([]uint32, []uint32) {
	taken = column.Resize(taken, len(open))
	kept := 0
	for i, row := range open {
		open[kept], taken[i-kept] = row, row
		kept += int(truthAt(v, int(row)) ^ 1)
	}
	return open[:kept], taken[:len(open)-kept]
}

// truthAt returns 1 if a row of a Bool vector is true and else 0, so that loops need no branch on it.
func truthAt(v *column.Vector, i int) int64 {
	if v.Nulls == nil {
		return v.Longs[i] & 1
	}
	return v.Longs[i] & 1 &^ bit(v.Nulls[i])
}

// evalGuarded evaluates each input for the rows that reach it. Its other rows hold anything but a list.
func (f *frame) evalGuarded(n *node, s *state) (err error) {
	s.branches = column.Resize(s.branches, len(n.inputs))
	s.rows = column.Sequence(s.rows, f.len)
	open, last := s.rows, len(n.inputs)-1
	for i := 0; i <= last; i++ {
		if s.inputs[i], err = s.branches[i].eval(f, n.inputs[i], open); err != nil || i == last {
			return err
		}
		open, s.taken = n.guard(s.inputs[i].Vector, open, s.taken[:0])
		if n.name == "case" {
			i++
			if s.inputs[i], err = s.branches[i].eval(f, n.inputs[i], s.taken); err != nil {
				return err
			}
		}
	}
	return nil
}

// inheritOrigins names each list after the one input that has it.
func (s *state) inheritOrigins() {
	for _, input := range s.inputs {
		for row := 0; input.Offsets != nil && row < input.Len; row++ {
			if from, to := input.Span(row); to-from > 1 {
				s.origins[row] = input.origins[row]
			}
		}
	}
}

// branch evaluates one input for some of a frame's rows.
type branch struct {
	frame frame
	// failed says that the input has raised an error for all rows, so trying that again is a waste.
	failed bool

	buffer    column.Buffer
	header    column.Vector
	positions []uint32
	origins   []int32
}

func (b *branch) eval(f *frame, n *node, rows []uint32) (value, error) {
	switch {
	case len(rows) == f.len:
		return f.eval(n)
	case len(rows) == 0:
		return value{Vector: b.buffer.AllNull(n.Type, f.len)}, nil
	}
	// Unless few rows are left, computing all is cheaper than picking some, and other expressions can
	// share the result. Only the outermost frame gambles so, or an error would double the work at each level.
	if f.has(n) || f.parent == nil && !b.failed && 4*len(rows) >= f.len {
		whole, err := f.eval(n)
		if err == nil && whole.Offsets == nil {
			return whole, nil
		}
		b.failed = err != nil
	}
	b.frame.parent, b.frame.rows, b.frame.memos = f, rows, f.memos
	b.frame.start(nil, len(rows))
	some, err := b.frame.eval(n)
	if err != nil {
		return value{}, renumber(err, func(i int) int { return int(rows[i]) })
	}
	if some.Offsets != nil {
		return b.scatterLists(some, rows, f.len), nil
	}
	b.positions = column.Resize(b.positions, f.len)
	clear(b.positions)
	for i, row := range rows {
		b.positions[row] = uint32(i)
	}
	return value{Vector: b.buffer.Gather(some.Vector, b.positions)}, nil
}

// scatterLists puts lists back in their rows, with empty ones between.
func (b *branch) scatterLists(some value, rows []uint32, total int) value {
	b.positions, b.origins = column.Resize(b.positions, total+1), column.Resize(b.origins, total)
	next := 0
	for row := range b.positions {
		b.positions[row] = some.Offsets[next]
		if next < len(rows) && int(rows[next]) == row {
			b.origins[row] = some.origins[next]
			next++
		}
	}
	b.header = *some.Vector
	b.header.Len, b.header.Offsets = total, b.positions
	return value{&b.header, b.origins}
}
