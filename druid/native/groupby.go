package native

import (
	"context"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

func (p *plan) groupBy() {
	p.readBuckets()
	p.spec.Accept("descending")
	refuse(p.spec.Get("subtotalsSpec"))
	var dimensions []lower.Field
	for _, spec := range p.spec.Get("dimensions").Items() {
		dimensions = append(dimensions, p.readDimension(spec))
	}
	p.readAggregations()
	if having := p.spec.Get("having"); having.IsSet() {
		p.query = p.query.Having(p.having(having))
		p.probe(having, query.Count())
	}
	p.readLimitSpec(p.spec.Get("limitSpec"))
	p.completeOrder(dimensions)
	p.write = p.writeGroups
}

var havingComparisons = map[string]func(col, value any) query.Expr{"greaterThan": query.Gt, "lessThan": query.Lt, "equalTo": query.Eq}

// having lowers a having spec. Unlike a filter it is never unknown, so "not" keeps the nulls.
func (p *plan) having(spec *jsondoc.Value) query.Expr {
	switch kind := spec.Get("type").Choice("greaterThan", "lessThan", "equalTo", "dimSelector", "filter", "and", "or", "not", "always", "never"); kind {
	case "greaterThan", "lessThan", "equalTo":
		name, value := spec.Get("aggregation"), spec.Get("value")
		field := p.results.Field(name)
		if field.Ranks(name); kind == "equalTo" && value.Kind() == jsondoc.Null {
			return query.IsNull(field.Term.Plain().Expr)
		}
		return lower.IsTrue(havingComparisons[kind](field.Term.Estimate().Expr, lower.Number(value)))
	case "dimSelector":
		return lower.IsTrue(p.results.Scope(spec).Selector(spec))
	case "filter":
		spec.Accept("finalize")
		return lower.IsTrue(p.results.Scope(spec).Filter(spec.Get("filter")))
	case "and", "or":
		var parts []query.Expr
		for _, part := range lower.AtLeast(1, spec.Get("havingSpecs")) {
			parts = append(parts, p.having(part))
		}
		return query.Call(kind, parts...)
	case "not":
		return query.Not(p.having(spec.Get("havingSpec")))
	default:
		return query.Lit(kind == "always")
	}
}

func (p *plan) readLimitSpec(spec *jsondoc.Value) {
	if spec.Get("type").ChoiceOr("default", "NoopLimitSpec") != "default" {
		return
	}
	p.readLimit(spec.Get("limit"), spec.Get("offset"))
	for _, step := range spec.Get("columns").Items() {
		name, ordering, descending := step, lower.Lexicographic, false
		if step.Kind() == jsondoc.Object {
			name, ordering, descending = step.Get("dimension"), lower.OrderingOf(step.Get("dimensionOrder")), isDescending(step.Get("direction"))
		}
		if field := p.results.Field(name); field.Key.Expr.IsZero() {
			p.orderBy(field.Ranks(name), descending, query.NullsLowest)
		} else {
			p.orderBy(ordering.Keys(field), descending, query.NullsLowest)
		}
	}
}

// isDescending reads a direction, which Druid lets one shorten: "desc".
func isDescending(v *jsondoc.Value) bool {
	text := strings.ToLower(v.TextOr("ascending"))
	descending := strings.HasPrefix("descending", text)
	if descending == strings.HasPrefix("ascending", text) {
		v.Failf("must be ascending or descending, not %.80q", text)
	}
	return descending
}

// completeOrder puts the time and the dimensions around the limit spec's columns. What the engine's
// order of keys gives anyway is left to it.
func (p *plan) completeOrder(dimensions []lower.Field) {
	columns := p.query.Order
	timeLast := p.settings.sortByDimsFirst && p.granularity != query.All
	var byTime, byDimensions []query.Order
	if timeLast || slices.ContainsFunc(dimensions, isSpeltOut) {
		for _, dimension := range dimensions {
			byDimensions = append(byDimensions, query.Asc(dimension.Term.Expr))
		}
	}
	if p.granularity != query.All && len(columns)+len(byDimensions) > 0 {
		byTime = []query.Order{query.Asc(p.time)}
	}
	switch {
	case !timeLast:
		p.query.Order = slices.Concat(byTime, columns, byDimensions)
	case len(columns) > 0:
		p.query.Order = slices.Concat(columns, byTime, byDimensions)
	default:
		p.query.Order = byDimensions
	}
}

func (p *plan) writeGroups(ctx context.Context, store ogham.Querier, out *output) error {
	buckets, err := calendar.Compile(p.granularity)
	if err != nil {
		return err
	}
	event := newRecord(p.fields)
	for batch, err := range store.Scan(ctx, p.shown()) {
		if err != nil {
			return err
		}
		for row, start := range batch.Vectors[len(p.fields)].Longs[:batch.Len] {
			switch {
			case !p.settings.resultAsArray:
				out.item(`{"version":"v1","timestamp":`).stamp(start, buckets.Location()).raw(`,"event":`).object(event, batch, row).raw("}")
			case p.granularity == query.All:
				out.item("[").cells(event, batch, row).raw("]")
			case len(event) == 0:
				out.item("[").long(start).raw("]")
			default:
				out.item("[").long(start).raw(",").cells(event, batch, row).raw("]")
			}
			if err := out.flushIfFull(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
