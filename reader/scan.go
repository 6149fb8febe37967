package reader

import (
	"sync/atomic"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/parallel"
)

// scan aggregates pieces of segments. Sketch metrics with gates go through the steps of
// aggregate.Guesser: a pilot, the scan under the limits guessed from it, and again if those were too tight.
func (a *aggregation) scan(pieces []piece) error {
	morsels := a.plan.morselsOf(pieces, maxMorsels)
	for len(a.workers) < min(a.plan.options.Workers, len(morsels)) {
		a.workers = append(a.workers, a.newGrouper())
	}
	groups := a.plan.groupsAbout(pieces)
	guessed := a.planPilot(groups, func(_ int, name string) (entries int64) {
		for _, pc := range pieces {
			entries += entriesIn(pc, name)
		}
		return entries
	})
	if p := a.plan; len(guessed) > 0 && (p.filter != nil || p.visible != nil) {
		defer keepRows(morsels, a.budget)()
		passing, err := a.survey(morsels, guessed)
		if err != nil {
			return err
		}
		guessed = a.planPilot(groups, func(metric int, _ string) int64 { return passing[metric].Load() })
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

// groupsAbout guesses the number of groups from the dictionaries of the first piece.
func (p *Plan) groupsAbout(pieces []piece) int {
	const many = 1 << 10
	groups := 1
	for _, key := range p.query.Keys {
		values := many
		if name, bare := key.Column(); bare && len(pieces) > 0 {
			if stored := pieces[0].seg.Column(name); stored != nil && stored.Cardinality() > 0 {
				values = min(stored.Cardinality(), many)
			}
		}
		groups = min(groups*max(values, 2), many)
	}
	return groups
}

// planPilot returns the metrics with so many entries that a guess should pay, and sets their pilots' limits.
func (a *aggregation) planPilot(groups int, entries func(metric int, column string) int64) (guessed []int) {
	for i, m := range a.plan.grouping.metrics {
		if a.limits[i] = nil; m.gated == "" {
			continue
		}
		if limit := m.Guesser.Pilot(entries(i, m.gated), groups); limit != aggregate.Open {
			a.limits[i], guessed = &aggregate.Limits{Others: limit}, append(guessed, i)
		}
	}
	return guessed
}

// survey applies the query's filter, and returns by metric about how many entries are left for those chosen.
func (a *aggregation) survey(morsels []morsel, chosen []int) ([]atomic.Int64, error) {
	metrics := a.plan.grouping.metrics
	entries := make([]atomic.Int64, len(metrics))
	return entries, parallel.Do(len(a.workers), len(morsels), func(worker, task int) error {
		for _, pc := range morsels[task] {
			err := pc.guard(func() error {
				found, err := a.workers[worker].selectedIn(pc)
				for i := 0; i < len(chosen) && err == nil; i++ {
					var n int64
					n, err = found.entriesOf(pc, metrics[chosen[i]].gated)
					entries[chosen[i]].Add(n)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *aggregation) pilot(morsels []morsel, guessed []int) error {
	if len(guessed) == 0 {
		return nil
	}
	a.piloting = true
	err := a.pass(morsels, guessed)
	if a.piloting = false; err != nil {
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
