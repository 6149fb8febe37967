package reader

import (
	"context"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/segment"
)

// Partial is the result of scanning some of a query's segments: keys and unfinished states, or the
// rows that may reach the result. Rows can travel as a segment file.
type Partial struct {
	Rows *column.Batch
	Summary
}

// partialFields returns the columns of a partial result, named by position.
func (p *Plan) partialFields() []column.Field {
	var fields []column.Field
	if p.listing != nil {
		fields = slices.Clone(p.listing.fields)
	} else {
		for _, kind := range p.grouping.keyKinds {
			fields = append(fields, column.Field{Type: column.Type{Kind: kind}})
		}
		for _, m := range p.grouping.metrics {
			fields = append(fields, column.Field{Type: m.State})
		}
	}
	for i := range fields {
		fields[i].Name = fmt.Sprintf("partial%d", i)
	}
	return fields
}

// Scan reads segments as Run does, but stops short of finishing.
func (p *Plan) Scan(ctx context.Context, segments []*segment.Segment) (*Partial, error) {
	p = p.innermost()
	budget := &memory.Budget{Limit: p.options.MemoryBudget}
	pieces, err := p.piecesOf(segments)
	if err != nil {
		return nil, err
	}
	if p.listing != nil {
		return p.scanListing(ctx, budget, pieces)
	}
	a := p.newAggregation(ctx, budget)
	defer a.release()
	if err := a.scan(pieces); err != nil {
		return nil, err
	}
	groups := a.keys.Sorted()
	vectors := a.keys.Emit(groups)
	for i := range a.totals {
		states, err := a.accumulator(a.totals, i).Emit(groups)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, states)
	}
	rows := &column.Batch{}
	for i, field := range p.partialFields() {
		rows.Add(field.Name, vectors[i])
	}
	return &Partial{Rows: rows, Summary: a.summary}, nil
}

func (p *Plan) scanListing(ctx context.Context, budget *memory.Budget, pieces []piece) (*Partial, error) {
	var found []*column.Batch
	out := p.newCollector(budget, func(batch *column.Batch) error {
		found = append(found, batch)
		return budget.Grow(2 * batch.Bytes())
	})
	out.columns, out.skip = len(p.listing.fields), 0
	summary, err := p.listSegments(ctx, budget, pieces, out)
	if err != nil {
		return nil, err
	}
	rows, err := concatBatches(p.partialFields(), found)
	if err != nil {
		return nil, err
	}
	if p.listing.backwards {
		// Finish reverses the rows that tie, so it must get them in their stored order.
		order := column.Sequence(nil, rows.Len)
		slices.Reverse(order)
		rows = rows.Pick(order)
	}
	return &Partial{Rows: rows, Summary: summary}, nil
}

// Finish merges what Scan gave for the same query over disjoint sets of segments, and yields the
// result as Run does.
func (p *Plan) Finish(ctx context.Context, partials []*Partial, yield func(*column.Batch) error) (Summary, error) {
	budget := &memory.Budget{Limit: p.options.MemoryBudget}
	return p.above(ctx, budget, func(yield func(*column.Batch) error) (Summary, error) {
		return p.innermost().finishPartials(ctx, budget, partials, yield)
	})(yield)
}

func (p *Plan) finishPartials(ctx context.Context, budget *memory.Budget, partials []*Partial, yield func(*column.Batch) error) (Summary, error) {
	var summary Summary
	batches, fields := make([]*column.Batch, len(partials)), p.partialFields()
	for i, partial := range partials {
		if partial == nil || partial.Rows == nil ||
			!slices.EqualFunc(partial.Rows.Fields(), fields, func(a, b column.Field) bool { return sameLayout(a.Type, b.Type) }) {
			return summary, fmt.Errorf("partial result %d is not of this query", i+1)
		}
		summary.add(partial.Summary)
		batches[i] = partial.Rows
	}
	if p.listing != nil {
		return summary, p.finishListing(budget, batches, yield)
	}
	a := p.newAggregation(ctx, budget)
	defer a.release()
	a.summary = summary
	assigner, keys := a.keys.NewAssigner(), len(p.grouping.keyKinds)
	for _, batch := range batches {
		if batch.Len == 0 {
			continue
		}
		groups, err := assigner.Assign(batch.Vectors[:keys], batch.Len)
		for i := 0; i < len(a.totals) && err == nil; i++ {
			err = a.accumulator(a.totals, i).Add(groups, batch.Vectors[keys+i])
		}
		if err != nil {
			return summary, err
		}
	}
	return summary, a.finish(yield)
}

func (p *Plan) finishListing(budget *memory.Budget, batches []*column.Batch, yield func(*column.Batch) error) error {
	out := p.newCollector(budget, yield)
	defer out.share.Release()
	for _, batch := range batches {
		named, err := cloneBatch(p.listing.fields, batch.Vectors)
		if err == nil {
			err = out.add(named)
		}
		if err != nil {
			return err
		}
	}
	return out.flush()
}
