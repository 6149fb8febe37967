package reader

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// collector sorts a listing's rows, applies its offset and limit, and passes the rest on.
type collector struct {
	plan  *Plan
	yield func(*column.Batch) error
	// columns is how many of the listing's columns to pass on.
	columns int
	// skip rows are still to be dropped, out of the remaining ones.
	skip, remaining int

	held     []*column.Batch
	heldRows int
	share    memory.Share
}

func (p *Plan) newCollector(budget *memory.Budget, yield func(*column.Batch) error) *collector {
	return &collector{
		plan: p, yield: yield, columns: len(p.fields), skip: p.query.Skip, remaining: wanted(p.query),
		share: memory.Share{Budget: budget},
	}
}

// needs returns how many more rows can reach the result or its offset.
func (c *collector) needs() int { return c.remaining }

// add takes batches of the listing's columns. Rows that must be sorted wait for flush.
func (c *collector) add(batches ...*column.Batch) error {
	for _, batch := range batches {
		var err error
		if len(c.plan.query.Order) == 0 {
			err = c.pass(batch, column.Sequence(nil, batch.Len), true)
		} else {
			err = c.hold(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) hold(batch *column.Batch) error {
	c.held, c.heldRows = append(c.held, batch), c.heldRows+batch.Len
	// Sorting needs room for a joined copy.
	if err := c.share.Add(2 * batch.Bytes()); err != nil || (c.heldRows-batchRows)/2 < c.remaining {
		return err
	}
	all, best, err := c.sort()
	if err != nil {
		return err
	}
	slices.Sort(best)
	if batch, err = cloneBatch(c.plan.listing.fields, all.Pick(best).Vectors); err != nil {
		return err
	}
	c.held, c.heldRows = []*column.Batch{batch}, batch.Len
	return c.share.Hold(2 * batch.Bytes())
}

// sort joins the rows that are held, and returns the best of them, in order.
func (c *collector) sort() (*column.Batch, []uint32, error) {
	l := c.plan.listing
	all, err := concatBatches(l.fields, c.held)
	if err != nil {
		return nil, nil, err
	}
	r := ranking{steps: c.plan.query.Order, vectors: all.Vectors[len(c.plan.fields):], backwards: l.backwards}
	return all, r.top(column.Sequence(nil, all.Len), c.remaining), nil
}

func concatBatches(fields []column.Field, batches []*column.Batch) (*column.Batch, error) {
	all, parts := &column.Batch{}, make([]*column.Vector, len(batches))
	for i, field := range fields {
		for j, batch := range batches {
			parts[j] = batch.Vectors[i]
		}
		joined, err := column.Concat(field.Type, parts...)
		if err != nil {
			return nil, err
		}
		all.Add(field.Name, joined)
	}
	return all, nil
}

// flush passes on the rows that are held, which no later row sorts before.
func (c *collector) flush() error {
	if len(c.held) == 0 {
		return nil
	}
	defer c.share.Release()
	all, best, err := c.sort()
	c.held, c.heldRows = nil, 0
	for rows := range slices.Chunk(best, batchRows) {
		if err == nil {
			err = c.pass(all, rows, false)
		}
	}
	return err
}

// pass yields the given rows of a batch, less any that the offset or the limit drops.
func (c *collector) pass(batch *column.Batch, rows []uint32, inOrder bool) error {
	rows = rows[:min(len(rows), c.remaining)]
	skipped := min(len(rows), c.skip)
	c.remaining, c.skip, rows = c.remaining-len(rows), c.skip-skipped, rows[skipped:]
	if len(rows) == 0 {
		return nil
	}
	out := &column.Batch{Len: batch.Len, Names: batch.Names[:c.columns], Vectors: batch.Vectors[:c.columns]}
	if inOrder && len(rows) == batch.Len {
		return c.yield(out)
	}
	out, err := cloneBatch(c.plan.listing.fields[:c.columns], out.Pick(rows).Vectors)
	if err != nil {
		return err
	}
	return c.yield(out)
}
