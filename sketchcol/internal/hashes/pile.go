package hashes

import (
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

var (
	hashPool  memory.Pool[uint64]
	valuePool memory.Pool[float64]
	countPool memory.Pool[uint32]
)

// pile holds entries by group. Group g has the room from starts[g] to starts[g+1], and once it is
// sorted its set is the first counts[g] entries there, followed by any theta.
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
	p := pile{width: width, hashMemory: hashPool.Get(entries), valueMemory: valuePool.Get(entries * width), groupMemory: countPool.Get(2*groups + 1)}
	p.hashes, p.values = *p.hashMemory, *p.valueMemory
	p.starts, p.counts = (*p.groupMemory)[:groups+1], (*p.groupMemory)[groups+1:]
	return p
}

func (p *pile) exists() bool { return p.starts != nil }

func (p *pile) bytes() int { return 8 * (len(p.hashes) + len(p.values)) }

func (p *pile) release() {
	if p.exists() {
		hashPool.Put(p.hashMemory)
		valuePool.Put(p.valueMemory)
		countPool.Put(p.groupMemory)
	}
	*p = pile{}
}

func (p *pile) room(group uint32) int { return int(p.starts[group+1] - p.starts[group]) }

// entries returns the first n entries in a group's room.
func (p *pile) entries(group uint32, n int) (hashes []uint64, values []float64) {
	if n == 0 {
		return nil, nil
	}
	from := int(p.starts[group])
	return p.hashes[from : from+n], p.values[from*p.width : (from+n)*p.width]
}

// place copies a chunk's entries to their groups' cursors.
func (p *pile) place(c *chunk, cursors []uint32) {
	hashes, groups, width := p.hashes, c.groups[:c.n], p.width
	switch {
	case !c.mixed:
		for r := range c.eachRun() {
			at := int(cursors[r.group])
			cursors[r.group] += uint32(copy(hashes[at:], c.hashes[r.from:r.to]))
			copy(p.values[at*width:], c.values[r.from*width:r.to*width])
		}
	case width == 0:
		kernel.Scatter(hashes, cursors, c.hashes[:c.n], groups)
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
