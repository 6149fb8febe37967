package writer

import (
	"cmp"
	"context"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/groupby"
	"github.com/ogham/ogham/internal/memory"
)

// sorter rolls rows up in tables, and hands each to a cutter in sorted order.
type sorter struct {
	*job
	fields []column.Field

	table *groupby.Table // nil when empty
	// held only counts. A limit would refuse rows half way through, when sealing is the answer.
	held     *memory.Budget
	expected int // groups in the next table
	scale    scale
	// ordered is true while no first key has been below the one before it, which is latest.
	ordered bool
	latest  int64

	emitting lane
	cutter   *cutter
}

// newSorter returns a sorter whose files are all temporary, or as few as can be.
func newSorter(j *job, temporary bool) *sorter {
	return &sorter{job: j, ordered: true, latest: math.MinInt64, emitting: lane{inline: j.workers == 1}, cutter: newCutter(j, temporary)}
}

func (s *sorter) holds(bytes int64) bool { return s.table != nil && s.held.Used() >= bytes }

// add takes rows in any order.
func (s *sorter) add(ctx context.Context, r rows) error {
	s.scale.weigh(r)
	times := r.times()
	s.ordered = s.ordered && ascends(s.latest, times)
	for from := 0; from < r.n; {
		to := max(from+1, s.scale.fill(from, min(from+sliceRows, r.n), s.limits.slice))
		full := s.holds(s.limits.table)
		if s.ordered && s.holds(s.limits.ripe) {
			if same := countLeading(times[from:to], s.latest); same > 0 {
				to = from + same
			} else {
				full = true
			}
		}
		if full {
			if err := s.seal(); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), s.group(r.slice(from, to))); err != nil {
			return err
		}
		from, s.latest = to, times[to-1]
	}
	return nil
}

func ascends(last int64, times []int64) bool {
	for _, at := range times {
		if at < last {
			return false
		}
		last = at
	}
	return true
}

func countLeading(times []int64, at int64) int {
	for i, other := range times {
		if other != at {
			return i
		}
	}
	return len(times)
}

// group adds rows to the table, however large it is.
func (s *sorter) group(r rows) error {
	if s.table == nil {
		s.held = new(memory.Budget)
		resources := aggregate.Resources{Budget: s.held, Workers: max(1, s.workers-1)} // one is filling the next table
		s.table = groupby.NewTable(s.plan.keyKinds(), s.plan.aggregators, resources, !s.plan.KeepRows)
		s.table.Expect(s.expected)
	}
	return s.table.Add(r.keys, r.states, r.n)
}

// seal sends the table on its way.
func (s *sorter) seal() error {
	if err := s.emitting.wait(); err != nil || s.table == nil {
		return err
	}
	table, fields := s.table, s.fields
	// The next table is likely to be as large, but must not start out nearly full.
	if s.expected = table.Len() + table.Len()/16; s.holds(s.limits.table / 2) {
		s.expected /= 4
	}
	s.table = nil
	s.emitting.start(func() error {
		sorted, err := emit(table)
		if err != nil {
			return err
		}
		return s.cutter.add(sorted, fields)
	})
	return nil
}

func emit(table *groupby.Table) (r rows, err error) {
	defer table.Release()
	r.n = table.Len()
	r.keys, r.states, err = table.Emit(table.Sorted())
	return r, err
}

// finish returns the files of all the runs, in the order they were written.
func (s *sorter) finish() ([]*file, error) {
	if err := s.seal(); err != nil {
		return nil, err
	}
	if err := s.emitting.wait(); err != nil {
		return nil, err
	}
	return s.cutter.finish()
}

// stop waits for the background to fall idle, and drops what is left.
func (s *sorter) stop() {
	if s.table != nil {
		s.table.Release()
		s.table = nil
	}
	_ = s.emitting.wait() // whoever stops has an error already, or wants none
	_ = s.cutter.writing.wait()
}
