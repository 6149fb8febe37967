package native

import (
	"context"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

func (p *plan) timeBoundary() {
	p.readRows(false)
	p.spec.Accept("granularity", "descending")
	bound := p.spec.Get("bound")
	wanted := ""
	if bound.TextOr("") != "" {
		wanted = bound.Choice("minTime", "maxTime")
	}
	for _, end := range []query.Expr{query.Min(query.Time()).As("minTime"), query.Max(query.Time()).As("maxTime")} {
		if wanted == "" || wanted == end.Alias {
			p.add(lower.Field{Name: end.Alias, Term: lower.Term{Expr: end, Type: column.Type{Kind: column.Time}}, From: bound})
		}
	}
	p.write = p.writeBoundary
}

func (p *plan) writeBoundary(ctx context.Context, store ogham.Querier, out *output) error {
	result, err := store.Query(ctx, p.shown())
	if err != nil {
		return err
	}
	ends := result.Batches[0].Vectors
	if ends[0].IsNull(0) {
		return nil
	}
	out.item(`{"timestamp":`).stamp(ends[0].Longs[0], nil).raw(`,"result":{`)
	for i, field := range p.fields {
		out.comma(i).text(field.Name).raw(":").stamp(ends[i].Longs[0], nil)
	}
	out.raw("}}")
	return nil
}
