package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

// discover returns the plan's schema with a dimension for each field that it has no other use for.
func discover(ctx context.Context, plan Plan, sources []Source) (ogham.Schema, error) {
	schema := plan.Schema
	known := append([]string{plan.Time.Field, column.TimeName}, plan.Exclude...)
	for _, dimension := range schema.Dimensions {
		known = append(known, dimension.Name)
	}
	for _, metric := range schema.Metrics {
		known = append(append(known, metric.Name()), metric.Columns()...)
	}
	var found []string
	for _, source := range sources {
		err := source.Use(func(file input.File) error {
			names, nested, err := input.Discover(ctx, file, plan.Format, distinct(slices.Concat(known, found)))
			if found = append(found, names...); err == nil && plan.DiscoverKinds && len(nested) > 0 {
				return fmt.Errorf("%s: field %.80q is nested, and no column can hold it: exclude it, or read its parts by their paths", file.Name, nested[0])
			}
			return err
		})
		if err != nil {
			return schema, err
		}
	}
	dimensions := ogham.Strings(found...)
	if kind := plan.Format.Kind; plan.DiscoverKinds && len(found) > 0 && kind != input.CSV && kind != input.TSV {
		kinds, err := kindsOf(ctx, plan.Format, sources, found)
		if err != nil {
			return schema, err
		}
		for i, kind := range kinds {
			// What a derived column makes of a field of its name is not known here.
			if !slices.ContainsFunc(schema.Derived, func(e query.Expr) bool { return e.Name() == found[i] }) && kind != column.Null {
				dimensions[i].Kind = kind
			}
		}
	}
	schema.Dimensions = slices.Concat(schema.Dimensions, dimensions)
	return schema, nil
}

var errDiscoveredList = errors.New("holds a list, and there are no array columns: name it as a string dimension, or exclude it")

// kindsOf returns the narrowest of Null, Long, Double and String that holds all of each field's values.
func kindsOf(ctx context.Context, format input.Format, sources []Source, fields []string) ([]column.Kind, error) {
	kinds := make([]column.Kind, len(fields))
	note := func(rows *input.Rows) (err error) {
		for i, v := range rows.Batch.Vectors {
			if kinds[i], err = widen(kinds[i], v); err != nil {
				return fmt.Errorf("field %.80q %w", fields[i], err)
			}
		}
		return nil
	}
	for _, source := range sources {
		err := source.Use(func(file input.File) error {
			_, err := input.Read(ctx, file, format, input.Options{Fields: fields, NoDigest: true}, note)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return kinds, nil
}

// widen returns the kind that holds both what kind does and a vector's values. As in Druid, a boolean is a long.
func widen(kind column.Kind, v *column.Vector) (column.Kind, error) {
	if v.Offsets != nil {
		return kind, errDiscoveredList
	}
	for i := range v.Len {
		next := v.Type.Kind
		if next == column.Mixed {
			next = column.KindOf(v.Any[i])
		}
		switch {
		case v.IsNull(i):
		case next == column.Mixed:
			return kind, errDiscoveredList
		case next == column.String || kind == column.String:
			kind = column.String
		case next.Real() || kind == column.Double:
			kind = column.Double
		default:
			kind = column.Long
		}
	}
	return kind, nil
}
