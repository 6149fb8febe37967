package registers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/sketchcol/internal/rollup"
)

// Type returns the type of a family's column of a size.
func Type(family string, lgK int) column.Type {
	return column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: family, Size: lgK, EntryBytes: 4}}
}

// StateType returns the type of a call's states. built is the type that it would build from ids;
// a sketch column keeps its own, once the family's check has passed it.
func StateType(call aggregate.Call, built column.Type, check func(column.Type) error) (column.Type, error) {
	state, nothing := built, true
	for _, arg := range call.Args {
		nothing = nothing && arg.Type.Kind == column.Null
		if arg.Type.Kind != column.Sketch {
			continue
		}
		if err := check(arg.Type); err != nil {
			return state, fmt.Errorf("column %q: %w", arg.Name, err)
		}
		if len(call.Args) > 1 {
			return state, fmt.Errorf("column %q holds sketches, which cannot be counted together with other columns", arg.Name)
		}
		state = arg.Type
	}
	if _, declared := call.Options["hashing"]; declared {
		state.Sketch.Hashing = cmp.Or(state.Sketch.Hashing, built.Sketch.Hashing)
		if state.Sketch.Hashing != built.Sketch.Hashing {
			return state, fmt.Errorf("column %q hashes ids as %s, not as %s", call.Args[0].Name, state.Sketch.Hashing, built.Sketch.Hashing)
		}
	} else if nothing && !call.Ingesting {
		state.Sketch.Hashing = column.HashUnknown // empty sketches combine with any
	}
	state.Sketch.Origin = cmp.Or(call.Args[0].Name, state.Sketch.Origin)
	return state, nil
}

// NewAggregator returns the aggregator that merges the states of newLifter's lifters. It may skip
// rows by their gates when its only argument is a sketch column.
func NewAggregator(call aggregate.Call, state column.Type, newLifter func() aggregate.Lifter) *aggregate.Aggregator {
	aggregator := &aggregate.Aggregator{
		State: state, Result: state, NewLifter: newLifter,
		NewAccumulator: func(resources aggregate.Resources) aggregate.Accumulator { return newAccumulator(state, resources) },
	}
	if len(call.Args) == 1 && call.Args[0].Type.Kind == column.Sketch {
		aggregator.Guesser, aggregator.Joins = guesser{lgK: state.Sketch.Size}, true
	} else {
		aggregator.NewAccumulator = rollupLayout(state, aggregator.NewAccumulator).Accumulator
	}
	return aggregator
}

func rollupLayout(state column.Type, newAccumulator func(aggregate.Resources) aggregate.Accumulator) *rollup.Layout[uint32] {
	return &rollup.Layout[uint32]{
		NewAccumulator: newAccumulator,
		Entries:        func(v *column.Vector) []uint32 { return v.Entries.Coupons },
		Vector: func(words, offsets []uint32) *column.Vector {
			return &column.Vector{Type: state, Len: len(offsets) - 1, Entries: layOut(words, offsets)}
		},
		Tidy: func(coupons []uint32) []uint32 {
			finishSorting(coupons)
			return slices.Compact(coupons)
		},
		MostTidied: min(SparseLimit(state.Sketch.Size), rollup.ShortRun),
	}
}
