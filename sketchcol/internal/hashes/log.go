package hashes

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/parallel"
)

// entryLog holds the entries of all groups, in the order of their arrival.
type entryLog struct {
	width, entries int
	chunks         []*chunk
}

// span is the room for some entries in a chunk.
type span struct {
	hashes []uint64
	values []float64
}

func (l *entryLog) chunkRoom() int {
	if l.width*chunkEntries <= chunkValues {
		return chunkEntries
	}
	return chunkValues / l.width
}

func (l *entryLog) free() int {
	if len(l.chunks) == 0 {
		return 0
	}
	return l.chunkRoom() - l.chunks[len(l.chunks)-1].n
}

// chunksWith returns the number of chunks that the log would have with n more entries.
func (l *entryLog) chunksWith(n int) int {
	return len(l.chunks) + (max(n-l.free(), 0)+l.chunkRoom()-1)/l.chunkRoom()
}

// tail returns the last chunk, which has room.
func (l *entryLog) tail() *chunk {
	if l.free() == 0 {
		c := chunkPool.Get().(*chunk)
		c.n, c.runs, c.mixed, c.values = 0, 0, false, column.Resize(c.values, l.chunkRoom()*l.width)
		l.chunks = append(l.chunks, c)
	}
	return l.chunks[len(l.chunks)-1]
}

// extend adds from 1 to n entries of the first of these groups, for the caller to fill.
func (l *entryLog) extend(groups aggregate.Groups, n int) span {
	c := l.tail()
	from, to := c.n, c.n+min(n, l.free())
	if groups.IDs == nil {
		c.claim(groups.Only, to-from)
	} else {
		c.mix()
		c.n += copy(c.groups[from:to], groups.IDs)
	}
	l.entries += to - from
	return span{c.hashes[from:to], c.values[from*l.width : to*l.width]}
}

// addGroup appends entries of one group.
func (l *entryLog) addGroup(group uint32, hashes []uint64, values []float64) {
	for len(hashes) > 0 {
		room := l.extend(aggregate.Groups{Only: group}, len(hashes))
		hashes, values = hashes[copy(room.hashes, hashes):], values[copy(room.values, values):]
	}
}

// take moves other's chunks to the end. A lone one that fits in the free room is copied there instead,
// or many small logs would make a long list of empty chunks.
func (l *entryLog) take(other *entryLog) {
	if len(other.chunks) == 1 && other.entries <= l.free() {
		l.addCopy(other.chunks[0])
		other.clear()
		return
	}
	l.chunks, l.entries = append(l.chunks, other.chunks...), l.entries+other.entries
	other.forget()
}

// addCopy appends the entries of a chunk that fits in the free room.
func (l *entryLog) addCopy(c *chunk) {
	for r := range c.eachRun() {
		l.addGroup(r.group, c.hashes[r.from:r.to], c.values[r.from*l.width:r.to*l.width])
	}
	if c.mixed && c.n > 0 {
		room := l.extend(aggregate.Groups{IDs: c.groups[:]}, c.n)
		copy(room.hashes, c.hashes[:])
		copy(room.values, c.values)
	}
}

func (l *entryLog) clear() {
	for _, c := range l.chunks {
		chunkPool.Put(c)
	}
	l.forget()
}

func (l *entryLog) forget() {
	clear(l.chunks)
	l.chunks, l.entries = l.chunks[:0], 0
}

// retain keeps the entries of the groups for which keep is 1 rather than 0.
func (l *entryLog) retain(parts int, keep []uint32) {
	l.eachChunk(parts, func(_ int, c *chunk) { c.retain(keep, l.width) })
	l.entries = 0
	for _, c := range l.chunks {
		l.entries += c.n
	}
}

// partsFor returns how many workers the log is worth, when each needs a counter for every group.
func (l *entryLog) partsFor(workers, groups int) int {
	return max(min(workers, l.entries/max(4*taskEntries, groups)), 1)
}

// eachChunk cuts the log into equal parts, and visits each part's chunks in order, on a goroutine of its own.
func (l *entryLog) eachChunk(parts int, visit func(part int, c *chunk)) {
	_ = parallel.Do(parts, parts, func(_, part int) error { // no task fails
		for _, c := range l.chunks[len(l.chunks)*part/parts : len(l.chunks)*(part+1)/parts] {
			visit(part, c)
		}
		return nil
	})
}

// survivors estimates how many entries would be left without repeats and with no group above size.
// It samples pairs of group and hash, so that a pair's repeats are all seen or all missed.
func (l *entryLog) survivors(size int) int {
	const oneIn = 256
	spread := uint32(0x9E3779B1) // an odd number, so that each group samples other hashes
	if l.width > 0 {
		spread = 0 // the groups' numbers vary from run to run, and sums may not
	}
	memory := hashPool.Get(4*l.entries/oneIn + 1)
	defer hashPool.Put(memory)
	sample := (*memory)[:0]
	var spreadOut [chunkEntries]uint32
	for _, c := range l.chunks {
		groups := c.groups[:]
		if !c.mixed {
			groups = spreadOut[:]
			kernel.Spread(groups, c.groups[:c.runs], c.groups[chunkRuns:][:c.runs])
		}
		for i, hash := range c.hashes[:c.n] {
			group := groups[i]
			if (uint32(hash)+group*spread)%oneIn != 0 {
				continue
			}
			if len(sample) == len(*memory) {
				return 0 // only many repeats make a sample this large
			}
			sample = append(sample, uint64(group)<<32|uint64(uint32(hash>>8)))
		}
	}
	slices.Sort(sample)
	sample = slices.Compact(sample)
	total, inGroup := 0, 0
	for i, pair := range sample {
		if inGroup += oneIn; i+1 == len(sample) || sample[i+1]>>32 != pair>>32 {
			total += min(inGroup, size)
			inGroup = 0
		}
	}
	return total
}
