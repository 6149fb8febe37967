package hashes

import (
	"slices"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/parallel"
)

const (
	// chunkEntries makes a chunk just fit in a size class of Go's heap.
	chunkEntries = 1016
	// chunkValues keeps a chunk of wide tuples as small as one of narrow ones.
	chunkValues = 4 * chunkEntries
)

// chunk is a piece of a log.
type chunk struct {
	next   *chunk
	values []float64
	n      int
	// Until a chunk is mixed, all its entries are of the group only, and groups is not filled in.
	mixed  bool
	only   uint32
	hashes [chunkEntries]uint64
	groups [chunkEntries]uint32
}

// mix fills in the groups.
func (c *chunk) mix() {
	if !c.mixed {
		c.mixed = true
		kernel.Fill(c.groups[:c.n], c.only)
	}
}

// stretch is how many entries are tested at once for being of one group. Counting such
// entries one by one would make each wait for the one before.
const stretch = 8

// isRun reports whether groups starts with a stretch of one group.
func isRun(groups []uint32) bool {
	if len(groups) < stretch {
		return false
	}
	g := (*[stretch]uint32)(groups)
	return g[0] == g[7] && (g[0]^g[1])|(g[0]^g[2])|(g[0]^g[3])|(g[0]^g[4])|(g[0]^g[5])|(g[0]^g[6]) == 0
}

// count adds the chunk's entries to their groups' counts.
func (c *chunk) count(counts []uint32) {
	if !c.mixed {
		counts[c.only] += uint32(c.n)
		return
	}
	for groups := c.groups[:c.n]; len(groups) > 0; groups = groups[min(stretch, len(groups)):] {
		if isRun(groups) {
			counts[groups[0]] += stretch
			continue
		}
		for _, group := range groups[:min(stretch, len(groups))] {
			counts[group]++
		}
	}
}

var chunkPool = sync.Pool{New: func() any { return new(chunk) }}

// entryLog holds the entries of all groups, in the order of their arrival.
type entryLog struct {
	width           int
	first, last     *chunk
	chunks, entries int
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
	if l.last == nil {
		return 0
	}
	return l.chunkRoom() - l.last.n
}

// chunksWith returns the number of chunks that the log would have with n more entries.
func (l *entryLog) chunksWith(n int) int {
	return l.chunks + (max(n-l.free(), 0)+l.chunkRoom()-1)/l.chunkRoom()
}

// extend adds from 1 to n entries of the first of these groups, for the caller to fill.
func (l *entryLog) extend(groups aggregate.Groups, n int) span {
	if l.free() == 0 {
		c := chunkPool.Get().(*chunk)
		c.n, c.values = 0, column.Resize(c.values, l.chunkRoom()*l.width)
		c.mixed, c.only = false, groups.Only
		l.link(c)
	}
	c := l.last
	from, to := c.n, c.n+min(n, l.free())
	if groups.IDs != nil {
		c.mix()
		copy(c.groups[from:to], groups.IDs)
	} else if c.mixed || c.only != groups.Only {
		c.mix()
		kernel.Fill(c.groups[from:to], groups.Only)
	}
	c.n = to
	l.entries += to - from
	return span{c.hashes[from:to], c.values[from*l.width : to*l.width]}
}

func (l *entryLog) link(c *chunk) {
	if l.last == nil {
		l.first = c
	} else {
		l.last.next = c
	}
	l.last, c.next = c, nil
	l.chunks++
	l.entries += c.n
}

// addGroup appends entries of one group.
func (l *entryLog) addGroup(group uint32, hashes []uint64, values []float64) {
	for len(hashes) > 0 {
		room := l.extend(aggregate.Groups{Only: group}, len(hashes))
		hashes, values = hashes[copy(room.hashes, hashes):], values[copy(room.values, values):]
	}
}

// take moves other's chunks to the end. One that fits in the free room is copied there instead, or
// many small logs would make a long chain of empty chunks.
func (l *entryLog) take(other *entryLog) {
	for c := other.first; c != nil; {
		next := c.next
		if c.n > l.free() {
			l.link(c)
		} else {
			c.mix()
			room := l.extend(aggregate.Groups{IDs: c.groups[:]}, c.n)
			copy(room.hashes, c.hashes[:])
			copy(room.values, c.values)
			recycle(c)
		}
		c = next
	}
	*other = entryLog{width: other.width}
}

func (l *entryLog) clear() {
	for c := l.first; c != nil; {
		next := c.next
		recycle(c)
		c = next
	}
	*l = entryLog{width: l.width}
}

func recycle(c *chunk) {
	c.next = nil
	chunkPool.Put(c)
}

// partsFor returns how many workers the log is worth, when each needs a counter for every group.
func (l *entryLog) partsFor(workers, groups int) int {
	return max(min(workers, l.entries/max(4*taskEntries, groups)), 1)
}

// eachChunk cuts the log into equal parts, and visits each part's chunks in order, on a goroutine of its own.
func (l *entryLog) eachChunk(parts int, visit func(part int, c *chunk)) {
	_ = parallel.Do(parts, parts, func(_, part int) error { // no task fails
		from, to := l.chunks*part/parts, l.chunks*(part+1)/parts
		for c, i := l.first, 0; i < to; c, i = c.next, i+1 {
			if i >= from {
				visit(part, c)
			}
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
	memory := hashPool.get(4*l.entries/oneIn + 1)
	defer hashPool.put(memory)
	sample := (*memory)[:0]
	for c := l.first; c != nil; c = c.next {
		for i, hash := range c.hashes[:c.n] {
			group := c.only
			if c.mixed {
				group = c.groups[i]
			}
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
