package rollup

import (
	"errors"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

var errTooLarge = errors.New("these sketches hold more than 2^32 entries together: ask for fewer groups")

// Emit implements aggregate.Accumulator.
func (a *accumulator[T]) Emit(ids []uint32) (*column.Vector, error) {
	if a.own != nil {
		return a.own.Emit(ids)
	}
	if err := a.sort(); err != nil {
		return nil, err
	}
	output := memory.Share{Budget: a.resources.Budget}
	defer output.Release()
	if err := output.Add(9 * len(ids)); err != nil {
		return nil, err
	}
	// Each pass over the groups is a plain loop, so that its cache misses overlap.
	starts, lengths := make([]uint32, len(ids)), make([]uint32, len(ids)+1)
	for row, id := range ids {
		if int(id) < a.groups {
			starts[row], lengths[row+1] = a.offsets[id], a.offsets[id+1]-a.offsets[id]
		}
	}
	large, total, err := a.finishLarge(starts, lengths[1:])
	if err == nil {
		err = output.Add(entryBytes[T]() * total)
	}
	if err != nil {
		return nil, err
	}
	return a.layout.Vector(a.write(make([]T, total), starts, lengths, large), lengths), nil
}

// sort turns the log into runs, one for each group.
func (a *accumulator[T]) sort() error {
	if a.offsets != nil {
		return nil
	}
	size := 4*(a.groups+2) + entryBytes[T]()*a.logged
	if err := a.share.Add(size); err != nil {
		return err
	}
	// Each group's count lies two places on, so that filling the runs leaves their offsets.
	offsets, sorted := make([]uint32, a.groups+2), make([]T, a.logged)
	counts, next := offsets[2:], offsets[1:]
	for _, batch := range a.log {
		for _, group := range batch.groups {
			counts[group]++
		}
	}
	for i := 1; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	for _, batch := range a.log {
		for i, group := range batch.groups {
			sorted[next[group]] = batch.entries[i]
			next[group]++
		}
	}
	a.log, a.sorted, a.offsets = nil, sorted, offsets
	return a.share.Hold(size)
}

// finishLarge has the family finish the runs that are too long to tidy. It returns their rows, and
// the most entries that all rows can have.
func (a *accumulator[T]) finishLarge(starts, lengths []uint32) (*column.Vector, int, error) {
	own, count, total := a.layout.NewAccumulator(a.resources), 0, uint64(0)
	defer own.Release()
	for row, length := range lengths {
		if int(length) <= a.layout.MostTidied {
			total += uint64(length)
			continue
		}
		count++
		if err := own.Add(aggregate.Groups{Only: uint32(count - 1), Count: count}, a.rowsOf(a.sorted[starts[row]:][:length])); err != nil {
			return nil, 0, err
		}
	}
	large, err := own.Emit(column.Sequence(nil, count))
	if err != nil {
		return nil, 0, err
	}
	if total += uint64(len(a.layout.Entries(large))); total > math.MaxUint32 {
		return nil, 0, errTooLarge
	}
	return large, int(total), nil
}

// write lays the rows end to end in dst, and turns their lengths, from the second item on, into offsets.
func (a *accumulator[T]) write(dst []T, starts, offsets []uint32, large *column.Vector) []T {
	const fetched = 64
	var firsts [fetched]T
	used, largeRow := 0, 0
	for row, start := range starts {
		if row%fetched == 0 && len(a.sorted) > 0 {
			for i, start := range starts[row:min(row+fetched, len(starts))] {
				firsts[i] = a.sorted[min(int(start), len(a.sorted)-1)]
			}
		}
		switch length := int(offsets[row+1]); {
		case length == 1:
			dst[used] = firsts[row%fetched]
			used++
		case length > a.layout.MostTidied:
			used += copy(dst[used:], a.layout.Entries(large)[large.Entries.Starts[largeRow]:large.Entries.Ends[largeRow]])
			largeRow++
		case length > 0:
			used += len(a.layout.Tidy(append(dst[used:used], a.sorted[start:][:length]...)))
		}
		offsets[row+1] = uint32(used)
	}
	return dst[:used]
}
