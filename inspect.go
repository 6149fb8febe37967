package ogham

import (
	"context"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// TableInfo describes a table. Through a View it tells nothing of hidden rows: what is counted by
// the whole segment (events and bytes) is zero, and so are paths and checkpoints. The schema then
// has no Filter or Derived, and each metric reads its own column.
type TableInfo struct {
	Name string
	// Schema is what Table.Begin uses.
	Schema Schema
	// Columns starts with the time column.
	Columns []column.Field
	// Segments is in order of time.
	Segments []SegmentInfo
	// Span runs from the first stored time to one millisecond past the last. It is empty when the table is.
	Span query.Interval
	// Events is 0 if it is not known of every segment.
	Rows, Events, Bytes int64
	Checkpoints         map[string]string
}

// SegmentInfo describes a segment.
type SegmentInfo struct {
	Table, ID string
	// Path is its file, which segment.Open reads.
	Path string
	// Partition is the time that it was given, and Span runs from its first stored time to one
	// millisecond past its last.
	Partition, Span query.Interval
	Rows, Bytes     int64
	// Events is the number that were rolled up into its rows. It is 0 where that is not known,
	// which can happen only in a table that has no count.
	Events   int64
	Rollup   query.Granularity
	KeepRows bool
	// Columns names its dimensions and metrics. The table's others are null in it.
	Columns []string
}

// Tables returns the tables' names, in order. A View has those in which it sees a row.
func (r *reads) Tables() (names []string, err error) {
	err = r.read(func(m *manifest.Manifest) error {
		names = nil
		for _, name := range slices.Sorted(maps.Keys(m.Tables)) {
			if r.confined() {
				if seen, err := r.seesRows(context.Background(), m.Tables[name]); err != nil {
					return err
				} else if !seen {
					continue
				}
			}
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Inspect describes a table. But for a View, it reads no segment.
func (r *reads) Inspect(ctx context.Context, table string) (info *TableInfo, err error) {
	err = r.read(func(m *manifest.Manifest) error {
		t, err := r.table(ctx, m, table)
		if err != nil {
			return err
		} else if t == nil {
			return r.noTable(m, table)
		}
		info = &TableInfo{Name: table, Schema: cloneSchema(t.Schema), Columns: slices.Clone(t.Columns), Checkpoints: maps.Clone(t.Checkpoints)}
		if r.confined() {
			info.Schema, info.Checkpoints = withoutInputs(t.Schema), nil
		} else {
			info.Events = eventsIn(t.Segments)
		}
		for _, listed := range t.Segments {
			seg, err := r.visible(ctx, t, listed)
			if err != nil {
				return err
			}
			if seg.Rows > 0 {
				info.Segments, info.Span = append(info.Segments, seg), info.Span.Hull(seg.Span)
				info.Rows, info.Bytes = info.Rows+seg.Rows, info.Bytes+seg.Bytes
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return info, nil
}

// segmentInfo returns what the manifest says of a segment.
func (r *reads) segmentInfo(t *manifest.Table, seg manifest.Segment) SegmentInfo {
	return SegmentInfo{
		Table: t.Name, ID: seg.ID, Path: r.dir().Path(manifest.FileName(seg.ID)), Partition: seg.Partition, Span: seg.Span,
		Rows: seg.Rows, Events: seg.Events, Bytes: seg.Bytes,
		Rollup: seg.Layout.Rollup, KeepRows: seg.Layout.KeepRows, Columns: slices.Clone(seg.Layout.Columns),
	}
}
