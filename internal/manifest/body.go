package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

const (
	manifestMagic = "OGHAMMAN"
	changeMagic   = "OGHAMTXN"
)

type storedManifest struct {
	Tables []storedTable     `json:"tables"`
	Jobs   map[string]string `json:"jobs,omitempty"`
}

type storedTable struct {
	Name        string            `json:"name"`
	Schema      storedSchema      `json:"schema"`
	Columns     []column.Field    `json:"columns"`
	Layouts     []*Layout         `json:"layouts,omitempty"`
	Segments    []storedSegment   `json:"segments,omitempty"`
	Checkpoints map[string]string `json:"checkpoints,omitempty"`
	Contents    []Content         `json:"contents,omitempty"`
}

type storedSegment struct {
	Segment
	LayoutIndex int `json:"layout"`
}

// Encode returns the bytes of the manifest's file.
func (m *Manifest) Encode() ([]byte, error) {
	stored := storedManifest{Jobs: m.Jobs}
	for _, name := range slices.Sorted(maps.Keys(m.Tables)) {
		stored.Tables = append(stored.Tables, storeTable(m.Tables[name]))
	}
	return frame(manifestMagic, m.Generation, stored)
}

// Decode reads a manifest's file. Its errors match segment.ErrCorrupt or segment.ErrNewerFormat.
func Decode(data []byte) (*Manifest, error) {
	var stored storedManifest
	generation, err := unframe(manifestMagic, data, &stored)
	if err != nil {
		return nil, err
	}
	m := &Manifest{Generation: generation, Tables: map[string]*Table{}, Jobs: stored.Jobs, header: header(data)}
	for id := range m.Jobs {
		if err := checkJobID(id); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, table := range stored.Tables {
		if m.Tables[table.Name] != nil {
			return nil, damaged(HeaderSize, "table %q is listed twice", table.Name)
		}
		if m.Tables[table.Name], err = table.load(seen); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Change is a transaction whose segments are written, and that a commit can merge into a table.
type Change struct {
	// Table has the transaction's own schema, segments, checkpoints and contents.
	Table *Table `json:"-"`
	// Job is the one in whose folder the segments lie, if any.
	Job string `json:"job,omitzero"`
	// MayCreate lets the commit create the table.
	MayCreate bool `json:"mayCreate,omitzero"`
	// Replace is the time whose stored rows go, and Vacant the time that must have none.
	Replace      []query.Interval `json:"replace,omitempty"`
	Vacant       []query.Interval `json:"vacant,omitempty"`
	AllowRepeats bool             `json:"allowRepeats,omitzero"`
	// Events were written, and Skipped ones left out by a filter or the intervals.
	Events  int64 `json:"events,omitzero"`
	Skipped int64 `json:"skipped,omitzero"`
}

type storedChange struct {
	Change
	Stored storedTable `json:"table"`
}

// Encode returns the change in the manifest's frame, under another magic number.
func (c *Change) Encode() ([]byte, error) {
	return frame(changeMagic, 0, storedChange{*c, storeTable(c.Table)})
}

// DecodeChange undoes Change.Encode.
func DecodeChange(data []byte) (*Change, error) {
	var stored storedChange
	_, err := unframe(changeMagic, data, &stored)
	if err == nil && stored.Job != "" {
		err = checkJobID(stored.Job)
	}
	if err != nil {
		return nil, err
	}
	if stored.Table, err = stored.Stored.load(map[string]bool{}); err != nil {
		return nil, err
	}
	return &stored.Change, nil
}

func checkJobID(id string) error {
	if _, valid := JobExpiry(id); !valid {
		return damaged(HeaderSize, "%q is not the ID of a job", id)
	}
	return nil
}

func storeTable(t *Table) storedTable {
	stored := storedTable{Name: t.Name, Schema: storeSchema(t.Schema), Columns: t.Columns, Checkpoints: t.Checkpoints, Contents: t.Contents}
	for _, s := range t.Segments {
		index := slices.IndexFunc(stored.Layouts, s.Layout.equal)
		if index < 0 {
			index, stored.Layouts = len(stored.Layouts), append(stored.Layouts, s.Layout)
		}
		stored.Segments = append(stored.Segments, storedSegment{s, index})
	}
	return stored
}

func (l *Layout) equal(other *Layout) bool {
	return l.Partition == other.Partition && l.Rollup == other.Rollup && l.KeepRows == other.KeepRows && slices.Equal(l.Columns, other.Columns)
}

// load checks what the store relies on. seen collects the segments' IDs.
func (stored storedTable) load(seen map[string]bool) (*Table, error) {
	t := &Table{Name: stored.Name, Columns: stored.Columns, Checkpoints: stored.Checkpoints, Contents: stored.Contents}
	var err error
	if t.Schema, err = stored.Schema.load(); err == nil {
		err = checkColumns(t.Columns)
	}
	if err != nil {
		return nil, damaged(HeaderSize, "table %q: %v", t.Name, err)
	}
	for _, s := range stored.Segments {
		if err := s.check(stored.Layouts, seen); err != nil {
			return nil, damaged(HeaderSize, "table %q, segment %q: %v", t.Name, s.ID, err)
		}
		s.Layout = stored.Layouts[s.LayoutIndex]
		t.Segments = append(t.Segments, s.Segment)
	}
	return t, nil
}

func checkColumns(columns []column.Field) error {
	if len(columns) == 0 || columns[0].Name != column.TimeName {
		return errors.New("its columns do not start with the time")
	}
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] || c.Type.Kind == column.Null || c.Type.Kind == column.Mixed {
			return fmt.Errorf("column %q is listed twice, or has no type", c.Name)
		}
		seen[c.Name] = true
	}
	return nil
}

func (s storedSegment) check(layouts []*Layout, seen map[string]bool) error {
	switch {
	case !validID(s.ID): // an ID becomes a path, which is read and one day deleted
		return errors.New("that is not an ID")
	case seen[s.ID]:
		return errors.New("it is listed twice")
	case s.LayoutIndex < 0 || s.LayoutIndex >= len(layouts) || layouts[s.LayoutIndex] == nil:
		return errors.New("it has no layout")
	case s.Span.IsEmpty() || s.Until < s.Span.End:
		return errors.New("its times are out of order")
	case s.Rows <= 0 || s.Bytes <= 0 || s.Events < 0:
		return errors.New("its counts are impossible")
	}
	seen[s.ID] = true
	return nil
}
