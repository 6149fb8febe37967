package export

import (
	"context"
	"errors"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
	"github.com/ogham/ogham/segment"
)

// Source is stored rows, which do not change while it is open.
type Source struct {
	// Table is the name that a dump's spec gives the table. A lone segment's starts as "restored".
	Table string
	// Columns are the stored ones. One of Druid's that cannot be read is of kind Null.
	Columns []column.Field

	// schema leaves the rows' times as they are. Its metrics say only how each merges.
	schema ogham.Schema
	scan   func(context.Context, query.Query, func(*column.Batch) error) error
	close  func() error
}

const loneTable = "restored"

// Close lets go of the source's files.
func (s *Source) Close() error { return s.close() }

// OpenTable opens a table of a store, or of one tenant's view, as it is now.
func OpenTable(ctx context.Context, store ogham.Querier, table string) (*Source, error) {
	snapshot, err := store.Snapshot()
	if err != nil {
		return nil, err
	}
	s := &Source{Table: table, close: func() error { snapshot.Close(); return nil }}
	info, err := snapshot.Inspect(ctx, table)
	if err == nil {
		s.Columns = info.Columns
		s.schema, err = schemaOfTable(info)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.scan = func(ctx context.Context, q query.Query, yield func(*column.Batch) error) error {
		q.Table = table
		for batch, err := range snapshot.Scan(ctx, q) {
			if err == nil {
				err = yield(batch)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return s, nil
}

// schemaOfTable follows the segments, which may have been written or compacted under other
// granularities than the table's. Where they disagree, times are not cut at all.
func schemaOfTable(info *ogham.TableInfo) (schema ogham.Schema, err error) {
	schema = info.Schema
	if schema.Partition, err = schema.Partitions(); err != nil || len(info.Segments) == 0 {
		return schema, err
	}
	schema.Rollup = info.Segments[0].Rollup
	partitions, partitionErr := calendar.Compile(schema.Partition)
	buckets, rollupErr := calendar.Compile(schema.Rollup)
	if err := errors.Join(partitionErr, rollupErr); err != nil {
		return schema, err
	}
	for _, s := range info.Segments {
		start := s.Span.Start // the only time that a partition's start can have held back from its bucket's
		if s.Rollup != schema.Rollup || buckets.Floor(start) != start && partitions.Floor(start) != start {
			schema.Rollup = query.Granularity{}
		}
		schema.KeepRows = schema.KeepRows || s.KeepRows
	}
	return schema, nil
}

// OpenSegment opens one of a store's segment files.
func OpenSegment(path string) (*Source, error) {
	file, err := segment.Open(vfs.OS, path)
	if err != nil {
		return nil, err
	}
	s := &Source{Table: loneTable, Columns: file.Fields(), schema: schemaOfSegment(file), close: func() error { file.Release(); return nil }}
	s.scan = func(ctx context.Context, q query.Query, yield func(*column.Batch) error) error {
		plan, err := s.prepare(q, path)
		if err == nil {
			_, err = plan.Run(ctx, []*segment.Segment{file}, yield)
		}
		return err
	}
	return s, nil
}

func schemaOfSegment(file *segment.Segment) ogham.Schema {
	meta := file.Meta()
	schema := ogham.Schema{
		Partition: calendar.GuessPartition(meta.Partition, meta.Rollup), Rollup: meta.Rollup, KeepRows: !meta.RolledUp,
		Leading: max(slices.Index(meta.SortedBy, column.TimeName), 0), Hashing: column.HashText,
	}
	rules := map[column.Hashing]int{}
	for _, f := range file.Fields() {
		if aggregator, ok := meta.Aggregators[f.Name]; ok {
			schema.Metrics = append(schema.Metrics, query.Call(aggregator).As(f.Name))
		} else if f.Name != column.TimeName {
			schema.Dimensions = append(schema.Dimensions, ogham.Dimension{Name: f.Name, Kind: f.Type.Kind})
		}
		rules[f.Type.Sketch.Hashing]++
	}
	// A file does not record its table's rule, but most of its sketches follow it.
	if rules[column.HashTyped]+rules[column.HashTypedUTF16] > rules[column.HashText] {
		schema.Hashing = column.HashTyped
	}
	return schema
}

// OpenDruid opens one of Druid's own segments: a zip file or a folder.
func OpenDruid(path string) (*Source, error) {
	file, err := segments.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Source{Table: loneTable, schema: file.Schema(), close: file.Close}
	for _, c := range file.Columns {
		s.Columns = append(s.Columns, column.Field{Name: c.Name, Type: c.Type})
	}
	s.scan = func(ctx context.Context, q query.Query, yield func(*column.Batch) error) error {
		if len(q.Intervals) > 0 {
			q = q.Where(query.During(q.Intervals...))
			q.Intervals = nil
		}
		plan, err := s.prepare(q, path)
		if err != nil {
			return err
		}
		read := query.Call("all", slices.Concat([]query.Expr{query.Time(), q.Filter}, q.Outputs)...).Columns()
		return plan.RunBatches(ctx, func(take func(*column.Batch) error) error {
			for batch, err := range file.Batches(read...) {
				if err == nil {
					err = take(batch)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}, yield)
	}
	return s, nil
}

func (s *Source) prepare(q query.Query, path string) (*reader.Plan, error) {
	q.Table = path
	return reader.Prepare(q, reader.Table{Name: path, Exists: true, Columns: s.Columns, Hashing: s.schema.Hashing}, reader.Options{})
}
