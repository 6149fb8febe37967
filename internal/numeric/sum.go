package numeric

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

func defineSum(call aggregate.Call) (*aggregate.Aggregator, error) {
	kind, named, err := kindOf(call, 1)
	switch {
	case err != nil:
		return nil, err
	case !named && kind.Integral():
		kind = column.Long
	case !named:
		kind = column.Double
	case kind != column.Long && !kind.Real():
		return nil, fmt.Errorf("cannot have type %s", kind)
	}
	return &aggregate.Aggregator{
		State:     column.Type{Kind: kind},
		NewLifter: converting(kind, call.Ingesting),
		Ordered:   kind.Real(),
		NewAccumulator: func(r aggregate.Resources) aggregate.Accumulator {
			if kind.Real() {
				sums := &realSums{kind: kind}
				sums.share.Budget = r.Budget
				return sums
			}
			sums := &longSums{name: call.Args[0].Name}
			sums.share.Budget = r.Budget
			return sums
		},
	}, nil
}

// ErrOverflow is what errors.Is finds when a sum of longs does not fit one.
var ErrOverflow = errors.New("overflows a long")

// longSum counts its wraps, so that whether it overflows does not depend on the order of its values.
type longSum struct {
	total int64
	wraps int32
	seen  bool
}

func (s *longSum) add(value int64) {
	total := s.total + value
	if (total^s.total)&(total^value) < 0 {
		s.wraps += int32(value>>63) | 1
	}
	s.total, s.seen = total, true
}

// addAll adds values that are all ones, or else may be any.
func (s *longSum) addAll(values []int64, ones bool) {
	if len(values) == 0 {
		return
	}
	if ones {
		s.add(int64(len(values)))
		return
	}
	if total, small := kernel.SumIfSmall(values); small {
		s.add(total)
		return
	}
	for _, value := range values {
		s.add(value)
	}
}

func (s *longSum) merge(other longSum) {
	if other.seen {
		s.add(other.total)
		s.wraps += other.wraps
	}
}

type longSums struct {
	cells[longSum]
	flattener
	name          string
	zeroWhenEmpty bool
	totals        []int64
	spread        []uint32
}

func (a *longSums) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.grow(groups.Count, 16); err != nil {
		return err
	}
	groups = a.flatten(groups, states)
	sums, values := a.of, states.Longs[:states.Values()]
	switch {
	case states.Nulls != nil:
		for i, value := range values {
			if !states.Nulls[i] {
				sums[groups.Of(i)].add(value)
			}
		}
	case groups.IDs == nil:
		sums[groups.Only].addAll(values, isSharedOnes(values))
	default:
		for i, group := range groups.IDs[:len(values)] {
			sums[group].add(values[i])
		}
	}
	return nil
}

// AddRuns implements aggregate.RunAdder.
func (a *longSums) AddRuns(groups aggregate.Groups, ends []uint32, states *column.Vector) error {
	if states.Nulls != nil || states.Offsets != nil {
		return a.Add(groups.Spread(ends, &a.spread), states)
	}
	if err := a.grow(groups.Count, 16); err != nil {
		return err
	}
	values := states.Longs[:states.Len]
	a.totals = column.Resize(a.totals, len(ends))
	switch {
	case isSharedOnes(values):
		from := uint32(0)
		for run, to := range ends {
			a.totals[run], from = int64(to-from), to
		}
	case !kernel.SumRunsIfSmall(a.totals, values, ends):
		return a.Add(groups.Spread(ends, &a.spread), states)
	}
	for run, total := range a.totals {
		a.of[groups.Of(run)].add(total)
	}
	return nil
}

func (a *longSums) Absorb(other aggregate.Accumulator) error {
	from := other.(*longSums)
	if err := a.grow(len(from.of), 16); err != nil {
		return err
	}
	for group, sum := range from.of {
		a.of[group].merge(sum)
	}
	from.of = from.of[:0]
	return nil
}

func (a *longSums) Emit(groups []uint32) (*column.Vector, error) {
	var out column.Buffer
	v := out.Make(column.Type{Kind: column.Long}, len(groups))
	for i, group := range groups {
		sum := a.at(group)
		if sum.wraps != 0 {
			return nil, fmt.Errorf("the sum of %q %w: sum it as doubles", a.name, ErrOverflow)
		}
		if v.Longs[i] = sum.total; !sum.seen && !a.zeroWhenEmpty {
			out.Nulls()[i] = true
		}
	}
	return v, nil
}

type realSum struct {
	total float64
	seen  bool
}

func (s *realSum) add(value float64) { s.total, s.seen = s.total+value, true }

// realSums adds in doubles, and narrows a float's sum only when emitting it.
type realSums struct {
	cells[realSum]
	flattener
	kind column.Kind
}

func (a *realSums) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.grow(groups.Count, 16); err != nil {
		return err
	}
	groups = a.flatten(groups, states)
	sums, values := a.of, states.Doubles[:states.Values()]
	switch {
	case states.Nulls != nil:
		for i, value := range values {
			if !states.Nulls[i] {
				sums[groups.Of(i)].add(value)
			}
		}
	case groups.IDs != nil:
		for i, group := range groups.IDs[:len(values)] {
			sums[group].add(values[i])
		}
	default:
		sum := sums[groups.Only]
		for _, value := range values {
			sum.add(value)
		}
		sums[groups.Only] = sum
	}
	return nil
}

func (a *realSums) Absorb(other aggregate.Accumulator) error {
	from := other.(*realSums)
	if err := a.grow(len(from.of), 16); err != nil {
		return err
	}
	for group, sum := range from.of {
		if sum.seen {
			a.of[group].add(sum.total)
		}
	}
	from.of = from.of[:0]
	return nil
}

func (a *realSums) Emit(groups []uint32) (*column.Vector, error) {
	var out column.Buffer
	v := out.Make(column.Type{Kind: a.kind}, len(groups))
	for i, group := range groups {
		sum := a.at(group)
		if v.Doubles[i] = sum.total; a.kind == column.Float {
			v.Doubles[i] = float64(float32(sum.total))
		}
		if !sum.seen {
			out.Nulls()[i] = true
		}
	}
	return v, nil
}
