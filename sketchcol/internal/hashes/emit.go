package hashes

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// View implements aggregate.Viewer, in constant time for each group.
func (a *accumulator) View(groups []uint32) (*column.Vector, error) {
	if err := a.settle(a.resources.Workers); err != nil {
		return nil, err
	}
	v := new(column.Buffer).Make(column.Type{Kind: column.Sketch, Sketch: a.sketchType}, len(groups))
	e, p := &v.Entries, &a.pile
	for row, group := range groups {
		if int(group) < len(p.counts) {
			e.Starts[row] = p.starts[group]
			e.Ends[row] = p.starts[group] + p.counts[group] + a.thetaEntries(group)
		}
	}
	if e.Hashes = p.hashes; p.width > 0 {
		e.Reals = column.RealSlice(p.values)
	}
	return v, nil
}

// Emit implements aggregate.Accumulator. The result is charged to the budget only while it is made.
func (a *accumulator) Emit(groups []uint32) (*column.Vector, error) {
	share := memory.Share{Budget: a.resources.Budget}
	defer share.Release()
	if err := share.Hold((8 + 4 + 1) * len(groups)); err != nil {
		return nil, err
	}
	view, err := a.View(groups)
	if err != nil {
		return nil, err
	}
	rows, gates := builder{offsets: make([]uint32, len(groups)+1)}, make([]byte, len(groups))
	starts, total := view.Entries.Starts, 0
	for row, end := range view.Entries.Ends {
		if total += int(end - starts[row]); total > maxEntries {
			return nil, errTooLarge
		}
		rows.offsets[row+1] = uint32(total)
	}
	if err := share.Add(8 * total * (1 + a.pile.width)); err != nil {
		return nil, err
	}
	rows.hashes, rows.values = make([]uint64, total), make([]float64, total*a.pile.width)
	const copyEntries = 8 * taskEntries
	err = parallel.Do(a.resources.Workers, total/copyEntries+1, func(_, task int) error {
		from, to := startingIn(rows.offsets, task, copyEntries)
		offsets := rows.offsets[from : to+1]
		copyRuns(rows.hashes, a.pile.hashes, offsets, starts[from:to], 1)
		copyRuns(rows.values, a.pile.values, offsets, starts[from:to], a.pile.width)
		for row := from; row < to; row++ {
			gates[row] = rowGate(rows.hashes[rows.offsets[row]:rows.offsets[row+1]])
		}
		return nil
	})
	v := rows.finish(a.sketchType)
	v.Entries.Gates = gates
	return v, err
}

// copyRuns lays the runs that begin at starts end to end, at offsets. An entry is width items.
func copyRuns[T any](dst, src []T, offsets, starts []uint32, width int) {
	// A copy of fixed length has no branch to mispredict, so the cache misses of short runs overlap.
	const short = 4
	dst = dst[:int(offsets[len(starts)])*width]
	for row := 0; width > 0 && row < len(starts); row++ {
		from, at, end := int(starts[row])*width, int(offsets[row])*width, int(offsets[row+1])*width
		if end-at <= short && at+short <= len(dst) && from+short <= len(src) {
			run := [short]T(src[from:])
			*(*[short]T)(dst[at:]) = run
		} else {
			copy(dst[at:end], src[from:])
		}
	}
}
