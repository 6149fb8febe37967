// Package inspect describes what is stored: how a table's rows lie in time, what the columns of a
// segment hold, and what a serialised sketch says. Each description is plain data, with JSON tags.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// Segment describes a segment file, or one of Druid's segments.
type Segment struct {
	Path  string `json:"path"`
	Druid bool   `json:"druid,omitzero"`
	Rows  int64  `json:"rows"`
	// Bytes is the size unpacked, where there are ZippedBytes.
	Bytes       int64 `json:"bytes"`
	ZippedBytes int64 `json:"zippedBytes,omitzero"`
	// Span runs from the first time to just past the last.
	Span      query.Interval    `json:"span"`
	Partition query.Interval    `json:"partition"`
	Rollup    query.Granularity `json:"rollup"`
	RolledUp  bool              `json:"rolledUp"`
	SortedBy  []string          `json:"sortedBy,omitzero"`
	Columns   []Column          `json:"columns"`
}

// Column describes one column of a segment.
type Column struct {
	Name string      `json:"name"`
	Type column.Type `json:"type"`
	// Role is time, dimension, or a metric's aggregator.
	Role      string `json:"role"`
	DruidType string `json:"druidType,omitzero"`
	Encoding  string `json:"encoding,omitzero"`
	// Bytes includes BitmapBytes, which is not known of Druid's columns.
	Bytes       int64 `json:"bytes"`
	BitmapBytes int64 `json:"bitmapBytes,omitzero"`
	// Values is nil when the column is Unsupported, or has Damage.
	*Values
	Unsupported string `json:"unsupported,omitzero"`
	Damage      string `json:"damage,omitzero"`
}

const (
	timeRole      = "time"
	dimensionRole = "dimension"
	batchRows     = 8192
)

// ReadSegment reads every row of a segment file. Damage to one column is noted there, and spares the rest.
func ReadSegment(ctx context.Context, path string) (*Segment, error) {
	file, err := segment.Open(vfs.OS, path)
	if err != nil {
		return nil, err
	}
	defer file.Release()
	meta, layout := file.Meta(), file.Layout()
	s := &Segment{
		Path: path, Rows: int64(file.Rows()), Bytes: file.Size(), Span: file.Span(),
		Partition: meta.Partition, Rollup: meta.Rollup, RolledUp: meta.RolledUp, SortedBy: meta.SortedBy,
	}
	for _, f := range file.Fields() {
		stored := file.Column(f.Name)
		c := Column{Name: f.Name, Type: f.Type, Role: Role(f.Name, meta.Aggregators[f.Name]), Bytes: stored.Bytes()}
		c.readLayout(layout)
		t := newTally(c.Role == dimensionRole)
		if err := c.conclude(t, file.Guard(func() error { return t.read(ctx, stored, file.Rows()) })); err != nil {
			return nil, err
		}
		s.Columns = append(s.Columns, c)
	}
	return s, nil
}

// Role returns a column's Role, from its name and its aggregator's, if it has one.
func Role(name, aggregator string) string {
	if name == column.TimeName {
		return timeRole
	}
	return cmp.Or(aggregator, dimensionRole)
}

// encodings names a column's encoding by what marks it: a section's own encoding, or else its name.
var encodings = map[string]string{
	"run ends": "runs", "plain strings": "dictionary", "compressed strings": "compressed dictionary",
	"ranks": "hash dictionary", "entries": "flat entries",
}

func (c *Column) readLayout(layout []segment.Extent) {
	for _, e := range layout {
		if e.Column != c.Name {
			continue
		}
		switch e.Section {
		case "bitmaps", "bitmap offsets":
			c.BitmapBytes += e.Length
		case "values":
			c.Encoding = cmp.Or(c.Encoding, e.Encoding)
		}
		c.Encoding = cmp.Or(encodings[e.Encoding], encodings[e.Section], c.Encoding)
	}
}

// conclude keeps a tally's values, or the damage that stopped it.
func (c *Column) conclude(t *tally, err error) error {
	if _, inRow := errors.AsType[*column.RowError](err); inRow || errors.Is(err, segment.ErrCorrupt) {
		c.Damage = err.Error()
		return nil
	}
	c.Values = &t.values
	return err
}

func (t *tally) read(ctx context.Context, c *segment.Column, rows int) error {
	cursor := c.NewCursor()
	for from := 0; from < rows; from += batchRows {
		v, err := cursor.Read(column.Selection{From: from, To: min(from+batchRows, rows)})
		if err == nil {
			err = t.add(ctx, v)
		}
		if err != nil {
			return err
		}
	}
	t.finish()
	return nil
}

// ReadLayout accounts for every byte of a segment file, even a damaged one: see segment.Survey.
func ReadLayout(path string) ([]segment.Extent, error) { return segment.Survey(vfs.OS, path) }

// ReadDruidSegment is ReadSegment for one of Druid's own: a zip file or a folder.
func ReadDruidSegment(ctx context.Context, path string) (*Segment, error) {
	file, err := segments.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &Segment{
		Path: path, Druid: true, Rows: int64(file.Rows), Bytes: file.Bytes, ZippedBytes: file.ZippedBytes,
		Partition: file.Interval, Rollup: file.Rollup, RolledUp: file.RolledUp,
	}
	for _, stored := range file.Columns {
		c := Column{
			Name: stored.Name, Type: stored.Type, Role: dimensionRole, DruidType: stored.DruidType,
			Encoding: stored.Encoding, Bytes: stored.Bytes, Unsupported: stored.Unsupported,
		}
		if !stored.Dimension {
			c.Role = Role(c.Name, cmp.Or(stored.Aggregator, "metric"))
		}
		if t := newTally(stored.Dimension); c.Unsupported == "" {
			if err := c.conclude(t, t.readDruid(ctx, file, c.Name)); err != nil {
				return nil, err
			}
			if c.Role == timeRole && c.Values != nil && s.Rows > 0 {
				s.Span = query.Interval{Start: t.least, End: t.most + 1}
			}
		}
		s.Columns = append(s.Columns, c)
	}
	return s, nil
}

func (t *tally) readDruid(ctx context.Context, file *segments.Segment, name string) error {
	for batch, err := range file.Batches(name) {
		if err == nil {
			err = t.add(ctx, batch.Vectors[0])
		}
		if err != nil {
			return err
		}
	}
	t.finish()
	return nil
}

// Damaged reports whether some column is.
func (s *Segment) Damaged() bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Damage != "" })
}
