package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"

	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/internal/csvcell"
)

// rowFormat turns a result into text. Each method appends to dst.
type rowFormat interface {
	row(dst []byte, row sql.Row) ([]byte, error)
	// end follows the last row.
	end(dst []byte) []byte
}

func (cmd *sqlCommand) rowFormat(statement *sql.Statement) rowFormat {
	switch {
	case cmd.Format == "csv":
		return &csvFormat{columns: statement.Columns(), raw: cmd.Raw}
	case cmd.Format != "table":
		return &jsonFormat{lines: cmd.Format == "jsonl"}
	case statement.Writes():
		return &reportFormat{statement.Columns()}
	}
	return newTableFormat(statement.Columns())
}

// print streams a result. One that fails early prints nothing.
func (cmd *sqlCommand) print(ctx context.Context, c *console, statement *sql.Statement) error {
	out := bufio.NewWriterSize(c.out, 64<<10)
	if inert, ok := c.out.(*inertWriter); ok && cmd.Raw {
		out.Reset(inert.to)
	}
	format := cmd.rowFormat(statement)
	for row, err := range statement.Rows(ctx) {
		var text []byte
		if err == nil {
			text, err = format.row(out.AvailableBuffer(), row)
		}
		if err == nil {
			_, err = out.Write(text)
		}
		if err != nil {
			return err
		}
	}
	_, err := out.Write(format.end(nil))
	return errors.Join(err, out.Flush())
}

// jsonFormat writes an object to a line, in an array unless lines is set.
type jsonFormat struct{ lines, started bool }

func (f *jsonFormat) row(dst []byte, row sql.Row) ([]byte, error) {
	switch {
	case f.lines:
		dst, err := row.AppendObject(dst)
		return append(dst, '\n'), err
	case f.started:
		return row.AppendObject(append(dst, ",\n"...))
	}
	f.started = true
	return row.AppendObject(append(dst, '['))
}

func (f *jsonFormat) end(dst []byte) []byte {
	switch {
	case f.lines:
		return dst
	case f.started:
		return append(dst, "]\n"...)
	}
	return append(dst, "[]\n"...)
}

// csvFormat writes null as nothing, and the empty string as "".
type csvFormat struct {
	columns      []sql.Column
	raw, started bool
	cell         []byte
}

func (f *csvFormat) row(dst []byte, row sql.Row) (_ []byte, err error) {
	dst = f.end(dst)
	for i, c := range f.columns {
		if f.cell, err = row.AppendText(f.cell[:0], i); err != nil {
			return dst, err
		}
		if !row.IsNull(i) {
			dst = f.appendField(dst, f.cell, c.SQLType == "VARCHAR")
		}
		dst = append(dst, ',')
	}
	return append(dst[:len(dst)-1], '\n'), nil
}

// end writes the header if no row has.
func (f *csvFormat) end(dst []byte) []byte {
	if f.started {
		return dst
	}
	f.started = true
	for _, c := range f.columns {
		dst = append(f.appendField(dst, []byte(c.Name), true), ',')
	}
	return append(dst[:len(dst)-1], '\n')
}

func (f *csvFormat) appendField(dst, text []byte, isText bool) []byte {
	if isText && !f.raw {
		return csvcell.AppendText(dst, text)
	}
	return csvcell.Append(dst, text)
}

// reportFormat words the row that INSERT and REPLACE give.
type reportFormat struct{ columns []sql.Column }

func (f *reportFormat) row(dst []byte, row sql.Row) ([]byte, error) {
	table, counts := "", map[string]int64{}
	for i, c := range f.columns {
		value, _ := row.Value(i) // only a sketch can fail
		if counts[c.Name], _ = value.(int64); c.Name == "table" {
			table, _ = value.(string)
		}
	}
	dst = fmt.Appendf(dst, "Inserted %s into %s: %s in %s, %s.\n", counted(counts["events"], "event"), label(table),
		counted(counts["rows"], "row"), counted(counts["segments"], "segment"), byteSize(counts["bytes"]))
	if counts["replaced"] > 0 {
		dst = fmt.Appendf(dst, "Replaced %s.\n", counted(counts["replaced"], "stored row"))
	}
	return dst, nil
}

func (*reportFormat) end(dst []byte) []byte { return dst }
