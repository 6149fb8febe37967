// Package groupby is the one group-by, which serves rollup, compaction, queries and partial results.
//
// [Keys] numbers the groups. A query's workers share one, so that their accumulators line up and
// merge without comparing keys. [Table] pairs one with accumulators, for a single goroutine.
package groupby

import (
	"runtime"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/intern"
	"github.com/ogham/ogham/internal/memory"
)

// Keys gives each distinct combination of key values a group id. Assigners may work at once; the
// other methods are for when they have finished.
type Keys struct {
	lock    sync.RWMutex
	columns []keyColumn
	groups  intern.Tuples
	share   memory.Share
	// everyRow makes each row a group of its own.
	everyRow bool
}

// NewKeys returns an empty set of keys. With no key columns there is always one group.
func NewKeys(kinds []column.Kind, budget *memory.Budget) *Keys {
	k := newKeys(kinds, budget)
	if len(kinds) == 0 {
		k.groups.Append(nil, 0)
	}
	return k
}

func newKeys(kinds []column.Kind, budget *memory.Budget) *Keys {
	k := &Keys{groups: intern.Tuples{Width: len(kinds)}, share: memory.Share{Budget: budget}}
	for _, kind := range kinds {
		k.columns = append(k.columns, keyColumn{values: intern.NewValues(kind), lists: intern.NewValues(column.String)})
	}
	return k
}

func (k *Keys) lockToAdd() {
	if !soon(k.lock.TryLock) {
		k.lock.Lock()
	}
}

func (k *Keys) lockToRead() {
	if !soon(k.lock.TryRLock) {
		k.lock.RLock()
	}
}

// soon retries for about as long as a batch holds the lock, since sleeping and waking would take longer.
func soon(try func() bool) bool {
	for range 1000 {
		if try() {
			return true
		}
		runtime.Gosched()
	}
	return false
}

// Len returns the number of groups.
func (k *Keys) Len() int { return k.groups.Len() }

// Release returns the keys' memory to the budget.
func (k *Keys) Release() { k.share.Release() }

// sortBytes is what Sorted needs for each group, and for each distinct value.
const sortBytes = 12

func (k *Keys) charge() error {
	n := k.groups.Bytes() + sortBytes*k.groups.Len()
	for _, c := range k.columns {
		n += c.values.Bytes() + c.lists.Bytes() + sortBytes*c.values.Len()
	}
	return k.share.Hold(n)
}

// Sorted returns the groups in the order of their keys. Groups with equal keys keep their order of arrival.
func (k *Keys) Sorted() []uint32 {
	order, next := column.Sequence(nil, k.Len()), make([]uint32, k.Len())
	ranks := make([]uint32, k.Len())
	for position := len(k.columns) - 1; position >= 0; position-- {
		c := &k.columns[position]
		rankOf := c.ranks()
		starts := make([]uint32, len(rankOf)+1)
		for group := range ranks {
			ranks[group] = rankOf[c.index(k.groups.Item(uint32(group), position))]
			starts[ranks[group]+1]++
		}
		if len(ranks) == 0 || int(starts[ranks[0]+1]) == len(ranks) {
			continue // the groups all have one value here
		}
		for rank := range rankOf {
			starts[rank+1] += starts[rank]
		}
		for _, group := range order {
			next[starts[ranks[group]]] = group
			starts[ranks[group]]++
		}
		order, next = next, order
	}
	return order
}

// Emit returns the keys of the given groups, a vector for each key column.
func (k *Keys) Emit(groups []uint32) []*column.Vector {
	vectors := make([]*column.Vector, len(k.columns))
	for position := range k.columns {
		ids := make([]uint32, len(groups))
		for i, group := range groups {
			ids[i] = k.groups.Item(group, position)
		}
		vectors[position] = k.columns[position].vector(ids)
	}
	return vectors
}
