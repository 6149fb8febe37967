package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
)

type statement struct {
	session *sql.Session
	text    string
}

// Close implements driver.Stmt.
func (statement) Close() error { return nil }

// NumInput implements driver.Stmt. The session counts the parameters itself.
func (statement) NumInput() int { return -1 }

// Exec implements driver.Stmt. database/sql calls ExecContext instead.
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }

// Query implements driver.Stmt. database/sql calls QueryContext instead.
func (statement) Query([]driver.Value) (driver.Rows, error) { return nil, errors.ErrUnsupported }

func (s statement) prepare(ctx context.Context, args []driver.NamedValue) (*sql.Statement, error) {
	parameters := make([]any, len(args))
	for i, arg := range args {
		parameters[i] = arg.Value
	}
	return s.session.Prepare(ctx, s.text, parameters...)
}

// ExecContext implements driver.StmtExecContext. The rows affected are those stored, after rollup.
func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	prepared, err := s.prepare(ctx, args)
	if err != nil {
		return nil, err
	}
	var stored driver.RowsAffected
	for row, err := range prepared.Rows(ctx) {
		if err != nil {
			return nil, err
		}
		if prepared.Writes() {
			count, _ := row.Value(slices.IndexFunc(prepared.Columns(), func(c sql.Column) bool { return c.Name == "rows" })) // only a sketch can fail
			stored = driver.RowsAffected(count.(int64))
		}
	}
	return stored, nil
}

// QueryContext implements driver.StmtQueryContext. It runs up to the first row, so that most errors
// come from Query itself, and a write happens even if nobody reads its report.
func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	prepared, err := s.prepare(ctx, args)
	if err != nil {
		return nil, err
	}
	r := &rows{columns: prepared.Columns()}
	r.next, r.stop = iter.Pull2(prepared.Rows(ctx))
	if r.first, err, r.hasFirst = r.next(); err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

type rows struct {
	columns  []sql.Column
	next     func() (sql.Row, error, bool)
	stop     func()
	first    sql.Row
	hasFirst bool
}

// Columns implements driver.Rows.
func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, c := range r.columns {
		names[i] = c.Name
	}
	return names
}

// Close implements driver.Rows.
func (r *rows) Close() error {
	r.stop()
	return nil
}

// Next implements driver.Rows.
func (r *rows) Next(values []driver.Value) (err error) {
	row, ok := r.first, r.hasFirst
	if r.hasFirst = false; !ok {
		row, err, ok = r.next()
	}
	if !ok {
		return io.EOF
	}
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = valueOf(row, i)
	}
	return err
}

// valueOf gives a sketch as its portable bytes, and a list as JSON.
func valueOf(row sql.Row, i int) (driver.Value, error) {
	value, err := row.Value(i)
	switch x := value.(type) {
	case float32:
		return float64(x), nil
	case ogham.Sketch:
		return x.MarshalBinary()
	case []any, []float64:
		text, err := row.AppendText(nil, i)
		return string(text), err
	}
	return value, err
}

// ColumnTypeDatabaseTypeName implements driver.RowsColumnTypeDatabaseTypeName.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].SQLType }

var scanTypes = map[string]reflect.Type{
	"BOOLEAN": reflect.TypeFor[*bool](), "BIGINT": reflect.TypeFor[*int64](), "FLOAT": reflect.TypeFor[*float64](), "DOUBLE": reflect.TypeFor[*float64](),
	"TIMESTAMP": reflect.TypeFor[*time.Time](), "DATE": reflect.TypeFor[*time.Time](), "OTHER": reflect.TypeFor[[]byte](),
}

// ColumnTypeScanType implements driver.RowsColumnTypeScanType. Each type can hold a null.
func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	if t, ok := scanTypes[r.columns[i].SQLType]; ok {
		return t
	}
	return reflect.TypeFor[*string]()
}
