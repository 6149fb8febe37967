package native

import (
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

// readBuckets lowers the rows and the granularity of a query that aggregates.
func (p *plan) readBuckets() {
	p.readRows(true)
	switch p.granularity = lower.Granularity(p.spec.Get("granularity")); {
	case p.granularity == query.All:
		p.time = query.Lit(time.UnixMilli(p.query.Intervals[0].Start))
	case p.granularity.IsZero():
		p.granularity = query.Millisecond
		fallthrough
	default:
		p.time = query.Bucket(p.granularity)
		p.query.Keys = append(p.query.Keys, p.time)
	}
	p.results[column.TimeName] = lower.Field{Name: column.TimeName, Term: p.timeTerm()}
}

func (p *plan) readDimension(spec *jsondoc.Value) lower.Field {
	field := p.scope.Dimension(spec)
	p.query.Keys = append(p.query.Keys, field.Key.Expr)
	p.add(field)
	return field
}

func (p *plan) readAggregations() {
	aggregators := p.spec.Get("aggregations").Items()
	for _, spec := range aggregators {
		field := p.scope.Aggregator(spec)
		field.Serialized = field.Serialized || !p.settings.finalize.BoolOr(true)
		p.add(field)
	}
	for _, spec := range p.spec.Get("postAggregations").Items() {
		p.add(p.results.PostAggregator(spec))
	}
	// With no key and no aggregator, only a condition tells the engine that this is not a scan.
	if len(aggregators) == 0 && len(p.query.Keys) == 0 {
		p.query.Condition = query.Ge(query.Count(), 0)
	}
}

func (p *plan) add(field lower.Field) {
	if earlier, taken := p.results[field.Name]; taken && earlier.From != nil {
		field.From.Failf("the name %.80q is taken by an earlier dimension or aggregator", field.Name)
	}
	if len(p.fields) == maxFields {
		field.From.Failf("a query may have at most %d dimensions, aggregators and post-aggregators", maxFields)
		return
	}
	p.fields, p.results[field.Name] = append(p.fields, field), field
	p.probe(field.From, shownExpr(field))
}

// shownExpr is what is written for a field: a sketch's bytes, its bounds, or a plain value.
func shownExpr(field lower.Field) query.Expr {
	switch {
	case field.Serialized:
		return field.Term.Expr
	case deviationsOf(field) > 0:
		return query.Bounds(field.Term.Expr, deviationsOf(field))
	}
	return field.Term.Plain().Expr
}

// deviationsOf is 0 unless the field is written as an estimate with its bounds.
func deviationsOf(field lower.Field) int {
	if field.Serialized || field.Term.Finish == nil {
		return 0
	}
	return field.Term.Finish.Deviations
}

func (p *plan) orderBy(keys []query.Expr, descending bool, nulls query.NullOrder) {
	for _, key := range keys {
		p.query.Order = append(p.query.Order, query.Order{By: key, Descending: descending, Nulls: nulls})
	}
}

// isSpeltOut reports whether a dimension groups numbers but shows text, which sorts another way.
func isSpeltOut(dimension lower.Field) bool {
	return dimension.Key.Type.Kind != dimension.Term.Type.Kind
}

func (p *plan) readLimit(limit, offset *jsondoc.Value) {
	if limit.IsSet() {
		p.query = p.query.Limit(count(limit, 1))
	}
	if offset.IsSet() {
		p.query.Skip = count(offset, 0)
	}
}
