package calendar

import (
	"fmt"

	"github.com/ogham/ogham/query"
)

var usualPartitions = []query.Granularity{query.Hour, query.Hours(6), query.Hours(8), query.Day, query.Week, query.Month, query.Quarter, query.Year}

// GuessPartition guesses what cut out a lone segment's interval, or is zero. Whatever it returns
// leaves stored times as they are.
func GuessPartition(interval query.Interval, rollup query.Granularity) query.Granularity {
	for _, zone := range []string{"", rollup.Zone} {
		for _, g := range usualPartitions {
			if buckets, err := Compile(g.In(zone)); err == nil && buckets.Floor(interval.Start) == interval.Start && buckets.Next(interval.Start) == interval.End {
				return g.In(zone)
			}
		}
	}
	// Druid truncates no time to before its segment's start, nor does a store to before its partition's.
	// So an interval that starts inside a bucket has to be a partition, unless it has no real start.
	millis := interval.End - interval.Start
	own := query.Granularity{Period: fmt.Sprintf("PT%d.%03dS", millis/1000, millis%1000)}.From(interval.Start)
	buckets, rollupErr := Compile(rollup)
	if _, err := Compile(own); err == nil && rollupErr == nil && buckets.Floor(interval.Start) != interval.Start {
		return own
	}
	return query.Granularity{}
}
