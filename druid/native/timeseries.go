package native

import (
	"context"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

func (p *plan) timeseries() {
	p.readBuckets()
	p.readAggregations()
	descending := p.spec.Get("descending").BoolOr(false)
	if p.granularity != query.All {
		p.query.FillBuckets = !p.settings.skipEmptyBuckets
		if descending {
			p.query = p.query.OrderBy(query.Desc(p.time))
		}
	} else if p.settings.skipEmptyBuckets {
		p.query = p.query.Having(query.Gt(query.Count(), 0))
	}
	// Druid reads a limit of 0 as none.
	if limit := p.spec.Get("limit"); limit.IsSet() && count(limit, 0) > 0 {
		p.query = p.query.Limit(count(limit, 0))
	}
	p.write = p.writeTimeseries
}

func (p *plan) writeTimeseries(ctx context.Context, store ogham.Querier, out *output) error {
	if p.settings.grandTotal {
		snapshot, err := store.Snapshot()
		if err != nil {
			return err
		}
		defer snapshot.Close()
		store = snapshot
	}
	result, err := store.Query(ctx, p.shown())
	if err != nil {
		return err
	}
	buckets, err := calendar.Compile(p.granularity)
	if err != nil {
		return err
	}
	event, covered := newRecord(p.fields), query.Interval{}
	for _, batch := range result.Batches {
		for row := range batch.Len {
			start := p.stampOf(batch, row, result)
			covered = covered.Hull(query.Interval{Start: start, End: start + 1})
			out.item(`{"timestamp":`).stamp(start, buckets.Location()).raw(`,"result":`).object(event, batch, row).raw("}")
			if err := out.flushIfFull(ctx); err != nil {
				return err
			}
		}
	}
	if !p.settings.grandTotal {
		return nil
	}
	if p.granularity == query.All {
		covered = query.AllTime
	} else if !covered.IsEmpty() {
		covered.End = buckets.Next(covered.End - 1)
	}
	return p.writeTotal(ctx, store, covered, out)
}

// stampOf returns a row's timestamp. With one bucket for all time it is, as in Druid, the intervals'
// start or the first row of the first partition that they touch, whichever is later.
func (p *plan) stampOf(batch *column.Batch, row int, result *ogham.Result) int64 {
	if p.granularity == query.All && !result.Covered.IsEmpty() {
		return result.Covered.Start
	}
	return batch.Vectors[len(p.fields)].Longs[row]
}

// writeTotal adds the aggregate of the buckets that were shown, which a limit may make fewer than all.
func (p *plan) writeTotal(ctx context.Context, store ogham.Querier, covered query.Interval, out *output) error {
	all := p.shown()
	total := query.Query{
		Table: all.Table, Source: all.Source, UnknownIsNull: true, Intervals: all.Intervals,
		Filter:  query.And(all.Filter, query.During(covered)),
		Outputs: append(all.Outputs[:len(p.fields)], query.Count()),
	}
	result, err := store.Query(ctx, total)
	if err == nil {
		out.item(`{"timestamp":null,"result":`).object(newRecord(p.fields), result.Batches[0], 0).raw("}")
	}
	return err
}
