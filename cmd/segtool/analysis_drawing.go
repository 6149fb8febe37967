package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/ogham/ogham/analysis"
)

// drawing shows figures to people, and remembers which marks it must explain.
type drawing struct {
	*console
	bounds                    bool
	anyFew, anyPartial, rough bool
	// margin is the farthest that the bounds of an unmarked share lie from it.
	margin float64
}

func wholeNumber(x float64) string { return digits(int64(math.Round(x))) }

// percent never rounds some to none, or nearly all to all.
func percent(x float64) string {
	switch {
	case x > 0 && x < 0.005:
		return "<1%"
	case x >= 0.995 && x < 1:
		return "99%"
	}
	return fmt.Sprintf("%.0f%%", 100*x)
}

func (d *drawing) figure(f analysis.Figure, format func(float64) string) string {
	if math.IsNaN(f.Value) {
		return "-"
	}
	text := format(f.Value)
	if f.Few {
		text, d.anyFew = "~"+text, true
	}
	if d.bounds && !f.IsExact() {
		return text + " " + boundsText(f, format)
	}
	d.rough = d.rough || !f.IsExact()
	return text
}

func boundsText(f analysis.Figure, format func(float64) string) string {
	if width := f.Upper - f.Lower; math.IsNaN(width) || math.IsInf(width, 0) {
		return "(unbounded)"
	}
	return "(" + format(f.Lower) + " to " + format(f.Upper) + ")"
}

func (d *drawing) count(f analysis.Figure) string { return d.figure(f, wholeNumber) }

func (d *drawing) share(f analysis.Figure) string {
	if !f.Few && !math.IsNaN(f.Value) {
		d.margin = max(d.margin, f.Upper-f.Value, f.Value-f.Lower)
	}
	return d.figure(f, percent)
}

// mark ends a cell, with a star or the room for one.
func (d *drawing) mark(partial bool) string {
	if d.anyPartial = d.anyPartial || partial; partial {
		return "*"
	}
	return " "
}

func (d *drawing) printLegend() {
	var lines []string
	if d.anyPartial {
		lines = append(lines, "* The period is unfinished, or only part of it was read.")
	}
	if d.anyFew {
		lines = append(lines, fmt.Sprintf("~ Rests on fewer than %d hashes or values.", analysis.FewHashes))
	}
	switch {
	case d.rough && d.margin > 0:
		lines = append(lines, fmt.Sprintf("Estimates: unmarked shares are within %.1f points, at 95%%. --bounds shows each figure's range.", 100*d.margin))
	case d.rough:
		lines = append(lines, "Estimates: --bounds shows each figure's range.")
	}
	if lines != nil {
		d.printf("\n%s", strings.Join(lines, "\n"))
	}
}

// shade darkens with a value, up to most. It takes no colour, so it survives a pipe or a paste.
func shade(value, most float64) string {
	if !(value > 0 && most > 0) {
		return "  "
	}
	return strings.Repeat([]string{"░", "▒", "▓", "█"}[min(int(4*value/most), 3)], 2)
}

// longestBar is the length of the longest bar.
const longestBar = 24

// barLength scales a value, and never makes something nothing.
func barLength(value, most float64) int {
	if !(value > 0 && most > 0 && value <= most) || math.IsInf(value, 0) {
		return 0
	}
	return max(int(math.Round(longestBar*value/most)), 1)
}

// printGrid aligns the first column and the bars to the left, and the figures to the right.
func (d *drawing) printGrid(rows [][]string, lastIsBar bool) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], gridWidth.StringWidth(cell))
		}
	}
	for _, row := range rows {
		cells := slices.Clone(row)
		for i, cell := range row {
			if i == 0 {
				cells[i] = gridWidth.FillRight(cell, widths[i])
			} else if !lastIsBar || i < len(widths)-1 {
				cells[i] = gridWidth.FillLeft(cell, widths[i])
			}
		}
		d.printf("  %s", strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

// heading returns a user's name for a row or a column, quoted only if it would not show.
func heading(name string) string {
	if name == "" || name != strings.TrimSpace(name) {
		name = strconv.Quote(name)
	}
	return gridWidth.Truncate(oneLine(name), 40, "…")
}

// gridWidth takes a shade for one column in every locale.
var gridWidth = &runewidth.Condition{}

// periodLayout returns a layout of time that tells a period's start from the next.
func periodLayout(first analysis.Period) string {
	switch length := first.End.Sub(first.Start); {
	case length < time.Minute:
		return "2006-01-02 15:04:05.000"
	case length < 22*time.Hour: // a day is shorter when the clocks change
		return "2006-01-02 15:04Z07:00"
	}
	return time.DateOnly
}
