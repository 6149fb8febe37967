package writer

import (
	"sort"

	"github.com/ogham/ogham/column"
)

// rows is what a table takes and emits. The first key is always a time: the row's own, or its
// partition's start when dimensions lead.
type rows struct {
	keys, states []*column.Vector
	n            int
}

func (r rows) times() []int64 { return r.keys[0].Longs[:r.n] }

// slice returns a view of a range of rows.
func (r rows) slice(from, to int) rows {
	if to-from == r.n {
		return r
	}
	return rows{keys: sliceAll(r.keys, from, to), states: sliceAll(r.states, from, to), n: to - from}
}

func sliceAll(vectors []*column.Vector, from, to int) []*column.Vector {
	views := make([]*column.Vector, len(vectors))
	for i, v := range vectors {
		views[i] = sliceVector(*v, from, to)
	}
	return views
}

func sliceVector(v column.Vector, from, to int) *column.Vector {
	e := &v.Entries
	v.Len, v.Stamps = to-from, cut(v.Stamps, from, to)
	e.Starts, e.Ends, e.Gates = cut(e.Starts, from, to), cut(e.Ends, from, to), cut(e.Gates, from, to)
	if v.Offsets != nil {
		offsets := v.Offsets[from : to+1]
		from, to, v.Offsets = int(offsets[0]), int(offsets[v.Len]), make([]uint32, len(offsets))
		for i, offset := range offsets {
			v.Offsets[i] = offset - offsets[0]
		}
	}
	v.Nulls, v.Any = cut(v.Nulls, from, to), cut(v.Any, from, to)
	v.Longs, v.Doubles, v.Codes = cut(v.Longs, from, to), cut(v.Doubles, from, to), cut(v.Codes, from, to)
	return &v
}

// cut slices s, unless it is one that its vector does not use.
func cut[T any](s []T, from, to int) []T {
	if len(s) < to {
		return nil
	}
	return s[from:to]
}

// key is one row's keys, in memory of its own.
type key []*column.Vector

func keyAt(keys []*column.Vector, row int) (_ key, err error) {
	k := sliceAll(keys, row, row+1)
	for i, v := range k {
		if k[i], err = v.Clone(); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// compareRow orders a row of keys against k.
func compareRow(keys []*column.Vector, row int, k key) int {
	for i, v := range keys {
		if order := column.Compare(v, row, k[i], 0); order != 0 {
			return order
		}
	}
	return 0
}

// scale weighs rows by the memory that they take.
type scale struct {
	before []int64 // the weight of the rows before each
}

func (s *scale) weigh(r rows) {
	s.before = column.Resize(s.before, r.n+1)
	clear(s.before)
	var each int64
	for _, vectors := range [][]*column.Vector{r.keys, r.states} {
		for _, v := range vectors {
			each += addWeights(s.before[1:], v)
		}
	}
	var total int64
	for row, weight := range s.before[1:] {
		total += weight + each
		s.before[row+1] = total
	}
}

// addWeights adds what differs from row to row, and returns what every row weighs besides.
func addWeights(weights []int64, v *column.Vector) (each int64) {
	if t := v.Type.Sketch; v.Type.Kind == column.Sketch {
		entry, starts, ends := int64(t.EntryBytes+8*t.Width), v.Entries.Starts[:len(weights)], v.Entries.Ends[:len(weights)]
		for row := range weights {
			weights[row] += entry * int64(ends[row]-starts[row])
		}
		return 5
	}
	value := int64(8)
	if v.Dict != nil {
		value = 4 + int64(v.Dict.Bytes()/max(v.Values(), v.Dict.Len(), 1))
	}
	if v.Type.Stamped {
		each = 8
	}
	if v.Offsets == nil {
		return each + value
	}
	for row := range weights {
		weights[row] += value * int64(v.Offsets[row+1]-v.Offsets[row])
	}
	return each + 4
}

func (s *scale) between(from, to int) int64 { return s.before[to] - s.before[from] }

// fill returns the end of the most rows from from, and before to, that weigh no more than limit.
func (s *scale) fill(from, to int, limit int64) int {
	return from + sort.Search(to-from, func(i int) bool { return s.between(from, from+i+1) > limit })
}
