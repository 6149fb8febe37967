// Segtool loads, queries, inspects and maintains Ogham stores. docs/segtool.md is its manual.
//
// Each command is a file here: a struct of its flags, with a Help that gives an example and a Run.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Demo      demoCommand      `cmd:"" help:"Generate events, ingest them, and ask how two audiences overlap."`
	Ingest    ingestCommand    `cmd:"" help:"Load CSV, TSV, JSON or Parquet files into a table, as one commit."`
	Import    importCommand    `cmd:"" help:"Convert Druid's own segments into a table, as one commit."`
	Query     queryCommand     `cmd:"" help:"Answer one of Druid's native JSON queries."`
	SQL       sqlCommand       `cmd:"" name:"sql" help:"Run Druid's SQL, or open a shell for it."`
	Serve     serveCommand     `cmd:"" help:"Answer Druid's native and SQL queries over HTTP."`
	Overlap   overlapCommand   `cmd:"" help:"Count the ids that each pair of sets shares."`
	Retention retentionCommand `cmd:"" help:"Follow each period's new ids through the later periods."`
	Uniques   uniquesCommand   `cmd:"" help:"Count distinct ids by period: new, returning, rolling and cumulative."`
	Abtest    abtestCommand    `cmd:"" help:"Compare a mean per user between the arms of an experiment."`
	Inspect   inspectCommand   `cmd:"" help:"Describe a store, a segment file or one of Druid's segments."`
	Dump      dumpCommand      `cmd:"" help:"Write out stored rows as a table, JSON lines, CSV or Parquet."`
	Sketch    sketchCommand    `cmd:"" help:"Describe a serialised sketch of any family."`
	Verify    verifyCommand    `cmd:"" help:"Check every byte of a store or a segment file."`
	Compact   compactCommand   `cmd:"" help:"Merge a table's small segments, and optionally give up detail."`
	Drop      dropCommand      `cmd:"" help:"Remove intervals, old rows or a whole table."`
	Delete    deleteCommand    `cmd:"" help:"Remove the rows that match a filter."`
	Erase     eraseCommand     `cmd:"" help:"Remove one id from Theta and tuple sketches."`
	Backup    backupCommand    `cmd:"" help:"Copy a store, even while it is being written."`
	Job       jobCommand       `cmd:"" help:"Share an ingestion or a query among processes or machines."`
}

// Exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C kills
	os.Exit(run(newConsole(ctx, os.Stdin, os.Stdout, os.Stderr), os.Args[1:]))
}

// grammarFor returns the named command alone, or else all of them. Kong takes longer to read every
// command's flags than a small query takes to run.
func grammarFor(name string) any {
	for field := range reflect.TypeFor[commands]().Fields() {
		if strings.ToLower(field.Name) == name {
			return reflect.New(reflect.StructOf([]reflect.StructField{field})).Interface()
		}
	}
	return &commands{}
}

func run(c *console, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(grammarFor(args[0]), kong.Name("segtool"), kong.Writers(c.out, c.errs),
		kong.Description("Load, query, inspect and maintain Ogham stores."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	if err != nil {
		c.notef("segtool: %v (see --help)", err)
		return exitUsage
	}
	switch err := errors.Join(command.Run(c), c.writeErr); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		c.notef("segtool: interrupted")
		return exitInterrupted
	default:
		c.notef("segtool: %v", err)
		return exitFailed
	}
}
