package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hyperunique"
	"github.com/ogham/ogham/sketchcol/theta"
)

var inputKinds = map[Format]input.Kind{JSONLines: input.JSON, CSV: input.CSV, Parquet: input.Parquet}

func (d *Dump) writeSpec() ([]byte, error) {
	kind, readable := inputKinds[d.options.Restore]
	switch _, timed := d.typeOf(column.TimeName); {
	case !readable:
		return nil, fmt.Errorf("nothing reads the format %q", d.options.Restore)
	case d.options.Estimates:
		return nil, errors.New("an estimate does not make a sketch")
	case !timed:
		return nil, fmt.Errorf("it lacks %s", column.TimeName)
	}
	plan := ingest.Plan{
		Table: d.source.Table, Schema: d.schema(), Format: input.Format{Kind: kind},
		Time: ingest.Time{Field: column.TimeName, Format: "iso"}, Types: map[string]column.Kind{},
	}
	for _, f := range d.columns {
		if f.Type.Kind == column.Time && f.Name != column.TimeName {
			plan.Types[f.Name] = column.Time
		}
	}
	return spec.Write(plan, nil)
}

// typeOf returns the type of a column, and whether the dump has it.
func (d *Dump) typeOf(name string) (column.Type, bool) {
	if at := slices.IndexFunc(d.columns, func(f column.Field) bool { return f.Name == name }); at >= 0 {
		return d.columns[at].Type, true
	}
	return column.Type{}, false
}

// schema has the dumped columns. Each metric merges the column of its own name.
func (d *Dump) schema() ogham.Schema {
	stored := d.source.schema
	schema := ogham.Schema{Partition: stored.Partition, Rollup: stored.Rollup, KeepRows: stored.KeepRows, Hashing: stored.Hashing}
	for i, dimension := range stored.Dimensions {
		if _, dumped := d.typeOf(dimension.Name); dumped {
			if schema.Dimensions = append(schema.Dimensions, dimension); i < stored.Leading {
				schema.Leading++
			}
		}
	}
	for _, metric := range stored.Metrics {
		name := metric.Name()
		switch t, dumped := d.typeOf(name); {
		case !dumped:
			continue
		case t.Kind == column.Sketch:
			metric = sketchMerger(name, t.Sketch)
		default:
			metric = ingest.Merging(metric, d.stamps[name]).Typed(t.Kind)
		}
		schema.Metrics = append(schema.Metrics, metric.As(name))
	}
	return schema
}

// sketchMerger goes by the column's type, since a table's own metric may leave its settings to defaults.
func sketchMerger(name string, t column.SketchType) query.Expr {
	metric := query.Call(t.Family, query.Col(name)).FromSketches()
	if t.Size == theta.ExactSize {
		metric = metric.Exact()
	} else if t.Family != hyperunique.Name {
		metric = metric.Size(t.Size)
	}
	if t.EntryBytes > 0 && t.Width > 0 {
		metric = metric.With("width", t.Width)
	}
	if t.Format != "" {
		metric = metric.With("format", t.Format)
	}
	// Portable bytes do not say how their ids were hashed, and without that they would combine with anything.
	if t.Hashing != column.HashUnknown {
		metric = metric.Hashing(t.Hashing)
	}
	return metric
}
