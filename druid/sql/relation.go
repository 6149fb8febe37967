package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
)

// relation is the rows of a table or a query. A query that neither aggregates nor limits stays open:
// the one that reads it adds to its filter and inlines its columns, so the engine sees one scan.
type relation struct {
	// name is for messages, and path is what may qualify a column.
	name   string
	path   []string
	origin *origin
	// query has all but the outputs, which are the columns.
	query   query.Query
	columns []output
	grouped bool
	// nesting counts the queries below query.
	nesting int
}

// output is a named column. at is where the text defines it.
type output struct {
	name string
	at   int
	term term
}

func namesOf(columns []output) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

func newRelation(name string, o *origin) *relation {
	r := &relation{name: name, origin: o, query: query.From(o.table)}
	for _, field := range o.fields {
		if field.Type.Kind == column.Sketch {
			field.Type.Sketch.Origin = field.Name
		}
		r.columns = append(r.columns, output{name: field.Name, term: columnTerm(field.Name, field.Type)})
	}
	return r
}

func (r *relation) clone() *relation {
	copied := *r
	copied.columns = slices.Clone(r.columns)
	return &copied
}

func (r *relation) limited() bool { return r.query.MaxRows != nil || r.query.Skip > 0 }

// selected returns r's query with its outputs, which have their own names where no other has it.
func (r *relation) selected() query.Query {
	q, taken := r.query, map[string]bool{}
	for _, c := range r.columns {
		q.Outputs = append(q.Outputs, c.term.expr.As(unusedName(c.name, taken)))
	}
	return q
}

func unusedName(name string, taken map[string]bool) string {
	for taken[name] {
		name = fmt.Sprintf("%s_%d", name, len(taken))
	}
	taken[name] = true
	return name
}

// lowered returns the query to run.
func (r *relation) lowered() query.Query { return reachIndexes(r.selected()) }

// opened returns the same rows as a relation that a query can add to.
func (p *planner) opened(at int, r *relation) *relation {
	above := r.clone()
	if p.spend(at, len(r.query.Filter.Args)+len(r.columns)/16); !r.grouped && !r.limited() {
		return above
	}
	source := r.selected()
	above.query, above.grouped = query.FromQuery(source), false
	for i, c := range r.columns {
		t := columnTerm(source.Outputs[i].Alias, c.term.typ).as(c.term.form)
		t.deviations = c.term.deviations
		above.columns[i].term = t
	}
	if above.nesting++; above.nesting > reader.MaxNesting {
		p.fail(at, "queries that aggregate or limit are nested more than %d deep", reader.MaxNesting)
	}
	return above
}

// origin is where a statement's rows come from: a table of a store, files, or a batch of constants.
type origin struct {
	fields []column.Field
	// hashing is the rule for sketches built from its ids.
	hashing column.Hashing
	// limits are the store's, for the rows that it does not scan itself.
	limits reader.Options

	store ogham.Querier
	table string

	files *extern
	batch *column.Batch
	// description names the files or the batch in a plan.
	description string
}

// inMemory returns the origin of some constant rows.
func (p *planner) inMemory(description string, batch *column.Batch) *origin {
	return &origin{fields: batch.Fields(), hashing: p.hashing, limits: p.limits, batch: batch, description: description}
}

func (o *origin) prepare(q query.Query) (*reader.Plan, error) {
	table := reader.Table{Name: o.table, Exists: true, Columns: o.fields, Hashing: o.hashing}
	return reader.Prepare(q, table, o.limits)
}

func (o *origin) check(q query.Query) error {
	_, err := o.prepare(q)
	return err
}

func (o *origin) run(ctx context.Context, q query.Query, files reading, yield func(*column.Batch) error) error {
	if o.store != nil {
		for batch, err := range o.store.Scan(ctx, q) {
			if err == nil {
				err = yield(batch)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	plan, err := o.prepare(q)
	if err != nil {
		return err
	}
	return plan.RunBatches(ctx, func(yield func(*column.Batch) error) error {
		switch {
		case o.files != nil:
			return o.files.read(ctx, columnsRead(q), files, yield)
		case o.batch.Len > 0:
			return yield(o.batch)
		}
		return nil
	}, yield)
}

// columnsRead returns the columns that a query takes from its origin.
func columnsRead(q query.Query) []string {
	for q.Source != nil {
		q = *q.Source
	}
	parts := slices.Concat(q.Keys, q.Outputs, []query.Expr{q.Filter, q.Condition})
	for _, order := range q.Order {
		parts = append(parts, order.By)
	}
	return query.Call("query", parts...).Columns()
}

// tableOrigin returns ogham.ErrNoTable, with no hint, for a table that the store lacks.
func tableOrigin(store ogham.Querier, table string) (*origin, error) {
	fields, err := store.Describe(query.From(table))
	if errors.Is(err, ogham.ErrNoTable) {
		return nil, ogham.ErrNoTable
	} else if err != nil {
		return nil, err
	}
	// Inspect would tell the rule too, but through a view it reads every segment.
	built, err := store.Describe(query.From(table).Select(query.Theta(query.Lit("id"))))
	if err != nil {
		return nil, err
	}
	return &origin{fields: fields, hashing: built[0].Type.Sketch.Hashing, store: store, table: table}, nil
}
