package ogham

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/writer"
)

// Schema says how events become stored rows.
//
// A table's Hashing is fixed when it is created, and is column.HashText unless the schema names
// another. Each later schema may have other granularities, add columns, leave some out and feed
// them from other inputs. It cannot change a column's kind or aggregator, or a sketch's width,
// hashing or size. Where it names no hashing or size, it gets the table's.
type Schema = writer.Schema

// Dimension is a column to filter and group by.
type Dimension = writer.Dimension

// Strings returns dimensions of text, each row of which may hold a list.
func Strings(names ...string) []Dimension {
	dimensions := make([]Dimension, len(names))
	for i, name := range names {
		dimensions[i] = Dimension{Name: name, Kind: column.String}
	}
	return dimensions
}

func cloneSchema(s Schema) Schema {
	s.Dimensions, s.Metrics, s.Derived = slices.Clone(s.Dimensions), slices.Clone(s.Metrics), slices.Clone(s.Derived)
	return s
}

func metricNamed(s Schema, name string) (query.Expr, bool) {
	at := slices.IndexFunc(s.Metrics, func(m query.Expr) bool { return m.Name() == name })
	if at < 0 {
		return query.Expr{}, false
	}
	return s.Metrics[at], true
}

func columnAt(columns []column.Field, name string) int {
	return slices.IndexFunc(columns, func(f column.Field) bool { return f.Name == name })
}

// define checks a schema, and returns the empty table that it describes. stored is the table of
// that name, or nil, and supplies what the schema leaves open.
func define(name string, schema Schema, stored *manifest.Table) (*manifest.Table, error) {
	if name == "" {
		return nil, errors.New("a table needs a name")
	}
	schema = cloneSchema(schema)
	for _, e := range slices.Concat(schema.Metrics, schema.Derived, []query.Expr{schema.Filter}) {
		if err := e.Check(); err != nil {
			return nil, fmt.Errorf("table %q: %w", name, err)
		}
	}
	if stored != nil {
		schema.Hashing = cmp.Or(schema.Hashing, stored.Schema.Hashing)
		for i, metric := range schema.Metrics {
			schema.Metrics[i] = withColumnSize(metric, stored.Schema)
		}
	}
	schema.Hashing = cmp.Or(schema.Hashing, column.HashText)
	columns, err := schema.Fields()
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", name, err)
	}
	t := &manifest.Table{Name: name, Schema: schema, Columns: storable(columns)}
	names := append(fieldNames(columns), name)
	for _, derived := range schema.Derived {
		names = append(names, derived.Name())
	}
	return t, checkText(names...)
}

// storable returns columns as a manifest holds them.
func storable(columns []column.Field) []column.Field {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Type.Sketch.Origin = ""
	}
	return columns
}

// checkText refuses names that the manifest could not give back as they are.
func checkText(texts ...string) error {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%.80q is not UTF-8 text", text)
		}
	}
	return nil
}

func withColumnSize(metric query.Expr, stored Schema) query.Expr {
	earlier, ok := metricNamed(stored, metric.Name())
	if !ok || metric.Options["size"] != nil || metric.Options["exact"] != nil {
		return metric
	}
	for _, option := range []string{"size", "exact"} {
		if value, set := earlier.Options[option]; set && metric.Op == earlier.Op {
			metric = metric.As(metric.Name()).With(option, value)
		}
	}
	return metric
}

// mergeColumns adds incoming's columns to t, which the caller may edit, or says why they disagree.
func mergeColumns(t, incoming *manifest.Table) error {
	if have, want := t.Schema.Hashing, incoming.Schema.Hashing; have != want {
		return fmt.Errorf("%w: table %q hashes ids as %s, and cannot take rows that hash them as %s: use its rule, or another table", ErrSchema, t.Name, have, want)
	}
	for _, next := range incoming.Columns {
		at := columnAt(t.Columns, next.Name)
		if at < 0 {
			at, t.Columns = len(t.Columns), append(t.Columns, next)
		} else if problem := disagreement(t, incoming, t.Columns[at], next); problem != "" {
			return fmt.Errorf("%w: column %q of table %q %s: keep to that, or give the new column another name", ErrSchema, next.Name, t.Name, problem)
		}
		sketch := &t.Columns[at].Type.Sketch
		sketch.Hashing = cmp.Or(sketch.Hashing, next.Type.Sketch.Hashing)
		sketch.Spellings |= next.Type.Sketch.Spellings
		if err := writer.CheckSpellings(next.Name, sketch.Spellings); err != nil {
			return fmt.Errorf("table %q: %w", t.Name, err)
		}
	}
	return nil
}

// disagreement completes a sentence about a stored column, or is empty when next can join it.
func disagreement(t, incoming *manifest.Table, stored, next column.Field) string {
	a, b := stored.Type, next.Type
	have, want := role(t.Schema, stored), role(incoming.Schema, next)
	switch {
	case have != want:
		return fmt.Sprintf("is a %s, not a %s", have, want)
	case a.Sketch.Width != b.Sketch.Width:
		return fmt.Sprintf("has %d values a key, not %d", a.Sketch.Width, b.Sketch.Width)
	case a.Sketch.Size != b.Sketch.Size:
		return fmt.Sprintf("has %s, not %s", sizeOf(t.Schema, stored), sizeOf(incoming.Schema, next))
	case a.Sketch.Hashing != b.Sketch.Hashing && a.Sketch.Hashing != column.HashUnknown && b.Sketch.Hashing != column.HashUnknown:
		return fmt.Sprintf("hashes ids as %s, not as %s", a.Sketch.Hashing, b.Sketch.Hashing)
	}
	return ""
}

// role says what a column is. Sketches of one family merge alike, whichever aggregator built them.
func role(s Schema, f column.Field) string {
	metric, isMetric := metricNamed(s, f.Name)
	switch {
	case !isMetric:
		return f.Type.String() + " dimension"
	case f.Type.Kind == column.Sketch:
		return f.Type.String()
	case metric.Op == query.Count().Op: // counts merge as a sum, and a sum of them rolls a table up again
		return f.Type.String() + " sum metric"
	}
	return fmt.Sprintf("%s %s metric", f.Type, metric.Op)
}

func sizeOf(s Schema, f column.Field) string {
	if metric, _ := metricNamed(s, f.Name); metric.Options["exact"] == true {
		return "no size limit (it is exact)"
	}
	return fmt.Sprintf("size %d", f.Type.Sketch.Size)
}

// extend returns base with the columns that only extra has, and what those are derived from.
func extend(base, extra Schema) (Schema, error) {
	base = cloneSchema(base)
	columns, err := base.Fields()
	if err != nil {
		return base, err
	}
	taken := base.Inputs() // a derived column of such a name would change what base's own columns read
	for _, derived := range base.Derived {
		taken = append(taken, derived.Name())
	}
	var needed []string
	for _, dimension := range extra.Dimensions {
		if columnAt(columns, dimension.Name) < 0 {
			base.Dimensions, needed = append(base.Dimensions, dimension), append(needed, dimension.Name)
		}
	}
	for _, metric := range extra.Metrics {
		if columnAt(columns, metric.Name()) < 0 {
			base.Metrics, needed = append(base.Metrics, metric), append(needed, metric.Columns()...)
		}
	}
	own := len(base.Derived)
	for _, derived := range slices.Backward(extra.Derived) {
		if slices.Contains(needed, derived.Name()) && !slices.Contains(taken, derived.Name()) {
			base.Derived, needed = slices.Insert(base.Derived, own, derived), append(needed, derived.Columns()...)
		}
	}
	return base, nil
}

// admit makes incoming's columns those of the table of its name in next, which it creates if need
// be, and returns that table, to edit.
func admit(next *manifest.Manifest, incoming *manifest.Table) (t *manifest.Table, err error) {
	if t = next.Edit(incoming.Name); t == nil {
		t = &manifest.Table{Name: incoming.Name, Schema: incoming.Schema}
		next.Tables[t.Name] = t
	}
	known := len(t.Columns)
	if err := mergeColumns(t, incoming); err != nil {
		return nil, err
	}
	if known > 0 && len(t.Columns) > known {
		t.Schema, err = extend(t.Schema, incoming.Schema)
	}
	return t, err
}
