package expr

import (
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/kernel"
)

// commonKind returns the kind in which values of these kinds meet.
func commonKind(kinds []column.Kind) column.Kind {
	kinds = slices.Compact(slices.DeleteFunc(slices.Clone(kinds), func(k column.Kind) bool { return k == column.Null }))
	real := slices.ContainsFunc(kinds, column.Kind.Real)
	switch {
	case len(kinds) == 0:
		return column.Null
	case len(kinds) == 1:
		return kinds[0]
	case slices.Contains(kinds, column.Mixed):
		return column.Mixed
	case slices.Contains(kinds, column.Time) && !real:
		return column.Time
	case slices.Contains(kinds, column.String):
		return column.String
	case real:
		return column.Double
	}
	return column.Long
}

func (c *call) kinds() []column.Kind {
	kinds := make([]column.Kind, len(c.args))
	for i := range kinds {
		kinds[i] = c.kind(i)
	}
	return kinds
}

// noInput is the choice that gives null.
const noInput = math.MaxUint32

// choose binds a function that gives each row the value of one input, which pick names.
func (c *call) choose(kind column.Kind, pick func(picks []uint32, in vectors), kinds ...column.Kind) *function.Bound {
	return c.bind(kind, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		s.picks = column.Resize(s.picks, n+len(in))
		pick(s.picks[:n], in)
		return assemble(out, kind, in, s.picks[:n], s.picks[n:])
	}, kinds...)
}

func bindCase(c *call) *function.Bound {
	last := len(c.args) - 1
	isCondition := func(i int) bool { return i%2 == 0 && i < last }
	kinds := c.kinds()
	for i := 0; isCondition(i); i += 2 {
		kinds[i] = column.Null
	}
	kind := commonKind(kinds)
	kinds = c.all(kind)
	for i := 0; isCondition(i); i += 2 {
		kinds[i] = column.Bool
	}
	otherwise := uint32(noInput)
	if last%2 == 0 {
		otherwise = uint32(last)
	}
	bound := c.choose(kind, func(picks []uint32, in vectors) {
		kernel.Fill(picks, otherwise)
		for i := (last - 1) &^ 1; i >= 0; i -= 2 {
			for row, pick := range picks {
				picks[row] ^= (pick ^ uint32(i+1)) & uint32(-truthAt(in[i], row))
			}
		}
	}, kinds...)
	bound.Lists = true
	return bound
}

func bindCoalesce(c *call) *function.Bound {
	kind := commonKind(c.kinds())
	return c.choose(kind, func(picks []uint32, in vectors) {
		for row := range picks {
			i := 0
			for i < len(in)-1 && in[i].IsNull(row) {
				i++
			}
			picks[row] = uint32(i)
		}
	}, c.all(kind)...)
}

func bindNullIf(c *call) *function.Bound {
	read := c.operands()
	return c.choose(c.kind(0), func(picks []uint32, in vectors) {
		for row := range picks {
			if same, _ := equalCells(read(in[0], row, in[1], row)); same {
				picks[row] = noInput
			} else {
				picks[row] = 0
			}
		}
	}, asIs, asIs)
}

func extreme(better relation) function.Definition {
	pick := func(picks []uint32, in vectors) {
		for row := range picks {
			var best cell
			picks[row] = noInput
			for i, input := range in {
				x := cellAt(input, row)
				if !x.isNull() && (best.isNull() || better.holds(rank(x, best)) != 0) {
					best, picks[row] = x, uint32(i)
				}
			}
		}
	}
	return define(1, many, func(c *call) *function.Bound {
		kind := commonKind(c.kinds())
		return c.choose(kind, pick, c.all(kind)...)
	})
}

// rank orders two cells that are not null. Text that is no number is above every number.
func rank(a, b cell) int {
	if order, known := compareCells(a, b); known {
		return order
	}
	return int(bit(a.kind == column.String) - bit(b.kind == column.String))
}
