package groupby

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// Table merges rows of keys and states into groups, for one goroutine at a time.
type Table struct {
	keys         *Keys
	assigner     *Assigner
	accumulators []aggregate.Accumulator
	expected     int
}

// NewTable returns an empty table. Without rollup each row is a group of its own.
func NewTable(keyKinds []column.Kind, aggregators []*aggregate.Aggregator, resources aggregate.Resources, rollup bool) *Table {
	t := &Table{}
	if rollup {
		t.keys = NewKeys(keyKinds, resources.Budget)
	} else {
		t.keys = newKeys(keyKinds, resources.Budget)
		t.keys.everyRow = true
	}
	t.assigner = t.keys.NewAssigner()
	t.assigner.alone = true
	for _, aggregator := range aggregators {
		t.accumulators = append(t.accumulators, aggregator.NewAccumulator(resources))
	}
	return t
}

// Expect makes an empty table take the memory for this many groups at once, rather than by doubling.
func (t *Table) Expect(groups int) {
	if t.expected = groups; !t.keys.everyRow {
		t.keys.groups.Reserve(groups)
	}
}

// Add merges n rows in. A list is one key, whole.
func (t *Table) Add(keys, states []*column.Vector, n int) error {
	if n == 0 {
		return nil
	}
	groups, err := t.assigner.Assign(keys, n)
	if err != nil {
		return err
	}
	groups.Count = max(groups.Count, t.expected)
	for i, accumulator := range t.accumulators {
		if err := accumulator.Add(groups, states[i]); err != nil {
			return err
		}
	}
	return nil
}

// Len returns the number of groups.
func (t *Table) Len() int { return t.keys.Len() }

// Sorted returns the groups in the order of their keys, and in order of arrival where those tie.
func (t *Table) Sorted() []uint32 { return t.keys.Sorted() }

// Emit returns the keys and states of the given groups. It may be called again, but Add may not follow it.
func (t *Table) Emit(groups []uint32) (keys, states []*column.Vector, err error) {
	states = make([]*column.Vector, len(t.accumulators))
	for i, accumulator := range t.accumulators {
		if states[i], err = accumulator.Emit(groups); err != nil {
			return nil, nil, err
		}
	}
	return t.keys.Emit(groups), states, nil
}

// Release returns the table's memory to its budget. What it emitted stays valid.
func (t *Table) Release() {
	t.keys.Release()
	for _, accumulator := range t.accumulators {
		accumulator.Release()
	}
}
