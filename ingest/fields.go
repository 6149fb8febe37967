package ingest

import (
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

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
