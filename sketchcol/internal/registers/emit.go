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

var errTooLarge = errors.New("these sketches take more than 16 GiB together: ask for fewer groups or smaller sketches")

// emitter is one worker's part in Emit.
type emitter struct {
	*accumulator
	sieve   sieve
	scratch [sieveWords]uint32
}

// Emit implements aggregate.Accumulator. It measures each group, and then writes each in its place.
func (a *accumulator) Emit(ids []uint32) (*column.Vector, error) {
	tasks := (len(ids) + emitTask - 1) / emitTask
	workers := max(1, min(a.resources.Workers, tasks))
	output := memory.Share{Budget: a.resources.Budget}
	defer output.Release()
	if err := output.Add(5*len(ids) + 4*sieveWords*workers); err != nil {
		return nil, err
	}
	emitters := make([]emitter, workers)
	for i := range emitters {
		emitters[i].accumulator, emitters[i].sieve.share.Budget = a, a.resources.Budget
		defer emitters[i].sieve.release()
	}
	eachGroup := func(do func(e *emitter, g *group, row int) error) error {
		return parallel.Do(workers, tasks, func(worker, task int) error {
			for row := task * emitTask; row < min(len(ids), (task+1)*emitTask); row++ {
				if int(ids[row]) >= len(a.groups) {
					continue
				}
				if err := do(&emitters[worker], &a.groups[ids[row]], row); err != nil {
					return err
				}
			}
			return nil
		})
	}

	offsets := make([]uint32, len(ids)+1)
	if err := eachGroup(func(e *emitter, g *group, row int) error {
		words, err := e.measure(g)
		offsets[row+1] = uint32(words)
		return err
	}); err != nil {
		return nil, err
	}
	total, err := sumLengths(offsets)
	if err == nil {
		err = output.Add(4 * total)
	}
	if err != nil {
		return nil, err
	}
	words := make([]uint32, total)
	if err := eachGroup(func(e *emitter, g *group, row int) error {
		return e.write(g, words[offsets[row]:offsets[row+1]])
	}); err != nil {
		return nil, err
	}
	v := &column.Vector{Type: a.state, Len: len(ids)}
	v.Entries = layOut(words, offsets, nil)
	return v, nil
}

// sumLengths turns lengths into offsets, and returns the last.
func sumLengths(lengths []uint32) (int, error) {
	var total uint64
	for i, length := range lengths {
		if total += uint64(length); total > math.MaxUint32 {
			return 0, errTooLarge
		}
		lengths[i] = uint32(total)
	}
	return int(total), nil
}

// layOut returns the entries of adjacent rows, with their gates in the given memory if that is enough.
func layOut(words, offsets []uint32, gates []byte) column.Entries {
	e := column.Entries{Coupons: words, Gates: column.Resize(gates, len(offsets)-1)}
	e.SetOffsets(offsets)
	for row := range e.Gates {
		e.Gates[row] = gateOf(words[offsets[row]:offsets[row+1]])
	}
	return e
}

// measure finishes a group's pending work, and returns the length of its row.
func (e *emitter) measure(g *group) (words int, err error) {
	if g.dense != 0 {
		e.flush(g, &e.scratch)
		return e.denseOf(g).row().words(), nil
	}
	if g.queue, err = e.sieve.distinct(g.queue); len(g.queue) > SparseLimit(e.lgK()) {
		return denseWords(e.lgK(), false), err
	}
	return len(g.queue), err
}

// write fills in the row of a measured group. words is all zeros.
func (e *emitter) write(g *group, words []uint32) error {
	switch {
	case g.dense != 0:
		e.denseOf(g).row().writeTo(words)
	case len(g.queue) > SparseLimit(e.lgK()):
		kernel.RaiseRegisters(writeHeader(words, e.lgK(), 0), g.queue)
	default:
		return e.sieve.sortInto(words, g.queue)
	}
	return nil
}

func (d *dense) row() Row { return Row{Registers: d.registers, HIP: d.hip} }
