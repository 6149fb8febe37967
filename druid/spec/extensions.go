package spec

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

// These properties are not Druid's. With them a spec can describe any table, as that of a dump must.

// readHashing gives the typed rule when none is named.
func readHashing(v *jsondoc.Value) column.Hashing {
	return column.Hashing(v.ChoiceOr(string(column.HashTyped), string(column.HashText), string(column.HashTypedUTF16)))
}

func readMetric(scope lower.Scope, v *jsondoc.Value) query.Expr {
	if isOwn(v) {
		return readOwn(v).As(v.Get("name").Text())
	}
	return scope.Metric(v)
}

var fieldKinds = map[string]column.Kind{"long": column.Long, "double": column.Double, "time": column.Time}

func (d dataSchema) readFieldTypes(schema *jsondoc.Value) {
	if mark := schema.Get("decimalMark"); mark.IsSet() {
		d.Decimal = ingest.DecimalMark(mark.Choice(string(ingest.DecimalPoint), string(ingest.DecimalComma)))
	}
	for _, field := range schema.Get("fieldTypes").Members() {
		if d.Types == nil {
			d.Types = map[string]column.Kind{}
		}
		d.Types[field.Name()] = fieldKinds[field.Choice("long", "double", "time")]
	}
}
