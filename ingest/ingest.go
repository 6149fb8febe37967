// Package ingest loads files into a table, as one commit. A [Plan] is plain data, which a Druid spec
// (package druid/spec), command-line flags or a Go program can fill in.
//
// Files are parsed on other goroutines while the writer rolls up what came before. A fault is an
// *input.Error that names the file, the line and the field, and it leaves the store as it was.
package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
)

// Plan says how files become a table's rows. The table is created if need be.
type Plan struct {
	Table  string
	Schema ogham.Schema
	Format input.Format
	Time   Time
	// Types has the fields that are read as a Long, a Double or a Time before the schema sees them. A value
	// that is not one, or that a long would lose the fraction of, is a bad row.
	Types map[string]column.Kind
	// Decimal is the mark of the numbers that the schema reads from text.
	Decimal DecimalMark
	// Discover makes a string dimension of each field that is not the time, a column of Schema, a
	// metric's source or in Exclude. It costs JSON a second pass, and a stream a temporary copy.
	Discover bool
	Exclude  []string
	// DiscoverKinds makes a long or a double of a discovered field of JSON or Parquet that holds only
	// numbers or booleans, at the cost of another pass. A discovered list or object is then an error.
	DiscoverKinds bool
	// Tx says what becomes of stored rows, and may limit the events to some intervals.
	Tx ogham.TxOptions
	// MaxBadRows is how many rows that cannot be read may be skipped. One more is an error.
	MaxBadRows int64
	// Checkpoints are committed with the rows: see ogham.Tx.SetCheckpoint.
	Checkpoints map[string]string
	// Progress, unless nil, is called for each run of rows.
	Progress func(Progress)
}

// Time says where an event's time comes from.
type Time struct {
	Field string
	// Format is iso, millis, posix, micro, nano, a Joda pattern, or auto (also ""), which takes whole
	// numbers as milliseconds and other text as ISO 8601, and refuses a number that looks like seconds.
	Format string
	// Zone is that of text without an offset. Empty means UTC.
	Zone string
	// Default, unless nil, is the time of an event that has none, in milliseconds since 1970.
	Default *int64
}

// Report describes an ingestion. Its ogham.Report is zero for one that is only prepared.
type Report struct {
	ogham.Report
	// Records were read. They are the Events, the Skipped and the BadRows.
	Records, BadRows int64
	// FirstBad says what was wrong with the first few bad rows.
	FirstBad []*input.Error
	// Absent lists, for each source that lacks some, the fields that no record had. They were null.
	Absent []Absence
}

// Absence names the fields that a whole source lacks.
type Absence struct {
	Source string
	Fields []string
}

// Run loads the sources, in order, and commits them together.
func Run(ctx context.Context, store *ogham.Store, plan Plan, sources ...Source) (*Report, error) {
	return run(ctx, store.Begin, plan, sources, func(tx *ogham.Tx, report *Report) (err error) {
		report.Report, err = commit(ctx, store, tx, plan.Tx.Mode)
		return err
	})
}

// Prepare is Run for one task of a job. It writes the segments, and leaves them for [Commit].
func Prepare(ctx context.Context, job *ogham.Job, plan Plan, sources ...Source) (prepared *ogham.Prepared, report *Report, err error) {
	report, err = run(ctx, job.Begin, plan, sources, func(tx *ogham.Tx, _ *Report) (err error) {
		prepared, err = tx.Prepare(ctx)
		return err
	})
	return prepared, report, err
}

// Commit commits prepared ingestions together. It refuses to replace intervals with nothing, which is
// what a failed export piped in would do.
func Commit(ctx context.Context, store *ogham.Store, prepared ...*ogham.Prepared) (ogham.Report, error) {
	hasEvents := func(p *ogham.Prepared) bool { return len(p.Files()) > 0 }
	if slices.ContainsFunc(prepared, (*ogham.Prepared).Replaces) && !slices.ContainsFunc(prepared, hasEvents) {
		return ogham.Report{}, errors.New("the input has no events in the intervals that it would replace: to empty them, drop them")
	}
	return store.Commit(ctx, ogham.Change{Add: prepared})
}

type beginner func(table string, schema ogham.Schema, options ogham.TxOptions) (*ogham.Tx, error)

func run(ctx context.Context, begin beginner, plan Plan, sources []Source, end func(*ogham.Tx, *Report) error) (*Report, error) {
	if err := checkFiles(sources); err != nil {
		return nil, err
	}
	if plan.Discover {
		var report *Report
		err := Rereadable(ctx, sources, func(sources []Source) (err error) {
			plan.Discover = false
			if plan.Schema, err = discover(ctx, plan, sources); err == nil {
				report, err = run(ctx, begin, plan, sources, end)
			}
			return err
		})
		return report, err
	}
	tx, err := begin(plan.Table, plan.Schema, plan.Tx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	report, err := load(ctx, tx, plan, sources)
	if err == nil {
		err = end(tx, report)
	}
	if err != nil {
		return nil, err
	}
	return report, nil
}

func load(ctx context.Context, tx *ogham.Tx, plan Plan, sources []Source) (*Report, error) {
	l, err := newLoader(tx, plan)
	if err != nil {
		return nil, err
	}
	l.meter = NewMeter(sources, plan.Progress)
	for name, position := range plan.Checkpoints {
		if err := tx.SetCheckpoint(name, position); err != nil {
			return nil, err
		}
	}
	for _, source := range sources {
		if err := source.Use(func(file input.File) error { return l.load(ctx, file) }); err != nil {
			return nil, err
		}
	}
	return &l.report, nil
}

func commit(ctx context.Context, store *ogham.Store, tx *ogham.Tx, mode ogham.Mode) (ogham.Report, error) {
	if mode != ogham.ReplaceIntervals {
		err := tx.Commit(ctx)
		return tx.Report(), err
	}
	prepared, err := tx.Prepare(ctx)
	if err != nil {
		return ogham.Report{}, err
	}
	report, err := Commit(ctx, store, prepared)
	if err != nil && !errors.Is(err, ogham.ErrUnknownOutcome) {
		err = errors.Join(err, store.Discard(prepared))
	}
	return report, err
}
