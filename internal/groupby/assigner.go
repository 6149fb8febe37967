package groupby

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/intern"
)

// Assigner finds the groups of batches of rows, for one goroutine.
type Assigner struct {
	keys  *Keys
	count int // groups seen so far
	// alone says that no other assigner shares the keys, so it does not pay to look before adding.
	alone bool

	memos    []intern.Memo
	valueIDs [][]uint32
	rowIDs   [][]uint32
	groups   []uint32
	spread   []uint32

	dense denseCache
	runs  numberRuns
}

// NewAssigner returns an assigner into k.
func (k *Keys) NewAssigner() *Assigner {
	n := len(k.columns)
	return &Assigner{keys: k, memos: make([]intern.Memo, n), valueIDs: make([][]uint32, n), rowIDs: make([][]uint32, n)}
}

// Assign returns the groups of n rows, valid until the next call. A key vector of one row stands for
// all n. A list is one key, whole.
func (a *Assigner) Assign(keys []*column.Vector, n int) (aggregate.Groups, error) {
	groups, ends, err := a.AssignRuns(keys, n)
	if ends != nil && err == nil {
		groups = groups.Spread(ends, &a.spread)
	}
	return groups, err
}

// AssignRuns is Assign, but where rows come in runs of equal keys it returns a group for each run, and
// the row before which each ends. Otherwise ends is nil.
func (a *Assigner) AssignRuns(keys []*column.Vector, n int) (groups aggregate.Groups, ends []uint32, err error) {
	constant := !a.keys.everyRow
	for _, v := range keys {
		constant = constant && v.Len == 1
	}
	switch {
	case constant && len(keys) == 0:
		return aggregate.Groups{Count: 1}, nil, nil
	case constant && n > 0:
		ids, err := a.lookUp(keys, 1)
		if err != nil {
			return groups, nil, err
		}
		groups.Only = ids[0]
	case !a.keys.everyRow && a.dense.fit(keys):
		groups.IDs, ends, err = a.assignDense(keys, n)
	case !a.keys.everyRow && a.runs.find(keys):
		ends = a.runs.ends
		groups.IDs, err = a.lookUp(a.runs.key[:], len(ends))
	default:
		groups.IDs, err = a.lookUp(keys, n)
	}
	groups.Count = a.count
	return groups, ends, err
}

// Find is Assign for keys that hold no lists, but adds no group: a row that has none gets intern.Missing.
func (a *Assigner) Find(keys []*column.Vector, n int) []uint32 {
	for position, v := range keys {
		ids := column.Resize(a.valueIDs[position], v.Len)
		intern.Forget(ids)
		a.findValues(position, ids, v)
		a.setRowIDs(position, ids, n)
	}
	a.groups = column.Resize(a.groups, n)
	a.findGroups()
	return a.groups
}

// setRowIDs repeats the id of a constant key for each of n rows.
func (a *Assigner) setRowIDs(position int, ids []uint32, n int) {
	for len(ids) < n {
		ids = append(ids, ids[0])
		a.valueIDs[position] = ids
	}
	a.rowIDs[position] = ids
}

// lookUp finds groups by hashing: each key's values to ids, and then the ids to a group.
func (a *Assigner) lookUp(keys []*column.Vector, n int) ([]uint32, error) {
	for position, v := range keys {
		ids, err := a.identify(position, v)
		if err != nil {
			return nil, err
		}
		a.setRowIDs(position, ids, n)
	}
	k := a.keys
	a.groups = column.Resize(a.groups, n)
	if a.alone {
		intern.Forget(a.groups)
	} else if a.findGroups() {
		return a.groups, nil
	}
	k.lockToAdd()
	defer k.lock.Unlock()
	if k.everyRow {
		for row := range a.groups {
			a.groups[row] = k.groups.Append(a.rowIDs, row)
		}
	} else {
		k.groups.Add(a.groups, a.rowIDs)
	}
	a.count = k.groups.Len()
	return a.groups, k.charge()
}

func (a *Assigner) findGroups() bool {
	a.keys.lockToRead()
	defer a.keys.lock.RUnlock()
	a.count = a.keys.groups.Len()
	return a.keys.groups.Find(a.groups, a.rowIDs)
}

// identify returns the id of each row of one key. Locks are released by defer, since reading a
// mapped dictionary can fault.
func (a *Assigner) identify(position int, v *column.Vector) ([]uint32, error) {
	memo := &a.memos[position]
	ids, known := memo.Recall(a.valueIDs[position], v)
	a.valueIDs[position] = ids
	if !known {
		if a.alone || !a.findValues(position, ids, v) {
			if err := a.addValues(position, ids, v); err != nil {
				return nil, err
			}
		}
		memo.Learn(ids, v)
	}
	if v.Offsets == nil {
		return ids, nil
	}
	a.keys.lockToAdd()
	defer a.keys.lock.Unlock()
	return a.keys.columns[position].addLists(v, ids)
}

func (a *Assigner) findValues(position int, ids []uint32, v *column.Vector) bool {
	a.keys.lockToRead()
	defer a.keys.lock.RUnlock()
	return a.keys.columns[position].values.Find(ids, v)
}

func (a *Assigner) addValues(position int, ids []uint32, v *column.Vector) error {
	a.keys.lockToAdd()
	defer a.keys.lock.Unlock()
	return a.keys.columns[position].values.Add(ids, v)
}
