package hll

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// jointType returns the type that the sketches among the arguments share.
func jointType(sketches []function.Arg) (column.Type, error) {
	return registers.JointType(sketches, columnType(DefaultLgK, HLL4), checkType)
}

// sketchAndLiteral checks the arguments of a function of one sketch and one constant.
func sketchAndLiteral[T int64 | string](args []function.Arg, meaning string) (t column.Type, literal T, err error) {
	if len(args) != 2 {
		return t, literal, fmt.Errorf("takes a sketch and %s, not %d arguments", meaning, len(args))
	}
	literal, ok := args[1].Value.(T)
	if !ok || !args[1].Constant {
		return t, literal, fmt.Errorf("needs %s as a constant after the sketch", meaning)
	}
	t, err = jointType(args[:1])
	return t, literal, err
}

func defineEstimate(args []function.Arg) (*function.Bound, error) {
	if _, err := jointType(args); err != nil {
		return nil, err
	}
	return registers.Estimate(args, estimateOf)
}

func defineBounds(args []function.Arg) (*function.Bound, error) {
	_, deviations, err := sketchAndLiteral[int64](args, "a whole number of standard deviations")
	if err == nil {
		err = checkDeviations(deviations)
	}
	if err != nil {
		return nil, err
	}
	doubles := column.Type{Kind: column.Double}
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		lists := out.Make(doubles, 3*n)
		lists.Len, lists.Offsets = n, make([]uint32, n+1)
		return lists, registers.EachRow(inputs[0], n, func(i int, row registers.Row) error {
			bounds, err := boundsOf(row, deviations)
			copy(lists.Doubles[3*i:], bounds[:])
			lists.Offsets[i+1] = uint32(3 * (i + 1))
			return err
		})
	}
	return &function.Bound{Type: doubles, Inputs: []function.Input{{Arg: 0}}, Apply: apply}, nil
}

func defineUnion(args []function.Arg) (*function.Bound, error) {
	t, err := jointType(args)
	if err != nil {
		return nil, err
	}
	return registers.Union(t, 0, len(args)), nil
}

func defineSizedUnion(args []function.Arg) (*function.Bound, error) {
	if len(args) == 0 || !args[0].Constant || column.KindOf(args[0].Value) != column.Long {
		return nil, errors.New("needs a size, as a whole constant, before the sketches")
	}
	lgK := args[0].Value.(int64)
	if err := checkLgK(lgK); err != nil {
		return nil, err
	}
	t, err := jointType(args[1:])
	if err != nil {
		return nil, err
	}
	t.Sketch.Size = int(lgK)
	return registers.Union(t, 1, len(args)), nil
}

// defineFormat changes the format that a sketch is exported in, which is a matter of its type alone.
func defineFormat(args []function.Arg) (*function.Bound, error) {
	t, format, err := sketchAndLiteral[string](args, "a format")
	if err == nil {
		err = checkFormat(Format(format))
	}
	if err != nil {
		return nil, err
	}
	t.Sketch.Format = format
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		if inputs[0].Type.Kind == column.Null {
			return out.AllNull(t, n), nil
		}
		return &column.Vector{Type: t, Len: n, Entries: inputs[0].Entries}, nil
	}
	return &function.Bound{Type: t, Inputs: []function.Input{{Arg: 0}}, Apply: apply}, nil
}
