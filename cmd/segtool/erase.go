package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham"
)

type eraseCommand struct {
	tableArgs
	ID     string   `name:"id" required:"" placeholder:"ID" help:"The id, as it was ingested."`
	Column []string `placeholder:"NAME" sep:"none" help:"Look only at this column."`
}

func (eraseCommand) Help() string {
	return `HLL, hyperUnique and quantiles sketches cannot forget one id. The command erases it wherever it can, lists each column that may still hold it, and fails if there is one. Counts and sums keep the id's events, and backups keep its hash.

Examples:

	segtool erase data --table views --id u17
	segtool erase data --table views --id u17 --column viewers`
}

func (cmd *eraseCommand) Run(c *console) error {
	return cmd.change(func(_ *ogham.Store, table *ogham.Table) error {
		done, err := table.Erase(c.ctx, cmd.ID, cmd.Column...)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(done.Erased)) {
			c.printf("Erased from %s, where %s had it.", label(name), counted(done.Erased[name], "row"))
		}
		for _, name := range slices.Sorted(maps.Keys(done.Remains)) {
			c.printf("NOT erased from %s: %s.", label(name), done.Remains[name])
		}
		if len(done.Remains) > 0 {
			return fmt.Errorf("the id may remain in %s", counted(len(done.Remains), "column"))
		}
		if len(done.Erased) == 0 {
			c.printf("There is no sketch to erase it from, and no column holds it.")
		}
		return nil
	})
}
