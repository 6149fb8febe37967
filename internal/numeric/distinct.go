package numeric

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/intern"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

// defineDistinct defines the exact distinct count. Its state is the list of a group's distinct values.
func defineDistinct(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(1, 1); err != nil {
		return nil, err
	}
	arg := call.Args[0]
	kind := arg.Type.Kind
	switch {
	case call.Ingesting:
		return nil, fmt.Errorf("is not a metric: store an exact Theta sketch of %q, or keep it as a dimension", arg.Name)
	case kind == column.Sketch:
		return nil, fmt.Errorf("needs plain values, but %q is a %s: estimate it instead", arg.Name, arg.Type)
	case kind == column.Null:
		kind = column.Long
	}
	return &aggregate.Aggregator{
		State:     column.Type{Kind: kind},
		NewLifter: converting(kind, false),
		NewAccumulator: func(r aggregate.Resources) aggregate.Accumulator {
			a := &distinct{kind: kind, share: memory.Share{Budget: r.Budget}}
			a.Release()
			return a
		},
		Result: column.Type{Kind: column.Long},
		Finish: func(lists *column.Vector) *column.Vector {
			counts := make([]int64, lists.Len)
			for row := range counts {
				from, to := lists.Span(row)
				counts[row] = int64(to - from)
			}
			return column.Longs(counts...)
		},
	}, nil
}

// distinct holds the set of (group, value) pairs.
type distinct struct {
	flattener
	kind   column.Kind
	share  memory.Share
	values *intern.Values
	memo   intern.Memo
	pairs  pairSet
	groups int

	valueIDs, runEnds, runRows, spread []uint32
	runValues                          column.Buffer
	// lists and starts hold the value ids by group, once Emit has sorted the pairs.
	lists, starts []uint32
}

func (a *distinct) Add(groups aggregate.Groups, states *column.Vector) error {
	groups = a.flatten(groups, states)
	ends := a.runsOf(states)
	if ends != nil {
		a.runRows = column.Resize(a.runRows, len(ends))
		for run, end := range ends {
			a.runRows[run] = end - 1
		}
		states = a.runValues.Gather(states, a.runRows)
	}
	ids, known := a.memo.Recall(a.valueIDs, states)
	if a.valueIDs = ids; !known {
		if err := a.values.Add(ids, states); err != nil {
			return err
		}
		a.memo.Learn(ids, states)
	}
	if ends != nil && groups.IDs != nil {
		ids = aggregate.Groups{IDs: ids}.Spread(ends, &a.spread).IDs
	}
	a.groups = max(a.groups, groups.Count)
	groups.Count = a.groups
	a.pairs.add(groups, ids, a.values.Len())
	return a.share.Hold(a.values.Bytes() + a.pairs.bytes() + 8*a.pairs.list.Len() + 4*a.groups)
}

// runsOf returns where each run of one string ends, or nil unless the runs are long, as a leading dimension's are.
func (a *distinct) runsOf(v *column.Vector) []uint32 {
	const shortest = 4
	if v.Type.Kind != column.String || v.Offsets != nil || v.Nulls != nil || v.Len < shortest {
		return nil
	}
	a.runEnds = column.Resize(a.runEnds, v.Len)
	if ends := kernel.RunEnds(a.runEnds, v.Codes[:v.Len]); len(ends) <= v.Len/shortest {
		return ends
	}
	return nil
}

func (a *distinct) Absorb(other aggregate.Accumulator) error {
	from := other.(*distinct)
	defer from.Release()
	return from.pairs.eachBatch(func(groups, ids []uint32) error {
		return a.Add(aggregate.Groups{IDs: groups, Count: from.groups}, from.values.Vector(ids))
	})
}

func (a *distinct) Emit(groups []uint32) (*column.Vector, error) {
	if a.starts == nil {
		a.sortPairs()
	}
	var ids []uint32
	offsets := make([]uint32, 1, len(groups)+1)
	for _, group := range groups {
		if int(group) < a.groups {
			ids = append(ids, a.lists[a.starts[group]:a.starts[group+1]]...)
		}
		offsets = append(offsets, uint32(len(ids)))
	}
	v := a.values.Vector(ids)
	v.Len, v.Offsets = len(groups), offsets
	return v, nil
}

func (a *distinct) sortPairs() {
	a.lists, a.starts = make([]uint32, a.pairs.list.Len()), make([]uint32, a.groups+1)
	for pair := range uint32(a.pairs.list.Len()) {
		a.starts[a.pairs.list.Item(pair, 0)+1]++
	}
	for group := range a.groups {
		a.starts[group+1] += a.starts[group]
	}
	next := slices.Clone(a.starts)
	for pair := range uint32(a.pairs.list.Len()) {
		group := a.pairs.list.Item(pair, 0)
		a.lists[next[group]] = a.pairs.list.Item(pair, 1)
		next[group]++
	}
}

func (a *distinct) Release() {
	a.share.Release()
	*a = distinct{kind: a.kind, share: a.share, values: intern.NewValues(a.kind), pairs: newPairSet()}
}
