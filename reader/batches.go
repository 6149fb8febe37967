package reader

import (
	"context"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// Batches passes rows that lie in no segment to yield, which does not keep them, and returns yield's first error.
type Batches func(yield func(*column.Batch) error) error

// RunBatches is Run over rows that have the table's columns.
func (p *Plan) RunBatches(ctx context.Context, rows Batches, yield func(*column.Batch) error) error {
	budget := &memory.Budget{Limit: p.options.MemoryBudget}
	source := func(yield func(*column.Batch) error) (Summary, error) { return Summary{}, rows(yield) }
	_, err := p.above(ctx, budget, p.innermost().over(ctx, budget, source))(yield)
	return err
}
