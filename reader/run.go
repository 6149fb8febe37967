package reader

import (
	"context"
	"errors"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/segment"
)

// stream passes batches to yield, and describes the rows it read.
type stream func(yield func(*column.Batch) error) (Summary, error)

// errEnough stops a source whose reader has all the rows it needs.
var errEnough = errors.New("enough rows")

// Run answers the query over segments, which the caller keeps open until it returns. Each batch owns
// its memory. yield runs on the caller's goroutine, and its error ends the query.
func (p *Plan) Run(ctx context.Context, segments []*segment.Segment, yield func(*column.Batch) error) (Summary, error) {
	budget := &memory.Budget{Limit: p.options.MemoryBudget}
	return p.above(ctx, budget, func(yield func(*column.Batch) error) (Summary, error) {
		return p.innermost().runSegments(ctx, budget, segments, yield)
	})(yield)
}

func (p *Plan) runSegments(ctx context.Context, budget *memory.Budget, segments []*segment.Segment, yield func(*column.Batch) error) (Summary, error) {
	if err := ctx.Err(); err != nil {
		return Summary{}, err
	}
	pieces, err := p.piecesOf(segments)
	if err != nil {
		return Summary{}, err
	}
	if p.listing != nil {
		out := p.newCollector(budget, yield)
		defer out.share.Release()
		return p.listSegments(ctx, budget, pieces, out)
	}
	a := p.newAggregation(ctx, budget)
	defer a.release()
	a.contest = p.grouping.contest
	if err := a.scan(pieces); err != nil {
		return Summary{}, err
	}
	return a.summary, a.finish(yield)
}

// above returns p's result, given that of its innermost query.
func (p *Plan) above(ctx context.Context, budget *memory.Budget, innermost stream) stream {
	if p.source == nil {
		return innermost
	}
	return p.over(ctx, budget, p.source.above(ctx, budget, innermost))
}

// over returns p's result, given the rows that it reads.
func (p *Plan) over(ctx context.Context, budget *memory.Budget, source stream) stream {
	return func(yield func(*column.Batch) error) (Summary, error) {
		if p.listing != nil {
			return p.listStream(ctx, budget, source, yield)
		}
		return p.aggregateStream(ctx, budget, source, yield)
	}
}

func (p *Plan) pieceOf(batch *column.Batch) piece {
	return piece{part: part{batch: batch}, to: batch.Len, inIntervals: p.during == nil}
}

// aggregateStream never guesses, as a stream cannot be replayed.
func (p *Plan) aggregateStream(ctx context.Context, budget *memory.Budget, source stream, yield func(*column.Batch) error) (Summary, error) {
	a := p.newAggregation(ctx, budget)
	defer a.release()
	w := a.newGrouper()
	a.workers = []*grouper{w}
	w.begin(p.grouping.everyMetric())
	read, err := source(func(batch *column.Batch) error { return w.add(p.pieceOf(batch)) })
	if err == nil {
		err = a.collect()
	}
	if err != nil {
		return Summary{}, err
	}
	return Summary{Span: a.summary.Span, RowsScanned: read.RowsScanned}, a.finish(yield)
}

func (p *Plan) listStream(ctx context.Context, budget *memory.Budget, source stream, yield func(*column.Batch) error) (Summary, error) {
	out, w := p.newCollector(budget, yield), p.newLister(ctx, budget)
	defer out.share.Release()
	defer w.share.Release()
	read, err := source(func(batch *column.Batch) error {
		found, err := w.list([]piece{p.pieceOf(batch)}, out.needs())
		if err == nil {
			err = out.add(found...)
		}
		if err == nil && out.needs() == 0 {
			return errEnough
		}
		return err
	})
	// A query above may have had enough too, and then its error is not ours to swallow.
	if err != nil && (!errors.Is(err, errEnough) || out.needs() > 0) {
		return Summary{}, err
	}
	return Summary{Span: w.summary.Span, RowsScanned: read.RowsScanned}, out.flush()
}
