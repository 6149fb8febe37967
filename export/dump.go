// Package export dumps stored rows: those of a table, a segment file or one of Druid's segments.
// A [Dump] streams them in bounded memory, as text or as Parquet, and gives the ingestion spec that
// loads them back to the same answers.
package export

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/celltext"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// Format is a kind of file that a dump can be ingested from.
type Format string

// The formats. JSON lines are made of Row.AppendObject, and the cells of CSV of Row.AppendText.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	Parquet   Format = "parquet"
)

// Options chooses what to dump. The zero value takes everything, with sketches as portable bytes.
type Options struct {
	Columns   []string
	Intervals []query.Interval
	Filter    query.Expr
	// Limit, unless 0, is the most rows.
	Limit int
	// Estimates gives each sketch as its count of ids or, for quantiles, of values.
	Estimates bool
	// Restore, unless empty, is the format in which the rows will be ingested again, by Dump.Spec.
	// A value that would not come back from it is then an error.
	Restore Format
}

// Dump is a checked choice of rows and columns. It can run any number of times while its source is open.
type Dump struct {
	source  *Source
	options Options
	query   query.Query
	columns []column.Field
	// stamps names, for each first or last metric, the column that follows it with its events' times.
	stamps map[string]string
	keys   [][]byte // the columns' names, as JSON
	spec   []byte
}

// Dump checks some options, and reads no row.
func (s *Source) Dump(options Options) (_ *Dump, err error) {
	if options.Limit < 0 {
		return nil, errors.New("the limit is negative")
	}
	d := &Dump{source: s, options: options, stamps: map[string]string{}, query: query.Query{Intervals: options.Intervals, Filter: options.Filter}}
	if options.Limit > 0 {
		d.query = d.query.Limit(options.Limit)
	}
	stored, chosen := namesOf(s.Columns), options.Columns
	if len(chosen) == 0 {
		chosen = stored
	}
	for i, name := range chosen {
		at := slices.Index(stored, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no column %q%s", name, spell.Hint(name, stored))
		} else if slices.Contains(chosen[:i], name) {
			return nil, fmt.Errorf("column %q is named twice", name)
		}
		d.choose(s.Columns[at], stored)
	}
	if options.Restore != "" {
		d.spec, err = d.writeSpec()
	}
	if err != nil {
		return nil, fmt.Errorf("this dump could not be ingested again: %w", err)
	}
	return d, nil
}

func namesOf(fields []column.Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

func (d *Dump) choose(f column.Field, stored []string) {
	output := query.Col(f.Name)
	if f.Type.Kind == column.Sketch && d.options.Estimates {
		output, f.Type = query.Estimate(output).As(f.Name), column.Type{Kind: column.Double}
	}
	d.query.Outputs = append(d.query.Outputs, output)
	d.add(f)
	if f.Type.Stamped {
		name := f.Name + column.TimeName
		for slices.Contains(stored, name) {
			name += "_"
		}
		d.stamps[f.Name] = name
		d.add(column.Field{Name: name, Type: column.Type{Kind: column.Time}})
	}
}

func (d *Dump) add(f column.Field) {
	f.Type.Stamped = false
	d.columns, d.keys = append(d.columns, f), append(d.keys, celltext.AppendQuoted(nil, f.Name))
}

// Columns describes the rows. A first or last metric is followed by NAME__time, the time of its event.
func (d *Dump) Columns() []column.Field { return slices.Clone(d.columns) }

// Spec returns the ingestion spec that loads the dump, or nil without Options.Restore.
func (d *Dump) Spec() []byte { return slices.Clone(d.spec) }

// batches yields a vector for each of the dump's columns.
func (d *Dump) batches(ctx context.Context, yield func(*column.Batch) error) error {
	return d.source.scan(ctx, d.query, func(stored *column.Batch) error {
		if d.options.Restore != "" {
			if err := checkRestorable(stored, d.options.Restore); err != nil {
				return err
			}
		}
		batch := new(column.Batch)
		for i, v := range stored.Vectors {
			name := stored.Names[i]
			if batch.Add(name, v); d.stamps[name] != "" {
				batch.Add(d.stamps[name], stampsOf(v))
			}
		}
		return yield(batch)
	})
}

func stampsOf(v *column.Vector) *column.Vector {
	times := column.Times(v.Stamps[:v.Len]...)
	times.Nulls = make([]bool, v.Len)
	for row, stamp := range times.Longs {
		times.Nulls[row] = stamp == column.NoStamp
	}
	return times
}
