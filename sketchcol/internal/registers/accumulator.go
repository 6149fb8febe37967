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
	// A run this long goes straight to its group's registers, and a shorter one is queued so many at a time.
	directRun = 384
	queuedRun = 128
)

// accumulator queues each group's coupons in a block of its own, whatever the group's form, so the
// loop over rows has no branch to mispredict. The work is done when a block fills, a group at a
// time: a sparse group drops its repeats, and a dense one raises its registers.
type accumulator struct {
	state     column.Type
	resources aggregate.Resources
	// queues has all the coupons of a sparse group, repeats included, or those that a dense one has yet to apply.
	queues [][]uint32
	// denseAt has each group's position in denses, plus one. Zero means sparse.
	denseAt []uint32
	denses  []dense
	scratch *[sieveWords]uint32 // present once a group is dense
	// finished has a bit for each group that Emit has readied.
	finished []uint64
	runEnds  []uint32
	viewed   *[]uint32 // what the last View lies in
	share    memory.Share
	slab     slab
	sieve    sieve
}

func newAccumulator(state column.Type, resources aggregate.Resources) *accumulator {
	share := memory.Share{Budget: resources.Budget}
	return &accumulator{state: state, resources: resources, share: share, slab: slab{share: share}, sieve: sieve{share: share}}
}

func (a *accumulator) lgK() int { return a.state.Sketch.Size }

// denseOf returns nil for a sparse group. The result lasts until another group becomes dense.
func (a *accumulator) denseOf(id uint32) *dense {
	if a.denseAt[id] == 0 {
		return nil
	}
	return &a.denses[a.denseAt[id]-1]
}

func (a *accumulator) growTo(groups int) error {
	groups = max(groups, len(a.queues))
	if err := reserve(&a.share, &a.queues, groups, sliceBytes); err != nil {
		return err
	}
	if err := reserve(&a.share, &a.denseAt, groups, 4); err != nil {
		return err
	}
	a.queues, a.denseAt = a.queues[:groups], a.denseAt[:groups]
	return nil
}

func (a *accumulator) addRow(id uint32, words []uint32) error {
	if len(words) == 0 || words[0] >= leastCoupon {
		return a.addCoupons(id, words)
	}
	row, err := parseRow(words)
	if err != nil || a.isPilot() {
		return err
	}
	return a.addRegisters(id, row.Registers, row.HIP)
}

func (a *accumulator) addRegisters(id uint32, registers []byte, hip float64) error {
	if a.denseAt[id] != 0 {
		hip = 0
	} else if err := a.makeDense(id, min(len(registers), 1<<a.lgK())); err != nil {
		return err
	}
	// Any coupon in the queue is another input, and clears hip when it is applied.
	d := a.denseOf(id)
	d.merge(registers)
	d.hip = hip
	return nil
}

func (a *accumulator) addCoupons(id uint32, coupons []uint32) error {
	for len(coupons) > 0 {
		if a.denseAt[id] != 0 && len(coupons) >= directRun {
			a.denseOf(id).raise(coupons, a.scratch)
			return nil
		}
		n := min(len(coupons), queuedRun)
		if cap(a.queues[id])-len(a.queues[id]) < n {
			if err := a.makeRoom(id, n); err != nil {
				return err
			}
		}
		a.queues[id], coupons = append(a.queues[id], coupons[:n]...), coupons[n:]
	}
	return nil
}

// makeRoom leaves room in a group's queue for n more coupons.
func (a *accumulator) makeRoom(id uint32, n int) error {
	size := cap(a.queues[id])
	if a.denseAt[id] != 0 || size >= sievedBlock {
		if err := a.thin(id); err != nil {
			return err
		}
	}
	switch needed := len(a.queues[id]) + n; {
	case a.denseAt[id] != 0:
		size = min(max(n, 2*size), denseBlock)
	case size == 0:
		size = needed
	case needed <= size/2: // dropping repeats made so much room that the next search will pay too
	case size <= sievedBlock:
		size = max(needed, 4*size)
	default:
		size = max(needed, 2*size)
	}
	if size == cap(a.queues[id]) {
		return nil
	}
	block, err := a.slab.take(size)
	if err != nil {
		return err
	}
	old := a.queues[id]
	a.queues[id] = append(block[:0], old...)
	return a.slab.recycle(old)
}

// thin is settle, but spares a sparse group the search for repeats when a rough count shows that it has few.
func (a *accumulator) thin(id uint32) error {
	if a.denseAt[id] == 0 {
		least, err := a.sieve.leastDistinct(a.queues[id])
		if err == nil && least > SparseLimit(a.lgK()) {
			err = a.makeDense(id, 1<<a.lgK())
		} else if 4*least >= 3*len(a.queues[id]) {
			return err
		}
		if err != nil {
			return err
		}
	}
	return a.settle(id)
}

// settle leaves a group either dense with an empty queue, or sparse with distinct coupons.
func (a *accumulator) settle(id uint32) (err error) {
	if a.denseAt[id] == 0 {
		if a.queues[id], err = a.sieve.distinct(a.queues[id]); err != nil || len(a.queues[id]) <= SparseLimit(a.lgK()) {
			return err
		}
		if err := a.makeDense(id, 1<<a.lgK()); err != nil {
			return err
		}
	}
	a.flush(id, a.scratch)
	return nil
}

// flush applies a dense group's queue.
func (a *accumulator) flush(id uint32, scratch *[sieveWords]uint32) {
	if len(a.queues[id]) > 0 {
		a.denseOf(id).raise(a.queues[id], scratch)
		a.queues[id] = a.queues[id][:0]
	}
}

func (a *accumulator) makeDense(id uint32, registers int) error {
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
	a.denseAt[id] = uint32(len(a.denses))
	return nil
}

// Release implements aggregate.Accumulator.
func (a *accumulator) Release() {
	a.queues, a.denseAt, a.denses, a.scratch, a.finished, a.runEnds = nil, nil, nil, nil, nil, nil
	a.endView()
	a.share.Release()
	a.slab.release()
	a.sieve.release()
}
