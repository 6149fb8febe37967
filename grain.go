package ogham

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// grain is how a segment divides time. A stored row stands for the time that its partition and its
// rollup bucket share.
type grain struct{ partition, rollup query.Granularity }

// grainFor returns the grain that a compaction gives a segment, or why that would misdate its rows.
func (c *compaction) grainFor(seg manifest.Segment) (grain, error) {
	own := grain{seg.Layout.Partition, seg.Layout.Rollup}
	if c.Partition.IsZero() && c.Rollup.IsZero() {
		return own, nil
	}
	if !own.partition.IsZero() && bucketOf(own.rollup, seg.Span.Start).Covers(seg.Partition) {
		own.rollup = own.partition // which is what dates the rows, and must go on doing so in a longer one
	}
	g, reach := grain{cmp.Or(c.Partition, own.partition), own.rollup}, seg.Reach()
	switch {
	case c.Rollup.IsZero():
	case c.Rollup == seg.Layout.Rollup || own.rollup != query.All && nests(own.rollup, c.Rollup, reach):
		g.rollup = c.Rollup
	case own.rollup != query.All && !nests(c.Rollup, own.rollup, reach):
		return g, fmt.Errorf("buckets of %s cut through the rows of %s, which are rolled up by %s", c.Rollup, reach, own.rollup)
	}
	if bucket := bucketOf(g.rollup, seg.Span.Start); c.Partition.IsZero() && g.rollup == c.Rollup && g.rollup != query.All &&
		bucket != seg.Partition && bucket.Covers(seg.Partition) {
		g.partition = g.rollup
	}
	if g.partition != own.partition && !bucketOf(g.partition, reach.Start).Covers(reach) && !nests(own.rollup, g.partition, reach) {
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

// nests reports whether, within a span, every edge of the coarse buckets is an edge of the fine ones.
func nests(fine, coarse query.Granularity, span query.Interval) bool {
	small, smallErr := calendar.Compile(fine)
	large, largeErr := calendar.Compile(coarse)
	if errors.Join(smallErr, largeErr, calendar.CheckFit(coarse, fine, span)) != nil {
		return false
	}
	// CheckFit passes a finer bucket, and looks only inside the span. The first few edges settle both.
	edge := large.Floor(span.Start)
	for range 1000 {
		if edge > query.AllTime.Start && small.Floor(edge) != edge {
			return false
		}
		if edge >= span.End {
			break
		}
		if edge = large.Next(edge); edge >= query.AllTime.End {
			break
		}
	}
	return true
}
