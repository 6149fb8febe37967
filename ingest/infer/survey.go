package infer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
)

var errEnough = errors.New("the rest of the file is not needed")

// place is where a value was met.
type place struct {
	file string
	line int64
}

// scan passes the named fields of each source's rows to visit, which may return errEnough.
// Bad records are left for the ingestion to report.
func (in *inference) scan(ctx context.Context, format input.Format, names []string, tell func(ingest.Progress), visit func(source int, rows *input.Rows) error) error {
	meter := ingest.NewMeter(in.sources, tell)
	for i, source := range in.sources {
		err := source.Use(func(file input.File) error {
			_, err := input.Read(ctx, file, format, input.Options{Fields: names, NoDigest: true}, func(rows *input.Rows) error {
				meter.Count(rows)
				return visit(i, rows)
			})
			return err
		})
		if meter.NextSource(); err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	return nil
}

// sample finds each field's first value, which tells times and sketches from the rest.
func (in *inference) sample(ctx context.Context) error {
	format := in.plan.Format
	format.Paths = cloned(format.Paths)
	fields := slices.DeleteFunc(slices.Clone(in.fields.all), func(f *field) bool {
		return f.Unstorable != nil || f.excluded || len(in.fields.byFold[input.Fold(f.Name)]) > 1 && len(f.in) < len(in.sources)
	})
	var names []string
	for _, f := range fields {
		if names = append(names, f.Name); f.Path != nil {
			format.Paths[f.Name] = f.Path
		}
	}
	return in.scan(ctx, format, names, nil, func(_ int, rows *input.Rows) error {
		if rows.Batch.Len == 0 && len(rows.Bad) > 0 && in.unreadable == nil {
			in.unreadable = rows.Bad[0]
		}
		for i, f := range fields {
			for row := 0; row < rows.Batch.Len && f.first == nil; row++ {
				if value := rows.Batch.Vectors[i].Value(row); value != "" {
					f.first = value
				}
			}
		}
		return errEnough
	})
}

// survey reads all the values of the fields whose type is still open, and of the time unless its format is plain.
func (in *inference) survey(ctx context.Context) error {
	names, fields := []string{in.plan.Time.Field}, in.openFields()
	for _, f := range fields {
		names, f.profile = append(names, f.Name), &profile{}
	}
	if len(fields) == 0 && in.clock.settled() || len(in.fields.all) == 0 {
		return nil
	}
	return in.scan(ctx, in.plan.Format, names, in.Progress, func(source int, rows *input.Rows) error {
		file, layout := in.sources[source].Name, in.fields.layouts[source]
		in.clock.add(rows.Batch.Vectors[0], file, rows.Lines)
		for i, f := range fields {
			from := origin{file: file, lines: rows.Lines, delimiter: layout.Delimiter}
			if !slices.Contains(rows.Decimals, f.Name) {
				from.typed, from.mark = layout.Delimiter == "", in.plan.Decimal
			}
			f.profile.add(rows.Batch.Vectors[1+i], from)
		}
		if in.clock.settled() && !slices.ContainsFunc(fields, func(f *field) bool { return !f.profile.words }) {
			return errEnough
		}
		return nil
	})
}

// openFields returns those that a kind is still to be chosen by.
func (in *inference) openFields() (fields []*field) {
	var names []string
	for _, dimension := range in.schema.Dimensions {
		if dimension.Kind == column.Null {
			names = append(names, dimension.Name)
		}
	}
	computed := append(slices.Clone(in.schema.Derived), in.schema.Filter)
	for _, metric := range in.schema.Metrics {
		for _, arg := range metric.Args {
			if _, bare := arg.Column(); !bare || lacksType(metric) {
				computed = append(computed, arg)
			}
		}
		if metric.Filter != nil {
			computed = append(computed, *metric.Filter)
		}
	}
	for _, e := range computed {
		names = append(names, e.Columns()...)
	}
	for _, f := range in.fields.all {
		if f.used && (slices.Contains(names, f.Name) || in.mayBePaddedID(f)) {
			fields = append(fields, f)
		}
	}
	return fields
}

// mayBePaddedID reports whether a sketch's ids start out as 42.0, which is how a data frame writes whole
// numbers among nulls. Hashed as that text, they would not be the 42 of any other file.
func (in *inference) mayBePaddedID(f *field) bool {
	text, _ := f.first.(string)
	return strings.HasSuffix(text, ".0") && in.hashing() == column.HashText && slices.Contains(ingest.IDs(*in.schema), f.Name)
}
