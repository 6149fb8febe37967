package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/ingest/infer"
)

type ingestCommand struct {
	storeArg
	Files []string `arg:"" optional:"" name:"file" help:"CSV, TSV or JSON, plain or compressed, or Parquet. - is standard input."`

	Table  string `placeholder:"NAME" help:"The table, which is created if need be."`
	Spec   string `placeholder:"SPEC.json" help:"A Druid ingestion task or a bare dataSchema, in place of the table's flags."`
	DryRun bool   `help:"Print the plan as a spec, and ingest nothing."`

	Rows    tableFlags `embed:"" group:"The table's rows"`
	Reading fileFlags  `embed:"" group:"Reading the files"`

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
	return `What the flags leave out is taken from the table, if it exists, or inferred from the files, and is printed. Any fault leaves the store as it was. Writing to a partition that holds rows needs --append or --replace.

Examples:

	segtool ingest data --table views --rollup hour --metric 'users=theta(uid)' monday.csv
	segtool ingest data --table views --rename user=uid tuesday.parquet
	segtool ingest data --spec views.json --replace --interval 2024-03-01/P1D - < fixed.jsonl`
}

func (cmd *ingestCommand) Validate() error {
	switch {
	case cmd.Spec == "" && cmd.Table == "":
		return errors.New("give --table or --spec")
	case cmd.Spec != "" && cmd.Rows.given():
		return errors.New("a spec describes the table's rows, so the flags for them cannot be used with --spec")
	case cmd.Spec == "" && cmd.Job != "":
		return errors.New("the tasks of a job must agree on the table, so --job needs --spec: --dry-run prints one")
	}
	return nil
}

func (cmd *ingestCommand) Run(c *console) error {
	plan, sources, err := cmd.start(c)
	if err != nil {
		return err
	}
	bar := newProgressBar(c)
	defer bar.clear()
	return cmd.write(func(store *ogham.Store) error {
		if cmd.Spec != "" {
			return cmd.follow(c, store, bar, plan, sources)
		}
		return ingest.Rereadable(c.ctx, sources, func(sources []ingest.Source) error {
			request := cmd.Rows.request(plan)
			request.Progress = bar.stage("Inferring")
			result, err := infer.Plan(c.ctx, store, request, sources)
			if bar.clear(); err != nil {
				return err
			}
			noteInference(c, result)
			return cmd.follow(c, store, bar, result.Plan, sources)
		})
	})
}

// start returns the plan as far as the spec and the flags give it.
func (cmd *ingestCommand) start(c *console) (plan ingest.Plan, sources []ingest.Source, err error) {
	if sources, err = cmd.sources(c); err != nil {
		return plan, nil, err
	}
	parsed := &spec.Spec{Plan: ingest.Plan{Tx: ogham.TxOptions{Mode: ogham.RefuseOccupied}}, Replacing: ogham.Replace}
	if cmd.Spec != "" {
		name, text, err := c.readDocument(cmd.Spec, spec.MaxBytes)
		if err != nil {
			return plan, nil, err
		}
		if parsed, err = spec.Parse(text); err == nil && len(sources) == 0 {
			sources, err = parsed.Sources()
		}
		if err != nil {
			return plan, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	plan = cmd.adjust(parsed.Plan, parsed.Replacing)
	err = cmd.Reading.apply(&plan)
	return plan, sources, err
}

func (cmd *ingestCommand) follow(c *console, store *ogham.Store, bar *progressBar, plan ingest.Plan, sources []ingest.Source) error {
	switch {
	case cmd.DryRun:
		return printSpec(c, plan, sources)
	case cmd.Job != "":
		return withRemedy(stage(c, store, cmd.Job, plan, sources))
	}
	plan.Progress = bar.stage("Ingesting")
	report, err := ingest.Run(c.ctx, store, plan, sources...)
	if bar.clear(); err != nil {
		return withRemedy(err)
	}
	printIngestion(c, plan.Table, report)
	return nil
}

func printSpec(c *console, plan ingest.Plan, sources []ingest.Source) error {
	var files []string
	if !slices.ContainsFunc(sources, func(source ingest.Source) bool { return source.Reader != nil }) {
		for _, source := range sources {
			files = append(files, source.Name)
		}
	}
	text, err := spec.Write(plan, files)
	if err == nil {
		_, err = c.out.Write(text)
	}
	return err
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
	plan.Table = cmp.Or(cmd.Table, plan.Table)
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
		hint := ""
		if strings.Contains(err.Error(), "is not a number") {
			hint = ". --decimal reads numbers such as 1,234.5, and --null names a text that stands for null"
		} else if strings.Contains(err.Error(), " timestamp") {
			hint = ". --time-format says how times are written"
		}
		return fmt.Errorf("%w\nNothing was ingested. --skip-bad-rows leaves such rows out, and counts them%s", err, hint)
	}
	return err
}

func printIngestion(c *console, table string, r *ingest.Report) {
	c.printf("Ingested %s into %s: %s in %s, %s.", counted(r.Events, "event"), label(table),
		counted(r.Rows, "row"), counted(len(r.Segments), "segment"), byteSize(r.Bytes))
	if r.Rows > 0 && r.Events > r.Rows {
		c.printf("Rollup ratio: %.2f events a row.", float64(r.Events)/float64(r.Rows))
	}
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
