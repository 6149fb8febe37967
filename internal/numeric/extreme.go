package numeric

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

func defineExtreme(call aggregate.Call, greatest bool) (*aggregate.Aggregator, error) {
	kind, _, err := kindOf(call, 1)
	if err != nil {
		return nil, err
	}
	state := column.Type{Kind: kind}
	return &aggregate.Aggregator{
		State:     state,
		NewLifter: converting(kind, call.Ingesting),
		NewAccumulator: func(r aggregate.Resources) aggregate.Accumulator {
			switch {
			case kind == column.String:
				return newChoices(state, greatest, r)
			case kind.Real():
				return newExtremes(state, greatest, r, func(v *column.Vector) []float64 { return v.Doubles })
			}
			return newExtremes(state, greatest, r, func(v *column.Vector) []int64 { return v.Longs })
		},
	}, nil
}

// extreme is a least or greatest number. One NaN makes it NaN.
type extreme[T int64 | float64] struct {
	value T
	seen  bool
}

func (e *extreme[T]) add(value T, greatest bool) {
	switch {
	case !e.seen:
		e.value, e.seen = value, true
	case greatest:
		e.value = max(e.value, value)
	default:
		e.value = min(e.value, value)
	}
}

type extremes[T int64 | float64] struct {
	cells[extreme[T]]
	flattener
	state    column.Type
	greatest bool
	values   func(*column.Vector) []T
}

func newExtremes[T int64 | float64](state column.Type, greatest bool, r aggregate.Resources, values func(*column.Vector) []T) *extremes[T] {
	a := &extremes[T]{state: state, greatest: greatest, values: values}
	a.share.Budget = r.Budget
	return a
}

func (a *extremes[T]) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.grow(groups.Count, 16); err != nil {
		return err
	}
	groups = a.flatten(groups, states)
	for i, value := range a.values(states)[:states.Values()] {
		if states.Nulls == nil || !states.Nulls[i] {
			a.of[groups.Of(i)].add(value, a.greatest)
		}
	}
	return nil
}

func (a *extremes[T]) Absorb(other aggregate.Accumulator) error {
	from := other.(*extremes[T])
	if err := a.grow(len(from.of), 16); err != nil {
		return err
	}
	for group, e := range from.of {
		if e.seen {
			a.of[group].add(e.value, a.greatest)
		}
	}
	from.of = from.of[:0]
	return nil
}

func (a *extremes[T]) Emit(groups []uint32) (*column.Vector, error) {
	var out column.Buffer
	v := out.Make(a.state, len(groups))
	values := a.values(v)
	for i, group := range groups {
		e := a.at(group)
		if values[i] = e.value; !e.seen {
			out.Nulls()[i] = true
		}
	}
	return v, nil
}
