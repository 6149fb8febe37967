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
	// spread is the batch's groups by row, once a metric has needed them.
	spread    aggregate.Groups
	spreadIDs []uint32
	whole     [1]uint32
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
	if keys := len(w.keyVectors); keys == 0 || keys == 1 && w.inBucket {
		return w.addToOneGroup(from, to)
	}
	if w.sampling {
		return w.addSample(from, to)
	}
	return w.addBatches(rows, from, to, w.chosen)
}

func (w *grouper) addBatches(rows *mask, from, to int, metrics []int) error {
	return w.batches.each(rows, from, to, func(batch column.Selection) error {
		batch, groups, ends, err := w.assign(batch)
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

// feedRuns gives a metric a batch whose groups come in runs, if it can gain from that.
func (w *grouper) feedRuns(metric int, batch column.Selection, groups aggregate.Groups, ends []uint32) (fed bool, err error) {
	f := w.feeders[metric]
	if f.metric.filter != nil {
		return false, nil
	}
	if adder, ok := w.run.accumulator(w.accumulators, metric).(aggregate.RunAdder); ok {
		states, err := f.states(w.part, batch)
		if err != nil {
			return false, err
		}
		return true, adder.AddRuns(groups, ends, states)
	}
	if batch.Picked != nil {
		return false, nil
	}
	if pays, err := f.pays(batch.From, batch.To, batch.Len()); !pays || err != nil {
		return false, err
	}
	return true, w.feedJoined(metric, batch.From, ends, groups)
}

func (w *grouper) feedJoined(metric, first int, ends []uint32, groups aggregate.Groups) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	states, groups, err := w.feeders[metric].joinedStates(first, ends, groups)
	if err != nil {
		return err
	}
	return w.run.accumulator(w.accumulators, metric).Add(groups, states)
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
		if err != nil {
			break
		}
		w.feeders[i].sieveMask(&w.sieved, from, to, w.run.limits[i].Of(group.Only))
		if err = w.joinRuns(i, group); err == nil {
			err = w.batches.each(&w.sieved, from, to, func(batch column.Selection) error { return w.feed(i, batch, group) })
		}
	}
	return err
}

// joinRuns feeds a metric the long runs of its rows of which the sieve left many, and takes those
// out of the sieved mask. It gives up at the first short run, as the rest are likely to be short too.
func (w *grouper) joinRuns(metric int, group aggregate.Groups) error {
	f, end := w.feeders[metric], w.sieved.to
	for from := w.sieved.from; f.stored != nil; {
		from = f.rows.next(from, end, 0)
		to := f.rows.next(from, end, ^uint64(0))
		if to-from < minRun {
			break
		}
		pays, err := f.pays(from, to, w.sieved.countAbout(from, to))
		if pays && err == nil {
			w.sieved.remove(from, to)
			w.whole[0] = uint32(to - from)
			err = w.feedJoined(metric, from, w.whole[:], group)
		}
		if from = to; err != nil {
			return err
		}
	}
	return nil
}

// densestSample is the number of rows to a pick up to which it is quicker to find the group of every row.
const densestSample = 6

// addSample serves a pilot or a contest, whose highest limit lets it sieve first and find the groups of few rows.
func (w *grouper) addSample(from, to int) error {
	for at, i := range w.chosen {
		f := w.feeders[i]
		f.sieveMask(&w.sieved, from, to, w.run.limits[i].Others)
		if w.sieved.countAbout(from, to) > (to-from)/densestSample {
			if err := w.addBatches(f.rows, from, to, w.chosen[at:at+1]); err != nil {
				return err
			}
			continue
		}
		err := w.batches.each(&w.sieved, from, to, func(batch column.Selection) error {
			batch, groups, ends, err := w.assign(batch)
			if err != nil {
				return err
			}
			return w.feed(i, batch, w.byRow(groups, ends))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// assign returns the groups of a batch, and the batch with a row repeated for each of its groups. They
// are by run, unless ends is nil.
func (w *grouper) assign(batch column.Selection) (_ column.Selection, groups aggregate.Groups, ends []uint32, err error) {
	err, w.spread = w.ctx.Err(), aggregate.Groups{}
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
