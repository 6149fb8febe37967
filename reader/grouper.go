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
	// byBatch is those of them that need the group of every row in hand.
	byBatch []int

	part    part
	batches picker
	sieved  mask
	// spread is the batch's groups by row, once a metric has needed them.
	spread      aggregate.Groups
	spreadIDs   []uint32
	whole       [1]uint32
	shortlister shortlister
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
	w.chosen, w.summary = chosen, Summary{}
	for _, i := range chosen {
		w.feeders[i].setLimits(w.run.limits[i])
	}
}

func (w *grouper) release() {
	releaseAll(w.accumulators)
	w.exploder.share.Release()
}

func (w *grouper) add(pc piece) error {
	return w.visitRuns(pc, func(rows *mask) error {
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

// minBucket is the fewest rows of a time bucket that are worth taking by themselves.
const minBucket = 96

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
		if w.inBucket = to-from >= minBucket || to >= rows.to; !w.inBucket {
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
	if keys := len(w.keyVectors); keys == 0 || keys == 1 && w.inBucket {
		return w.addToOneGroup(from, to)
	}
	w.byBatch = w.byBatch[:0]
	for _, i := range w.chosen {
		if fed, err := w.addSievedFirst(i, from, to); err != nil {
			return err
		} else if !fed {
			w.byBatch = append(w.byBatch, i)
		}
	}
	if len(w.byBatch) == 0 && len(w.chosen) > 0 {
		return nil
	}
	return w.addBatches(rows, from, to, w.byBatch)
}

func (w *grouper) addBatches(rows *mask, from, to int, metrics []int) error {
	return w.batches.each(rows, from, to, func(batch column.Selection) error {
		batch, groups, ends, err := w.assign(batch, batch)
		for _, i := range metrics {
			if err != nil {
				break
			}
			if ends != nil {
				var fed bool
				if fed, err = w.feedRuns(i, batch, groups, ends); fed || err != nil {
					continue
				}
			}
			kept, keptGroups := w.feeders[i].sieveBatch(batch, w.byRow(groups, ends))
			err = w.feed(i, kept, keptGroups)
		}
		return err
	})
}

// byRow returns a group for each row of the batch in hand.
func (w *grouper) byRow(groups aggregate.Groups, ends []uint32) aggregate.Groups {
	if ends == nil {
		return groups
	}
	if w.spread.IDs == nil {
		w.spread = groups.Spread(ends, &w.spreadIDs)
	}
	return w.spread
}

// addToOneGroup lets each metric sieve the rows by itself, a whole mask at a time.
func (w *grouper) addToOneGroup(from, to int) error {
	if len(w.keyVectors) == 1 {
		w.keyVectors[0] = w.bucket
	}
	group, err := w.assigner.Assign(w.keyVectors, 1)
	for _, i := range w.chosen {
		if err == nil {
			err = w.addToGroup(i, from, to, group)
		}
	}
	return err
}

func (w *grouper) addToGroup(metric, from, to int, group aggregate.Groups) error {
	limit := w.run.limits[metric].Of(group.Only)
	if fed, err := w.addShortlisted(metric, from, to, limit, &group); fed || err != nil {
		return err
	}
	w.feeders[metric].sieveMask(&w.sieved, from, to, limit)
	if err := w.joinRuns(metric, group); err != nil {
		return err
	}
	return w.batches.each(&w.sieved, from, to, func(batch column.Selection) error { return w.feed(metric, batch, group) })
}

// assign returns the groups of some rows, which are by run unless ends is nil. batch has an item for
// each of the rows, and comes back with that repeated for each of the row's groups.
func (w *grouper) assign(rows, batch column.Selection) (_ column.Selection, groups aggregate.Groups, ends []uint32, err error) {
	err, w.spread = w.ctx.Err(), aggregate.Groups{}
	w.keyView.start(w.part, rows)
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
	if err == nil {
		groups, ends, err = w.assigner.AssignRuns(w.keyVectors, batch.Len())
	}
	return batch, groups, ends, err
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

// feedStored gives a metric rows of its gated column that were read without its view.
func (w *grouper) feedStored(metric int, groups aggregate.Groups, stored *column.Vector) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	f := w.feeders[metric]
	stored.Type, f.args[0] = f.gatedType, stored
	states, err := f.lift(f.args, stored.Len)
	if err != nil {
		return withoutRow(err)
	}
	return w.run.accumulator(w.accumulators, metric).Add(groups, states)
}
