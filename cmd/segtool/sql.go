package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
)

type sqlCommand struct {
	storeArg
	Statements string `arg:"" optional:"" help:"The SQL. Semicolons part statements."`
	File       string `short:"f" placeholder:"FILE" help:"Read the SQL from a file. - is standard input."`
	Format     string `enum:"table,json,jsonl,csv" default:"table" help:"table, json (Druid's array of objects), jsonl or csv."`
	Raw        bool   `help:"Write CSV text exactly, even where a spreadsheet would run it."`
}

func (sqlCommand) Help() string {
	return `With no SQL it opens a shell on a terminal, and otherwise reads standard input.

Examples:

	segtool sql data "SELECT show, APPROX_COUNT_DISTINCT_DS_THETA(viewers) AS viewers FROM views GROUP BY 1"
	segtool sql data -f report.sql --format csv
	segtool sql data`
}

// Validate is called by the parser of flags.
func (cmd *sqlCommand) Validate() error {
	switch {
	case cmd.Statements != "" && cmd.File != "":
		return errors.New("give the SQL or --file, not both")
	case cmd.Raw && cmd.Format != "csv":
		return errors.New("--raw applies only to --format csv")
	}
	return nil
}

func (cmd *sqlCommand) Run(c *console) error {
	return cmd.write(func(store *ogham.Store) error {
		session := &sql.Session{Store: store, AllowWrites: true, AllowExtern: true}
		if cmd.Statements != "" {
			return cmd.runText(c.ctx, c, session, cmd.Statements, false)
		}
		if cmd.File == "" && isTerminal(c.in) {
			return cmd.shell(c, session)
		}
		name, text, err := c.readDocument(cmp.Or(cmd.File, "-"), sql.MaxBytes)
		if err != nil {
			return err
		}
		if err := cmd.runText(c.ctx, c, session, string(text), false); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

// runText prints the result of each statement, and stops at the first that fails.
func (cmd *sqlCommand) runText(ctx context.Context, c *console, session *sql.Session, text string, timed bool) error {
	started := time.Now()
	for statement, err := range session.Script(ctx, text) {
		if err == nil {
			err = cmd.print(ctx, c, statement)
		}
		if err != nil {
			return cmd.explained(err)
		}
		if timed {
			c.notef("Time: %.1f ms", time.Since(started).Seconds()*1000)
			started = time.Now()
		}
	}
	return nil
}

// print streams a result.
func (cmd *sqlCommand) print(ctx context.Context, c *console, statement *sql.Statement) error {
	var columns []resultColumn
	for _, c := range statement.Columns() {
		columns = append(columns, resultColumn{c.Name, c.SQLType == "VARCHAR", slices.Contains([]string{"BIGINT", "FLOAT", "DOUBLE"}, c.SQLType)})
	}
	var format rowFormat
	switch {
	case cmd.Format == "csv":
		format = &csvFormat{columns: columns, raw: cmd.Raw}
	case cmd.Format != "table":
		format = &jsonFormat{lines: cmd.Format == "jsonl"}
	case statement.Writes():
		format = &reportFormat{columns}
	default:
		format = newTableFormat(columns, false)
	}
	return printRows(c, format, cmd.Raw, statement.Rows(ctx))
}

// explained adds the line at fault, or the way out.
func (cmd *sqlCommand) explained(err error) error {
	if errors.Is(err, ogham.ErrNoTable) { // a mistyped path is no store, rather than a store without the table
		if missing := cmd.read(func(*ogham.Store) error { return nil }); missing != nil {
			return fmt.Errorf("%w, since %w", err, missing)
		}
	}
	if fault, ok := errors.AsType[*sql.Error](err); ok && fault.Line > 0 {
		return fmt.Errorf("%w\n  %s", err, strings.ReplaceAll(fault.Excerpt(), "\n", "\n  "))
	}
	if _, ok := errors.AsType[*ogham.RepeatError](err); ok {
		return fmt.Errorf("%w\nNothing was inserted. SET allowRepeats = TRUE inserts it again all the same", err)
	}
	return err
}
