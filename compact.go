package ogham

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// CompactOptions says what to compact, and what detail to give up. The zero value merges the small
// segments of each partition and gives up nothing. The table's schema never changes, so new rows
// keep their detail.
type CompactOptions struct {
	// Intervals, unless empty, leaves alone each segment that does not lie wholly within them.
	Intervals []query.Interval
	// Partition, unless zero, cuts the segments anew.
	Partition query.Granularity
	// Rollup, unless zero, makes times coarser. Segments that are coarser still keep their own, and
	// partitions grow to hold a bucket unless Partition is set.
	Rollup query.Granularity
	// DropDimensions become null.
	DropDimensions []string
	// Sizes makes sketch columns smaller, by name.
	Sizes map[string]int
}

// Compaction counts what a compaction took away, and what it left in its place.
type Compaction struct{ Before, After Totals }

// Totals sums up some segments.
type Totals struct {
	Segments    int
	Rows, Bytes int64
}

func totalsOf(segments []manifest.Segment) Totals {
	return Totals{len(segments), total(segments, rowsOf), total(segments, bytesOf)}
}

// Compact rewrites segments in one commit, while other writers carry on. Rows of one time and the
// same dimensions are merged, unless they were written with KeepRows.
func (t *Table) Compact(ctx context.Context, options CompactOptions) (Compaction, error) {
	stored, err := t.stored()
	if err != nil {
		return Compaction{}, err
	}
	c, err := newCompaction(t.store, stored, options)
	if err != nil {
		return Compaction{}, err
	}
	r := &revision{group: c.group, revise: c.revise}
	if err := t.revise(ctx, "compact", r); err != nil {
		return Compaction{}, err
	}
	return t.store.compacted(r), nil
}

// compacted counts a compaction that has committed.
func (s *Store) compacted(r *revision) Compaction {
	inputs, outputs := r.changes()
	if len(inputs) > 0 {
		s.counters.compactions.Add(1)
	}
	return Compaction{totalsOf(inputs), totalsOf(outputs)}
}

type compaction struct {
	CompactOptions
	store *Store
}

func newCompaction(s *Store, t *manifest.Table, options CompactOptions) (*compaction, error) {
	c := &compaction{CompactOptions: options, store: s}
	var intervalsErr error
	c.Intervals, intervalsErr = checkIntervals(c.Intervals)
	_, partitionErr := calendar.Compile(c.Partition)
	_, rollupErr := calendar.Compile(c.Rollup)
	if err := errors.Join(intervalsErr, partitionErr, rollupErr); err != nil {
		return nil, err
	}
	for _, name := range c.DropDimensions {
		if !slices.ContainsFunc(t.Schema.Dimensions, func(d Dimension) bool { return d.Name == name }) {
			return nil, fmt.Errorf("table %q has no dimension %q%s", t.Name, name, spell.Hint(name, fieldNames(t.Columns)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Sizes)) {
		at := columnAt(t.Columns, name)
		if at < 0 || t.Columns[at].Type.Kind != column.Sketch {
			return nil, fmt.Errorf("table %q has no sketch column %q%s", t.Name, name, spell.Hint(name, fieldNames(t.Columns)))
		}
		if size := t.Columns[at].Type.Sketch.Size; c.Sizes[name] > size {
			return nil, fmt.Errorf("column %q has size %d, and a sketch cannot grow to %d", name, size, c.Sizes[name])
		}
	}
	_, err := c.reduce(t.Schema).Fields()
	return c, err
}

// reduce applies the options that concern columns.
func (c *compaction) reduce(schema Schema) Schema {
	schema = withColumns(schema, func(name string) bool { return !slices.Contains(c.DropDimensions, name) })
	for i, metric := range schema.Metrics {
		if size, ok := c.Sizes[metric.Name()]; ok {
			schema.Metrics[i] = metric.As(metric.Name()).Size(size)
			delete(schema.Metrics[i].Options, "exact")
		}
	}
	return schema
}

// kin is what segments must share to be merged without changing an answer.
type kin struct {
	partition query.Interval
	rollup    query.Granularity
	keepRows  bool
	// counts lists the count metrics. One that a segment lacks is null there, but would be merged as 0.
	counts string
}

func kinOf(t *manifest.Table, seg manifest.Segment) kin {
	k := kin{partition: seg.Partition, rollup: seg.Layout.Rollup, keepRows: seg.Layout.KeepRows}
	for _, metric := range t.Schema.Metrics {
		if metric.Op == query.Count().Op && slices.Contains(seg.Layout.Columns, metric.Name()) {
			k.counts += fmt.Sprintf("%q", metric.Name())
		}
	}
	return k
}

// groupBy gathers the segments that have one key, in order of first appearance.
func groupBy[K comparable](segments []manifest.Segment, key func(manifest.Segment) K) (groups [][]manifest.Segment) {
	places := map[K]int{}
	for _, seg := range segments {
		k := key(seg)
		if _, seen := places[k]; !seen {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], seg)
	}
	return groups
}

// fits reports whether n times so many rows and bytes would stay within the limits of one segment.
func (s *Store) fits(rows, bytes, n int64) bool {
	return rows*n <= int64(s.options.MaxSegmentRows) && bytes*n <= min(s.options.MaxSegmentBytes, s.options.IngestBudget/6)
}

func (c *compaction) group(t *manifest.Table, segments []manifest.Segment) [][]manifest.Segment {
	segments = slices.DeleteFunc(segments, func(seg manifest.Segment) bool {
		// A tiny segment that is full was cut by some lower limit than the store's.
		settled := !c.store.fits(seg.Rows, seg.Bytes, 1) || seg.Full && !c.store.fits(seg.Rows, seg.Bytes, tierFull*tierFull)
		return len(c.Intervals) > 0 && !covers(c.Intervals, seg.Reach()) || settled && !c.reshapes(seg)
	})
	groups := groupBy(segments, func(seg manifest.Segment) kin {
		k := kinOf(t, seg)
		g, _ := c.grainFor(seg) // revise reports the error
		if k.rollup = g.rollup; g.partition != grainOf(seg).partition {
			k.partition = bucketOf(g.partition, seg.Span.Start)
		}
		return k
	})
	return slices.DeleteFunc(groups, func(group []manifest.Segment) bool { return len(group) == 1 && !c.reshapes(group[0]) })
}

// reshapes reports whether the options would change a segment even on its own.
func (c *compaction) reshapes(seg manifest.Segment) bool {
	g, err := c.grainFor(seg)
	return err != nil || g != grainOf(seg) ||
		slices.ContainsFunc(seg.Layout.Columns, func(name string) bool {
			_, resized := c.Sizes[name]
			return resized || slices.Contains(c.DropDimensions, name)
		})
}

func (c *compaction) revise(ctx context.Context, t *manifest.Table, inputs []manifest.Segment) (outcome, error) {
	schema := c.reduce(schemaOf(t, inputs))
	for _, seg := range inputs {
		g, err := c.grainFor(seg)
		if err != nil {
			return outcome{}, err
		}
		schema.Partition, schema.Rollup = g.partition, g.rollup
	}
	outputs, err := c.store.rewrite(ctx, t, inputs, rewriting{schema: schema, rows: total(inputs, rowsOf)})
	return outcome{replaced: true, outputs: outputs}, err
}
