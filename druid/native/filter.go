package native

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// ParseFilter lowers one filter over a table's columns, for Table.Delete or Store.View. Unlike a
// query it refuses a column that the table lacks: a misspelt test for null would match every row.
func ParseFilter(text []byte, columns []column.Field) (query.Expr, error) {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return query.Expr{}, err
	}
	var names []string
	for _, field := range columns {
		names = append(names, field.Name)
	}
	stored := lower.Columns(columns)
	filter := lower.Scope(func(name string) lower.Term {
		if !slices.Contains(names, name) {
			root.Failf("the table has no column %.80q%s", name, spell.Hint(name, names))
		}
		return stored(name)
	}).Filter(root)
	if err := root.Finish(); err != nil {
		return query.Expr{}, err
	}
	return filter, nil
}
