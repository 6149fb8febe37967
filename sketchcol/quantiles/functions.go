package quantiles

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
)

// maxBins limits histogram_even, whose result grows with a number rather than with the query's text.
const maxBins = 10_000

var doubleType = column.Type{Kind: column.Double}

// checkCall checks for a sketch and then this many constants.
func checkCall(args []function.Arg, constants int) error {
	if len(args) != 1+constants {
		return fmt.Errorf("takes %d arguments, not %d", 1+constants, len(args))
	}
	if constants > 0 && !args[1].Constant {
		return errors.New("needs a constant after the sketch")
	}
	if args[0].Type.Kind == column.Null {
		return nil
	}
	return checkType(args[0].Type)
}

func number(value any) (float64, error) {
	switch x := value.(type) {
	case int64:
		return float64(x), nil
	case float32:
		return float64(x), nil
	case float64:
		return x, nil
	}
	return 0, fmt.Errorf("needs a number, not %v", value)
}

// numberAfter checks a call of a sketch and a number, and returns the number.
func numberAfter(args []function.Arg) (float64, error) {
	if err := checkCall(args, 1); err != nil {
		return 0, err
	}
	return number(args[1].Value)
}

// listAfter checks a call of a sketch and a list of numbers, and returns the list.
func listAfter(args []function.Arg) ([]float64, error) {
	if err := checkCall(args, 1); err != nil {
		return nil, err
	}
	list, ok := args[1].Value.([]any)
	if !ok {
		return nil, fmt.Errorf("needs a list of numbers, not %v", args[1].Value)
	}
	numbers := make([]float64, len(list))
	for i, item := range list {
		var err error
		if numbers[i], err = number(item); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

func checkFractions(fractions ...float64) error {
	for _, fraction := range fractions {
		if !(fraction >= 0 && fraction <= 1) {
			return fmt.Errorf("a fraction is %v, but must be from 0 to 1", fraction)
		}
	}
	return nil
}

// giveNumber binds a function from a sketch to a double.
func giveNumber(compute func(Sketch) float64) *function.Bound {
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		v := out.Make(doubleType, n)
		return v, eachSketch(inputs[0], n, func(row int, s Sketch) error {
			v.Doubles[row] = compute(s)
			return nil
		})
	}
	return &function.Bound{Type: doubleType, Inputs: []function.Input{{Arg: 0}}, Apply: apply}
}

// giveList binds a function that appends a list of this many doubles for each sketch.
func giveList(length int, compute func(s Sketch, dst []float64) []float64) *function.Bound {
	apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		if uint64(n)*uint64(length) > math.MaxInt32 {
			return nil, fmt.Errorf("%d lists of %d numbers are too many for one batch", n, length)
		}
		v := out.Make(doubleType, n*length)
		v.Len, v.Offsets = n, make([]uint32, n+1)
		return v, eachSketch(inputs[0], n, func(row int, s Sketch) error {
			v.Offsets[row+1] = uint32(len(compute(s, v.Doubles[:row*length])))
			return nil
		})
	}
	return &function.Bound{Type: doubleType, Inputs: []function.Input{{Arg: 0}}, Apply: apply}
}

func defineEstimate(args []function.Arg) (*function.Bound, error) {
	if err := checkCall(args, 0); err != nil {
		return nil, err
	}
	return giveNumber(Sketch.Estimate), nil
}

func defineQuantile(args []function.Arg) (*function.Bound, error) {
	fraction, err := numberAfter(args)
	if err == nil {
		err = checkFractions(fraction)
	}
	if err != nil {
		return nil, err
	}
	return giveNumber(func(s Sketch) float64 { return s.Quantile(fraction) }), nil
}

func defineRank(args []function.Arg) (*function.Bound, error) {
	x, err := numberAfter(args)
	if err != nil {
		return nil, err
	}
	return giveNumber(func(s Sketch) float64 { return s.Rank(x) }), nil
}

func defineQuantileList(args []function.Arg) (*function.Bound, error) {
	fractions, err := listAfter(args)
	if err == nil {
		err = checkFractions(fractions...)
	}
	if err != nil {
		return nil, err
	}
	return giveList(len(fractions), func(s Sketch, dst []float64) []float64 {
		for _, fraction := range fractions {
			dst = append(dst, s.Quantile(fraction))
		}
		return dst
	}), nil
}

func overSplits(compute func(s Sketch, dst, splits []float64) []float64) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		splits, err := listAfter(args)
		if err == nil {
			err = checkSplits(splits)
		}
		if err != nil {
			return nil, err
		}
		return giveList(len(splits)+1, func(s Sketch, dst []float64) []float64 { return compute(s, dst, splits) }), nil
	}
}

func defineEvenHistogram(args []function.Arg) (*function.Bound, error) {
	bins, err := numberAfter(args)
	if err != nil {
		return nil, err
	}
	if bins < 2 || bins > maxBins || bins != math.Trunc(bins) {
		return nil, fmt.Errorf("the number of bins is %v, but must be whole, from 2 to %d", bins, maxBins)
	}
	return giveList(int(bins), func(s Sketch, dst []float64) []float64 {
		// Each split point lies where its bin's count goes, and is read just before that is written.
		splits := dst[len(dst) : len(dst)+int(bins)-1]
		s.evenSplits(splits)
		return s.appendHistogram(dst, splits)
	}), nil
}

func defineUnion(args []function.Arg) (*function.Bound, error) { return bindUnion(args, 0, 0) }

func defineSizedUnion(args []function.Arg) (*function.Bound, error) {
	if len(args) > 0 {
		if k, ok := args[0].Value.(int64); ok {
			if err := checkK(k); err != nil {
				return nil, err
			}
			return bindUnion(args, 1, int(k))
		}
	}
	return nil, errors.New("needs a whole constant, the size, before the sketches")
}

// bindUnion unites the arguments from first on, at size k or, when that is 0, at their largest.
func bindUnion(args []function.Arg, first, k int) (*function.Bound, error) {
	joint, err := family.Combine(Name, args[first:])
	if err != nil {
		return nil, err
	}
	bound := &function.Bound{Type: columnType(cmp.Or(k, joint.Size, DefaultK))}
	for i := first; i < len(args); i++ {
		bound.Inputs = append(bound.Inputs, function.Input{Arg: i})
	}
	bound.Apply = func(_ *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		return unite(bound.Type, inputs, n)
	}
	return bound, checkType(bound.Type)
}
