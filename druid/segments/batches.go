package segments

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// A batch has up to batchRows, and fewer when that many would pass about batchBytes.
const (
	batchRows  = 8192
	batchBytes = 32 << 20
)

// Batches returns the rows of the named columns, or of all, in their stored order. Metrics come as
// their aggregators' states. A batch lives until the next. If any of the columns cannot be read, the
// first and only item is an *UnsupportedError.
func (s *Segment) Batches(names ...string) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		scan, err := s.newScan(names)
		for err == nil && scan.row < s.Rows {
			var batch *column.Batch
			if batch, err = scan.next(); err == nil && !yield(batch, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func (s *Segment) names() []string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

// pick returns the named columns, or all, provided that they can be read.
func (s *Segment) pick(names []string) ([]Column, error) {
	picked := slices.Clone(s.Columns)
	if len(names) > 0 {
		picked = picked[:0]
	}
	all := s.names()
	for _, name := range names {
		at := slices.Index(all, name)
		if at < 0 {
			return nil, fmt.Errorf("%s has no column %q%s", s.Path, name, spell.Hint(name, all))
		}
		picked = append(picked, s.Columns[at])
	}
	if refused := slices.DeleteFunc(slices.Clone(picked), func(c Column) bool { return c.Unsupported == "" }); len(refused) > 0 {
		return nil, &UnsupportedError{s.Path, refused}
	}
	return picked, nil
}

// scan is one pass over some columns.
type scan struct {
	segment *Segment
	columns []scanned
	row     int
}

type scanned struct {
	*source
	aggregator *aggregate.Aggregator // nil unless it is a metric
	lift       aggregate.Lifter
}

func (s *Segment) newScan(names []string) (*scan, error) {
	columns, err := s.pick(names)
	if err != nil {
		return nil, err
	}
	pass, room := &scan{segment: s}, s.room()
	for _, described := range columns {
		c := scanned{source: s.openSource(described.Name, room)}
		if c.err != nil {
			return nil, c.err
		}
		if !described.metric.IsZero() {
			if c.aggregator, err = bind(described.metric); err != nil {
				return nil, err
			}
			c.lift = c.aggregator.NewLifter()
		}
		pass.columns = append(pass.columns, c)
	}
	return pass, nil
}

func (p *scan) next() (*column.Batch, error) {
	share := batchBytes / len(p.columns)
	rows := min(batchRows, share/16, p.segment.Rows-p.row)
	for _, c := range p.columns {
		if c.lengths != nil {
			rows = c.lengths.fit(rows, int64(share/4))
		}
	}
	batch := new(column.Batch)
	for _, c := range p.columns {
		v := c.read(rows)
		if c.err == nil && c.Name == column.TimeName {
			c.checkTimes(v, p.segment.Interval)
		} else if c.err == nil && c.lift != nil {
			v = c.states(v, p.row)
		}
		if c.err != nil {
			return nil, c.err
		}
		batch.Add(c.Name, v)
	}
	p.row += rows
	return batch, nil
}

func (c scanned) checkTimes(v *column.Vector, interval query.Interval) {
	if first, last := slices.Min(v.Longs), slices.Max(v.Longs); first < interval.Start || last >= interval.End || slices.Contains(v.Nulls, true) {
		c.file("").damaged("a time is null, or lies outside the segment's interval")
	}
	v.Nulls = nil
}

// states turns a metric's stored values into states. firstRow is for messages.
func (c scanned) states(v *column.Vector, firstRow int) *column.Vector {
	// First and last take a time as well, which they ignore for values that have stamps.
	args := []*column.Vector{v, v}
	if !v.Type.Stamped {
		args = args[:1]
	}
	states, err := c.lift(args, v.Len)
	if err == nil && states.Type.Kind == column.Sketch {
		states, err = c.finish(states)
	}
	if inRow, ok := errors.AsType[*column.RowError](err); ok {
		c.file("").damaged("row %d: %v", firstRow+inRow.Row, inRow.Err)
	} else if err != nil {
		c.file("").damaged("%v", err)
	}
	return states
}

// finish brings each sketch to the column's size, since Druid stores some untrimmed.
func (c scanned) finish(lifted *column.Vector) (*column.Vector, error) {
	rows := column.Sequence(nil, lifted.Len)
	accumulator := c.aggregator.NewAccumulator(aggregate.Resources{Budget: new(memory.Budget), Workers: 1})
	defer accumulator.Release()
	if err := accumulator.Add(aggregate.Groups{IDs: rows, Count: len(rows)}, lifted); err != nil {
		return nil, err
	}
	return accumulator.Emit(rows)
}
