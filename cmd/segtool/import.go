package main

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/segments"
)

type importCommand struct {
	tableArgs
	Segments []string `arg:"" name:"segment" help:"Druid segments: each a zip file, or a folder with its files or its index.zip."`

	Append       bool     `xor:"mode" help:"Keep the rows that the table holds."`
	Replace      bool     `xor:"mode" help:"Replace the rows that the table holds for the segments' time."`
	Exclude      []string `placeholder:"COLUMN" sep:"none" help:"Leave a column out. May be repeated."`
	AllowRepeats bool     `help:"Import a segment that the table already holds, counting it twice."`
}

func (importCommand) Help() string {
	return `The table takes its columns, rollup and sketch sizes from the segments. Any fault leaves the store as it was. A column that cannot be read is an error, unless --exclude names it.

Examples:

	segtool import data --table wiki deep-storage/wiki/*/*/*/index.zip
	segtool import data --table orders --exclude details --replace orders-2024-03`
}

func (cmd *importCommand) Run(c *console) error {
	options := segments.ImportOptions{Append: cmd.Append, Replace: cmd.Replace, AllowRepeats: cmd.AllowRepeats, Exclude: cmd.Exclude}
	return cmd.write(func(store *ogham.Store) error {
		r, err := segments.Import(c.ctx, store, cmd.Table, cmd.Segments, options)
		if _, is := errors.AsType[*segments.UnsupportedError](err); is {
			return fmt.Errorf("%w\nNothing was ingested. --exclude leaves a column out", err)
		} else if err != nil {
			return withRemedy(err)
		}
		c.printf("Imported %s of %s into %s: %s in %s, %s.", counted(r.Events, "row"), counted(len(cmd.Segments), "Druid segment"),
			label(cmd.Table), counted(r.Rows, "row"), counted(len(r.Segments), "segment"), byteSize(r.Bytes))
		if r.RemovedRows > 0 {
			c.printf("Replaced %s.", counted(r.RemovedRows, "stored row"))
		}
		if len(r.Unmerged) > 0 {
			c.notef("note: no supported aggregator is recorded for %q, so they became dimensions, and no rows were merged", r.Unmerged)
		}
		return nil
	})
}
