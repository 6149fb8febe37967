package main

import (
	"bufio"
	"errors"
	"fmt"
	"iter"

	"github.com/ogham/ogham/internal/csvcell"
)

// resultRow is a row of SQL's, or of a dump.
type resultRow interface {
	IsNull(i int) bool
	Value(i int) (any, error)
	AppendText(dst []byte, i int) ([]byte, error)
	AppendObject(dst []byte) ([]byte, error)
}

type resultColumn struct {
	name             string
	isText, isNumber bool
}

// rowFormat turns a result into text. Each method appends to dst.
type rowFormat interface {
	row(dst []byte, row resultRow) ([]byte, error)
	// end follows the last row.
	end(dst []byte) []byte
}

// printRows streams a result. One that fails early prints nothing. Even raw text does not reach a terminal as it is.
func printRows[Row resultRow](c *console, format rowFormat, raw bool, rows iter.Seq2[Row, error]) error {
	out := bufio.NewWriterSize(c.out, 64<<10)
	if raw && !isTerminal(c.unescaped()) {
		out.Reset(c.unescaped())
	}
	for row, err := range rows {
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

func (f *jsonFormat) row(dst []byte, row resultRow) ([]byte, error) {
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
	columns      []resultColumn
	raw, started bool
	cell         []byte
}

func (f *csvFormat) row(dst []byte, row resultRow) (_ []byte, err error) {
	dst = f.end(dst)
	for i, c := range f.columns {
		if f.cell, err = row.AppendText(f.cell[:0], i); err != nil {
			return dst, err
		}
		if !row.IsNull(i) {
			dst = f.appendField(dst, f.cell, c.isText)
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
		dst = append(f.appendField(dst, []byte(c.name), true), ',')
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
type reportFormat struct{ columns []resultColumn }

func (f *reportFormat) row(dst []byte, row resultRow) ([]byte, error) {
	table, counts := "", map[string]int64{}
	for i, c := range f.columns {
		value, _ := row.Value(i) // only a sketch can fail
		if counts[c.name], _ = value.(int64); c.name == "table" {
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
