package registers

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/memory"
)

// JointType returns the type of a union of the arguments, which is empty's when they are all null.
func JointType(sketches []function.Arg, empty column.Type, check func(column.Type) error) (column.Type, error) {
	if len(sketches) == 0 {
		return empty, errors.New("needs a sketch")
	}
	joint, err := family.Combine(empty.Sketch.Family, sketches)
	if err != nil || joint.Family == "" {
		return empty, err
	}
	t := column.Type{Kind: column.Sketch, Sketch: joint}
	return t, check(t)
}

// Estimate returns the function that applies a family's estimator to its one argument.
func Estimate(args []function.Arg, estimator func(Row) (float64, error)) (*function.Bound, error) {
	if len(args) != 1 {
		return nil, fmt.Errorf("takes one sketch, not %d arguments", len(args))
	}
	doubles := column.Type{Kind: column.Double}
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		estimates := out.Make(doubles, n)
		return estimates, EachRow(inputs[0], n, func(i int, row Row) (err error) {
			estimates.Doubles[i], err = estimator(row)
			return err
		})
	}
	return &function.Bound{Type: doubles, Inputs: []function.Input{{Arg: 0}}, Apply: apply}, nil
}

// EachRow visits the first n rows, and returns the first failure as a *column.RowError.
func EachRow(v *column.Vector, n int, visit func(i int, row Row) error) error {
	for i := range n {
		row, err := rowAt(v, i)
		if err == nil {
			err = visit(i, row)
		}
		if err != nil {
			return &column.RowError{Row: i, Column: v.Type.Sketch.Origin, Err: err}
		}
	}
	return nil
}

// Union returns the function that merges, row by row, its arguments from first up to end.
func Union(result column.Type, first, end int) *function.Bound {
	bound := &function.Bound{Type: result}
	for arg := first; arg < end; arg++ {
		bound.Inputs = append(bound.Inputs, function.Input{Arg: arg})
	}
	bound.Apply = func(_ *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		merged := newAccumulator(result, aggregate.Resources{Budget: new(memory.Budget)})
		defer merged.Release()
		rows := aggregate.Groups{IDs: column.Sequence(nil, n), Count: n}
		for _, input := range inputs {
			if input.Type.Kind == column.Null {
				continue
			}
			if err := merged.Add(rows, input); err != nil {
				return nil, err
			}
		}
		return merged.Emit(rows.IDs)
	}
	return bound
}
