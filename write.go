package ogham

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
	"github.com/ogham/ogham/segment"
	"github.com/ogham/ogham/writer"
)

// output is a writer whose files are pending in a directory.
type output struct {
	*writer.Writer
	store  *Store
	dir    *manifest.Dir
	schema Schema
}

func (s *Store) newOutput(dir *manifest.Dir, schema Schema, intervals []query.Interval, maxRows int) (*output, error) {
	o := s.options
	w, err := writer.New(schema, writer.Options{
		FS: s.fs, Dir: dir.Path(""), NewName: func() string { return manifest.PendingName(manifest.NewID()) },
		Workers: o.Workers, MemoryBudget: o.IngestBudget, Intervals: intervals,
		MaxSegmentRows: cmp.Or(maxRows, o.MaxSegmentRows), MaxSegmentBytes: o.MaxSegmentBytes,
	})
	return &output{w, s, dir, schema}, err
}

// finish returns the segments and, if there are any, their columns. events is how many all the
// rows stand for, or 0 if that is not known. After an error no file is left.
func (o *output) finish(ctx context.Context, events int64) (segments []manifest.Segment, columns []column.Field, err error) {
	files, err := o.Finish(ctx)
	if err != nil || len(files) == 0 {
		return nil, nil, err
	}
	columns = storable(files[0].Fields)
	layout := &manifest.Layout{Partition: o.schema.Partition, Rollup: o.schema.Rollup, KeepRows: o.schema.KeepRows, Columns: fieldNames(columns[1:])}
	rollup, _ := calendar.Compile(layout.Rollup) // the writer has checked it
	for i, f := range files {
		id, _ := manifest.ParseName(f.Name)
		segments = append(segments, manifest.Segment{
			ID: id, Partition: f.Partition, Span: f.Span, Until: min(rollup.Next(f.Span.End-1), f.Partition.End),
			Rows: int64(f.Rows), Bytes: f.Bytes, Checksum: f.Checksum, Layout: layout,
			Full: i+1 < len(files) && files[i+1].Partition == f.Partition,
		})
	}
	if err := o.shareEvents(ctx, segments, columns, events); err != nil {
		o.dir.Discard(segments)
		return nil, nil, err
	}
	return segments, columns, nil
}

// shareEvents says how many events each segment has, where that can be known.
func (o *output) shareEvents(ctx context.Context, segments []manifest.Segment, columns []column.Field, events int64) (err error) {
	counter := slices.IndexFunc(o.schema.Metrics, func(m query.Expr) bool { return m.Op == query.Count().Op && m.Filter == nil })
	unmerged := events == total(segments, rowsOf)
	for i := 0; i < len(segments) && err == nil; i++ {
		switch seg := &segments[i]; {
		case unmerged:
			seg.Events = seg.Rows
		case len(segments) == 1 && events > 0:
			seg.Events = events
		case counter >= 0:
			seg.Events, err = o.sum(ctx, *seg, columns, o.schema.Metrics[counter].Name())
		}
	}
	return err
}

func (o *output) sum(ctx context.Context, listed manifest.Segment, columns []column.Field, name string) (sum int64, err error) {
	plan, err := reader.Prepare(query.Query{}.Select(query.Sum(name)), reader.Table{Exists: true, Columns: columns}, reader.Options{Workers: 1})
	if err != nil {
		return 0, err
	}
	seg, err := o.store.openSegment(o.dir.Path(manifest.PendingName(listed.ID)), listed)
	if err != nil {
		return 0, err
	}
	defer seg.Release()
	_, err = plan.Run(ctx, []*segment.Segment{seg}, func(batch *column.Batch) error {
		if v := batch.Vectors[0]; !v.IsNull(0) {
			sum = max(v.Longs[0], 0)
		}
		return nil
	})
	return sum, err
}

// eventsIn returns the events of some segments, or 0 if those of any are not known.
func eventsIn(segments []manifest.Segment) int64 {
	if slices.ContainsFunc(segments, func(seg manifest.Segment) bool { return seg.Events == 0 }) {
		return 0
	}
	return total(segments, func(seg manifest.Segment) int64 { return seg.Events })
}

// rewriting says how stored rows become new segments.
type rewriting struct {
	schema Schema
	// without, unless zero, leaves out the rows for which it is true.
	without query.Expr
	// edit, unless nil, may replace a batch's vectors.
	edit func(*column.Batch) error
	// rows is the number that must be read. The inputs are about to be deleted, so this is checked.
	rows int64
}

func (s *Store) rewrite(ctx context.Context, t *manifest.Table, inputs []manifest.Segment, r rewriting) ([]manifest.Segment, error) {
	out, err := s.newOutput(s.dir, r.schema, nil, 0)
	if err != nil {
		return nil, err
	}
	defer out.Abort()
	q, events := query.Query{}.Select(query.Time()), eventsIn(inputs)
	for _, dimension := range r.schema.Dimensions {
		q = q.Select(dimension.Name)
	}
	for _, metric := range r.schema.Metrics {
		q = q.Select(metric.Name())
	}
	if !r.without.IsZero() {
		q, events = q.Where(query.If(r.without, false, true)), 0
	}
	add := func(batch *column.Batch) error {
		if r.edit != nil {
			if err := r.edit(batch); err != nil {
				return err
			}
		}
		return out.AddStates(ctx, batch)
	}
	// A few at a time, so that compaction is a way out of having too many segments to map.
	for some := range slices.Chunk(inputs, s.mappings.limit/3) {
		if err := s.each(ctx, t, some, q, add); err != nil {
			return nil, err
		}
	}
	if read := out.Stats().Events; read != r.rows {
		return nil, fmt.Errorf("rewriting table %q read %d rows where %d were counted, so nothing was changed", t.Name, read, r.rows)
	}
	outputs, _, err := out.finish(ctx, events)
	return outputs, err
}

// schemaOf returns the schema that writes some segments' rows back as they are.
func schemaOf(t *manifest.Table, segments []manifest.Segment) Schema {
	schema := withColumns(t.Schema, func(name string) bool {
		return slices.ContainsFunc(segments, func(seg manifest.Segment) bool { return slices.Contains(seg.Layout.Columns, name) })
	})
	layout := segments[0].Layout
	schema.Partition, schema.Rollup, schema.KeepRows = layout.Partition, layout.Rollup, layout.KeepRows
	return schema
}

// withColumns returns a schema with only the dimensions and metrics that keep accepts.
func withColumns(schema Schema, keep func(name string) bool) Schema {
	schema = cloneSchema(schema)
	leading := schema.Dimensions[:schema.Leading]
	drop := func(d Dimension) bool { return !keep(d.Name) }
	schema.Leading = len(slices.DeleteFunc(slices.Clone(leading), drop))
	schema.Dimensions = slices.DeleteFunc(schema.Dimensions, drop)
	schema.Metrics = slices.DeleteFunc(schema.Metrics, func(m query.Expr) bool { return !keep(m.Name()) })
	return schema
}
