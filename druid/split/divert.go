package split

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

// diverted is a store whose queries a function answers. So the front ends plan, and shape their
// results, exactly as they do on one machine.
type diverted struct {
	ogham.Querier
	run func(context.Context, query.Query) (*ogham.Result, error)
}

func (d diverted) Query(ctx context.Context, q query.Query) (*ogham.Result, error) {
	return d.run(ctx, q)
}

func (d diverted) Scan(ctx context.Context, q query.Query) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		result, err := d.run(ctx, q)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, batch := range result.Batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

var (
	errSeveralScans = errors.New("the query takes several scans, so it cannot be shared")
	errLowered      = errors.New("the query has reached the store")
)

// Snapshot is how a front end starts on an answer of several scans.
func (diverted) Snapshot() (*ogham.Snapshot, error) { return nil, errSeveralScans }

// lower returns the one scan that a query needs, without running it, or nil if it needs none or several.
func (p *Plan) lower(ctx context.Context, store ogham.Querier) (scan *query.Query, err error) {
	note := func(_ context.Context, q query.Query) (*ogham.Result, error) {
		if _, err := store.Describe(q); err != nil {
			return nil, err // for the front end to give it a place in the text
		}
		scan = &q
		return nil, errLowered
	}
	start := func(statement *sql.Statement) error {
		for _, err := range statement.Rows(ctx) {
			return err
		}
		return nil
	}
	err = p.answer(ctx, diverted{store, note}, Output{SQL: start, Native: io.Discard})
	if errors.Is(err, errLowered) || errors.Is(err, errSeveralScans) {
		err = nil
	}
	return scan, err
}
