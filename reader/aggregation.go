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

// scan aggregates pieces of segments. Sketch metrics with gates go through the steps of
// aggregate.Guesser: a pilot, the scan under the limits guessed from it, and again if those were too tight.
func (a *aggregation) scan(pieces []piece) error {
	metrics := a.plan.grouping.metrics
	morsels := a.plan.morselsOf(pieces, maxMorsels)
	var guessed []int
	for i, m := range metrics {
		if m.gated == "" {
			continue
		}
		var entries int64
		for _, pc := range pieces {
			entries += entriesIn(pc, m.gated)
		}
		if limit := m.Guesser.Pilot(entries, len(a.plan.grouping.keyKinds) > 0); limit != aggregate.Open {
			a.limits[i], guessed = &aggregate.Limits{Others: limit}, append(guessed, i)
		}
	}
	if p := a.plan; len(guessed) > 0 && (p.filter != nil || p.visible != nil) {
		defer keepRows(morsels, a.budget)()
	}
	if err := a.pilot(morsels, guessed); err != nil {
		return err
	}
	for chosen := a.plan.grouping.everyMetric(); ; chosen = guessed {
		if err := a.pass(morsels, chosen); err != nil {
			return err
		}
		var err error
		if guessed, err = a.inDoubt(guessed); err != nil || len(guessed) == 0 {
			return err
		}
	}
}

func (a *aggregation) pilot(morsels []morsel, guessed []int) error {
	if len(guessed) == 0 {
		return nil
	}
	if err := a.pass(morsels, guessed); err != nil {
		return err
	}
	for _, i := range guessed {
		limits, err := a.plan.grouping.metrics[i].Guesser.Guess(a.accumulator(a.totals, i))
		if err != nil {
			return err
		}
		if c := a.contest; c.ranker != nil && c.metric == i {
			if cut := c.ranker.Cut(a.totals[i], limits, c.n); cut != nil {
				a.uncut, limits = limits, cut
			}
		}
		a.restart(i, limits)
	}
	return nil
}

// inDoubt returns the metrics that must be scanned again, and gives them wider limits.
func (a *aggregation) inDoubt(guessed []int) (again []int, err error) {
	for _, i := range guessed {
		doubted, err := a.confirm(i)
		if err != nil {
			return nil, err
		}
		if doubted {
			again = append(again, i)
		}
	}
	return again, nil
}

func (a *aggregation) confirm(i int) (again bool, err error) {
	if a.uncut != nil && a.contest.metric == i {
		return a.settleContest()
	}
	wider, err := a.plan.grouping.metrics[i].Guesser.Confirm(a.accumulator(a.totals, i))
	if wider != nil {
		a.restart(i, wider)
	}
	return wider != nil, err
}

func (a *aggregation) restart(i int, limits *aggregate.Limits) {
	releaseAll(a.totals[i : i+1])
	a.limits[i] = limits
}

// pass adds every morsel into the totals of the chosen metrics.
func (a *aggregation) pass(morsels []morsel, chosen []int) error {
	for len(a.workers) < min(a.plan.options.Workers, len(morsels)) {
		a.workers = append(a.workers, a.newGrouper())
	}
	for _, w := range a.workers {
		w.begin(chosen)
	}
	inOrder := sequencer{aggregation: a, waiting: make([][]aggregate.Accumulator, len(morsels))}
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
		return inOrder.take(task, w.accumulators)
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
