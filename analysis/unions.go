package analysis

import (
	"context"
	"math/bits"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/theta"
)

// uniteSamples is the uniter of numbered samples. It slides along them, counting how many in the span
// hold each id, so a long window costs no more than a short one. A union is not trimmed to size.
func uniteSamples(ctx context.Context, samples []sample, distinct int, spans []span) ([]Figure, error) {
	figures, holders, taken := make([]Figure, len(spans)), make([]uint32, distinct), make([]int, len(samples))
	united, previous := 0, 0
	take := func(row, hashes int) {
		ids, had := samples[row].ids, taken[row]
		for _, id := range ids[min(had, hashes):hashes] {
			united += int((holders[id] - 1) >> 31)
			holders[id]++
		}
		for _, id := range ids[min(had, hashes):had] {
			holders[id]--
			united -= int((holders[id] - 1) >> 31)
		}
		taken[row] = hashes
	}
	for i, s := range spans {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.to-s.from == 1 {
			figures[i] = samples[s.from].size()
			continue
		}
		for ; previous < s.from; previous++ {
			take(previous, 0)
		}
		limit := uint64(theta.NoLimit)
		for _, member := range samples[s.from:s.to] {
			limit = min(limit, member.limit)
		}
		for row := s.from; row < s.to; row++ {
			take(row, samples[row].below(limit))
		}
		figures[i] = count(united, limit)
	}
	return figures, nil
}

// readRegisters reads an HLL or hyperUnique column, and no more history than the first window needs.
func (b *trendBuilder) readRegisters(ctx context.Context, t column.Type) error {
	if b.Size != 0 {
		return refuse("a size applies to Theta and tuple sketches, but column %q holds %s sketches", b.IDs, t.Sketch.Family)
	}
	from := b.Interval.Start
	if b.windows != nil {
		from = max(b.since, b.windows[0])
	}
	rows, err := b.read(ctx, from, query.Call(t.Sketch.Family, query.Col(b.IDs)))
	if err != nil {
		return err
	}
	return b.count(ctx, rows, func(ctx context.Context, spans []span) ([]Figure, error) {
		return uniteRegisters(ctx, rows.Result, spans)
	})
}

// uniteRegisters is the uniter of sketches from which nothing can be taken out. It doubles the rows
// that each sketch covers, step by step, and makes a span from the two of a step that cover its ends.
func uniteRegisters(ctx context.Context, result *ogham.Result, spans []span) ([]Figure, error) {
	figures, longest := make([]Figure, len(spans)), 0
	for _, s := range spans {
		longest = max(longest, s.to-s.from)
	}
	var parts []*column.Vector
	for _, batch := range result.Batches {
		parts = append(parts, batch.Vectors[0])
	}
	runs, err := column.Concat(result.Fields[0].Type, parts...)
	for step := 0; err == nil && 1<<step <= longest; step++ {
		var asked []int
		var left, right []uint32
		for i, s := range spans {
			if bits.Len(uint(s.to-s.from)) == step+1 {
				asked, left, right = append(asked, i), append(left, uint32(s.from)), append(right, uint32(s.to-1<<step))
			}
		}
		for row := 0; 2<<step <= longest && row+1<<step < runs.Len; row++ { // the next step's runs
			left, right = append(left, uint32(row)), append(right, uint32(row+1<<step))
		}
		// A step holds the runs, a copy of them for each side, and their unions, which can be twice as large.
		held := 5 * new(column.Batch).Add("runs", runs).Bytes()
		if err = result.Reserve(held); err != nil {
			break
		}
		if runs, err = unitePairs(ctx, runs, left, right); err != nil {
			break
		}
		_ = result.Reserve(-held) // giving back cannot fail
		for row, i := range asked {
			if figures[i], err = registerFigure(runs, row); err != nil {
				return nil, err
			}
		}
		runs = new(column.Buffer).Gather(runs, column.Sequence(nil, runs.Len)[len(asked):])
	}
	return figures, err
}

func unitePairs(ctx context.Context, v *column.Vector, left, right []uint32) (*column.Vector, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	program, err := expr.Compile([]query.Expr{query.Union("left", "right")},
		expr.Scope{Column: func(string) (column.Type, error) { return v.Type, nil }, Function: catalog.Function})
	if err != nil {
		return nil, err
	}
	evaluator := program.NewEvaluator()
	evaluator.Start(expr.BatchSource(new(column.Batch).Add("left", new(column.Buffer).Gather(v, left)).Add("right", new(column.Buffer).Gather(v, right))))
	return evaluator.Eval(0)
}

// hyperUniqueError is HyperLogLog's standard error at 2,048 buckets. Druid gives that sketch no bounds.
const hyperUniqueError = 0.023

func registerFigure(v *column.Vector, row int) (f Figure, err error) {
	value, err := catalog.Value(v, row)
	if err != nil {
		return f, err
	}
	f.Value = value.(ogham.Sketch).Estimate()
	f.Lower, f.Upper = f.Value/(1+deviations*hyperUniqueError), f.Value/(1-deviations*hyperUniqueError)
	if sketch, ok := value.(hll.Sketch); ok {
		f.Lower, f.Upper, err = sketch.Bounds(deviations)
	}
	return f, err
}
