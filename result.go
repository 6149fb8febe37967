package ogham

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
)

// Summary describes the stored rows that a query read.
type Summary = reader.Summary

// Sketch is a cell of a sketch column. Its concrete type is the Sketch of its family's package.
type Sketch = family.Sketch

// Result is the whole answer to a query. It owns its memory. Rows reads it into structs.
type Result struct {
	Fields []column.Field
	// Batches holds the rows, in order. Each has a vector for each field.
	Batches []*column.Batch
	Summary Summary
	// Covered is the hull of the times, within the query's intervals, from each partition's first row to
	// its end, whatever the filter. For a view, a source query or partial results, it is Summary.Span.
	Covered query.Interval

	ends   []int // of the batches
	budget *memory.Budget
}

func (s *Store) newResult(plan *reader.Plan) *Result {
	return &Result{Fields: plan.Fields(), budget: &memory.Budget{Limit: s.options.QueryBudget}}
}

func (r *Result) add(batch *column.Batch) error {
	if err := r.budget.Grow(batch.Bytes()); err != nil {
		return fmt.Errorf("the result is too large to hold at once, though Scan can stream it: %w", err)
	}
	if batch.Len > 0 {
		r.Batches, r.ends = append(r.Batches, batch), append(r.ends, r.Len()+batch.Len)
	}
	return nil
}

// Reserve counts more bytes against the budget that the result is held under, for work that is done
// on it. A negative number gives some back. Past Options.QueryBudget it returns ErrMemoryBudget.
func (r *Result) Reserve(bytes int) error {
	if r.budget == nil { // the caller made the result
		return nil
	}
	return r.budget.Grow(bytes)
}

// Len returns the number of rows.
func (r *Result) Len() int {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

// Value returns one cell, as nil, bool, int64, float32, float64, string, time.Time, a Sketch, or a
// list: []float64 or []any.
func (r *Result) Value(row, field int) (any, error) {
	if row < 0 || row >= r.Len() || field < 0 || field >= len(r.Fields) {
		return nil, fmt.Errorf("a result of %d rows and %d fields has no cell (%d, %d)", r.Len(), len(r.Fields), row, field)
	}
	at, _ := slices.BinarySearch(r.ends, row+1)
	batch := r.Batches[at]
	return catalog.Value(batch.Vectors[field], row-(r.ends[at]-batch.Len))
}

// Values returns a row's cells, as Value does.
func (r *Result) Values(row int) ([]any, error) {
	values := make([]any, len(r.Fields))
	for field := range values {
		var err error
		if values[field], err = r.Value(row, field); err != nil {
			return nil, err
		}
	}
	return values, nil
}
