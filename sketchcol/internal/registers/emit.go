package registers

import (
	"errors"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// emitTask is the number of groups that a worker takes at a time.
const emitTask = 128

// viewPool passes the memory of views from one query to the next.
var viewPool memory.Pool[uint32]

var errTooLarge = errors.New("these sketches take more than 16 GiB together: ask for fewer groups or smaller sketches")

// emitter is one worker's part in Emit.
type emitter struct {
	*accumulator
	sieve   sieve
	scratch [sieveWords]uint32
	fetched uint32 // keeps the compiler from dropping fetch's loads
}

// Emit implements aggregate.Accumulator.
func (a *accumulator) Emit(ids []uint32) (*column.Vector, error) {
	return a.emit(ids, func(n int) []uint32 { return make([]uint32, n) })
}

// View implements aggregate.Viewer. It copies as Emit does, but into memory that is used again.
func (a *accumulator) View(ids []uint32) (*column.Vector, error) {
	a.endView()
	return a.emit(ids, func(n int) []uint32 {
		a.viewed = viewPool.Get(n)
		return *a.viewed
	})
}

func (a *accumulator) endView() {
	if a.viewed != nil {
		viewPool.Put(a.viewed)
		a.viewed = nil
	}
}

// emit finishes each group, and then writes each in its place. The result is charged to the budget only while it is made.
func (a *accumulator) emit(ids []uint32, allocate func(words int) []uint32) (*column.Vector, error) {
	workers := max(1, min(a.resources.Workers, len(ids)/emitTask))
	working := memory.Share{Budget: a.resources.Budget}
	defer working.Release()
	if err := working.Add(9*len(ids) + 4*sieveWords*workers); err != nil {
		return nil, err
	}
	emitters := make([]emitter, workers)
	for i := range emitters {
		emitters[i].accumulator, emitters[i].sieve.share.Budget = a, a.resources.Budget
		defer emitters[i].sieve.release()
	}
	if err := a.finishAll(emitters, ids); err != nil {
		return nil, err
	}
	offsets, err := a.offsetsOf(ids)
	if err == nil {
		err = working.Add(4 * int(offsets[len(ids)]))
	}
	if err != nil {
		return nil, err
	}
	words := allocate(int(offsets[len(ids)]))
	err = eachGroup(emitters, ids, func(e *emitter, row int) error {
		return e.write(ids[row], words[offsets[row]:offsets[row+1]])
	})
	if err != nil {
		return nil, err
	}
	return &column.Vector{Type: a.state, Len: len(ids), Entries: layOut(words, offsets)}, nil
}

// finishAll does the pending work of each group once, however often ids names it. From then on
// workers only read it.
func (a *accumulator) finishAll(emitters []emitter, ids []uint32) error {
	words := (len(a.queues) + 63) / 64
	if err := reserve(&a.share, &a.finished, words, 8); err != nil {
		return err
	}
	a.finished = a.finished[:words]
	pending := make([]uint32, 0, len(ids))
	for _, id := range ids {
		if int(id) < len(a.queues) && a.finished[id/64]>>(id%64)&1 == 0 {
			a.finished[id/64] |= 1 << (id % 64)
			pending = append(pending, id)
		}
	}
	err := eachGroup(emitters, pending, func(e *emitter, row int) error { return e.finish(pending[row]) })
	if err != nil {
		clear(a.finished)
	}
	return err
}

func eachGroup(emitters []emitter, ids []uint32, do func(e *emitter, row int) error) error {
	return parallel.Do(len(emitters), (len(ids)+emitTask-1)/emitTask, func(worker, task int) error {
		from, to := task*emitTask, min(len(ids), (task+1)*emitTask)
		emitters[worker].fetch(ids[from:to])
		for row := from; row < to; row++ {
			if err := do(&emitters[worker], row); err != nil {
				return err
			}
		}
		return nil
	})
}

// offsetsOf returns where the row of each finished group starts, and where the last one ends.
func (a *accumulator) offsetsOf(ids []uint32) ([]uint32, error) {
	offsets, total := make([]uint32, len(ids)+1), uint64(0)
	for row, id := range ids {
		total += uint64(a.wordsOf(id))
		offsets[row+1] = uint32(total)
	}
	if total > math.MaxUint32 {
		return nil, errTooLarge
	}
	return offsets, nil
}

func (a *accumulator) wordsOf(id uint32) int {
	switch {
	case int(id) >= len(a.queues):
		return 0
	case a.denseAt[id] != 0:
		return a.denseOf(id).row().words()
	case len(a.queues[id]) > SparseLimit(a.lgK()):
		return denseWords(a.lgK(), false)
	}
	return len(a.queues[id])
}

// layOut returns the entries of adjacent rows, with their gates.
func layOut(words, offsets []uint32) column.Entries {
	e := column.Entries{Coupons: words, Gates: make([]byte, len(offsets)-1)}
	e.SetOffsets(offsets)
	for row := range e.Gates {
		e.Gates[row] = gateOf(words[offsets[row]:offsets[row+1]])
	}
	return e
}

// fetch brings the groups' queues into the cache. In a loop this plain their misses overlap, which
// they cannot do between the mispredicted branches of sorting.
func (e *emitter) fetch(ids []uint32) {
	var sum uint32
	for _, id := range ids {
		if int(id) < len(e.queues) && len(e.queues[id]) > 0 {
			queue := e.queues[id]
			sum += e.denseAt[id] + queue[0] + queue[len(queue)/2] + queue[len(queue)-1]
		}
	}
	e.fetched = sum
}

// finish applies a dense group's queue, or drops the repeats from a sparse one's.
func (e *emitter) finish(id uint32) (err error) {
	if e.denseAt[id] != 0 {
		e.flush(id, &e.scratch)
	} else {
		e.queues[id], err = e.sieve.distinct(e.queues[id])
	}
	return err
}

// write fills in the row of a finished group.
func (e *emitter) write(id uint32, words []uint32) error {
	switch {
	case len(words) == 0:
	case e.denseAt[id] != 0:
		e.denseOf(id).row().writeTo(words)
	case len(e.queues[id]) > SparseLimit(e.lgK()):
		clear(words)
		kernel.RaiseRegisters(writeHeader(words, e.lgK(), 0), e.queues[id])
	default:
		return e.sieve.sortInto(words, e.queues[id])
	}
	return nil
}

func (d *dense) row() Row { return Row{Registers: d.registers, HIP: d.hip} }
