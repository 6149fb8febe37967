package segments

import (
	"fmt"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// schema returns the schema that stores some of the columns, the time first, as Druid did. It also
// names the metrics that have to become dimensions.
func (s *Segment) schema(columns []Column) (schema ogham.Schema, unmerged []string) {
	schema = ogham.Schema{Partition: partitionOf(s.Interval, s.Rollup), Rollup: s.Rollup, KeepRows: !s.RolledUp, Hashing: column.HashTyped}
	for _, c := range columns[1:] {
		merges := !c.metric.IsZero()
		if merges {
			schema.Metrics = append(schema.Metrics, c.metric)
		} else {
			schema.Dimensions = append(schema.Dimensions, ogham.Dimension{Name: c.Name, Kind: c.Type.Kind})
		}
		if !merges && !c.Dimension {
			unmerged = append(unmerged, c.Name)
		}
		// Merging would drop equal values of such a metric, or unite sketches that told Druid's rows apart.
		schema.KeepRows = schema.KeepRows || merges == c.Dimension
	}
	return schema, unmerged
}

var usualPartitions = []query.Granularity{query.Hour, query.Hours(6), query.Hours(8), query.Day, query.Week, query.Month, query.Quarter, query.Year}

// partitionOf guesses the segment granularity, which a segment does not record. Whatever it returns
// leaves stored times as they are.
func partitionOf(interval query.Interval, rollup query.Granularity) query.Granularity {
	for _, zone := range []string{"", rollup.Zone} {
		for _, g := range usualPartitions {
			if buckets, err := calendar.Compile(g.In(zone)); err == nil && buckets.Floor(interval.Start) == interval.Start && buckets.Next(interval.Start) == interval.End {
				return g.In(zone)
			}
		}
	}
	// Druid truncates no time to before its segment's start, nor does a store to before its partition's.
	// So an interval that starts inside a bucket has to be a partition, unless it has no real start.
	millis := interval.End - interval.Start
	own := query.Granularity{Period: fmt.Sprintf("PT%d.%03dS", millis/1000, millis%1000)}.From(interval.Start)
	buckets, rollupErr := calendar.Compile(rollup)
	if _, err := calendar.Compile(own); err == nil && rollupErr == nil && buckets.Floor(interval.Start) != interval.Start {
		return own
	}
	return query.Granularity{}
}
