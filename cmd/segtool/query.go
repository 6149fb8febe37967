package main

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
)

type queryCommand struct {
	storeArg
	Query string `arg:"" help:"A file that holds the query. - is standard input."`
}

func (queryCommand) Help() string {
	return `The result is Druid's JSON, with an item to a line.

Examples:

	segtool query data top-shows.json
	echo '{"queryType": "timeBoundary", "dataSource": "views"}' | segtool query data -`
}

func (cmd *queryCommand) Run(c *console) error {
	name, text, err := c.readDocument(cmd.Query, native.MaxBytes)
	if err != nil {
		return err
	}
	return cmd.read(func(store *ogham.Store) error {
		err := native.Run(c.ctx, store, text, c.out)
		if _, inQuery := errors.AsType[*native.Error](err); inQuery {
			return fmt.Errorf("%s: %w", name, err)
		}
		return err
	})
}
