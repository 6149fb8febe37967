package reader

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/query"
)

// MaxFilledBuckets is the most time buckets that a query may fill.
const MaxFilledBuckets = 1_000_000

// finish turns the groups into the result: condition, order, limit, and then outputs.
func (a *aggregation) finish(yield func(*column.Batch) error) error {
	if a.plan.query.FillBuckets {
		if err := a.fillBuckets(); err != nil {
			return err
		}
	}
	groups, err := a.keep(a.candidates())
	if err != nil {
		return err
	}
	if groups, err = a.arrange(groups); err != nil {
		return err
	}
	return a.evaluate(a.plan.grouping.outputs, len(a.plan.fields), groups, func(_ []uint32, values [][]*column.Vector) error {
		batch := &column.Batch{}
		for i, field := range a.plan.fields {
			owned, err := column.Concat(field.Type, values[i]...)
			if err != nil {
				return err
			}
			batch.Add(field.Name, owned)
		}
		return yield(batch)
	})
}

func cloneBatch(fields []column.Field, vectors []*column.Vector) (*column.Batch, error) {
	batch := &column.Batch{}
	for i, field := range fields {
		owned, err := column.Concat(field.Type, vectors[i])
		if err != nil {
			return nil, err
		}
		batch.Add(field.Name, owned)
	}
	return batch, nil
}

func (a *aggregation) fillBuckets() error {
	buckets := a.plan.grouping.buckets
	var starts []int64
	for _, interval := range intersect(a.plan.intervals, []query.Interval{a.summary.Span}) {
		for start := buckets.Floor(interval.Start); start < interval.End; start = buckets.Next(start) {
			if starts = append(starts, start); len(starts) > MaxFilledBuckets {
				return fmt.Errorf("filling the empty buckets of %s would pass the limit of %d: skip them, or use longer buckets or a shorter interval",
					a.summary.Span, MaxFilledBuckets)
			}
		}
	}
	_, err := a.keys.NewAssigner().Assign([]*column.Vector{column.Times(starts...)}, len(starts))
	return err
}

// keep returns the groups that pass the query's condition.
func (a *aggregation) keep(groups []uint32) ([]uint32, error) {
	condition := a.plan.grouping.condition
	if condition == nil {
		return groups, nil
	}
	var passed []uint32
	kept := groups[:0]
	err := a.evaluate(condition, 1, groups, func(chunk []uint32, values [][]*column.Vector) error {
		for _, v := range values[0] {
			passed = expr.True(v, passed[:0])
			for _, i := range passed {
				kept = append(kept, chunk[i])
			}
			chunk = chunk[v.Len:]
		}
		return nil
	})
	return kept, err
}

// arrange sorts groups, which come in the order of their keys, and applies the limit.
func (a *aggregation) arrange(groups []uint32) ([]uint32, error) {
	q := a.plan.query
	share := memory.Share{Budget: a.budget}
	defer share.Release()
	ranked, err := a.rank(groups, &share)
	if err != nil {
		return nil, err
	}
	var firstKey *column.Vector
	if q.LimitPerFirstKey {
		firstKey = a.keys.Emit(groups)[0]
	}
	var arranged []uint32
	for rows := column.Sequence(nil, len(groups)); len(rows) > 0; {
		n := len(rows)
		if firstKey != nil {
			first := int(rows[0])
			if end := slices.IndexFunc(rows, func(row uint32) bool { return column.Compare(firstKey, first, firstKey, int(row)) != 0 }); end >= 0 {
				n = end
			}
		}
		best := rows[:min(n, wanted(q))]
		if len(q.Order) > 0 {
			best = ranked.top(rows[:n], wanted(q))
		}
		for _, row := range best[min(q.Skip, len(best)):] {
			arranged = append(arranged, groups[row])
		}
		rows = rows[n:]
	}
	return arranged, nil
}

// rank evaluates the query's order for every group.
func (a *aggregation) rank(groups []uint32, share *memory.Share) (ranking, error) {
	order := a.plan.grouping.order
	r := ranking{steps: a.plan.query.Order}
	if len(r.steps) == 0 {
		return r, nil
	}
	chunks := make([][]*column.Vector, len(r.steps))
	err := a.evaluate(order, len(r.steps), groups, func(_ []uint32, values [][]*column.Vector) error {
		for i, vectors := range values {
			owned, err := column.Concat(order.Type(i), vectors...)
			if err == nil {
				chunks[i] = append(chunks[i], owned)
				err = share.Add(2 * owned.Bytes())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	r.vectors = make([]*column.Vector, len(r.steps))
	for i := 0; i < len(chunks) && err == nil; i++ {
		r.vectors[i], err = column.Concat(order.Type(i), chunks[i]...)
	}
	return r, err
}
