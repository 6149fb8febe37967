package reader

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/groupby"
	"github.com/ogham/ogham/internal/memory"
)

// grouper is one worker of an aggregation: it finds the groups of rows and feeds the metrics.
type grouper struct {
	selector
	run      *aggregation
	grouping *grouping

	assigner   *groupby.Assigner
	keyView    *view
	keyVectors []*column.Vector
	exploder   exploder
	// bucket stands in for the time key while all the rows in hand lie in one bucket.
	bucket   *column.Vector
	inBucket bool

	feeders      []*feeder
	accumulators []aggregate.Accumulator
	chosen       []int
	// sampling says that every chosen metric limits every group, so that a group whose rows are all skipped may go unseen.
	sampling bool

	part    part
	batches picker
	sieved  mask
}

func (a *aggregation) newGrouper() *grouper {
	g := a.plan.grouping
	w := &grouper{
		selector: selector{ctx: a.ctx, plan: a.plan}, run: a, grouping: g,
		assigner: a.keys.NewAssigner(), keyView: newView(a.plan.input, g.keys), keyVectors: make([]*column.Vector, len(g.keyKinds)),
		exploder: exploder{share: memory.Share{Budget: a.budget}}, bucket: column.Times(0),
		accumulators: make([]aggregate.Accumulator, len(g.metrics)),
	}
	for _, m := range g.metrics {
		w.feeders = append(w.feeders, newFeeder(m, a.plan.input))
	}
	return w
}

// begin starts a pass for the chosen metrics.
func (w *grouper) begin(chosen []int) {
	w.chosen, w.sampling, w.summary = chosen, len(chosen) > 0, Summary{}
	for _, i := range chosen {
		limits := w.run.limits[i]
		w.feeders[i].setLimits(limits)
		w.sampling = w.sampling && limits != nil && limits.Others != aggregate.Open
	}
}

func (w *grouper) release() {
	releaseAll(w.accumulators)
	w.exploder.share.Release()
}

func (w *grouper) add(pc piece) error {
	return w.visit(pc, func(rows *mask) error {
		w.part, w.inBucket = pc.part, false
		for _, i := range w.chosen {
			if err := w.feeders[i].enter(&w.narrower, pc.part, rows); err != nil {
				return err
			}
		}
		if w.grouping.timeKey >= 0 && pc.seg != nil && pc.seg.TimeSorted() {
			return w.addByBucket(rows)
		}
		return w.addRange(rows, rows.from, rows.to)
	})
}

// addByBucket takes sorted rows a time bucket at a time, so that no row's time is read.
func (w *grouper) addByBucket(rows *mask) error {
	for from := rows.first(rows.from); from < rows.to; {
		times, err := w.timesOf(w.part, column.Selection{From: from, To: from + 1})
		if err != nil {
			return err
		}
		start := w.grouping.buckets.Floor(times.Longs[0])
		to, err := w.part.seg.SearchTime(w.grouping.buckets.Next(start))
		if err != nil {
			return err
		}
		// Where buckets are short, finding each one's end costs more than flooring its rows.
		if w.inBucket = to-from >= minRun; !w.inBucket {
			to = from + batchRows
		}
		to, w.bucket.Longs[0] = min(to, rows.to), start
		if err := w.addRange(rows, from, to); err != nil {
			return err
		}
		from = rows.first(to)
	}
	return nil
}

// addRange adds the rows from from up to to, of which there is at least one.
func (w *grouper) addRange(rows *mask, from, to int) error {
	switch keys := len(w.keyVectors); {
	case keys == 0 || keys == 1 && w.inBucket:
		return w.addToOneGroup(from, to)
	case w.sampling:
		return w.addSample(from, to)
	}
	return w.batches.each(rows, from, to, func(batch column.Selection) error {
		batch, groups, err := w.assign(batch)
		for _, i := range w.chosen {
			if err != nil {
				break
			}
			f := w.feeders[i]
			kept, keptGroups := f.sieveBatch(batch, groups)
			err = w.feed(i, kept, keptGroups)
		}
		return err
	})
}

// addToOneGroup lets each metric sieve the rows by itself, a whole mask at a time.
func (w *grouper) addToOneGroup(from, to int) error {
	if len(w.keyVectors) == 1 {
		w.keyVectors[0] = w.bucket
	}
	group, err := w.assigner.Assign(w.keyVectors, 1)
	for _, i := range w.chosen {
		if err != nil {
			break
		}
		w.feeders[i].sieveMask(&w.sieved, from, to, w.run.limits[i].Of(group.Only))
		err = w.batches.each(&w.sieved, from, to, func(batch column.Selection) error { return w.feed(i, batch, group) })
	}
	return err
}

// addSample serves a pilot or a contest, whose highest limit lets it sieve first and find the groups of few rows.
func (w *grouper) addSample(from, to int) error {
	for _, i := range w.chosen {
		w.feeders[i].sieveMask(&w.sieved, from, to, w.run.limits[i].Others)
		err := w.batches.each(&w.sieved, from, to, func(batch column.Selection) error {
			batch, groups, err := w.assign(batch)
			if err != nil {
				return err
			}
			return w.feed(i, batch, groups)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// assign returns the groups of a batch, and the batch with a row repeated for each of its groups.
func (w *grouper) assign(batch column.Selection) (column.Selection, aggregate.Groups, error) {
	err := w.ctx.Err()
	w.keyView.start(w.part, batch)
	for i := range w.keyVectors {
		if i == w.grouping.timeKey && w.inBucket {
			w.keyVectors[i] = w.bucket
		} else if err == nil {
			w.keyVectors[i], err = w.keyView.eval(i)
		}
	}
	if err == nil {
		batch, err = w.exploder.explode(w.keyVectors, batch)
	}
	if err != nil {
		return batch, aggregate.Groups{}, err
	}
	groups, err := w.assigner.Assign(w.keyVectors, batch.Len())
	return batch, groups, err
}

func (w *grouper) feed(metric int, batch column.Selection, groups aggregate.Groups) error {
	if batch.Len() == 0 {
		return nil
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	states, err := w.feeders[metric].states(w.part, batch)
	if err != nil {
		return err
	}
	return w.run.accumulator(w.accumulators, metric).Add(groups, states)
}
