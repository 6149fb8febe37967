package main

import (
	"fmt"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

type deleteCommand struct {
	tableArgs
	Where  string `xor:"rows" required:"" placeholder:"CONDITION" help:"A condition in SQL."`
	Filter string `xor:"rows" required:"" placeholder:"JSON" help:"One of Druid's native filters, or a file that holds one."`
	DryRun bool   `help:"Count the rows, and remove none."`
}

func (deleteCommand) Help() string {
	return `Rows for which the filter is unknown, as a test of a null is, stay. A column that the table lacks is an error.

Examples:

	segtool delete data --table views --where "tenant = 'acme'" --dry-run
	segtool delete data --table views --filter '{"type": "selector", "dimension": "tenant", "value": "acme"}'`
}

func (cmd *deleteCommand) Run(c *console) error {
	if cmd.DryRun {
		return cmd.read(func(store *ogham.Store) error { return cmd.count(c, store) })
	}
	return cmd.change(func(store *ogham.Store, table *ogham.Table) error {
		filter, err := cmd.filter(c, store)
		if err != nil {
			return err
		}
		rows, err := table.Delete(c.ctx, filter)
		if err == nil {
			c.printf("Deleted %s from %s.", counted(rows, "row"), label(cmd.Table))
		}
		return err
	})
}

func (cmd *deleteCommand) count(c *console, store *ogham.Store) error {
	filter, err := cmd.filter(c, store)
	if err != nil {
		return err
	}
	result, err := store.Query(c.ctx, query.From(cmd.Table).Where(filter).Select(query.Count()))
	if err == nil {
		c.printf("Would delete %s from %s.", counted(result.Batches[0].Vectors[0].Longs[0], "row"), label(cmd.Table))
	}
	return err
}

func (cmd *deleteCommand) filter(c *console, store *ogham.Store) (filter query.Expr, err error) {
	columns, err := store.Describe(query.From(cmd.Table))
	if err != nil {
		return filter, err
	}
	name := "--filter"
	switch {
	case cmd.Filter == "":
		name = "--where"
		filter, err = sql.Scope{Columns: columns}.Filter(cmd.Where)
	case strings.HasPrefix(strings.TrimSpace(cmd.Filter), "{"):
		filter, err = native.ParseFilter([]byte(cmd.Filter), columns)
	default:
		var text []byte
		if name, text, err = c.readDocument(cmd.Filter, native.MaxBytes); err != nil {
			return filter, err
		}
		filter, err = native.ParseFilter(text, columns)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return filter, err
}
