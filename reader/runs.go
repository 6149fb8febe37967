package reader

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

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
	if pays, err := f.joiner.pays(batch.From, batch.To, batch.Len()); !pays || err != nil {
		return false, err
	}
	return true, w.feedJoined(metric, batch.From, ends, groups)
}

// feedJoined gives a metric a row for each run of rows, from first up to each end counted from it.
func (w *grouper) feedJoined(metric, first int, ends []uint32, groups aggregate.Groups) error {
	joined, groups, err := w.feeders[metric].joiner.join(first, ends, groups)
	if err != nil {
		return err
	}
	return w.feedStored(metric, groups, joined)
}

// joinRuns feeds a metric the long runs of its rows of which the sieve left many, and takes those
// out of the sieved mask. It gives up at the first short run, as the rest are likely to be short too.
func (w *grouper) joinRuns(metric int, group aggregate.Groups) error {
	f, end := w.feeders[metric], w.sieved.to
	for from := w.sieved.from; f.joiner.stored != nil; {
		from = f.rows.next(from, end, 0)
		to := f.rows.next(from, end, ^uint64(0))
		if to-from < minRun {
			break
		}
		pays, err := f.joiner.pays(from, to, w.sieved.countAbout(from, to))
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
