package main

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"github.com/ogham/ogham"
)

// measuredRows is how many rows set the columns' widths. Later ones stream, and may stick out.
const measuredRows = 1000

// tableFormat aligns columns for people.
type tableFormat struct {
	columns []resultColumn
	widths  []int
	// sketchBytes shows a sketch in base64, in place of its family and estimate.
	sketchBytes bool
	// held has the header and the rows that wait for the widths to settle.
	held [][]string
	rows int
}

func newTableFormat(columns []resultColumn, sketchBytes bool) *tableFormat {
	f := &tableFormat{columns: columns, sketchBytes: sketchBytes, widths: make([]int, len(columns))}
	header := make([]string, len(columns))
	for i, c := range columns {
		header[i] = oneLine(c.name)
	}
	f.hold(header)
	return f
}

// oneLine spells out the characters that would not show.
func oneLine(text string) string {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			quoted := strconv.QuoteRune(r)
			line.WriteString(quoted[1 : len(quoted)-1])
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func (f *tableFormat) cell(row resultRow, i int) (string, error) {
	value, err := row.Value(i)
	if sketch, ok := value.(ogham.Sketch); ok && !f.sketchBytes {
		return fmt.Sprintf("<%s of %.0f>", sketch.Family(), sketch.Estimate()), nil
	}
	if err != nil || row.IsNull(i) {
		return "NULL", err
	}
	text, err := row.AppendText(nil, i)
	return oneLine(string(text)), err
}

func (f *tableFormat) hold(cells []string) {
	for i, cell := range cells {
		f.widths[i] = max(f.widths[i], runewidth.StringWidth(cell))
	}
	f.held = append(f.held, cells)
}

func (f *tableFormat) row(dst []byte, row resultRow) (_ []byte, err error) {
	cells := make([]string, len(f.columns))
	for i := range cells {
		if cells[i], err = f.cell(row, i); err != nil {
			return dst, err
		}
	}
	if f.rows++; f.rows > measuredRows {
		return f.appendLine(f.release(dst), cells), nil
	}
	f.hold(cells)
	return dst, nil
}

func (f *tableFormat) release(dst []byte) []byte {
	if f.held == nil {
		return dst
	}
	rules := make([]string, len(f.widths))
	for i, width := range f.widths {
		rules[i] = strings.Repeat("-", width)
	}
	for _, cells := range slices.Insert(f.held, 1, rules) {
		dst = f.appendLine(dst, cells)
	}
	f.held = nil
	return dst
}

func (f *tableFormat) appendLine(dst []byte, cells []string) []byte {
	for i, cell := range cells {
		fill := runewidth.FillRight
		if f.columns[i].isNumber {
			fill = runewidth.FillLeft
		}
		dst = append(append(dst, fill(cell, f.widths[i])...), "  "...)
	}
	return append(bytes.TrimRight(dst, " "), '\n')
}

func (f *tableFormat) end(dst []byte) []byte {
	return fmt.Appendf(f.release(dst), "(%s)\n", counted(f.rows, "row"))
}
