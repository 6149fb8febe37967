package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/calendar"
)

type dropCommand struct {
	tableArgs
	Interval   []intervalFlag `xor:"what" required:"" placeholder:"START/END" help:"Remove the rows of this time."`
	Before     string         `xor:"what" required:"" placeholder:"TIME" help:"Remove the rows whose events all came before this time."`
	OlderThan  string         `xor:"what" required:"" placeholder:"PERIOD" help:"The same, for a period before now, such as P90D."`
	WholeTable bool           `xor:"what" required:"" help:"Remove the table, with its schema and checkpoints."`
}

func (dropCommand) Help() string {
	return `An interval that would cut through a rolled-up row is refused.

Examples:

	segtool drop data --table views --interval 2024-03-01/P1D
	segtool drop data --table views --older-than P90D
	segtool drop data --table views --whole-table`
}

func (cmd *dropCommand) Run(c *console) error {
	return cmd.change(func(store *ogham.Store, table *ogham.Table) error {
		if cmd.WholeTable {
			err := store.DropTable(c.ctx, cmd.Table)
			if err == nil {
				c.printf("Dropped table %s.", label(cmd.Table))
			}
			return err
		}
		rows, err := cmd.dropRows(c, table)
		if err == nil {
			c.printf("Dropped %s from %s.", counted(rows, "row"), label(cmd.Table))
		}
		return err
	})
}

func (cmd *dropCommand) dropRows(c *console, table *ogham.Table) (int64, error) {
	if len(cmd.Interval) > 0 {
		return table.Drop(c.ctx, intervalsOf(cmd.Interval)...)
	}
	cutoff, err := cmd.cutoff()
	if err != nil {
		return 0, err
	}
	return table.DropBefore(c.ctx, time.UnixMilli(cutoff))
}

func (cmd *dropCommand) cutoff() (int64, error) {
	if cmd.Before != "" {
		// A run of digits is a year to ISO 8601, and 20240301 as a year would drop every row.
		cutoff, err := calendar.ParseISO(cmd.Before, nil)
		if err == nil && time.UnixMilli(cutoff).Year() > 9999 {
			err = fmt.Errorf("%.80q is past the year 9999: write a date as 2024-03-01", cmd.Before)
		}
		return cutoff, err
	}
	if cmd.OlderThan == "" { // as a shell variable that is not set leaves it
		return 0, errors.New("the time or period to drop by is empty")
	}
	period, err := calendar.ParsePeriod(cmd.OlderThan)
	if err != nil {
		return 0, err
	}
	now := time.Now().UnixMilli()
	if cutoff, ok := period.Shift(now, -1, nil); ok && cutoff < now {
		return cutoff, nil
	}
	return 0, fmt.Errorf("--older-than %.80s does not lead to a time in the past", cmd.OlderThan)
}
