package sql

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/query"
)

// informationColumns has the tables of INFORMATION_SCHEMA, with Druid's columns. A # marks a BIGINT.
var informationColumns = map[string]string{
	"SCHEMATA": `CATALOG_NAME SCHEMA_NAME SCHEMA_OWNER DEFAULT_CHARACTER_SET_CATALOG DEFAULT_CHARACTER_SET_SCHEMA
		DEFAULT_CHARACTER_SET_NAME SQL_PATH`,
	"TABLES": "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE IS_JOINABLE IS_BROADCAST",
	"COLUMNS": `TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME #ORDINAL_POSITION COLUMN_DEFAULT IS_NULLABLE DATA_TYPE
		CHARACTER_MAXIMUM_LENGTH CHARACTER_OCTET_LENGTH #NUMERIC_PRECISION #NUMERIC_PRECISION_RADIX #NUMERIC_SCALE #DATETIME_PRECISION
		CHARACTER_SET_NAME COLLATION_NAME #JDBC_TYPE`,
	"ROUTINES": "ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE IS_AGGREGATOR SIGNATURES",
}

func informationFields(table string) (fields []column.Field) {
	for word := range strings.FieldsSeq(informationColumns[table]) {
		field := column.Field{Name: strings.TrimPrefix(word, "#"), Type: column.Type{Kind: column.String}}
		if field.Name != word {
			field.Type.Kind = column.Long
		}
		fields = append(fields, field)
	}
	return fields
}

// information returns a table of INFORMATION_SCHEMA, as it is when the statement is prepared.
func (p *planner) information(name syntax.Name) *origin {
	var rows [][]any
	switch name.Text {
	case "SCHEMATA":
		rows = [][]any{{tableSchema, tableSchema}, {tableSchema, informationSchema}}
	case "TABLES":
		for _, t := range p.listedTables() {
			rows = append(rows, []any{tableSchema, t.schema, t.name, t.sort, "NO", "NO"})
		}
	case "COLUMNS":
		for _, t := range p.listedTables() {
			for i, field := range t.fields {
				rows = append(rows, append([]any{tableSchema, t.schema, t.name}, describeColumn(i, field)...))
			}
		}
	case "ROUTINES":
		for _, name := range Functions() {
			r := functions()[name]
			rows = append(rows, []any{tableSchema, informationSchema, name, "FUNCTION", yesOrNo(r.aggregate), "'" + name + "(" + r.usage + ")'"})
		}
	default:
		p.unknown(name, slices.Collect(maps.Keys(informationColumns)), "%w: %s.%.80s", ogham.ErrNoTable, informationSchema, name.Text)
	}
	p.spend(name.At, min(len(rows), maxParts/100))
	batch, err := batchOf(informationFields(name.Text), rows)
	if !p.checkStore(err) {
		return nil
	}
	return p.inMemory(informationSchema+"."+name.Text, batch)
}

// batchOf takes rows that may be short, and are null from there on.
func batchOf(fields []column.Field, rows [][]any) (*column.Batch, error) {
	batch := &column.Batch{}
	for i, field := range fields {
		values := make([]any, len(rows))
		for r, row := range rows {
			if i < len(row) {
				values[r] = row[i]
			}
		}
		v, err := vectorOf(field.Type.Kind, values)
		if err != nil {
			return nil, err
		}
		batch.Add(field.Name, v)
	}
	return batch, nil
}

type listedTable struct {
	schema, name, sort string
	fields             []column.Field
}

func (p *planner) listedTables() (tables []listedTable) {
	if p.tables != nil {
		return p.tables
	}
	names, err := p.session.Store.Tables()
	p.checkStore(err)
	for _, name := range names {
		fields, err := p.session.Store.Describe(query.From(name))
		if !errors.Is(err, ogham.ErrNoTable) && p.checkStore(err) { // it may just have been dropped
			tables = append(tables, listedTable{tableSchema, name, "TABLE", fields})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(informationColumns)) {
		tables = append(tables, listedTable{informationSchema, name, "SYSTEM_TABLE", informationFields(name)})
	}
	p.tables = tables
	return tables
}

// jdbcTypes holds the constants of java.sql.Types.
var jdbcTypes = map[column.Kind]int{
	column.Bool: 16, column.Long: -5, column.Time: 93, column.Float: 6, column.Double: 8, column.String: 12, column.Sketch: 1111,
}

// describeColumn returns a row of COLUMNS from its COLUMN_NAME on.
func describeColumn(position int, field column.Field) []any {
	dataType := sqlType(field.Type, plainForm)
	var precision, radix, scale, timePrecision, characterSet any
	switch field.Type.Kind {
	case column.Sketch:
		dataType = nativeType(field.Type, plainForm)
	case column.Long:
		precision, radix, scale = 19, 10, 0
	case column.Float, column.Double:
		precision, radix = 15, 10
	case column.Time:
		timePrecision = 3
	case column.String:
		characterSet = "UTF-8"
	}
	return []any{
		field.Name, position + 1, "", yesOrNo(field.Name != column.TimeName), dataType, nil, nil,
		precision, radix, scale, timePrecision, characterSet, nil, jdbcTypes[field.Type.Kind],
	}
}

func yesOrNo(yes bool) string {
	if yes {
		return "YES"
	}
	return "NO"
}
