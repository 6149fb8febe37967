package ogham

import (
	"cmp"
	"fmt"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// grain is how a segment divides time. A stored row stands for the time that its partition and its
// rollup bucket share.
type grain struct{ partition, rollup query.Granularity }

// grainOf returns a segment's own grain. A partition left to default is spelt out, or it would follow a new rollup.
func grainOf(seg manifest.Segment) grain {
	g := grain{seg.Layout.Partition, seg.Layout.Rollup}
	if g.partition.IsZero() {
		g.partition, _ = Schema{Rollup: g.rollup}.Partitions() // a rollup that is not valid fails the rewrite
	}
	return g
}

// grainFor returns the grain that a compaction gives a segment, or why that would misdate its rows.
func (c *compaction) grainFor(seg manifest.Segment) (grain, error) {
	own := grainOf(seg)
	if c.Partition.IsZero() && c.Rollup.IsZero() {
		return own, nil
	}
	if bucketOf(own.rollup, seg.Span.Start).Covers(seg.Partition) {
		own.rollup = own.partition // which is what dates the rows, and must go on doing so in a longer one
	}
	g, reach := grain{cmp.Or(c.Partition, own.partition), own.rollup}, seg.Reach()
	switch {
	case c.Rollup.IsZero():
	case c.Rollup == seg.Layout.Rollup || own.rollup != query.All && calendar.Nests(own.rollup, c.Rollup, reach):
		g.rollup = c.Rollup
	case own.rollup != query.All && !calendar.Nests(c.Rollup, own.rollup, reach):
		return g, fmt.Errorf("buckets of %s cut through the rows of %s, which are rolled up by %s", c.Rollup, reach, own.rollup)
	}
	if bucket := bucketOf(g.rollup, seg.Span.Start); c.Partition.IsZero() && g.rollup == c.Rollup && g.rollup != query.All &&
		bucket != seg.Partition && bucket.Covers(seg.Partition) {
		g.partition = g.rollup
	}
	if g.partition != own.partition && !bucketOf(g.partition, reach.Start).Covers(reach) && !calendar.Nests(own.rollup, g.partition, reach) {
		return g, fmt.Errorf("partitions of %s cut through the rows of %s, which are rolled up by %s", g.partition, reach, own.rollup)
	}
	return g, nil
}

// bucketOf returns the bucket that holds a time, or no time if the granularity is not valid.
func bucketOf(g query.Granularity, at int64) query.Interval {
	buckets, err := calendar.Compile(g)
	if err != nil {
		return query.Interval{}
	}
	return query.Interval{Start: buckets.Floor(at), End: buckets.Next(at)}
}
