package sql

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/celltext"
)

// Statement is a checked statement, with its parameters bound. It can run any number of times.
type Statement struct {
	layout  *layout
	writes  bool
	timeout time.Duration
	run     func(ctx context.Context, yield func(*column.Batch) error) error
}

// Column describes one column of a result.
type Column struct {
	Name string
	// SQLType is VARCHAR, BIGINT, FLOAT, DOUBLE, BOOLEAN, TIMESTAMP, DATE, ARRAY, NULL, or OTHER for a sketch.
	SQLType string
	// NativeType is Druid's name for it outside SQL, such as LONG, ARRAY<DOUBLE> or COMPLEX<thetaSketch>.
	NativeType string
}

var sqlTypes = map[column.Kind]string{
	column.Null: "NULL", column.Bool: "BOOLEAN", column.Long: "BIGINT", column.Time: "TIMESTAMP", column.Float: "FLOAT",
	column.Double: "DOUBLE", column.String: "VARCHAR", column.Sketch: "OTHER", column.Mixed: "VARBINARY",
}

func sqlType(t column.Type, f form) string {
	switch f {
	case dateForm:
		return "DATE"
	case doublesForm:
		return "ARRAY"
	case numbersForm, boundsForm:
		return "OTHER"
	}
	return sqlTypes[t.Kind]
}

func nativeType(t column.Type, f form) string {
	switch {
	case f == doublesForm:
		return "ARRAY<DOUBLE>"
	case f == numbersForm || f == boundsForm:
		return "COMPLEX"
	case t.Kind == column.Null:
		return "STRING"
	}
	return lower.TypeSignature(t)
}

func (p *planner) newStatement(columns []output, run func(context.Context, func(*column.Batch) error) error) *Statement {
	l := &layout{zone: p.settings.zone, rawArrays: p.settings.rawArrays}
	for _, c := range columns {
		t := c.term
		l.columns = append(l.columns, Column{c.name, sqlType(t.typ, t.form), nativeType(t.typ, t.form)})
		l.cells = append(l.cells, cellLayout{key: celltext.AppendQuoted(nil, c.name), form: t.form, deviations: t.deviations})
	}
	return &Statement{layout: l, run: run}
}

// Columns describes the result. That of INSERT or REPLACE is one row, which reports on the commit.
func (s *Statement) Columns() []Column { return slices.Clone(s.layout.columns) }

// Writes reports whether running the statement changes the store.
func (s *Statement) Writes() bool { return s.writes }

var errStopped = errors.New("the caller left the loop")

// Rows runs the statement, and yields its rows as they come. An error is the last thing yielded.
func (s *Statement) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		ctx, stopped := ctx, false
		if s.timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, s.timeout)
			defer cancel()
		}
		err := s.run(ctx, func(batch *column.Batch) error {
			for row := 0; row < batch.Len && !stopped; row++ {
				stopped = !yield(Row{s.layout, batch, row}, nil)
			}
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(Row{}, err)
		}
	}
}
