package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
)

type ingestCommand struct {
	storeArg
	Files []string `arg:"" optional:"" name:"file" help:"Files to read in place of the spec's inputSource, plain or compressed. - is standard input."`

	Spec         string            `required:"" placeholder:"SPEC.json" help:"A Druid ingestion task, or a bare dataSchema."`
	Append       bool              `xor:"mode" help:"Keep the rows that the table holds."`
	Replace      bool              `xor:"mode" help:"Replace the partitions that are written or, with --interval, all of that time."`
	Interval     []intervalFlag    `placeholder:"START/END" help:"Leave out the events of any other time. Stands in for the spec's intervals."`
	Checkpoint   map[string]string `placeholder:"SOURCE=POSITION" mapsep:"none" help:"Commit a position with the rows, for inspect to show."`
	AllowRepeats bool              `help:"Ingest content that the table already holds, counting it twice."`
	SkipBadRows  bool              `xor:"bad" help:"Skip and count the rows that cannot be read."`
	MaxBadRows   *uint32           `xor:"bad" placeholder:"N" help:"Skip up to N such rows, and fail at the next."`
	Job          string            `placeholder:"ID" help:"Write the segments for a job, and print a receipt for job commit in place of committing."`
}

func (ingestCommand) Help() string {
	return `Any fault leaves the store as it was. Unless the spec says appendToExisting, writing to a partition that holds rows needs --append or --replace.

Examples:

	segtool ingest data --spec views.json monday.csv tuesday.csv.gz
	segtool ingest data --spec views.json --replace --interval 2024-03-01/P1D - < fixed.jsonl`
}

func (cmd *ingestCommand) Run(c *console) error {
	plan, sources, err := cmd.fromSpec(c)
	if err != nil {
		return err
	}
	return cmd.write(func(store *ogham.Store) error {
		if cmd.Job != "" {
			return withRemedy(stage(c, store, cmd.Job, plan, sources))
		}
		report, err := ingest.Run(c.ctx, store, plan, sources...)
		if err != nil {
			return withRemedy(err)
		}
		printIngestion(c, plan.Table, report)
		return nil
	})
}

func (cmd *ingestCommand) fromSpec(c *console) (plan ingest.Plan, sources []ingest.Source, err error) {
	if sources, err = cmd.sources(c); err != nil {
		return plan, nil, err
	}
	name, text, err := c.readDocument(cmd.Spec, spec.MaxBytes)
	if err != nil {
		return plan, nil, err
	}
	parsed, err := spec.Parse(text)
	if err == nil && len(sources) == 0 {
		sources, err = parsed.Sources()
	}
	if err != nil {
		return plan, nil, fmt.Errorf("%s: %w", name, err)
	}
	return cmd.adjust(parsed.Plan, parsed.Replacing), sources, nil
}

func (cmd *ingestCommand) sources(c *console) ([]ingest.Source, error) {
	sources := ingest.Files(cmd.Files...)
	if at := slices.Index(cmd.Files, "-"); at >= 0 {
		if cmd.Spec == "-" || slices.Contains(cmd.Files[at+1:], "-") {
			return nil, errors.New("standard input can be read only once")
		}
		sources[at] = ingest.Source{Name: stdinName, Reader: c.in}
	}
	return sources, nil
}

// adjust applies the flags that overrule a plan. replacing is what --replace means without --interval.
func (cmd *ingestCommand) adjust(plan ingest.Plan, replacing ogham.Mode) ingest.Plan {
	if len(cmd.Interval) > 0 {
		plan.Tx.Intervals, replacing = intervalsOf(cmd.Interval), ogham.ReplaceIntervals
	}
	if cmd.Append {
		plan.Tx.Mode = ogham.Append
	} else if cmd.Replace {
		plan.Tx.Mode = replacing
	}
	if cmd.SkipBadRows {
		plan.MaxBadRows = math.MaxInt64
	} else if cmd.MaxBadRows != nil {
		plan.MaxBadRows = int64(*cmd.MaxBadRows)
	}
	plan.Tx.AllowRepeats, plan.Checkpoints = cmd.AllowRepeats, cmd.Checkpoint
	return plan
}

// withRemedy names the flag that would settle a refusal.
func withRemedy(err error) error {
	if _, is := errors.AsType[*ogham.OccupiedError](err); is {
		return fmt.Errorf("%w\nNothing was ingested. --append keeps those rows, and --replace removes them", err)
	}
	if _, is := errors.AsType[*ogham.RepeatError](err); is {
		return fmt.Errorf("%w\nNothing was ingested. --allow-repeats ingests it again all the same", err)
	}
	if _, is := errors.AsType[*ingest.BadRowError](err); is {
		return fmt.Errorf("%w\nNothing was ingested. --skip-bad-rows leaves such rows out, and counts them", err)
	}
	return err
}

func printIngestion(c *console, table string, r *ingest.Report) {
	c.printf("Ingested %s into %s: %s in %s, %s.", counted(r.Events, "event"), label(table),
		counted(r.Rows, "row"), counted(len(r.Segments), "segment"), byteSize(r.Bytes))
	if r.Skipped > 0 {
		c.printf("Left out %s, by the filter or the intervals.", counted(r.Skipped, "event"))
	}
	if r.BadRows > 0 {
		c.printf("Skipped %s.", counted(r.BadRows, "bad row"))
	}
	if r.RemovedRows > 0 {
		c.printf("Replaced %s.", counted(r.RemovedRows, "stored row"))
	}
	switch n := len(r.Overlap); {
	case n == 1:
		c.printf("The new rows overlap stored ones in %s.", intervalText(r.Overlap[0]))
	case n > 1:
		c.printf("The new rows overlap stored ones in %s within %s.", counted(n, "interval"), intervalText(r.Overlap[0].Hull(r.Overlap[n-1])))
	}
	noteFaults(c, r)
}

func noteFaults(c *console, r *ingest.Report) {
	for _, fault := range r.FirstBad {
		c.notef("skipped %v", fault)
	}
	for _, absence := range r.Absent {
		c.notef("note: %s lacks the fields %q, which were read as null", absence.Source, absence.Fields)
	}
}
