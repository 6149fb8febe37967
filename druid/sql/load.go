package sql

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// load is a lowered INSERT or REPLACE: the rows of a query go into a transaction.
type load struct {
	origin *origin
	feed   query.Query

	store   *ogham.Store
	table   string
	schema  ogham.Schema
	options ogham.TxOptions
}

var reportFields = append(textFields("table"), func() (counts []column.Field) {
	for _, name := range []string{"events", "rows", "segments", "bytes", "replaced"} {
		counts = append(counts, column.Field{Name: name, Type: column.Type{Kind: column.Long}})
	}
	return counts
}()...)

func (l *load) run(ctx context.Context, yield func(*column.Batch) error) error {
	tx, err := l.store.Begin(l.table, l.schema, l.options)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := l.write(ctx, tx); err != nil {
		return err
	}
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	report := tx.Report()
	batch, err := batchOf(reportFields, [][]any{{l.table, report.Events, report.Rows, len(report.Segments), report.Bytes, report.RemovedRows}})
	if err != nil {
		return err
	}
	return yield(batch)
}

func (l *load) write(ctx context.Context, tx *ogham.Tx) error {
	files := reading{required: l.metricSources(), needsRecords: l.options.Mode == ogham.ReplaceIntervals, done: func(name string, summary input.Summary) error {
		return tx.RecordContent(name, l.digest(summary))
	}}
	return l.origin.run(ctx, l.feed, files, func(batch *column.Batch) error {
		err := l.checkTimes(batch.Column(column.TimeName))
		if err == nil {
			err = tx.AddBatch(ctx, batch)
		}
		return placeFault(batch, err)
	})
}

// metricSources returns the fields that metrics read as they are. A file without one would leave its metric empty.
func (l *load) metricSources() (fields []string) {
	for _, output := range l.feed.Outputs {
		name, isColumn := output.Column()
		reads := func(metric query.Expr) bool { return slices.Contains(metric.Columns(), output.Alias) }
		if isColumn && l.feed.Source == nil && slices.ContainsFunc(l.schema.Metrics, reads) && !slices.Contains(fields, name) {
			fields = append(fields, name)
		}
	}
	return fields
}

// digest identifies the rows that the statement takes from a file, so that no event is stored twice.
// Different filters over one file are different content.
func (l *load) digest(file input.Summary) []byte {
	digest := file.Digest
	for q := &l.feed; q != nil; q = q.Source {
		if !q.Filter.IsZero() || !q.Condition.IsZero() || q.Skip > 0 {
			digest = sha256.Sum256(fmt.Append(digest[:], q.Filter.String(), q.Condition.String(), q.Skip))
		}
	}
	return digest[:]
}

// checkTimes refuses a row that REPLACE would otherwise drop in silence.
func (l *load) checkTimes(times *column.Vector) error {
	if l.options.Intervals == nil || times.Offsets != nil {
		return nil
	}
	for row, millis := range times.Longs[:times.Len] {
		at := query.Interval{Start: millis, End: millis + 1}
		if !times.IsNull(row) && !slices.ContainsFunc(l.options.Intervals, at.Overlaps) {
			err := fmt.Errorf("%s lies outside OVERWRITE WHERE: filter the rows, or widen it", calendar.FormatISO(millis, nil))
			return &column.RowError{Row: row, Column: column.TimeName, Err: err}
		}
	}
	return nil
}

func (l *load) steps() (s steps) {
	if l.schema.KeepRows {
		s.add("write", "table %q, keeping each row, in partitions of %s", l.table, l.schema.Partition)
	} else {
		s.add("write", "table %q, rolled up (times to %s), in partitions of %s", l.table, l.schema.Rollup, l.schema.Partition)
	}
	for _, d := range l.schema.Dimensions {
		s.add("dimension", "%q, a %s", d.Name, d.Kind)
	}
	for _, metric := range l.schema.Metrics {
		s.addNamed("metric", metric)
	}
	for _, interval := range l.options.Intervals {
		if interval == query.AllTime {
			s.add("overwrite", "all time")
		} else {
			s.add("overwrite", "%s", interval)
		}
	}
	return s
}
