package registers

import (
	"bytes"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

// Numbers of rows.
const (
	// leastRun is the fewest of one group, in a row, that are worth adding as one.
	leastRun = 12
	// stretch is how many to scatter before looking for a run again.
	stretch = 64
)

// Add implements aggregate.Accumulator.
func (a *accumulator) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.growTo(groups.Count); err != nil || states.Len == 0 {
		return err
	}
	e, n := &states.Entries, states.Len
	switch flat := e.Adjacent && e.Gates != nil; {
	case groups.IDs == nil && flat:
		return a.addRun(groups.Only, e, 0, n)
	case groups.IDs == nil:
		return a.addToOne(groups.Only, e, n)
	case flat:
		return a.addRuns(groups.IDs[:n], e)
	}
	return a.scatter(groups.IDs[:n], e, 0)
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
	var ids [4 * stretch]uint32
	for i := range ids[:min(n, len(ids))] {
		ids[i] = id
	}
	for from := 0; from < n; from += len(ids) {
		if err := a.scatter(ids[:min(len(ids), n-from)], e, from); err != nil {
			return err
		}
	}
	return nil
}

// addRuns adds adjacent rows, as runs where sorting has brought a group's rows together.
func (a *accumulator) addRuns(ids []uint32, e *column.Entries) error {
	scattered := 0
	for from := 0; from+leastRun <= len(ids); {
		to := from
		if ids[from] == ids[from+leastRun-1] {
			to += runLength(ids[from:])
		}
		if to-from < leastRun {
			// Right after a run, another is likely to be near.
			from += min(max(from-scattered, leastRun), stretch)
			continue
		}
		if err := a.scatter(ids[scattered:from], e, scattered); err != nil {
			return err
		}
		if err := a.addRun(ids[from], e, from, to); err != nil {
			return err
		}
		scattered, from = to, to
	}
	return a.scatter(ids[scattered:], e, scattered)
}

// runLength returns how many of the first ids are equal.
func runLength(ids []uint32) (n int) {
	id := ids[0]
	for rest := ids; len(rest) >= 4 && (rest[0]^id)|(rest[1]^id)|(rest[2]^id)|(rest[3]^id) == 0; rest = rest[4:] {
		n += 4
	}
	for n < len(ids) && ids[n] == id {
		n++
	}
	return n
}

// scatter adds the rows from first on, one for each id.
func (a *accumulator) scatter(ids []uint32, e *column.Entries, first int) error {
	starts, ends := e.Starts[first:], e.Ends[first:]
	for i := 0; ; i++ {
		if i += kernel.QueueCoupons(a.queues, ids[i:], starts[i:], ends[i:], e.Coupons); i == len(ids) {
			return nil
		}
		if err := a.addRow(ids[i], e.Coupons[starts[i]:ends[i]]); err != nil {
			return err
		}
	}
}
