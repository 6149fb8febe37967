package manifest

import (
	"cmp"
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
	Segments    int               `json:"segments"`
	Checkpoints map[string]string `json:"checkpoints,omitempty"`
	Contents    []Content         `json:"contents,omitempty"`
}

// Encode returns the bytes of the manifest's file.
func (m *Manifest) Encode() ([]byte, error) {
	stored, segments := storedManifest{Jobs: m.Jobs}, records{}
	for _, name := range slices.Sorted(maps.Keys(m.Tables)) {
		table, err := storeTable(m.Tables[name], &segments)
		if err != nil {
			return nil, err
		}
		stored.Tables = append(stored.Tables, table)
	}
	return frame(manifestMagic, m.Generation, stored, segments.data)
}

// Decode reads a manifest's file. Its errors match segment.ErrCorrupt or segment.ErrNewerFormat.
func Decode(data []byte) (*Manifest, error) {
	var stored storedManifest
	rest, err := unframe(manifestMagic, data, &stored)
	if err != nil {
		return nil, err
	}
	m := &Manifest{Generation: le.Uint64(data[generationAt:]), Tables: map[string]*Table{}, Jobs: stored.Jobs, header: header(data)}
	for id := range m.Jobs {
		if err := checkJobID(id); err != nil {
			return nil, err
		}
	}
	segments := readRecords(rest)
	for _, table := range stored.Tables {
		if m.Tables[table.Name] != nil {
			return nil, damaged(HeaderSize, "table %q is listed twice", table.Name)
		}
		if m.Tables[table.Name], err = table.load(segments); err != nil {
			return nil, err
		}
	}
	if err := segments.checkEnd(); err != nil {
		return nil, err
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
	var segments records
	table, err := storeTable(c.Table, &segments)
	if err != nil {
		return nil, err
	}
	return frame(changeMagic, 0, storedChange{*c, table}, segments.data)
}

// DecodeChange undoes Change.Encode.
func DecodeChange(data []byte) (*Change, error) {
	var stored storedChange
	rest, err := unframe(changeMagic, data, &stored)
	if err == nil && stored.Job != "" {
		err = checkJobID(stored.Job)
	}
	if err != nil {
		return nil, err
	}
	segments := readRecords(rest)
	if stored.Table, err = stored.Stored.load(segments); err != nil {
		return nil, err
	}
	return &stored.Change, segments.checkEnd()
}

func checkJobID(id string) error {
	if _, valid := JobExpiry(id); !valid {
		return damaged(HeaderSize, "%q is not the ID of a job", id)
	}
	return nil
}

func storeTable(t *Table, segments *records) (storedTable, error) {
	layouts, err := segments.write(t.Segments)
	return storedTable{
		Name: t.Name, Schema: storeSchema(t.Schema), Columns: t.Columns, Layouts: layouts, Segments: len(t.Segments),
		Checkpoints: t.Checkpoints, Contents: t.Contents,
	}, err
}

// load checks what the store relies on.
func (stored storedTable) load(segments *records) (*Table, error) {
	t := &Table{Name: stored.Name, Columns: stored.Columns, Checkpoints: stored.Checkpoints, Contents: stored.Contents}
	var schemaErr, segmentsErr error
	t.Schema, schemaErr = stored.Schema.load()
	t.Segments, segmentsErr = segments.read(stored.Segments, stored.Layouts)
	if err := cmp.Or(schemaErr, segmentsErr, checkColumns(t.Columns)); err != nil {
		return nil, damaged(HeaderSize, "table %q: %v", t.Name, err)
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
