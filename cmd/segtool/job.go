package main

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"fmt"
	"math"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/ingest"
)

type jobCommand struct {
	Start  jobStartCommand  `cmd:"" help:"Start a job for ingest --job, and print its ID."`
	Commit jobCommitCommand `cmd:"" help:"Commit one receipt of each task, all or none, and print a report as JSON."`
	Plan   jobPlanCommand   `cmd:"" help:"Start a job for a query, and print its plan as JSON."`
	Scan   jobScanCommand   `cmd:"" help:"Scan one task's segments, and print a partial result."`
	Merge  jobMergeCommand  `cmd:"" help:"Merge one partial result of each task, and print the answer."`
	Read   jobReadCommand   `cmd:"" help:"Print the answer from one task's segments alone."`
	List   jobListCommand   `cmd:"" help:"Print each job's ID, and when it expires."`
	End    jobEndCommand    `cmd:"" help:"Remove what a job holds, and what it wrote but did not commit."`
}

func (jobCommand) Help() string {
	return `The processes need the store on a shared filesystem that has hard links. A receipt or a partial result is one line of text.

Examples:

	segtool job start data > id
	segtool ingest data --job $(cat id) --spec views.json monday.csv > monday.receipt
	segtool ingest data --job $(cat id) --spec views.json tuesday.csv > tuesday.receipt
	segtool job commit data *.receipt
	segtool job end data $(cat id)

	segtool job plan data --tasks 2 --sql "SELECT show, COUNT(*) FROM views GROUP BY 1" > plan.json
	segtool job scan data plan.json 0 > 0.partial
	segtool job scan data plan.json 1 > 1.partial
	segtool job merge data plan.json *.partial
	segtool job end data $(jq -r .job plan.json)`
}

type lifetimeFlag struct {
	Lifetime time.Duration `default:"24h" help:"When the job fails and its files may be cleared, unless it has ended before."`
}

type jobStartCommand struct {
	storeArg
	lifetimeFlag
}

func (cmd *jobStartCommand) Run(c *console) error {
	return cmd.write(func(store *ogham.Store) error {
		job, err := store.StartJob(cmd.Lifetime)
		if err == nil {
			c.printf("%s", job.ID())
		}
		return err
	})
}

// stage is ingest --job.
func stage(c *console, store *ogham.Store, id string, plan ingest.Plan, sources []ingest.Source) error {
	job, err := store.Job(id)
	if err != nil {
		return err
	}
	prepared, report, err := ingest.Prepare(c.ctx, job, plan, sources...)
	if err != nil {
		return err
	}
	if report.BadRows > 0 {
		c.notef("Skipped %s.", counted(report.BadRows, "bad row"))
	}
	noteFaults(c, report)
	return printParcel(c, prepared)
}

type jobCommitCommand struct {
	storeArg
	Receipts []string `arg:"" help:"Files of what ingest --job printed. - is standard input."`
}

func (cmd *jobCommitCommand) Run(c *console) error {
	prepared, err := readParcels[ogham.Prepared](c, cmd.Receipts)
	if err != nil {
		return err
	}
	return cmd.write(func(store *ogham.Store) error {
		r, err := ingest.Commit(c.ctx, store, prepared...)
		if err != nil {
			return withRemedy(err)
		}
		return c.printJSON(map[string]any{
			"events": r.Events, "skipped": r.Skipped, "rows": r.Rows, "segments": len(r.Segments), "bytes": r.Bytes,
			"replaced": r.RemovedRows, "repeated": r.Repeated,
		})
	})
}

type jobListCommand struct{ storeArg }

func (cmd *jobListCommand) Run(c *console) error {
	return cmd.write(func(store *ogham.Store) error { // a first job runs before the store has a commit
		jobs, err := store.Jobs()
		for _, job := range jobs {
			c.printf("%s\t%s", job.ID(), job.Expires().UTC().Format(time.RFC3339))
		}
		return err
	})
}

type jobEndCommand struct {
	storeArg
	ID string `arg:"" help:"The job."`
}

func (cmd *jobEndCommand) Run(*console) error {
	return cmd.write(func(store *ogham.Store) error {
		job, err := store.Job(cmd.ID)
		if err != nil {
			return err
		}
		return job.End()
	})
}

// printParcel prints what one step hands to the next as a line of base64, which any scheduler can carry.
func printParcel(c *console, parcel encoding.BinaryMarshaler) error {
	data, err := parcel.MarshalBinary()
	if err == nil {
		_, err = c.out.Write(append(base64.StdEncoding.AppendEncode(nil, data), '\n'))
	}
	return err
}

// readParcels undoes printParcel for each line of some files. An empty file is what a failed task
// leaves behind a redirection, so it is refused, lest the rest be taken for the whole.
func readParcels[T any, P interface {
	*T
	encoding.BinaryUnmarshaler
}](c *console, paths []string) (parcels []P, err error) {
	for _, path := range paths {
		name, text, err := c.readDocument(path, math.MaxInt64-1)
		if err != nil {
			return nil, err
		}
		lines := bytes.Fields(text)
		if len(lines) == 0 {
			return nil, fmt.Errorf("%s is empty: did its task fail?", name)
		}
		for i, line := range lines {
			parcel := P(new(T))
			data, err := base64.StdEncoding.AppendDecode(nil, line)
			if err == nil {
				err = parcel.UnmarshalBinary(data)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: item %d is not what a task printed: %w", name, i+1, err)
			}
			parcels = append(parcels, parcel)
		}
	}
	return parcels, nil
}
