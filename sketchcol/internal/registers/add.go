package registers

import (
	"bytes"
	"runtime"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

// leastRun is the fewest adjacent rows of one group that are worth adding as one.
const leastRun = 12

// Add implements aggregate.Accumulator.
func (a *accumulator) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.growTo(groups.Count); err != nil || states.Len == 0 {
		return err
	}
	e, n := &states.Entries, states.Len
	switch flat := e.Adjacent && e.Gates != nil; {
	case e.Joined:
		return a.addJoined(groups, e, n)
	case groups.IDs == nil && flat:
		return a.addRun(groups.Only, e, 0, n)
	case groups.IDs == nil:
		return a.addToOne(groups.Only, e, n)
	case flat:
		return a.addRuns(groups.IDs[:n], e)
	}
	return a.scatter(groups.IDs[:n], e, 0)
}

// addJoined adds rows that are each a dense row, or the coupons of several sparse ones.
func (a *accumulator) addJoined(groups aggregate.Groups, e *column.Entries, n int) error {
	for row := range n {
		if err := a.addRow(groups.Of(row), e.Coupons[e.Starts[row]:e.Ends[row]]); err != nil {
			return err
		}
	}
	return nil
}

// addRun adds adjacent rows to one group. Between dense rows it never looks at where a row ends.
func (a *accumulator) addRun(id uint32, e *column.Entries, from, to int) error {
	for from < to {
		sparse := bytes.IndexByte(e.Gates[from:to], denseGate)
		if sparse < 0 {
			sparse = to - from
		}
		var err error
		if sparse == 0 {
			err = a.addRow(id, e.Coupons[e.Starts[from]:e.Ends[from]])
		} else {
			err = a.addCoupons(id, e.Coupons[e.Starts[from]:e.Ends[from+sparse-1]])
		}
		if err != nil {
			return err
		}
		from += max(sparse, 1)
	}
	return nil
}

// addToOne adds scattered rows to one group.
func (a *accumulator) addToOne(id uint32, e *column.Entries, n int) error {
	var ids [256]uint32
	for i := range ids[:min(n, len(ids))] {
		ids[i] = id
	}
	for from := 0; from < n; from += len(ids) {
		if e.Gates != nil && e.Gates[from] == denseGate {
			fetchHeaders(e, from, min(from+len(ids), n))
		}
		if err := a.scatter(ids[:min(len(ids), n-from)], e, from); err != nil {
			return err
		}
	}
	return nil
}

// fetchHeaders brings the starts of scattered dense rows into the cache. In a loop this plain their misses overlap.
func fetchHeaders(e *column.Entries, from, to int) {
	var sum uint32
	for row, start := range e.Starts[from:to] {
		if start < e.Ends[from+row] {
			sum += e.Coupons[start]
		}
	}
	runtime.KeepAlive(sum)
}

// addRuns adds adjacent rows, as runs where sorting has brought a group's rows together.
func (a *accumulator) addRuns(ids []uint32, e *column.Entries) error {
	if !startsWithRun(ids) && !startsWithRun(ids[len(ids)/2:]) {
		return a.scatter(ids, e, 0)
	}
	if err := reserve(&a.share, &a.runEnds, len(ids), 4); err != nil {
		return err
	}
	var scattered, from uint32
	for _, to := range kernel.RunEnds(a.runEnds[:len(ids)], ids) {
		if to-from >= leastRun {
			if err := a.scatter(ids[scattered:from], e, int(scattered)); err != nil {
				return err
			}
			if err := a.addRun(ids[from], e, int(from), int(to)); err != nil {
				return err
			}
			scattered = to
		}
		from = to
	}
	return a.scatter(ids[scattered:], e, int(scattered))
}

func startsWithRun(ids []uint32) bool {
	return len(ids) >= leastRun && slices.Equal(ids[1:leastRun], ids[:leastRun-1])
}

// scatter adds the rows from first on, one for each id.
func (a *accumulator) scatter(ids []uint32, e *column.Entries, first int) error {
	starts, ends := e.Starts[first:], e.Ends[first:]
	for i := 0; i < len(ids); i++ {
		if i += kernel.QueueCoupons(a.queues, ids[i:], starts[i:], ends[i:], e.Coupons); i == len(ids) {
			break
		}
		if err := a.addRow(ids[i], e.Coupons[starts[i]:ends[i]]); err != nil {
			return err
		}
	}
	return nil
}
