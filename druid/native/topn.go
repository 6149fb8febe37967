package native

import (
	"context"
	"fmt"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
)

func (p *plan) topN() {
	p.readBuckets()
	p.spec.Accept("descending")
	dimension := p.readDimension(p.spec.Get("dimension"))
	p.readAggregations()
	p.readMetric(p.spec.Get("metric"), dimension, false)
	if isSpeltOut(dimension) {
		p.query = p.query.OrderBy(query.Asc(dimension.Term.Expr))
	}
	p.query = p.query.Limit(count(p.spec.Get("threshold"), 1))
	p.query.LimitPerFirstKey = p.granularity != query.All
	p.write = p.writeTop
}

// readMetric lowers a metric spec. Inverting one leaves nulls where they were: last for a number,
// and first for the dimension.
func (p *plan) readMetric(spec *jsondoc.Value, dimension lower.Field, inverted bool) {
	name, kind := spec, "numeric"
	if spec.Kind() == jsondoc.Object {
		kind = spec.Get("type").Choice("numeric", "inverted", "dimension", "lexicographic", "alphaNumeric")
	}
	ordering := lower.Lexicographic
	switch kind {
	case "inverted":
		p.readMetric(spec.Get("metric"), dimension, !inverted)
		return
	case "numeric":
		if spec.Kind() == jsondoc.Object {
			name = spec.Get("metric")
		}
		p.orderBy(p.results.Field(name).Ranks(name), !inverted, query.NullsLast)
		return
	case "dimension":
		ordering = lower.OrderingOf(spec.Get("ordering"))
	case "alphaNumeric":
		ordering = lower.Alphanumeric
	}
	if inverted {
		p.query = p.query.OrderBy(query.Desc(query.IsNull(dimension.Key.Expr)))
	}
	p.orderBy(ordering.Keys(dimension), inverted, query.NullsLowest)
	if stop := spec.Get("previousStop"); stop.IsSet() {
		p.query = p.query.Having(ordering.Beyond(dimension, stop, inverted))
	}
}

func (p *plan) writeTop(ctx context.Context, store ogham.Querier, out *output) error {
	result, err := store.Query(ctx, p.shown())
	if err != nil {
		return err
	}
	starts, err := p.bucketStarts(result)
	if err != nil {
		return err
	}
	entry, batches, row := newRecord(p.fields), result.Batches, 0
	for _, start := range starts {
		out.item(`{"timestamp":`).stamp(start, nil).raw(`,"result":[`)
		for comma := ""; len(batches) > 0 && p.stampOf(batches[0], row, result) == start; comma = "," {
			if err := out.raw(comma).object(entry, batches[0], row).flushIfFull(ctx); err != nil {
				return err
			}
			if row++; row == batches[0].Len {
				batches, row = batches[1:], 0
			}
		}
		if err := out.raw("]}").flushIfFull(ctx); err != nil {
			return err
		}
	}
	return nil
}

// bucketStarts returns the buckets that lie in the query's intervals and in the span of its stored times.
func (p *plan) bucketStarts(result *ogham.Result) ([]int64, error) {
	span := result.Summary.Span
	if p.granularity == query.All && !result.Covered.IsEmpty() {
		return []int64{result.Covered.Start}, nil
	}
	if span.IsEmpty() {
		return nil, nil
	}
	buckets, err := calendar.Compile(p.granularity)
	if err != nil {
		return nil, err
	}
	var starts []int64
	for _, interval := range p.query.Intervals {
		interval = interval.Intersect(span)
		for start := buckets.Floor(interval.Start); !interval.IsEmpty() && start < interval.End; start = buckets.Next(start) {
			if len(starts) == reader.MaxFilledBuckets {
				return nil, fmt.Errorf("%s has more than %d buckets: use longer ones or a shorter interval", span, reader.MaxFilledBuckets)
			}
			if len(starts) == 0 || start > starts[len(starts)-1] {
				starts = append(starts, start)
			}
		}
	}
	return starts, nil
}
