package quantiles

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// itemsPerWorker is the least work that is worth a goroutine.
const itemsPerWorker = 1 << 14

// Emit implements aggregate.Accumulator.
func (a *accumulator) Emit(ids []uint32) (*column.Vector, error) {
	offsets := make([]uint32, len(ids)+1)
	var entries, held, largest int
	for i, id := range ids {
		if err := a.closeTally(id); err != nil {
			return nil, err
		}
		s, items := a.outline(id)
		if s.n > maxCount {
			return nil, errTooMany
		}
		if entries += retained(s.k, s.n); !s.IsExact() {
			entries += headerLen
		}
		if uint64(entries) > math.MaxUint32 {
			return nil, errTooLarge
		}
		offsets[i+1], held, largest = uint32(entries), held+items, max(largest, items)
	}
	finishers := make([]finisher, max(1, min(a.workers, held/itemsPerWorker)))
	working := memory.Share{Budget: a.scratch.Budget}
	defer working.Release()
	if err := working.Hold(len(finishers) * finisherBytes * min(largest, 2*a.full(0))); err != nil {
		return nil, err
	}
	reals := make(column.RealSlice, entries)
	tasks := min(len(ids), 8*len(finishers))
	err := parallel.Do(len(finishers), tasks, func(worker, task int) error {
		for i := task * len(ids) / tasks; i < (task+1)*len(ids)/tasks; i++ {
			if row := reals[offsets[i]:offsets[i+1]]; len(row) > 0 {
				s, _ := a.outline(ids[i])
				finishers[worker].finish(row, a, ids[i], s)
			}
		}
		return nil
	})
	v := &column.Vector{Type: a.typ, Len: len(ids), Entries: column.Entries{Reals: reals}}
	v.Entries.SetOffsets(offsets)
	return v, err
}

// outline returns a group's k and n, and the number of items that it holds.
func (a *accumulator) outline(id uint32) (s Sketch, items int) {
	s.k = a.typ.Sketch.Size
	if int(id) >= len(a.items) {
		return s, 0
	}
	s.n, items = uint64(len(a.items[id])), len(a.items[id])
	if u := a.uppers[id]; u != nil {
		s.k, s.n = u.k, s.n+u.weight
		for _, level := range u.levels {
			items += len(level)
		}
	}
	return s, items
}

// finisherBytes is a finisher's working space for each item of a level.
const finisherBytes = 4 * 8

// finisher turns loose sketches into rows.
type finisher struct {
	sorter        sorter
	carry, merged []int64
}

// finish writes a group's row, given its outline.
func (f *finisher) finish(row []float64, a *accumulator, id uint32, s Sketch) {
	if len(row) == 1 {
		row[0] = a.items[id][0]
		return
	}
	f.sorter.load(a.items[id])
	f.sorter.exactly()
	if s.IsExact() {
		writeKeys(row, f.sorter.keys)
		return
	}
	low, high := f.sorter.low, f.sorter.high
	if a.uppers[id] != nil {
		low, high = min(low, a.uppers[id].min), max(high, a.uppers[id].max)
	}
	s.min, s.max = fromKey(low), fromKey(high)
	row = row[len(s.appendHeader(row[:0])):]
	dice := newDice(f.sorter.sum, s.n, 0)
	f.carry = f.carry[:0]
	for level := range bits.Len64(s.n/uint64(2*s.k)) + 1 {
		if level > 0 {
			f.sorter.load(a.at(id, level))
			f.sorter.exactly()
			dice += newDice(f.sorter.sum, s.n, level)
		}
		f.merged = mergeKeys(f.merged, f.sorter.keys, f.carry)
		row = f.halve(row, len(f.merged)%(2*s.k), int(dice.roll(1)))
	}
}

// halve writes keep of the merged keys to row, and carries every other one of the rest to the next
// level. Any would do to keep; the outermost make the tails, which people ask about, the most precise.
func (f *finisher) halve(row []float64, keep, offset int) (rest []float64) {
	keys := f.merged
	from, to := keep/2, len(keys)-(keep-keep/2)
	writeKeys(row, keys[:from])
	writeKeys(row[from:], keys[to:])
	f.carry = slices.Grow(f.carry[:0], (to-from)/2)
	for i := from + offset; i < to; i += 2 {
		f.carry = append(f.carry, keys[i])
	}
	return row[keep:]
}

func writeKeys(dst []float64, keys []int64) {
	for i, key := range keys {
		dst[i] = fromKey(key)
	}
}
