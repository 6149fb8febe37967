package registers

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// Numbers of coupons.
const (
	// A block this large is searched for repeats before it may grow. Smaller ones are not worth it.
	sievedBlock = 64
	// A dense group queues this many before it touches its registers, so that the cache misses of
	// fetching them are shared.
	denseBlock = 512
	// A run this long goes straight to its group's registers.
	directRun = 128
)

// accumulator queues each group's coupons in a block of its own, whatever the group's form, so the
// loop over rows has no branch to mispredict. The work is done when a block fills, a group at a
// time: a sparse group drops its repeats, and a dense one raises its registers.
type accumulator struct {
	state     column.Type
	resources aggregate.Resources
	groups    []group
	denses    []dense
	scratch   *[sieveWords]uint32 // present once a group is dense
	share     memory.Share
	slab      slab
	sieve     sieve
}

type group struct {
	// queue is all the coupons of a sparse group, repeats included, or those that a dense one has yet to apply.
	queue []uint32
	// dense is a position in accumulator.denses, plus one. Zero means sparse.
	dense uint32
}

func newAccumulator(state column.Type, resources aggregate.Resources) *accumulator {
	share := memory.Share{Budget: resources.Budget}
	return &accumulator{state: state, resources: resources, share: share, slab: slab{share: share}, sieve: sieve{share: share}}
}

func (a *accumulator) lgK() int { return a.state.Sketch.Size }

func (a *accumulator) denseOf(g *group) *dense { return &a.denses[g.dense-1] }

func (a *accumulator) growTo(groups int) error {
	if err := reserve(&a.share, &a.groups, groups, groupBytes); err != nil {
		return err
	}
	a.groups = a.groups[:max(groups, len(a.groups))]
	return nil
}

func (a *accumulator) addRow(g *group, words []uint32) error {
	if len(words) == 0 || words[0] >= leastCoupon {
		return a.addCoupons(g, words)
	}
	row, err := parseRow(words)
	if err != nil {
		return err
	}
	return a.addRegisters(g, row.Registers, row.HIP)
}

func (a *accumulator) addRegisters(g *group, registers []byte, hip float64) error {
	if g.dense != 0 {
		hip = 0
	} else if err := a.makeDense(g, min(len(registers), 1<<a.lgK())); err != nil {
		return err
	}
	// Any coupon in the queue is another input, and clears hip when it is applied.
	d := a.denseOf(g)
	d.merge(registers)
	d.hip = hip
	return nil
}

func (a *accumulator) addCoupons(g *group, coupons []uint32) error {
	for len(coupons) > 0 {
		if g.dense != 0 && len(coupons) >= directRun {
			a.denseOf(g).raise(coupons, a.scratch)
			return nil
		}
		n := min(len(coupons), directRun)
		// A block that is nearly full would turn the next rows away from the fast loop too.
		if room := cap(g.queue) - len(g.queue); room < n || room < wideRow && cap(g.queue) > wideRow {
			if err := a.makeRoom(g, n); err != nil {
				return err
			}
		}
		g.queue, coupons = append(g.queue, coupons[:n]...), coupons[n:]
	}
	return nil
}

// makeRoom leaves room in a group's queue for n more coupons.
func (a *accumulator) makeRoom(g *group, n int) error {
	size := cap(g.queue)
	if g.dense != 0 || size >= sievedBlock {
		if err := a.settle(g); err != nil {
			return err
		}
	}
	switch needed := len(g.queue) + n; {
	case g.dense != 0:
		size = min(max(n, 2*size), denseBlock)
	case size == 0:
		size = needed
	case size < sievedBlock:
		size = max(needed, 4*size)
	case needed > size/2: // or else the next search for repeats would come too soon to pay
		size = max(needed, 2*size)
	}
	if size == cap(g.queue) {
		return nil
	}
	block, err := a.slab.take(size)
	if err != nil {
		return err
	}
	old := g.queue
	g.queue = append(block[:0], old...)
	return a.slab.recycle(old)
}

// settle leaves a group either dense with an empty queue, or sparse with distinct coupons.
func (a *accumulator) settle(g *group) (err error) {
	if g.dense == 0 {
		if g.queue, err = a.sieve.distinct(g.queue); err != nil || len(g.queue) <= SparseLimit(a.lgK()) {
			return err
		}
		if err := a.makeDense(g, 1<<a.lgK()); err != nil {
			return err
		}
	}
	a.flush(g, a.scratch)
	return nil
}

// flush applies a dense group's queue.
func (a *accumulator) flush(g *group, scratch *[sieveWords]uint32) {
	if len(g.queue) > 0 {
		a.denseOf(g).raise(g.queue, scratch)
		g.queue = g.queue[:0]
	}
}

func (a *accumulator) makeDense(g *group, registers int) error {
	if a.scratch == nil {
		block, err := a.slab.take(sieveWords)
		if err != nil {
			return err
		}
		a.scratch = (*[sieveWords]uint32)(block)
	}
	if err := reserve(&a.share, &a.denses, len(a.denses)+1, denseBytes); err != nil {
		return err
	}
	block, err := a.slab.take(registers / 4)
	if err != nil {
		return err
	}
	clear(block)
	a.denses = append(a.denses, dense{registers: asBytes(block)})
	g.dense = uint32(len(a.denses))
	return nil
}

// Absorb implements aggregate.Accumulator.
func (a *accumulator) Absorb(other aggregate.Accumulator) error {
	from := other.(*accumulator)
	defer from.Release()
	if len(a.groups) == 0 && a.resources.Budget == from.resources.Budget {
		*a, *from = *from, *a
		a.resources, from.resources = from.resources, a.resources
		return nil
	}
	if err := a.growTo(len(from.groups)); err != nil {
		return err
	}
	for id := range from.groups {
		into, g := &a.groups[id], &from.groups[id]
		if g.dense != 0 {
			if err := a.addRegisters(into, from.denseOf(g).registers, from.denseOf(g).hip); err != nil {
				return err
			}
		}
		if err := a.addCoupons(into, g.queue); err != nil {
			return err
		}
	}
	return nil
}

// Release implements aggregate.Accumulator.
func (a *accumulator) Release() {
	a.groups, a.denses, a.scratch = nil, nil, nil
	a.share.Release()
	a.slab.release()
	a.sieve.release()
}
