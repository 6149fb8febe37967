package catalog

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/memory"
)

// defineDecoding defines from_sketches(FAMILY, x[, SIZE]), which reads a serialised sketch in each row.
// It is the family's aggregator with a group for each row, so it trims to the size as that does.
func defineDecoding(args []function.Arg) (*function.Bound, error) {
	if len(args) < 2 || len(args) > 3 || !args[0].Constant || len(args) == 3 && !args[2].Constant {
		return nil, errors.New("takes a family's name, serialised sketches and, if wanted, a constant size")
	}
	f, err := familyNamed(fmt.Sprint(args[0].Value))
	if err != nil {
		return nil, err
	}
	call := aggregate.Call{Args: []column.Field{{Name: "the text", Type: args[1].Type}}, Options: map[string]any{"from_sketches": true}}
	if len(args) == 3 && args[2].Value != nil {
		call.Options["size"] = args[2].Value
	}
	aggregator, err := f.Aggregators[f.Name](call)
	if err != nil {
		return nil, err
	}
	apply := func(_ *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
		states, err := aggregator.NewLifter()(inputs, n)
		if err != nil {
			return nil, err
		}
		rows, each := column.Sequence(nil, n), aggregator.NewAccumulator(aggregate.Resources{Budget: &memory.Budget{}, Workers: 1})
		defer each.Release()
		if err := each.Add(aggregate.Groups{IDs: rows, Count: n}, states); err != nil {
			return nil, err
		}
		return each.Emit(rows)
	}
	return &function.Bound{Type: aggregator.State, Inputs: []function.Input{{Arg: 1}}, Lists: true, Apply: apply}, nil
}
