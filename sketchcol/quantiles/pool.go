package quantiles

import (
	"math/bits"

	"github.com/ogham/ogham/internal/memory"
)

const (
	minSlabItems  = 1 << 6
	maxSlabItems  = 1 << 14
	sliceBytes    = 24
	lineItems     = 8
	leastRecycled = 1 << 11
)

// pool hands out buffers whose capacities are powers of two. It cuts them from slabs, so that many
// small groups cost few allocations, and reuses those that groups outgrow.
type pool struct {
	share     memory.Share
	slab      []float64
	slabItems int
	free      [][][]float64 // by the logarithm of their capacity
	borrowed  []*[]float64
}

// recycled passes blocks of leastRecycled items or more from one query to the next.
var recycled memory.Pool[float64]

// grow returns items in a buffer with room for n in all.
func (p *pool) grow(items []float64, n int) ([]float64, error) {
	if n <= cap(items) {
		return items, nil
	}
	larger, err := p.get(max(1, bits.Len(uint(n-1))))
	if err != nil {
		return nil, err
	}
	larger = append(larger, items...)
	return larger, p.put(items)
}

func (p *pool) get(class int) ([]float64, error) {
	if class < len(p.free) && len(p.free[class]) > 0 {
		last := len(p.free[class]) - 1
		buffer := p.free[class][last]
		p.free[class] = p.free[class][:last]
		return buffer, nil
	}
	size := 1 << class
	if size > len(p.slab) {
		p.slabItems = min(max(2*p.slabItems, minSlabItems), maxSlabItems)
		if 8*size > p.slabItems {
			return p.allocate(size)
		}
		slab, err := p.allocate(p.slabItems)
		if err != nil {
			return nil, err
		}
		p.slab = slab[:p.slabItems]
	}
	if size >= lineItems { // a vector that straddles two cache lines takes twice as long
		p.slab = p.slab[len(p.slab)%lineItems:]
	}
	buffer := p.slab[:0:size]
	p.slab = p.slab[size:]
	return buffer, nil
}

func (p *pool) allocate(n int) ([]float64, error) {
	if err := p.share.Add(8 * n); err != nil {
		return nil, err
	}
	if n < leastRecycled {
		return make([]float64, 0, n), nil
	}
	block := recycled.Get(n)
	p.borrowed = append(p.borrowed, block)
	return (*block)[:0:n], nil
}

func (p *pool) release() {
	for _, block := range p.borrowed {
		recycled.Put(block)
	}
	p.share.Release()
}

func (p *pool) put(buffer []float64) error {
	if cap(buffer) == 0 {
		return nil
	}
	class := bits.TrailingZeros(uint(cap(buffer)))
	for len(p.free) <= class {
		p.free = append(p.free, nil)
	}
	free, err := reserve(&p.share, p.free[class], len(p.free[class])+1, sliceBytes)
	if err == nil {
		p.free[class] = append(free, buffer[:0])
	}
	return err
}

// reserve returns s with room for n elements of the given size, having charged any growth to share.
func reserve[T any](share *memory.Share, s []T, n, size int) ([]T, error) {
	if n <= cap(s) {
		return s, nil
	}
	n = max(n, 2*cap(s))
	if err := share.Add((n - cap(s)) * size); err != nil {
		return s, err
	}
	return append(make([]T, 0, n), s...), nil
}
