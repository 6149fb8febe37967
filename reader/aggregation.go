package reader

import (
	"context"
	"slices"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/groupby"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
)

// aggregation is one run of a grouping: its groups, and an accumulator for each metric.
type aggregation struct {
	ctx    context.Context
	plan   *Plan
	budget *memory.Budget

	keys    *groupby.Keys
	totals  []aggregate.Accumulator
	limits  []*aggregate.Limits
	summary Summary
	workers []*grouper
	// piloting says that the pass only samples, so it may leave rows out.
	piloting bool

	// contest is set when the groups will be finished here. uncut holds its metric's guess while the
	// scan runs under cut limits, and leaders then holds the only groups that can be in the result.
	contest contest
	uncut   *aggregate.Limits
	leaders []uint32
}

func (p *Plan) newAggregation(ctx context.Context, budget *memory.Budget) *aggregation {
	n := len(p.grouping.metrics)
	return &aggregation{
		ctx: ctx, plan: p, budget: budget,
		keys:   groupby.NewKeys(p.grouping.keyKinds, budget),
		totals: make([]aggregate.Accumulator, n), limits: make([]*aggregate.Limits, n),
	}
}

func (a *aggregation) release() {
	a.keys.Release()
	releaseAll(a.totals)
	for _, w := range a.workers {
		w.release()
	}
}

func releaseAll(accumulators []aggregate.Accumulator) {
	for i, accumulator := range accumulators {
		if accumulator != nil {
			accumulator.Release()
			accumulators[i] = nil
		}
	}
}

// accumulator returns one metric's accumulator in a set, making it on first use.
func (a *aggregation) accumulator(set []aggregate.Accumulator, i int) aggregate.Accumulator {
	if set[i] == nil {
		resources := aggregate.Resources{Budget: a.budget, Workers: a.plan.options.Workers, Limits: a.limits[i]}
		set[i] = a.plan.grouping.metrics[i].NewAccumulator(resources)
	}
	return set[i]
}

// pass adds every morsel into the totals of the chosen metrics.
func (a *aggregation) pass(morsels []morsel, chosen []int) error {
	for _, w := range a.workers {
		w.begin(chosen)
	}
	inOrder := sequencer{aggregation: a, waiting: make([]*handover, len(morsels))}
	defer inOrder.release()
	ordered := slices.ContainsFunc(chosen, func(i int) bool { return a.plan.grouping.metrics[i].Ordered })
	err := parallel.Do(len(a.workers), len(morsels), func(worker, task int) error {
		w := a.workers[worker]
		for _, pc := range morsels[task] {
			if err := w.add(pc); err != nil {
				return err
			}
		}
		if !ordered {
			return nil
		}
		return inOrder.take(task, w)
	})
	if err != nil {
		return err
	}
	return a.collect()
}

// collect moves what the workers hold into the totals.
func (a *aggregation) collect() error {
	a.summary = Summary{}
	for _, w := range a.workers {
		a.summary.add(w.summary)
		if err := a.absorb(w.accumulators); err != nil {
			return err
		}
		releaseAll(w.accumulators)
	}
	return nil
}

// absorb moves a set of accumulators into the totals, and leaves each empty or nil.
func (a *aggregation) absorb(set []aggregate.Accumulator) error {
	for i, accumulator := range set {
		if a.totals[i] == nil {
			a.totals[i], set[i] = accumulator, nil
		} else if accumulator != nil {
			if err := a.totals[i].Absorb(accumulator); err != nil {
				return err
			}
		}
	}
	return nil
}
