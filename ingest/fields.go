package ingest

import (
	"context"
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
	for _, source := range sources {
		err := source.Use(func(file input.File) error {
			names, err := input.Discover(ctx, file, plan.Format, distinct(known))
			known, schema.Dimensions = append(known, names...), slices.Concat(schema.Dimensions, ogham.Strings(names...))
			return err
		})
		if err != nil {
			return schema, err
		}
	}
	return schema, nil
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// need is a metric's argument. A file that has none of its fields would leave the metric empty.
type need struct {
	metric string
	fields []string
}

func needsOf(schema ogham.Schema) (needs []need) {
	origins := map[string][]string{column.TimeName: nil}
	fieldsOf := func(e query.Expr) (fields []string) {
		for _, name := range e.Columns() {
			if from, derived := origins[name]; derived {
				fields = append(fields, from...)
			} else {
				fields = append(fields, name)
			}
		}
		return distinct(fields)
	}
	for _, derived := range schema.Derived {
		origins[derived.Name()] = fieldsOf(derived)
	}
	for _, metric := range schema.Metrics {
		for _, argument := range metric.Args {
			if fields := fieldsOf(argument); len(fields) > 0 {
				needs = append(needs, need{metric.Name(), fields})
			}
		}
	}
	return needs
}

func (n need) unmet(absent []string) bool {
	return !slices.ContainsFunc(n.fields, func(field string) bool { return !slices.Contains(absent, field) })
}
