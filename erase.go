package ogham

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// Erasure says where an id was forgotten, and where it may remain.
type Erasure struct {
	// Erased gives, for each column that no longer has the id, the number of rows that had it.
	Erased map[string]int64
	// Remains gives, for each column that may still have it, the reason, as a sentence for people.
	Remains map[string]string
}

// Erase removes one id from Theta and tuple columns: those named, or else all. Other sketches cannot
// forget an id, and plain columns are left as they are; Erasure.Remains lists those that matter.
// Counts and sums keep the id's events, and backups and open snapshots keep its hash.
func (t *Table) Erase(ctx context.Context, id any, columns ...string) (Erasure, error) {
	id, err := column.Normalize(id)
	if err != nil {
		return Erasure{}, err
	}
	if kind := column.KindOf(id); kind == column.Null || kind == column.Mixed {
		return Erasure{}, fmt.Errorf("an id is one string or number, not %v", id)
	}
	e := &erasure{store: t.store, id: id, named: columns}
	r := &revision{table: t.name, revise: e.revise}
	var stored *manifest.Table
	check := func(m *manifest.Manifest) error {
		if stored = m.Tables[t.name]; stored == nil {
			return t.store.noTable(m, t.name)
		}
		return e.checkNames(stored)
	}
	if err := t.store.read(check); err != nil {
		return Erasure{}, err
	}
	if err := t.store.write(func() error { return t.store.commit(ctx, "erase", []*revision{r}, check) }); err != nil {
		return Erasure{}, err
	}
	return e.report(stored, r), nil
}

type erasure struct {
	store *Store
	id    any
	named []string
}

func (e *erasure) checkNames(t *manifest.Table) error {
	for _, name := range e.named {
		if columnAt(t.Columns, name) < 0 {
			return fmt.Errorf("table %q has no column %q%s", t.Name, name, spell.Hint(name, fieldNames(t.Columns)))
		}
	}
	return nil
}

func (e *erasure) columns(t *manifest.Table) []column.Field {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(f column.Field) bool { return len(e.named) > 0 && !slices.Contains(e.named, f.Name) })
}

func canForget(t column.Type) bool {
	f, known := catalog.Family(t.Sketch.Family)
	return known && f.Erase != nil
}

func (e *erasure) report(t *manifest.Table, r *revision) Erasure {
	found := map[string]int64{}
	for _, work := range r.done {
		for name, rows := range work.byColumn {
			found[name] += rows
		}
	}
	result := Erasure{Erased: map[string]int64{}, Remains: map[string]string{}}
	for _, f := range e.columns(t) {
		switch {
		case canForget(f.Type):
			result.Erased[f.Name] = found[f.Name]
		case f.Type.Kind == column.Sketch:
			result.Remains[f.Name] = fmt.Sprintf("its %s cannot forget one id: ingest the events again without the id, or drop them", f.Type)
		case found[f.Name] > 0:
			result.Remains[f.Name] = fmt.Sprintf("it is not a sketch, and %d of its rows hold the id as it is: delete those by a filter", found[f.Name])
		}
	}
	return result
}

func (e *erasure) revise(ctx context.Context, t *manifest.Table, inputs []manifest.Segment) (result outcome, err error) {
	seg := inputs[0]
	result.byColumn = map[string]int64{}
	var sketches query.Query
	for _, f := range e.columns(t) {
		if !slices.Contains(seg.Layout.Columns, f.Name) {
			continue
		}
		if canForget(f.Type) {
			sketches = sketches.Select(f.Name)
		} else if value := e.plainValue(t, f); value != nil {
			if result.byColumn[f.Name], err = e.store.count(ctx, t, seg, query.Eq(f.Name, value)); err != nil {
				return outcome{}, err
			}
		}
	}
	if len(sketches.Outputs) == 0 {
		return result, nil
	}
	hits := map[string]int64{}
	err = e.store.each(ctx, t, inputs, sketches, func(batch *column.Batch) error { return e.erase(batch, sketches, hits) })
	if err != nil || len(hits) == 0 {
		return result, err
	}
	maps.Copy(result.byColumn, hits)
	result.replaced = true
	result.outputs, err = e.store.rewrite(ctx, t, inputs, rewriting{
		schema: schemaOf(t, inputs), rows: seg.Rows,
		edit: func(batch *column.Batch) error { return e.erase(batch, sketches, hits) },
	})
	return result, err
}

// erase takes the id out of the batch's columns that sketches selects, and counts the rows that had it.
func (e *erasure) erase(batch *column.Batch, sketches query.Query, hits map[string]int64) error {
	for _, output := range sketches.Outputs {
		at := slices.Index(batch.Names, output.Name())
		sketch := batch.Vectors[at].Type.Sketch
		f, _ := catalog.Family(sketch.Family)
		for _, id := range e.spellings(sketch.Hashing) {
			without, rows, err := f.Erase(batch.Vectors[at], id)
			if err != nil {
				return fmt.Errorf("column %q: %w", output.Name(), err)
			}
			if rows > 0 {
				batch.Vectors[at], hits[output.Name()] = without, hits[output.Name()]+int64(rows)
			}
		}
	}
	return nil
}

// whole returns the id as an integer, if it is one in any spelling.
func (e *erasure) whole() (int64, bool) {
	switch id := e.id.(type) {
	case int64:
		return id, true
	case float64:
		n, ok := column.Truncate(id)
		return n, ok && float64(n) == id
	case string:
		n, err := strconv.ParseInt(id, 10, 64)
		return n, err == nil && strconv.FormatInt(n, 10) == id
	}
	return 0, false
}

// spellings returns the ways that a column may have the id. Otherwise "42", from a command line,
// would miss the 42 of a typed column.
func (e *erasure) spellings(hashing column.Hashing) []any {
	if hashing == column.HashText {
		return []any{e.id}
	}
	n, whole := e.whole()
	if !whole {
		text := string(column.AppendText(nil, e.id))
		if x, err := strconv.ParseFloat(text, 64); err == nil && string(column.AppendText(nil, x)) == text {
			return []any{e.id, text, x}
		}
		return []any{e.id}
	}
	spellings := []any{n, strconv.FormatInt(n, 10)}
	if back, ok := column.Truncate(float64(n)); ok && back == n {
		spellings = append(spellings, float64(n))
	}
	return spellings
}

// plainValue returns the id as a column that is no sketch could hold it, or nil.
func (e *erasure) plainValue(t *manifest.Table, f column.Field) any {
	_, isMetric := metricNamed(t.Schema, f.Name)
	switch n, whole := e.whole(); {
	case whole && f.Type.Kind == column.String:
		return strconv.FormatInt(n, 10)
	case f.Type.Kind == column.String:
		return string(column.AppendText(nil, e.id))
	case whole && !isMetric && (f.Type.Kind == column.Long || f.Type.Kind.Real()):
		return n
	}
	return nil
}
