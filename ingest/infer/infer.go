// Package infer makes an ingestion's plan from as little as the files. What a [Request] leaves out
// comes from the table, if it exists, and otherwise from the files.
//
// A type is inferred from every value, never from a sample. Where the values could mean two things
// there is an error, which names the flag of segtool ingest that settles it.
package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

// Request is what is known beforehand.
type Request struct {
	// Plan has all but the schema. Its Time may lack the field and the format, and its Exclude names fields to ignore.
	Plan ingest.Plan
	// Dimensions are NAME or NAME:KIND, Metrics are NAME=AGGREGATOR(ARGUMENTS), and Derived are NAME=SQL.
	Dimensions, Metrics, Derived []string
	// Where is a SQL condition.
	Where string
	// Rollup and Partition are nil unless they are given.
	Rollup, Partition *query.Granularity
	KeepRows          bool
	Hashing           column.Hashing
	// Aggregated reads each metric from the field of its own name, as a dump has it.
	Aggregated bool
	// Progress, unless nil, hears how the reading of the files goes.
	Progress func(ingest.Progress)
}

// Result is a plan, with what went into it.
type Result struct {
	Plan    ingest.Plan
	Choices []Choice
	// Notes tell of what the files hold and the plan leaves out.
	Notes []string
}

// Choice is something that the request left out, under the name of the flag that would have said it.
type Choice struct {
	Flag, Value string
	FromTable   bool
}

// inference is one request on its way to a result.
type inference struct {
	Request
	result Result
	// plan and schema lie in result. The Request's Plan stays as it was given.
	plan   *ingest.Plan
	schema *ogham.Schema
	// table is nil for a new one.
	table   *ogham.Schema
	sources []ingest.Source
	fields  fieldSet
	clock   clock
	// unreadable is the first fault of a file that starts with nothing but bad records.
	unreadable error
}

// Plan reads the sources, which must be files or come from ingest.Rereadable.
func Plan(ctx context.Context, store *ogham.Store, request Request, sources []ingest.Source) (*Result, error) {
	in := &inference{Request: request, sources: sources, result: Result{Plan: request.Plan}}
	in.plan, in.schema = &in.result.Plan, &in.result.Plan.Schema
	in.plan.Exclude, in.plan.Format.Paths, in.plan.Format.Renames = nil, cloned(in.plan.Format.Paths), cloned(in.plan.Format.Renames)
	if table, err := store.Inspect(ctx, in.plan.Table); err == nil {
		in.table = &table.Schema
	} else if !errors.Is(err, ogham.ErrNoTable) {
		return nil, err
	}
	if err := in.describe(ctx); err != nil {
		return nil, err
	}
	steps := []func() error{
		func() error { return in.sample(ctx) },
		in.readMetrics, in.readExpressions, in.chooseTime, in.checkNotAggregated, in.chooseDimensions, in.bindFields,
		func() error { return in.survey(ctx) },
		in.settleTime, in.settleKinds, in.settleGrain,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &in.result, nil
}

func cloned[V any](m map[string]V) map[string]V {
	clone := map[string]V{}
	maps.Copy(clone, m)
	return clone
}

func (in *inference) chose(flag, value string, fromTable bool) {
	in.result.Choices = append(in.result.Choices, Choice{flag, value, fromTable})
}

func (in *inference) notef(format string, args ...any) {
	in.result.Notes = append(in.result.Notes, fmt.Sprintf(format, args...))
}

// settleGrain keeps every event, at its own time, unless the request or the table asks for a rollup.
func (in *inference) settleGrain() (err error) {
	s, known := in.schema, in.table != nil
	var stored ogham.Schema
	if known {
		stored = *in.table
	}
	s.Hashing, s.Rollup, s.Partition, s.KeepRows = in.hashing(), stored.Rollup, stored.Partition, !in.merges()
	if in.Rollup != nil {
		s.Rollup = *in.Rollup
	} else if !s.KeepRows || !s.Rollup.IsZero() {
		in.chose("rollup", granularityText(s.Rollup), known)
	}
	if s.KeepRows && !in.KeepRows {
		in.chose("keep-rows", "", known)
	}
	if in.Partition != nil {
		s.Partition = *in.Partition
	}
	if s.Partition, err = s.Partitions(); in.Partition == nil {
		in.chose("partition", granularityText(s.Partition), known)
	}
	return err
}

func (in *inference) hashing() column.Hashing {
	if in.table != nil {
		return cmp.Or(in.Hashing, in.table.Hashing)
	}
	return cmp.Or(in.Hashing, column.HashText)
}

// merges reports whether the events of one time and the same dimensions become one row.
func (in *inference) merges() bool {
	switch {
	case in.KeepRows:
		return false
	case in.Rollup == nil && in.table != nil:
		return !in.table.KeepRows
	}
	return in.Rollup != nil || len(in.Metrics) > 0
}

func granularityText(g query.Granularity) string {
	names := map[string]string{"": "none", "PT1S": "second", "PT1M": "minute", "PT1H": "hour", "P1D": "day", "P1W": "week", "P1M": "month", "P3M": "quarter", "P1Y": "year"}
	switch {
	case g.HasOrigin:
		return g.String()
	case g.Zone != "":
		return cmp.Or(names[g.Period], g.Period) + "@" + g.Zone
	}
	return cmp.Or(names[g.Period], g.Period)
}
