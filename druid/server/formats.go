package server

import (
	"context"
	"encoding/json"
	"io"

	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/internal/csvcell"
)

// header says which rows come before a result's own.
type header struct{ names, types, sqlTypes bool }

// format is one of Druid's values of resultFormat. Only a whole result has the closing text.
type format struct {
	contentType                      string
	opening, between, after, closing string
	header                           func(columns []sql.Column, h header) [][]byte
	row                              func(dst []byte, row sql.Row, columns []sql.Column) ([]byte, error)
}

// A blank line closes the formats that have no bracket.
var formats = map[string]format{
	"object":      {jsonType, "[", ",", "", "]\n", objectHeader, objectRow},
	"array":       {jsonType, "[", ",", "", "]\n", arrayHeader, arrayRow},
	"objectLines": {"text/plain; charset=utf-8", "", "", "\n", "\n", objectHeader, objectRow},
	"arrayLines":  {"text/plain; charset=utf-8", "", "", "\n", "\n", arrayHeader, arrayRow},
	"csv":         {"text/csv; charset=utf-8", "", "", "\n", "\n", csvHeader, csvRow},
}

func (f format) write(ctx context.Context, w io.Writer, statement *sql.Statement, h header) error {
	columns, text, separator := statement.Columns(), []byte(f.opening), ""
	if h.names {
		for _, line := range f.header(columns, h) {
			text, separator = append(append(append(text, separator...), line...), f.after...), f.between
		}
	}
	for row, err := range statement.Rows(ctx) {
		if err == nil {
			text, err = f.row(append(text, separator...), row, columns)
		}
		if err == nil {
			text = append(text, f.after...)
			_, err = w.Write(text)
		}
		if err != nil {
			return err
		}
		text, separator = text[:0], f.between
	}
	_, err := w.Write(append(text, f.closing...))
	return err
}

func objectRow(dst []byte, row sql.Row, _ []sql.Column) ([]byte, error) { return row.AppendObject(dst) }
func arrayRow(dst []byte, row sql.Row, _ []sql.Column) ([]byte, error)  { return row.AppendArray(dst) }

func csvRow(dst []byte, row sql.Row, columns []sql.Column) ([]byte, error) {
	var scratch [64]byte
	for i, c := range columns {
		switch cell, err := row.AppendText(scratch[:0], i); {
		case err != nil:
			return dst, err
		case row.IsNull(i) && len(columns) > 1: // a lone null is "", since a blank line closes the result
		case c.SQLType == "VARCHAR":
			dst = csvcell.AppendText(dst, cell)
		default:
			dst = csvcell.Append(dst, cell)
		}
		dst = append(dst, ',')
	}
	return dst[:len(dst)-1], nil
}

func (h header) rows(columns []sql.Column) [][]string {
	var names, types, sqlTypes []string
	for _, c := range columns {
		names, types, sqlTypes = append(names, c.Name), append(types, c.NativeType), append(sqlTypes, c.SQLType)
	}
	rows := [][]string{names}
	if h.types {
		rows = append(rows, types)
	}
	if h.sqlTypes {
		rows = append(rows, sqlTypes)
	}
	return rows
}

func arrayHeader(columns []sql.Column, h header) (lines [][]byte) {
	for _, row := range h.rows(columns) {
		lines = append(lines, marshal(row))
	}
	return lines
}

func csvHeader(columns []sql.Column, h header) (lines [][]byte) {
	for _, row := range h.rows(columns) {
		var line []byte
		for _, cell := range row {
			line = append(csvcell.AppendText(line, []byte(cell)), ',')
		}
		lines = append(lines, line[:len(line)-1])
	}
	return lines
}

func objectHeader(columns []sql.Column, h header) [][]byte {
	line := []byte("{")
	for _, c := range columns {
		var types struct {
			Native string `json:"type,omitempty"`
			SQL    string `json:"sqlType,omitempty"`
		}
		if h.types {
			types.Native = c.NativeType
		}
		if h.sqlTypes {
			types.SQL = c.SQLType
		}
		value := []byte("null")
		if h.types || h.sqlTypes {
			value = marshal(types)
		}
		line = append(append(append(append(line, marshal(c.Name)...), ':'), value...), ',')
	}
	return [][]byte{append(line[:len(line)-1], '}')}
}

// marshal is for strings and what is made of them, which cannot fail.
func marshal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}
