package ingest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// badRowsShown is the length of Report.FirstBad.
const badRowsShown = 5

// loader hands files' rows to a transaction.
type loader struct {
	tx      *ogham.Tx
	plan    Plan
	options input.Options
	needs   []need
	parser  *calendar.Parser
	typings []*typing // by field
	meter   *Meter
	report  Report

	// unread holds the current run's records that did not parse, and are not yet counted.
	unread []*input.Error
	times  column.Buffer
	events column.Batch
}

func newLoader(tx *ogham.Tx, plan Plan) (*loader, error) {
	if plan.Time.Field == "" {
		return nil, errors.New("the plan names no field for the time")
	}
	zone, err := calendar.LoadZone(plan.Time.Zone)
	if err != nil {
		return nil, err
	}
	l := &loader{tx: tx, plan: plan, needs: needsOf(plan.Schema)}
	if l.parser, err = calendar.NewParser(plan.Time.Format, zone); err != nil {
		return nil, err
	}
	l.options.Fields = distinct(append([]string{plan.Time.Field}, plan.Schema.Inputs()...))
	if plan.Time.Default == nil {
		l.options.Required = []string{plan.Time.Field}
	}
	for _, need := range l.needs {
		if len(need.fields) == 1 {
			l.options.Required = append(l.options.Required, need.fields[0])
		}
	}
	if plan.Time.Zone != "" {
		l.options.Zone = zone
	}
	otherTimes, _ := calendar.NewParser("auto", zone) // a valid format
	l.typings, err = typingsOf(plan, l.options.Fields, otherTimes)
	return l, err
}

func (l *loader) load(ctx context.Context, file input.File) error {
	summary, err := input.Read(ctx, file, l.plan.Format, l.options, func(rows *input.Rows) error {
		l.unread = rows.Bad
		defer l.meter.Count(rows)
		if err := l.add(ctx, rows); err != nil {
			return err
		}
		return l.skipUnread(math.MaxInt64)
	})
	if err != nil {
		return err
	}
	for _, need := range l.needs {
		if need.unmet(summary.Absent) {
			return &input.Error{File: file.Name, Err: fmt.Errorf("no record has any of the fields %.80q, which metric %q is made from", need.fields, need.metric)}
		}
	}
	if len(summary.Absent) > 0 {
		l.report.Absent = append(l.report.Absent, Absence{file.Name, summary.Absent})
	}
	l.meter.NextSource()
	l.report.Records += summary.Records
	return l.tx.RecordContent(file.Name, summary.Digest[:])
}

// add writes the good rows and skips the bad. A batch is taken or refused whole, and by its first
// faulty column rather than its first faulty row. Halving finds the bad rows in the file's order,
// and costs n log n even when every row is bad.
func (l *loader) add(ctx context.Context, rows *input.Rows) error {
	n := rows.Batch.Len
	if n == 0 {
		return nil
	}
	err := l.write(ctx, rows)
	fault := rows.Locate(err)
	switch {
	case fault == nil:
		return err
	case errors.Is(err, errUnit):
		return fault
	case n == 1:
		if err := l.skipUnread(fault.Line); err != nil {
			return err
		}
		return l.skip(fault)
	}
	all := column.Sequence(nil, n)
	if err := l.add(ctx, rows.Pick(all[:n/2])); err != nil {
		return err
	}
	return l.add(ctx, rows.Pick(all[n/2:]))
}

func (l *loader) write(ctx context.Context, rows *input.Rows) error {
	fields := rows.Batch
	times, err := l.readTimes(fields.Vectors[0])
	if err == nil {
		err = l.checkUnit(fields.Vectors[0], times)
	}
	if err != nil {
		return inField(err, l.plan.Time.Field)
	}
	l.events = column.Batch{Names: l.events.Names[:0], Vectors: l.events.Vectors[:0]}
	l.events.Add(column.TimeName, times)
	for i, name := range fields.Names {
		v := fields.Vectors[i]
		if l.typings[i] != nil {
			if v, err = l.typings[i].apply(v, slices.Contains(rows.Decimals, name)); err != nil {
				return inField(err, name)
			}
		}
		if name != column.TimeName {
			l.events.Add(name, v)
		}
	}
	return l.tx.AddBatch(ctx, &l.events)
}

func inField(err error, name string) error {
	if fault, ok := errors.AsType[*column.RowError](err); ok {
		fault.Column = name
	}
	return err
}

var errUnit = errors.New("give the time's format (--time-format, timestampSpec.format): posix for seconds, yyyyMMdd for a date, or else millis")

// checkUnit refuses numbers that no format calls milliseconds, and that are far likelier to be seconds
// or dates than the first weeks of 1970. A plan that derives the time, as by __time * 1000, says itself what they are.
func (l *loader) checkUnit(field, times *column.Vector) error {
	if format := strings.ToLower(l.plan.Time.Format); format != "" && format != "auto" && format != "iso" || field.Type.Kind == column.Time {
		return nil
	}
	if slices.ContainsFunc(l.plan.Schema.Derived, func(e query.Expr) bool { return e.Name() == column.TimeName }) {
		return nil
	}
	for row, ms := range times.Longs[:times.Len] {
		if ms >= 5e9 || ms < 19000101 || ms < 5e8 && ms > 22001231 {
			continue
		}
		if _, isNumber := column.ParseDouble(string(column.AppendText(nil, field.Value(row)))); isNumber {
			return &column.RowError{Row: row, Err: fmt.Errorf("as milliseconds, %d is in early 1970: %w", ms, errUnit)}
		}
	}
	return nil
}

func (l *loader) readTimes(field *column.Vector) (*column.Vector, error) {
	times, err := l.parser.Column(&l.times, field, true)
	if err != nil || times.Nulls == nil && times.Offsets == nil {
		return times, err
	}
	millis := make([]int64, times.Len)
	for row := range millis {
		switch from, to := times.Span(row); {
		case to-from > 1:
			return nil, &column.RowError{Row: row, Err: errors.New("an event has one time, not a list")}
		case from < to && !times.IsNull(from):
			millis[row] = times.Longs[from]
		case l.plan.Time.Default != nil:
			millis[row] = *l.plan.Time.Default
		default:
			return nil, &column.RowError{Row: row, Err: errors.New("the event has no time")}
		}
	}
	return column.Times(millis...), nil
}

// skipUnread skips the records that did not parse, up to a line.
func (l *loader) skipUnread(before int64) error {
	for ; len(l.unread) > 0 && l.unread[0].Line < before; l.unread = l.unread[1:] {
		if err := l.skip(l.unread[0]); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) skip(fault *input.Error) error {
	switch l.report.BadRows++; {
	case l.plan.MaxBadRows <= 0:
		return &BadRowError{Fault: fault}
	case l.report.BadRows > l.plan.MaxBadRows:
		return &BadRowError{Fault: fault, Skipped: l.plan.MaxBadRows}
	case len(l.report.FirstBad) < badRowsShown:
		l.report.FirstBad = append(l.report.FirstBad, fault)
	}
	return nil
}

// BadRowError is a fault in one row, which a greater Plan.MaxBadRows would have skipped.
type BadRowError struct {
	Fault *input.Error
	// Skipped is the number of bad rows before it.
	Skipped int64
}

func (e *BadRowError) Error() string {
	if e.Skipped == 0 {
		return e.Fault.Error()
	}
	return fmt.Sprintf("%v (that is one more bad row than the %d allowed)", e.Fault, e.Skipped)
}

func (e *BadRowError) Unwrap() error { return e.Fault }
