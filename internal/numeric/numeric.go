// Package numeric holds the aggregators that are not sketches: count, sum, min, max, first, last
// and the exact distinct count. Each takes every value of a list.
package numeric

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// Aggregators holds the definitions, by name.
var Aggregators = map[string]aggregate.Definition{
	"count":          defineCount,
	"count_distinct": defineDistinct,
	"sum":            defineSum,
	"min":            func(call aggregate.Call) (*aggregate.Aggregator, error) { return defineExtreme(call, false) },
	"max":            func(call aggregate.Call) (*aggregate.Aggregator, error) { return defineExtreme(call, true) },
	"first":          func(call aggregate.Call) (*aggregate.Aggregator, error) { return defineByTime(call, false) },
	"last":           func(call aggregate.Call) (*aggregate.Aggregator, error) { return defineByTime(call, true) },
}

// kindOf returns the kind named by a call's "type" option, or else its first argument's.
func kindOf(call aggregate.Call, args int) (kind column.Kind, named bool, err error) {
	if err := call.Expect(args, args, "type"); err != nil {
		return 0, false, err
	}
	arg := call.Args[0]
	name, err := aggregate.Option(call, "type", "")
	switch {
	case err != nil:
		return 0, false, err
	case arg.Type.Kind == column.Sketch:
		return 0, false, fmt.Errorf("needs plain values, but %q is a %s", arg.Name, arg.Type)
	case name == "" && arg.Type.Kind == column.Mixed:
		return 0, false, fmt.Errorf("the type of %q is not known before rows come: name one with Typed", arg.Name)
	case name == "" && arg.Type.Kind == column.Null:
		return column.Long, false, nil
	case name == "":
		return arg.Type.Kind, false, nil
	}
	if err := kind.UnmarshalText([]byte(name)); err != nil {
		return 0, false, err
	}
	if !kind.Integral() && !kind.Real() && kind != column.String {
		return 0, false, fmt.Errorf("cannot have type %s", kind)
	}
	return kind, true, nil
}

// converting returns lifters for an aggregator whose state is its argument, as some kind.
func converting(kind column.Kind, strict bool) func() aggregate.Lifter {
	return func() aggregate.Lifter {
		var buffer column.Buffer
		return func(args []*column.Vector, _ int) (*column.Vector, error) {
			return buffer.Convert(args[0], kind, strict)
		}
	}
}

// flattener gives each value of a list its row's group.
type flattener struct {
	ids []uint32
}

func (f *flattener) flatten(groups aggregate.Groups, v *column.Vector) aggregate.Groups {
	if v.Offsets == nil || groups.IDs == nil {
		return groups
	}
	f.ids = column.Resize(f.ids, v.Values())
	for row, group := range groups.IDs {
		for i, end := v.Span(row); i < end; i++ {
			f.ids[i] = group
		}
	}
	groups.IDs = f.ids
	return groups
}

// cells is an array of states that grows with the groups, under a budget.
type cells[T any] struct {
	of    []T
	share memory.Share
}

func (c *cells[T]) grow(groups, bytesEach int) error {
	known := len(c.of)
	if groups <= known {
		return nil
	}
	if groups > cap(c.of) {
		size := max(groups, 2*cap(c.of))
		if err := c.share.Add((size - cap(c.of)) * bytesEach); err != nil {
			return err
		}
		c.of = slices.Grow(c.of[:known:known], size-known)[:known:size]
	}
	c.of = c.of[:groups]
	clear(c.of[known:])
	return nil
}

// at returns a group's state, which is zero if the array never reached it.
func (c *cells[T]) at(group uint32) (state T) {
	if int(group) < len(c.of) {
		return c.of[group]
	}
	return state
}

// Release implements aggregate.Accumulator.
func (c *cells[T]) Release() {
	c.of = nil
	c.share.Release()
}
