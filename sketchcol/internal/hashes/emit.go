package hashes

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/hashsort"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// Emit implements aggregate.Accumulator. The result is charged to the budget only while it is made.
func (a *accumulator) Emit(groups []uint32) (*column.Vector, error) {
	if err := a.settle(a.resources.Workers); err != nil {
		return nil, err
	}
	share := memory.Share{Budget: a.resources.Budget}
	defer share.Release()
	if err := share.Hold(5 * len(groups)); err != nil {
		return nil, err
	}
	rows, gates := builder{offsets: make([]uint32, len(groups)+1)}, make([]byte, len(groups))
	total := 0
	for row, group := range groups {
		if total += a.pile.count(group) + hashsort.Below(a.ceiling(group), MaxTheta); total > maxEntries {
			return nil, errTooLarge
		}
		rows.offsets[row+1] = uint32(total)
	}
	if err := share.Add(8 * total * (1 + a.pile.width)); err != nil {
		return nil, err
	}
	rows.hashes, rows.values = make([]uint64, total), make([]float64, total*a.pile.width)
	const copyEntries = 8 * taskEntries
	err := parallel.Do(a.resources.Workers, total/copyEntries+1, func(_, task int) error {
		from, to := startingIn(rows.offsets, task, copyEntries)
		for row := from; row < to; row++ {
			gates[row] = a.copyGroup(&rows, row, groups[row])
		}
		return nil
	})
	v := rows.finish(a.sketchType)
	v.Entries.Gates = gates
	return v, err
}

// copyGroup fills a row whose room is laid out, and returns its gate.
func (a *accumulator) copyGroup(rows *builder, row int, group uint32) byte {
	start := int(rows.offsets[row])
	entries := rows.hashes[start:rows.offsets[row+1]]
	hashes, values := a.pile.entries(group, a.pile.count(group))
	if n := copy(entries, hashes); n < len(entries) {
		entries[n] = a.ceiling(group) | thetaFlag
	}
	copy(rows.values[start*a.pile.width:], values)
	return rowGate(entries)
}
