package sql

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
)

// The schemas. The catalog is also called druid.
const (
	tableSchema       = "druid"
	informationSchema = "INFORMATION_SCHEMA"
)

// commonQuery is a query of a WITH. It is lowered once, however often it is named.
type commonQuery struct {
	name string
	rows *relation
}

func noRows() *relation { return newRelation("the query", &origin{}) }

// from returns an open relation that the caller may change.
func (p *planner) from(source *syntax.Source) *relation {
	if source == nil {
		return newRelation("a SELECT without FROM", p.inMemory("one empty row", &column.Batch{Len: 1}))
	}
	var r *relation
	switch {
	case source.Query != nil:
		r = p.query(source.Query)
		r.name, r.path = "the subquery", nil
	case source.Values != nil:
		r = p.values(source.Values)
	case source.Extern != nil:
		r = p.extern(source)
	default:
		r = p.named(source.Table)
	}
	if r = p.opened(source.At, r); source.Alias.Text != "" {
		r.path = []string{source.Alias.Text}
	}
	p.rename(r, source.Columns)
	return r
}

func (p *planner) rename(r *relation, names []syntax.Name) {
	if names != nil && len(names) != len(r.columns) {
		p.fail(names[0].At, "%d names are given for %d columns", len(names), len(r.columns))
		return
	}
	for i, name := range names {
		r.columns[i].name = name.Text
	}
}

func (p *planner) named(path []syntax.Name) *relation {
	name := path[len(path)-1]
	var known []string
	for _, common := range slices.Backward(p.common) {
		if len(path) == 1 && common.name == name.Text {
			return common.rows
		}
		known = append(known, common.name)
	}
	schema := p.schemaOf(path)
	if p.err != nil {
		return noRows()
	}
	var o *origin
	if schema == informationSchema {
		o = p.information(name)
	} else {
		o = p.table(name, known)
	}
	if p.err != nil {
		return noRows()
	}
	r := newRelation(fmt.Sprintf("table %.80q", name.Text), o)
	r.path = []string{tableSchema, schema, name.Text}
	return r
}

func (p *planner) schemaOf(path []syntax.Name) string {
	if len(path) == 1 {
		return tableSchema
	}
	if len(path) > 3 || len(path) == 3 && path[0].Text != tableSchema {
		p.fail(path[0].At, "a table's name is at most druid.schema.table")
	}
	switch schema := path[len(path)-2]; schema.Text {
	case tableSchema, informationSchema:
		return schema.Text
	case "sys", "lookup", "view":
		p.refuse(schema.At, "the %s schema is not supported", schema.Text)
	default:
		p.unknown(schema, []string{tableSchema, informationSchema}, "there is no schema %.80q", schema.Text)
	}
	return ""
}

func (p *planner) table(name syntax.Name, known []string) *origin {
	o, err := tableOrigin(p.session.Store, name.Text)
	if errors.Is(err, ogham.ErrNoTable) {
		tables, _ := p.session.Store.Tables() // without them there is only no hint
		p.unknown(name, append(known, tables...), "%w: %.80q", err, name.Text)
	}
	p.checkStore(err)
	return o
}

// values gives each column the common type of its constants.
func (p *planner) values(rows [][]*syntax.Expr) *relation {
	s, columns := p.constants("VALUES"), make([][]term, len(rows[0]))
	for _, row := range rows {
		if len(row) != len(columns) {
			p.fail(row[0].At, "this row has %d values, but the first has %d", len(row), len(columns))
			return noRows()
		}
		for i, e := range row {
			t := s.lower(e)
			if !t.constant || !t.isPlain() || t.is(column.Mixed) {
				p.fail(e.At, "VALUES takes constants: numbers, strings, times and booleans")
			}
			columns[i] = append(columns[i], t)
		}
	}
	batch := &column.Batch{}
	for i, cells := range columns {
		v, err := builder{planner: p, at: rows[0][i].At}.vector(cells)
		if !p.check(rows[0][i].At, err) {
			return noRows()
		}
		batch.Add(unnamed(i), v)
	}
	return newRelation("VALUES", p.inMemory(fmt.Sprintf("VALUES, %d rows", len(rows)), batch))
}

func (b builder) vector(cells []term) (*column.Vector, error) {
	cells = b.alike(cells)
	var samples []term // one of each kind, since there can be more cells than a call has arguments
	for _, cell := range cells {
		if !slices.ContainsFunc(samples, func(t term) bool { return t.typ.Kind == cell.typ.Kind }) {
			samples = append(samples, cell)
		}
	}
	kind, values := b.apply("coalesce", anys(samples)...).typ.Kind, make([]any, len(cells))
	for i, cell := range cells {
		if !cell.isNull() {
			values[i] = b.cast(cell, kind).value()
		}
	}
	return vectorOf(kind, values)
}

// vectorOf returns values of one kind, which may all be null.
func vectorOf(kind column.Kind, values []any) (*column.Vector, error) {
	v, err := column.Of(values...)
	if err != nil || v.Type.Kind == kind {
		return v, err
	}
	return new(column.Buffer).AllNull(column.Type{Kind: kind}, len(values)), nil
}

// unnamed is Druid's name for a column that has none.
func unnamed(position int) string { return "EXPR$" + strconv.Itoa(position) }
