package reader

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// maxExploded bounds the rows that one batch may become, since several list keys multiply.
const maxExploded = 1 << 27

// exploder repeats each row once for every combination of the values in its list keys.
type exploder struct {
	share     memory.Share
	rows      []uint32
	positions [][]uint32
	empties   [][]uint32
	buffers   []column.Buffer
}

// explode replaces the keys with ones that hold no list, and returns the rows to match.
func (e *exploder) explode(keys []*column.Vector, batch column.Selection) (column.Selection, error) {
	if !slices.ContainsFunc(keys, func(v *column.Vector) bool { return v.Offsets != nil }) {
		return batch, nil
	}
	if e.buffers == nil {
		n := len(keys)
		e.positions, e.empties, e.buffers = make([][]uint32, n), make([][]uint32, n), make([]column.Buffer, n)
	}
	n, total := batch.Len(), 0
	for i := range n {
		if total += combinations(keys, i, n); total > maxExploded {
			return batch, fmt.Errorf("%w: the keys' lists have too many combinations", memory.ErrBudget)
		}
	}
	if err := e.share.Hold(max(total, cap(e.rows)) * 32 * (len(keys) + 1)); err != nil {
		return batch, err
	}
	e.rows = e.rows[:0]
	for k := range keys {
		e.positions[k], e.empties[k] = e.positions[k][:0], e.empties[k][:0]
	}
	for i := range n {
		for combination := range combinations(keys, i, n) {
			e.addCombination(keys, i, n, combination)
			e.rows = append(e.rows, uint32(batch.At(i)))
		}
	}
	for k, v := range keys {
		if v.Len == n {
			keys[k] = e.gather(k, v)
		}
	}
	batch.Picked = e.rows
	return batch, nil
}

// combinations counts those of row i of n. An empty list is one null, and a constant key one value.
func combinations(keys []*column.Vector, i, n int) int {
	count := 1
	for _, v := range keys {
		if v.Len == n {
			from, to := v.Span(i)
			count = min(count*max(1, to-from), maxExploded+1)
		}
	}
	return count
}

func (e *exploder) addCombination(keys []*column.Vector, i, n, combination int) {
	for k, v := range keys {
		if v.Len != n {
			continue
		}
		from, to := v.Span(i)
		if from == to {
			e.positions[k], e.empties[k] = append(e.positions[k], 0), append(e.empties[k], uint32(len(e.rows)))
			continue
		}
		e.positions[k] = append(e.positions[k], uint32(from+combination%(to-from)))
		combination /= to - from
	}
}

func (e *exploder) gather(k int, v *column.Vector) *column.Vector {
	out := &e.buffers[k]
	if v.Values() == 0 || v.Type.Kind == column.Null {
		return out.AllNull(v.Type, len(e.rows))
	}
	flat := v.Flat()
	gathered := out.Gather(&flat, e.positions[k])
	for _, row := range e.empties[k] {
		out.Nulls()[row] = true
	}
	return gathered
}
