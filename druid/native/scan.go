package native

import (
	"context"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

const defaultScanBatch = 20480

func (p *plan) scan() {
	p.readRows(true)
	p.spec.Accept("granularity", "columnTypes", "descending")
	if legacy := p.spec.Get("legacy"); legacy.BoolOr(false) {
		refuse(legacy)
	}
	columns := p.spec.Get("columns")
	names := columns.Texts()
	if len(names) == 0 {
		names = p.input
	}
	for _, name := range names {
		if _, repeated := p.results[name]; !repeated {
			p.add(lower.Field{Name: name, Term: p.scope(name), From: columns})
		}
	}
	p.readScanOrder()
	p.readLimit(p.spec.Get("limit"), p.spec.Get("offset"))
	batchSize := defaultScanBatch
	if size := p.spec.Get("batchSize"); size.IsSet() && count(size, 0) > 0 {
		batchSize = count(size, 0)
	}
	compact := p.spec.Get("resultFormat").ChoiceOr("list", "compactedList") != "list"
	p.write = func(ctx context.Context, store ogham.Querier, out *output) error {
		return p.writeScan(ctx, store, out, batchSize, compact)
	}
}

func (p *plan) readScanOrder() {
	steps := p.spec.Get("orderBy").Items()
	for _, step := range steps {
		name := step.Get("columnName")
		p.orderBy(lower.Field{Name: name.Text(), Term: p.scope(name.Text())}.Ranks(name), isDescending(step.Get("order")), query.NullsLowest)
	}
	if order := p.spec.Get("order").ChoiceOr("none", "ascending", "descending"); order != "none" && len(steps) == 0 {
		p.orderBy([]query.Expr{query.Time()}, order == "descending", query.NullsLowest)
	}
}

func (p *plan) writeScan(ctx context.Context, store ogham.Querier, out *output, batchSize int, compact bool) error {
	event, written := newRecord(p.fields), 0
	head, tail := p.scanFrame()
	for batch, err := range store.Scan(ctx, p.shown()) {
		if err != nil {
			return err
		}
		for row := range batch.Len {
			switch {
			case written == 0:
				out.item(head)
			case written%batchSize == 0:
				out.raw(tail).item(head)
			default:
				out.raw(",")
			}
			if written++; compact {
				out.raw("[").cells(event, batch, row).raw("]")
			} else {
				out.object(event, batch, row)
			}
			if err := out.flushIfFull(ctx); err != nil {
				return err
			}
		}
	}
	if written > 0 {
		out.raw(tail)
	}
	return nil
}

// scanFrame returns the text before and after the events of each batch.
func (p *plan) scanFrame() (head, tail string) {
	var names, signature output
	for i, field := range p.fields {
		names.comma(i).text(field.Name)
		signature.comma(i).raw(`{"name":`).text(field.Name)
		if t := field.Term.Plain(); t.Numbers {
			signature.raw(`,"type":"ARRAY<DOUBLE>"`)
		} else if t.Type.Kind != column.Null {
			signature.raw(`,"type":`).text(lower.TypeSignature(t.Type))
		}
		signature.raw("}")
	}
	return `{"segmentId":null,"columns":[` + string(names.buffer) + `],"events":[`, `],"rowSignature":[` + string(signature.buffer) + "]}"
}
