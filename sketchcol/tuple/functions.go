package tuple

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/internal/hashes"
	"github.com/ogham/ogham/sketchcol/quantiles"
)

var functions = map[string]function.Definition{
	"tuple_entries":   defineEntries,
	"tuple_means":     defineStatistic(mean),
	"tuple_variances": defineStatistic(variance),
	"tuple_sums":      defineStatistic(total),
	"tuple_t_test":    defineTTest,
	"tuple_quantiles": defineQuantiles,
}

var doubles = column.Type{Kind: column.Double}

// widthOf checks that the arguments are one tuple sketch, and returns its width.
func widthOf(args []function.Arg) (int, error) {
	if len(args) != 1 {
		return 0, errors.New("takes one tuple sketch")
	}
	t, err := scheme.JointType(args)
	return t.Width, err
}

func defineEntries(args []function.Arg) (*function.Bound, error) {
	if _, err := widthOf(args); err != nil {
		return nil, err
	}
	result := column.Type{Kind: column.Long}
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		v := out.Make(result, n)
		return v, hashes.EachRow(inputs[0], n, 0, func(row int, set *hashes.Set) error {
			v.Longs[row] = int64(len(set.Hashes))
			return nil
		})
	}
	return &function.Bound{Type: result, Inputs: hashes.Inputs(0, 1), Apply: apply}, nil
}

func defineStatistic(of statistic) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		width, err := widthOf(args)
		if err != nil {
			return nil, err
		}
		apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
			v := hashes.Lists(out, n, width)
			return v, hashes.EachRow(inputs[0], n, width, func(row int, set *hashes.Set) error {
				for value := range width {
					v.Doubles[row*width+value] = of(set, value)
				}
				return nil
			})
		}
		return &function.Bound{Type: doubles, Inputs: hashes.Inputs(0, 1), Apply: apply}, nil
	}
}

func defineTTest(args []function.Arg) (*function.Bound, error) {
	if len(args) != 2 {
		return nil, errors.New("takes two tuple sketches")
	}
	joint, err := scheme.JointType(args)
	if err != nil {
		return nil, err
	}
	width := joint.Width
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		v := hashes.Lists(out, n, width)
		var a, b hashes.RowReader
		for row := range n {
			if err := errors.Join(a.Read(inputs[0], row, width), b.Read(inputs[1], row, width)); err != nil {
				return nil, err
			}
			if err := tTest(v.Doubles[row*width:(row+1)*width], &a.Set, &b.Set); err != nil {
				return nil, err
			}
		}
		return v, nil
	}
	return &function.Bound{Type: doubles, Inputs: hashes.Inputs(0, 2), Apply: apply}, nil
}

func defineQuantiles(args []function.Arg) (*function.Bound, error) {
	if len(args) != 3 {
		return nil, errors.New("takes a tuple sketch, a column counted from 1, and k")
	}
	width, err := widthOf(args[:1])
	if err != nil {
		return nil, err
	}
	value, valueOK := hashes.WholeNumber(args[1])
	k, kOK := hashes.WholeNumber(args[2])
	switch {
	case !valueOK || !kOK:
		return nil, errors.New("the column and k must be constant integers")
	case value < 1 || value > width && args[0].Type.Kind != column.Null:
		return nil, fmt.Errorf("there is no column %d: the sketch has columns 1 to %d", value, width)
	}
	result, err := quantiles.Type(k)
	if err != nil {
		return nil, err
	}
	apply := func(_ *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		lists := make([][]float64, n)
		var all []float64
		err := hashes.EachRow(inputs[0], n, width, func(row int, set *hashes.Set) error {
			from := len(all)
			for i := value - 1; i < len(set.Values); i += width {
				all = append(all, set.Values[i])
			}
			lists[row] = all[from:]
			return nil
		})
		if err != nil {
			return nil, err
		}
		return quantiles.FromValues(k, lists)
	}
	return &function.Bound{Type: result, Inputs: hashes.Inputs(0, 1), Apply: apply}, nil
}
