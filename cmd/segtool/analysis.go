package main

import (
	"context"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis/request"
)

// scopeFlags has the fields of request.Scope.
type scopeFlags struct {
	Table    string `required:"" placeholder:"NAME" help:"The table."`
	IDs      string `name:"ids" required:"" placeholder:"COLUMN" help:"The column of ids."`
	Where    string `placeholder:"CONDITION" help:"Read only the rows for which a condition in SQL is true."`
	Interval string `placeholder:"START/END" help:"Report on this time only."`
	Zone     string `placeholder:"ZONE" help:"The time zone of periods, and of times without an offset. The default is UTC."`
	Size     int    `xor:"size" placeholder:"N" help:"Keep this many hashes of each set, in place of the column's size."`
	Exact    bool   `xor:"size" help:"Keep every stored hash."`
}

// analysisArgs is what overlap, retention, uniques and abtest share.
type analysisArgs struct {
	storeArg
	scopeFlags
	Format string `enum:"table,json,csv" default:"table" help:"table, json or csv."`
	Bounds bool   `help:"Show each figure in a table with its 95% bounds."`
}

func (a analysisArgs) scope() request.Scope { return request.Scope(a.scopeFlags) }

// analyse asks a question, and prints the answer in the chosen format.
func analyse[Answer any](c *console, a analysisArgs, ask func(context.Context, ogham.Querier) (*Answer, error),
	draw func(*drawing, *Answer), tabulate func(*sheet, *Answer)) error {
	return a.read(func(store *ogham.Store) error {
		answer, err := ask(c.ctx, store)
		switch {
		case err != nil:
			return err
		case a.Format == "json":
			return c.printJSON(answer)
		case a.Format == "csv":
			var s sheet
			tabulate(&s, answer)
			_, err = c.out.Write(s.text)
			return err
		}
		d := &drawing{console: c, bounds: a.Bounds}
		draw(d, answer)
		d.printLegend()
		return nil
	})
}
