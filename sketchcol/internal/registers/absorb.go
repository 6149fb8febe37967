package registers

import (
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/parallel"
)

// Absorb implements aggregate.Accumulator.
func (a *accumulator) Absorb(other aggregate.Accumulator) error {
	from := other.(*accumulator)
	defer from.Release()
	if len(a.queues) == 0 && a.resources.Budget == from.resources.Budget {
		*a, *from = *from, *a
		a.resources, from.resources = from.resources, a.resources
		return nil
	}
	if err := a.growTo(len(from.queues)); err != nil {
		return err
	}
	a.absorbIntoDense(from)
	for id := range uint32(len(from.queues)) {
		if d := from.denseOf(id); d != nil {
			if err := a.addRegisters(id, d.registers, d.hip); err != nil {
				return err
			}
		}
		if err := a.addCoupons(id, from.queues[id]); err != nil {
			return err
		}
	}
	return nil
}

// absorbIntoDense empties the other's groups that are dense here. Those need no memory, so workers can share them.
func (a *accumulator) absorbIntoDense(from *accumulator) {
	groups, workers := len(from.queues), min(a.resources.Workers, len(a.denses)/emitTask)
	_ = parallel.Do(workers, (groups+emitTask-1)/emitTask, func(_, task int) error { // no task fails
		var scratch [sieveWords]uint32
		for id := uint32(task * emitTask); int(id) < min(groups, (task+1)*emitTask); id++ {
			into := a.denseOf(id)
			if into == nil {
				continue
			}
			if d := from.denseOf(id); d != nil {
				into.merge(d.registers)
				into.hip = 0
			}
			if a.flush(id, &scratch); len(from.queues[id]) > 0 {
				into.raise(from.queues[id], &scratch)
			}
			from.denseAt[id], from.queues[id] = 0, nil
		}
		return nil
	})
}
