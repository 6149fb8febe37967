package reader

import (
	"context"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/memory"
	"github.com/ogham/ogham/internal/parallel"
	"github.com/ogham/ogham/query"
)

// listing is the plan of a query that returns rows as they are stored.
type listing struct {
	// columns are the outputs and then the order's expressions; fields and program match them.
	columns []query.Expr
	fields  []column.Field
	program *expr.Program
	order   *expr.Program
	// byTime says that the order starts with the time column, and backwards that it descends.
	byTime, backwards bool
}

func (l *listing) exprs() []query.Expr {
	if l == nil {
		return nil
	}
	return l.columns
}

func (p *Plan) planListing() (err error) {
	outputs := p.query.Outputs
	if len(outputs) == 0 {
		for _, field := range p.input.fields {
			outputs = append(outputs, query.Col(field.Name))
		}
	}
	order := orderExprs(p.query)
	for i := range order {
		order[i], _ = rewrite(order[i], func(e query.Expr) (query.Expr, bool, error) {
			name, _ := e.Column()
			if _, stored := p.input.find(name); !stored {
				if output, ok := outputNamed(outputs, e); ok {
					return outputs[output], true, nil
				}
			}
			return e, false, nil
		})
	}
	l := &listing{}
	if l.order, err = p.input.compileOrder(order); err != nil {
		return err
	}
	l.columns = slices.Concat(outputs, order)
	if l.program, err = p.input.compile(l.columns...); err != nil {
		return err
	}
	l.fields = fieldsOf(l.columns, l.program)
	if len(order) > 0 {
		name, isColumn := order[0].Column()
		l.byTime = isColumn && name == column.TimeName
		l.backwards = l.byTime && p.query.Order[0].Descending
	}
	p.listing, p.fields = l, l.fields[:len(outputs):len(outputs)]
	return nil
}

// lister is one worker of a listing: it copies out the rows that may reach the result.
type lister struct {
	selector
	view, orderView *view
	vectors         []*column.Vector
	batches         picker
	best            []uint32
	found           []*column.Batch
	share           memory.Share
}

func (p *Plan) newLister(ctx context.Context, budget *memory.Budget) *lister {
	l := p.listing
	return &lister{
		selector: selector{ctx: ctx, plan: p}, view: newView(p.input, l.program), orderView: newView(p.input, l.order),
		vectors: make([]*column.Vector, len(l.columns)), share: memory.Share{Budget: budget},
	}
}

// list returns batches of the listing's columns, from which the first n rows of the result can be chosen.
func (w *lister) list(pieces []piece, n int) ([]*column.Batch, error) {
	w.found = nil
	w.share.Release()
	for _, pc := range pieces {
		err := w.visit(pc, func(rows *mask) error {
			return w.batches.each(rows, rows.from, rows.to, func(batch column.Selection) (err error) {
				if len(w.plan.query.Order) == 0 {
					batch = firstRows(batch, n)
					n -= batch.Len()
				} else if batch, err = w.bestRows(pc.part, batch, n); err != nil {
					return err
				}
				return w.copyOut(pc.part, batch)
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return w.found, nil
}

func firstRows(batch column.Selection, n int) column.Selection {
	if n = min(n, batch.Len()); batch.Picked != nil {
		batch.Picked = batch.Picked[:n]
	} else {
		batch.To = batch.From + n
	}
	return batch
}

// bestRows narrows a batch to its first n rows by the order, so that outputs are computed for those alone.
func (w *lister) bestRows(p part, batch column.Selection, n int) (column.Selection, error) {
	if n >= batch.Len() {
		return batch, nil
	}
	steps := w.plan.query.Order
	r := ranking{steps: steps, vectors: w.vectors[:len(steps)], backwards: w.plan.listing.backwards}
	w.orderView.start(p, batch)
	if err := w.orderView.evalAll(r.vectors); err != nil {
		return batch, err
	}
	w.best = column.Sequence(w.best, batch.Len())
	best := r.top(w.best, n)
	slices.Sort(best)
	for i, position := range best {
		best[i] = uint32(batch.At(int(position)))
	}
	batch.Picked = best
	return batch, nil
}

func (w *lister) copyOut(p part, batch column.Selection) error {
	if err := w.ctx.Err(); err != nil || batch.Len() == 0 {
		return err
	}
	w.view.start(p, batch)
	if err := w.view.evalAll(w.vectors); err != nil {
		return err
	}
	owned, err := cloneBatch(w.plan.listing.fields, w.vectors)
	if err != nil {
		return err
	}
	w.found = append(w.found, owned)
	return w.share.Add(owned.Bytes())
}

// listSegments feeds the rows of segments to a collector, in an order that depends only on their layout.
func (p *Plan) listSegments(ctx context.Context, budget *memory.Budget, pieces []piece, out *collector) (summary Summary, err error) {
	var workers []*lister
	defer func() {
		for _, w := range workers {
			w.share.Release()
			summary.add(w.summary)
		}
	}()
	for _, stretch := range p.listing.stretches(pieces) {
		// A wave has a morsel for each worker, which bounds the rows that wait for their turn.
		for wave := range slices.Chunk(p.morselsOf(stretch, 0), p.options.Workers) {
			if out.needs() == 0 {
				return summary, nil
			}
			for len(workers) < len(wave) {
				workers = append(workers, p.newLister(ctx, budget))
			}
			found, n := make([][]*column.Batch, len(wave)), out.needs()
			err := parallel.Do(len(wave), len(wave), func(_, task int) (err error) {
				found[task], err = workers[task].list(wave[task], n)
				return err
			})
			if err == nil {
				err = out.add(slices.Concat(found...)...)
			}
			if err != nil {
				return summary, err
			}
		}
		if err := out.flush(); err != nil {
			return summary, err
		}
	}
	return summary, nil
}

// stretches splits pieces into sets that can each be sorted alone. In an order by time those are the
// runs of segments that overlap, so such a listing streams, and stops once it has its rows.
func (l *listing) stretches(pieces []piece) [][]piece {
	if !l.byTime {
		return [][]piece{pieces}
	}
	var stretches [][]piece
	var span query.Interval
	for _, pc := range pieces {
		if !span.Overlaps(pc.seg.Span()) {
			stretches, span = append(stretches, nil), query.Interval{}
		}
		last := len(stretches) - 1
		stretches[last], span = append(stretches[last], pc), span.Hull(pc.seg.Span())
	}
	if l.backwards {
		slices.Reverse(stretches)
	}
	return stretches
}
