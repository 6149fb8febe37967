package hashes

import (
	"iter"
	"sync"

	"github.com/ogham/ogham/internal/kernel"
)

const (
	// chunkEntries makes a chunk just fit in a size class of Go's heap.
	chunkEntries = 1016
	// chunkValues keeps a chunk of wide tuples as small as one of narrow ones.
	chunkValues = 4 * chunkEntries
	// chunkRuns is the most runs in a chunk. Shorter ones are quicker to handle an entry at a time.
	chunkRuns = 128
)

// chunk is a piece of a log.
type chunk struct {
	values []float64
	n      int
	// Until a chunk is mixed, its entries are in so many runs of one group each. groups then holds
	// the runs' groups, and from chunkRuns on, their ends.
	runs   int
	mixed  bool
	hashes [chunkEntries]uint64
	groups [chunkEntries]uint32
}

var chunkPool = sync.Pool{New: func() any { return new(chunk) }}

// run is some entries of a chunk that share a group.
type run struct {
	group    uint32
	from, to int
}

// eachRun visits the runs of a chunk that is not mixed.
func (c *chunk) eachRun() iter.Seq[run] {
	return func(yield func(run) bool) {
		from := 0
		for i, group := range c.groups[:c.runs] {
			to := int(c.groups[chunkRuns+i])
			if !yield(run{group, from, to}) {
				return
			}
			from = to
		}
	}
}

// claim gives a group the next n entries.
func (c *chunk) claim(group uint32, n int) {
	extends := c.runs > 0 && c.groups[c.runs-1] == group
	if c.mixed || !extends && c.runs == chunkRuns {
		c.mix()
		kernel.Fill(c.groups[c.n:c.n+n], group)
		c.n += n
		return
	}
	if !extends {
		c.groups[c.runs] = group
		c.runs++
	}
	c.n += n
	c.groups[chunkRuns+c.runs-1] = uint32(c.n)
}

// mix gives each entry a group of its own.
func (c *chunk) mix() {
	if c.runs > 0 {
		runs := [2 * chunkRuns]uint32(c.groups[:])
		kernel.Spread(c.groups[:c.n], runs[:c.runs], runs[chunkRuns:][:c.runs])
	}
	c.mixed, c.runs = true, 0
}

// count adds the chunk's entries to their groups' counts.
func (c *chunk) count(counts []uint32) {
	for r := range c.eachRun() {
		counts[r.group] += uint32(r.to - r.from)
	}
	if c.mixed {
		for _, group := range c.groups[:c.n] {
			counts[group]++
		}
	}
}

// retain keeps the entries of the groups for which keep is 1 rather than 0.
func (c *chunk) retain(keep []uint32, width int) {
	if !c.mixed {
		c.retainRuns(keep, width)
		return
	}
	kept := 0
	for i, group := range c.groups[:c.n] {
		// Most are dropped, and then their hashes need not be fetched.
		if keep[group] == 0 {
			continue
		}
		c.hashes[kept], c.groups[kept] = c.hashes[i], group
		for j := range width {
			c.values[kept*width+j] = c.values[i*width+j]
		}
		kept++
	}
	c.n = kept
}

func (c *chunk) retainRuns(keep []uint32, width int) {
	runs, kept := 0, 0
	for r := range c.eachRun() {
		if keep[r.group] == 0 {
			continue
		}
		copy(c.values[kept*width:], c.values[r.from*width:r.to*width])
		kept += copy(c.hashes[kept:], c.hashes[r.from:r.to])
		c.groups[runs], c.groups[chunkRuns+runs] = r.group, uint32(kept)
		runs++
	}
	c.runs, c.n = runs, kept
}
