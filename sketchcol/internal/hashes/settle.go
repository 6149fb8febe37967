package hashes

import (
	"slices"

	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// taskEntries is about how many entries make a task worth handing to another goroutine.
const taskEntries = 1 << 14

// pile holds entries by group. Group g has the room from starts[g] to starts[g+1], and once it is
// sorted its set is the first counts[g] entries there.
type pile struct {
	width          int
	hashes         []uint64
	values         []float64
	starts, counts []uint32

	hashMemory  *[]uint64
	valueMemory *[]float64
	groupMemory *[]uint32
}

func newPile(groups, entries, width int) pile {
	p := pile{width: width, hashMemory: hashPool.get(entries), valueMemory: valuePool.get(entries * width), groupMemory: countPool.get(2*groups + 1)}
	p.hashes, p.values = *p.hashMemory, *p.valueMemory
	p.starts, p.counts = (*p.groupMemory)[:groups+1], (*p.groupMemory)[groups+1:]
	return p
}

func (p *pile) exists() bool { return p.starts != nil }

func (p *pile) bytes() int { return 8 * (len(p.hashes) + len(p.values)) }

func (p *pile) release() {
	if p.exists() {
		hashPool.put(p.hashMemory)
		valuePool.put(p.valueMemory)
		countPool.put(p.groupMemory)
	}
	*p = pile{}
}

// count returns the number of hashes that any group has, even one that has not been seen.
func (p *pile) count(group uint32) int {
	if int(group) < len(p.counts) {
		return int(p.counts[group])
	}
	return 0
}

// entries returns the first n entries in a group's room.
func (p *pile) entries(group uint32, n int) (hashes []uint64, values []float64) {
	if n == 0 {
		return nil, nil
	}
	from := int(p.starts[group])
	return p.hashes[from : from+n], p.values[from*p.width : (from+n)*p.width]
}

// settle moves the log to the pile, where each group's entries become its set.
func (a *accumulator) settle(workers int) error {
	if a.pile.exists() {
		return nil
	}
	a.pile = newPile(len(a.ceilings), a.log.entries, a.log.width)
	if err := a.scatter(workers); err != nil {
		a.pile.release()
		return err
	}
	a.log.clear()
	if err := a.charge(0); err != nil {
		return err
	}
	a.lowered = true
	// A task has the groups whose room starts in its stretch of the pile.
	starts := a.pile.starts[:len(a.ceilings)]
	return parallel.Do(workers, len(a.pile.hashes)/taskEntries+1, func(_, task int) error {
		from, _ := slices.BinarySearch(starts, uint32(task*taskEntries))
		to, _ := slices.BinarySearch(starts, uint32((task+1)*taskEntries))
		return a.sortGroups(uint32(from), uint32(to))
	})
}

// scatter is a stable counting sort of the log by group. Each worker takes one part of the log.
func (a *accumulator) scatter(workers int) error {
	groups := len(a.ceilings)
	parts := max(min(workers, a.log.entries/max(4*taskEntries, groups)), 1)
	stride := groups + 16 // keeps two parts' counters out of one cache line
	share := memory.Share{Budget: a.resources.Budget}
	defer share.Release()
	if err := share.Hold(4 * stride * (parts - 1)); err != nil {
		return err
	}
	others := countPool.get(stride * (parts - 1))
	defer countPool.put(others)
	cursorsOf := func(part int) []uint32 {
		if part == 0 {
			return a.pile.counts
		}
		return (*others)[(part-1)*stride:][:groups]
	}
	err := parallel.Do(parts, parts, func(_, part int) error {
		counts := cursorsOf(part)
		clear(counts)
		a.log.eachInPart(part, parts, func(c *chunk) { c.count(counts) })
		return nil
	})
	if err != nil {
		return err
	}
	at := uint32(0)
	for group := range groups {
		a.pile.starts[group] = at
		for part := range parts {
			cursor := &cursorsOf(part)[group]
			*cursor, at = at, at+*cursor
		}
	}
	a.pile.starts[groups] = at
	return parallel.Do(parts, parts, func(_, part int) error {
		a.log.eachInPart(part, parts, func(c *chunk) { a.pile.place(c, cursorsOf(part)) })
		return nil
	})
}

func (c *chunk) count(counts []uint32) {
	groups := c.groups[:c.n]
	if c.oneGroup = slices.Equal(groups[1:], groups[:c.n-1]); c.oneGroup {
		counts[groups[0]] += uint32(c.n)
		return
	}
	for _, group := range groups {
		counts[group]++
	}
}

// place copies a chunk's entries to their groups' cursors.
func (p *pile) place(c *chunk, cursors []uint32) {
	hashes, groups, width := p.hashes, c.groups[:c.n], p.width
	switch {
	case c.oneGroup:
		at := int(cursors[groups[0]])
		cursors[groups[0]] += uint32(c.n)
		copy(hashes[at:], c.hashes[:c.n])
		copy(p.values[at*width:], c.values[:c.n*width])
	case width == 0:
		for i, hash := range c.hashes[:len(groups)] {
			cursor := &cursors[groups[i]]
			hashes[*cursor] = hash
			*cursor++
		}
	default:
		for i, hash := range c.hashes[:len(groups)] {
			at := int(cursors[groups[i]])
			cursors[groups[i]]++
			hashes[at] = hash
			for j := range width {
				p.values[at*width+j] = c.values[i*width+j]
			}
		}
	}
}

// sortGroups turns the entries of some groups into their sets.
func (a *accumulator) sortGroups(from, to uint32) error {
	p, size, largest := &a.pile, a.sketchType.Size, 0
	for group := from; group < to; group++ {
		largest = max(largest, int(p.starts[group+1]-p.starts[group]))
	}
	share := memory.Share{Budget: a.resources.Budget}
	defer share.Release()
	if err := share.Hold(sorterBytes(largest) + summerBytes(largest, size, p.width)); err != nil {
		return err
	}
	sorter := sorterPool.Get().(*sorter)
	defer sorterPool.Put(sorter)
	for group := from; group < to; group++ {
		hashes, values := p.entries(group, int(p.starts[group+1]-p.starts[group]))
		if p.width > 0 {
			sorter.summer.remember(hashes)
		}
		keys := sorter.least(hashes, a.ceilings[group], size+1)
		if len(keys) > size {
			keys, a.ceilings[group] = keys[:size], keys[size]
		}
		if p.width > 0 {
			sorter.summer.sum(keys, values, p.width)
		}
		p.counts[group] = uint32(len(keys))
	}
	return nil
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
