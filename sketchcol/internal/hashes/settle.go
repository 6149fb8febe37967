package hashes

import (
	"errors"
	"slices"

	"github.com/ogham/ogham/internal/hashsort"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// taskEntries is about how many entries make a task worth handing to another goroutine.
const taskEntries = 1 << 14

// settle moves the log to the pile, where each group's entries become its set. When the budget
// refuses, nothing has changed.
func (a *accumulator) settle(workers int) error {
	if a.pile.exists() {
		return nil
	}
	entries := a.log.entries
	for group := range uint32(len(a.ceilings)) {
		entries += int(a.thetaEntries(group))
	}
	a.pile = newPile(len(a.ceilings), entries, a.log.width)
	tasks := entries/taskEntries + 1
	err := a.scatter(workers)
	if err == nil {
		err = a.share.Add(a.pile.bytes() + a.scratchBytes(max(min(workers, tasks), 1)) - a.logBytes(0))
	}
	if err != nil {
		a.pile.release()
		return err
	}
	a.log.clear()
	a.lowered = true
	err = parallel.Do(workers, tasks, func(_, task int) error {
		from, to := startingIn(a.pile.starts, task, taskEntries)
		a.sortGroups(uint32(from), uint32(to))
		return nil
	})
	return errors.Join(err, a.charge(0))
}

// thetaEntries is 1 when a group is a sample, whose row ends with its theta, and otherwise 0.
func (a *accumulator) thetaEntries(group uint32) uint32 {
	return uint32(hashsort.Below(a.ceilings[group], MaxTheta))
}

// startingIn returns the runs, laid end to end by offsets, that start in a task's stretch of entries.
func startingIn(offsets []uint32, task, entries int) (from, to int) {
	starts := offsets[:len(offsets)-1]
	from, _ = slices.BinarySearch(starts, uint32(task*entries))
	to, _ = slices.BinarySearch(starts, uint32((task+1)*entries))
	return from, to
}

// scratchBytes returns the most working space that sorting the pile takes.
func (a *accumulator) scratchBytes(workers int) int {
	largest := 0
	for group := range uint32(len(a.ceilings)) {
		largest = max(largest, a.pile.room(group))
	}
	atOnce := min(workers*largest, len(a.pile.hashes))
	keys := min(workers*min(largest, a.sketchType.Size), atOnce)
	return workers*hashsort.Bytes(largest) + summerBytes(atOnce, keys, a.pile.width)
}

// scatter is a stable counting sort of the log by group. Each worker takes one part of the log.
func (a *accumulator) scatter(workers int) error {
	groups := len(a.ceilings)
	parts := a.log.partsFor(workers, groups)
	stride := groups + 16 // keeps two parts' counters out of one cache line
	share := memory.Share{Budget: a.resources.Budget}
	defer share.Release()
	if err := share.Hold(4 * stride * (parts - 1)); err != nil {
		return err
	}
	others := countPool.Get(stride * (parts - 1))
	defer countPool.Put(others)
	cursorsOf := func(part int) []uint32 {
		if part == 0 {
			return a.pile.counts
		}
		return (*others)[(part-1)*stride:][:groups]
	}
	clear(a.pile.counts)
	clear(*others)
	a.log.eachChunk(parts, func(part int, c *chunk) { c.count(cursorsOf(part)) })
	at := uint32(0)
	for group := range groups {
		a.pile.starts[group] = at
		for part := range parts {
			cursor := &cursorsOf(part)[group]
			*cursor, at = at, at+*cursor
		}
		at += a.thetaEntries(uint32(group))
	}
	a.pile.starts[groups] = at
	a.log.eachChunk(parts, func(part int, c *chunk) { a.pile.place(c, cursorsOf(part)) })
	return nil
}

// sortGroups turns the entries of some groups into their rows. Some entries may have passed a ceiling
// that has since come down.
func (a *accumulator) sortGroups(from, to uint32) {
	p, size := &a.pile, a.sketchType.Size
	sorter, summer := hashsort.Borrow(), summerPool.Get().(*summer)
	defer sorter.Return()
	defer summerPool.Put(summer)
	for group := from; group < to; group++ {
		hashes, values := p.entries(group, p.room(group)-int(a.thetaEntries(group)))
		if p.width > 0 {
			summer.remember(hashes)
		}
		keys := sorter.Least(hashes, a.ceilings[group], size+1)
		if len(keys) > size {
			keys, a.ceilings[group] = keys[:size], keys[size]
		}
		if p.width > 0 {
			summer.sum(keys, values, p.width)
		}
		if p.counts[group] = uint32(len(keys)); a.ceilings[group] < MaxTheta {
			// The theta has the place that was kept for it, or that of a hash that was trimmed off.
			at := int(p.starts[group]) + len(keys)
			p.hashes[at] = a.ceilings[group] | thetaFlag
			clear(p.values[at*p.width:][:p.width])
		}
	}
}

// reopen moves the pile, if there is one, back to the log, so that more entries can follow.
func (a *accumulator) reopen() error {
	if !a.pile.exists() {
		return nil
	}
	kept := 0
	for _, count := range a.pile.counts {
		kept += int(count)
	}
	if err := a.charge(kept); err != nil {
		return err
	}
	for group, count := range a.pile.counts {
		hashes, values := a.pile.entries(uint32(group), int(count))
		a.log.addGroup(uint32(group), hashes, values)
	}
	a.pile.release()
	return a.charge(0)
}
