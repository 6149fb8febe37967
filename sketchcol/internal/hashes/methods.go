package hashes

import (
	"errors"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

func (s *Scheme) methods() map[string]function.Definition {
	return map[string]function.Definition{
		"estimate":    s.defineEstimate,
		"bounds":      s.defineBounds,
		"union":       s.defineOperation(Union),
		"union_sized": s.defineSizedUnion,
		"intersect":   s.defineOperation(Intersect),
		"difference":  s.defineOperation(Difference),
	}
}

// Inputs asks for the arguments from one position up to another, as they are.
func Inputs(from, to int) []function.Input {
	var inputs []function.Input
	for arg := from; arg < to; arg++ {
		inputs = append(inputs, function.Input{Arg: arg})
	}
	return inputs
}

// WholeNumber returns the value of an argument that is a constant integer of at most 32 bits.
func WholeNumber(arg function.Arg) (int, bool) {
	n, ok := arg.Value.(int64)
	return int(n), ok && arg.Constant && n >= math.MinInt32 && n <= math.MaxInt32
}

// Lists returns n lists of width doubles each, for the caller to fill.
func Lists(out *column.Buffer, n, width int) *column.Vector {
	v := out.Make(column.Type{Kind: column.Double}, n*width)
	v.Len, v.Offsets = n, make([]uint32, n+1)
	for row := range v.Offsets {
		v.Offsets[row] = uint32(row * width)
	}
	return v
}

func (s *Scheme) defineEstimate(args []function.Arg) (*function.Bound, error) {
	if len(args) != 1 {
		return nil, errors.New("takes one sketch")
	}
	if _, err := s.JointType(args); err != nil {
		return nil, err
	}
	result := column.Type{Kind: column.Double}
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		v := out.Make(result, n)
		return v, EachRow(inputs[0], n, 0, func(row int, set *Set) error {
			v.Doubles[row] = s.Estimate(len(set.Hashes), set.Theta())
			return nil
		})
	}
	return &function.Bound{Type: result, Inputs: Inputs(0, 1), Apply: apply}, nil
}

func (s *Scheme) defineBounds(args []function.Arg) (*function.Bound, error) {
	if len(args) != 2 {
		return nil, errors.New("takes a sketch and a number of standard deviations")
	}
	if _, err := s.JointType(args[:1]); err != nil {
		return nil, err
	}
	deviations, ok := WholeNumber(args[1])
	if !ok {
		return nil, errors.New("the number of standard deviations must be the constant 1, 2 or 3")
	}
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		v := Lists(out, n, 3)
		return v, EachRow(inputs[0], n, 0, func(row int, set *Set) (err error) {
			v.Doubles[3*row] = s.Estimate(len(set.Hashes), set.Theta())
			v.Doubles[3*row+1], v.Doubles[3*row+2], err = set.Bounds(deviations)
			return err
		})
	}
	return &function.Bound{Type: column.Type{Kind: column.Double}, Inputs: Inputs(0, 1), Apply: apply}, nil
}

func (s *Scheme) defineOperation(op Operation) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		joint, err := s.JointType(args)
		if err != nil {
			return nil, err
		}
		return bindOperation(op, joint, Inputs(0, len(args))), nil
	}
}

func (s *Scheme) defineSizedUnion(args []function.Arg) (*function.Bound, error) {
	if len(args) < 2 {
		return nil, errors.New("takes a size and one or more sketches")
	}
	joint, err := s.JointType(args[1:])
	if err != nil {
		return nil, err
	}
	size, ok := args[0].Value.(int64)
	if !ok || !args[0].Constant {
		return nil, errors.New("the size must be a constant integer")
	}
	if err := s.checkSize(size); err != nil {
		return nil, err
	}
	joint.Size = int(size)
	return bindOperation(Union, joint, Inputs(1, len(args))), nil
}

func bindOperation(op Operation, t column.SketchType, inputs []function.Input) *function.Bound {
	apply := func(_ *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		var rows builder
		var scratch combiner
		rows.reset()
		readers, sets := make([]RowReader, len(inputs)), make([]Set, len(inputs))
		for row := range n {
			for i, input := range inputs {
				if err := readers[i].Read(input, row, t.Width); err != nil {
					return nil, err
				}
				sets[i] = readers[i].Set
			}
			result := scratch.combine(op, t.Size, sets)
			if err := rows.addRow(&result); err != nil {
				return nil, err
			}
		}
		return rows.finishGated(t), nil
	}
	return &function.Bound{Type: column.Type{Kind: column.Sketch, Sketch: t}, Inputs: inputs, Apply: apply}
}
