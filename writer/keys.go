package writer

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// clock reads, limits and truncates times.
type clock struct {
	plan      *plan
	parser    *calendar.Parser
	limited   bool
	intervals []query.Interval

	parsed, truncated column.Buffer
	starts            []int64
	kept              []uint32
}

func newClock(p *plan, intervals []query.Interval) clock {
	parser, _ := calendar.NewParser("auto", nil) // a valid format
	return clock{plan: p, parser: parser, limited: len(intervals) > 0, intervals: query.Condense(intervals)}
}

// read returns one time for each row.
func (c *clock) read(v *column.Vector) (_ *column.Vector, err error) {
	if v.Type.Kind != column.Time {
		if v, err = c.parser.Column(&c.parsed, v, true); err != nil {
			return nil, err
		}
	}
	for row := 0; (v.Offsets != nil || v.Nulls != nil) && row < v.Len; row++ {
		if from, to := v.Span(row); to-from > 1 {
			return nil, &column.RowError{Row: row, Err: errors.New("a list is not a time")}
		} else if from == to || v.IsNull(from) {
			return nil, &column.RowError{Row: row, Err: errors.New("the event has no time")}
		}
	}
	times := v.Longs[:v.Len]
	for row, at := range times {
		if !calendar.InRange(at) {
			return nil, &column.RowError{Row: row, Err: fmt.Errorf("%d milliseconds is too far from 1970", at)}
		}
	}
	return column.Times(times...), nil
}

// within returns the rows that lie in the intervals.
func (c *clock) within(times *column.Vector) []uint32 {
	c.kept = c.kept[:0]
	for row, at := range times.Longs {
		i := sort.Search(len(c.intervals), func(i int) bool { return at < c.intervals[i].End })
		if i < len(c.intervals) && at >= c.intervals[i].Start {
			c.kept = append(c.kept, uint32(row))
		}
	}
	return c.kept
}

// truncate returns the times to store. As in Druid, a bucket that a partition's edge cuts is stored as two.
func (c *clock) truncate(times *column.Vector) *column.Vector {
	v := c.truncated.Make(times.Type, times.Len)
	c.starts = column.Resize(c.starts, times.Len)
	c.plan.rollup.FloorAll(v.Longs, times.Longs)
	c.plan.partition.FloorAll(c.starts, times.Longs)
	for row, start := range c.starts {
		v.Longs[row] = max(v.Longs[row], start)
	}
	return v
}

// dimension converts one dimension's values.
type dimension struct {
	converted, sorted column.Buffer
	order             []uint32
}

func (d *dimension) convert(from *column.Vector, kind column.Kind) (*column.Vector, error) {
	v, err := d.converted.Convert(from, kind, true)
	switch {
	case err != nil || v.Offsets == nil:
		return v, err
	case kind == column.String:
		return d.sortLists(v), nil
	}
	for row := range v.Len {
		if from, to := v.Span(row); to-from > 1 {
			return nil, &column.RowError{Row: row, Err: fmt.Errorf("a %s dimension cannot hold a list", kind)}
		}
	}
	return v, nil
}

// sortLists sorts each row's values and keeps their repeats, as Druid does, so that their order does
// not keep two events apart.
func (d *dimension) sortLists(v *column.Vector) *column.Vector {
	flat := v.Flat()
	flat.Type.Stamped = false
	d.order = column.Sequence(d.order, flat.Len)
	for row := range v.Len {
		if from, to := v.Span(row); to-from > 1 {
			slices.SortFunc(d.order[from:to], func(a, b uint32) int { return column.Compare(&flat, int(a), &flat, int(b)) })
		}
	}
	sorted := d.sorted.Gather(&flat, d.order)
	sorted.Len, sorted.Offsets = v.Len, v.Offsets
	return sorted
}
