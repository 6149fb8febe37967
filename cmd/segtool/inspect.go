package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/inspect"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/theta"
)

// placeArg is the first argument of the commands that look inside.
type placeArg struct {
	Path string `arg:"" name:"store-or-segment" help:"A store's directory, a segment file, or one of Druid's segments: a zip file or a folder."`
}

type place int

const (
	aStore place = iota
	aSegment
	aDruidSegment
)

func (p placeArg) place() (place, error) {
	switch info, err := os.Stat(p.Path); {
	case err != nil:
		return 0, err
	case segments.Resembles(p.Path):
		return aDruidSegment, nil
	case info.IsDir():
		return aStore, nil
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("%s is neither a file nor a directory", p.Path)
	}
	return aSegment, nil
}

type inspectCommand struct {
	placeArg
	Table    string `placeholder:"NAME" help:"Describe only this table of a store."`
	Segments bool   `help:"List a store's segments, however many they are."`
	Layout   bool   `help:"Account for every byte of a segment file, even a damaged one."`
	JSON     bool   `name:"json" help:"Print JSON."`
}

func (inspectCommand) Help() string {
	return `Examples:

	segtool inspect data
	segtool inspect data --table views --segments
	segtool inspect damaged.seg --layout
	segtool inspect index.zip --json`
}

func (cmd *inspectCommand) Run(c *console) error {
	what, err := cmd.place()
	switch {
	case err != nil:
		return err
	case cmd.Layout && what != aSegment:
		return errors.New("--layout takes one of a store's segment files, which inspect STORE --segments lists")
	case what == aStore:
		return cmd.showStore(c)
	case cmd.Table != "" || cmd.Segments:
		return fmt.Errorf("%s is not a store, so --table and --segments do not apply", cmd.Path)
	case cmd.Layout:
		return cmd.showLayout(c)
	case what == aDruidSegment:
		return cmd.showSegment(c, inspect.ReadDruidSegment)
	}
	return cmd.showSegment(c, inspect.ReadSegment)
}

// show prints a description as JSON, or else draws it.
func show(c *console, asJSON bool, description any, draw func()) error {
	if asJSON {
		return c.printJSON(description)
	}
	draw()
	return nil
}

// printListing prints rows under a blank line, unless there is only their header. The columns that
// are named are flush right.
func printListing(c *console, rows [][]string, figures ...int) {
	if len(rows) < 2 {
		return
	}
	for _, i := range figures {
		width := 0
		for _, row := range rows {
			width = max(width, len(row[i]))
		}
		for _, row := range rows {
			row[i] = fmt.Sprintf("%*s", width, row[i])
		}
	}
	c.printf("")
	c.printTable(rows)
}

func sizeBar(value, most int64) string {
	if value > 0 && value < most/(2*longestBar) {
		return "▏"
	}
	return strings.Repeat("█", barLength(float64(value), float64(most)))
}

// spanText gives the first and the last time.
func spanText(span query.Interval) string {
	if span.IsEmpty() {
		return "none"
	}
	text := func(at int64) string {
		start, _, _ := strings.Cut(intervalText(query.Interval{Start: at, End: at + 1}), "/")
		return start
	}
	return text(span.Start) + " to " + text(span.End-1)
}

func rollupText(g query.Granularity, keepRows bool) string {
	switch {
	case keepRows && g.IsZero():
		return "off"
	case keepRows:
		return fmt.Sprintf("off, with times cut to %s", g)
	}
	return cmp.Or(g, query.Millisecond).String()
}

func partitionText(i query.Interval) string {
	if i.Covers(query.AllTime) {
		return "all time"
	}
	return intervalText(i)
}

// sketchText gives a sketch column's settings, and is empty for any other.
func sketchText(t column.SketchType) string {
	var parts []string
	switch {
	case t.Size == theta.ExactSize:
		parts = append(parts, "exact")
	case t.Family == "hll":
		parts = append(parts, fmt.Sprintf("lgK %d", t.Size), t.Format)
	case t.Size > 0 && t.Family != "hyperunique":
		parts = append(parts, fmt.Sprintf("size %d", t.Size))
	}
	if t.Family == "tuple" {
		parts = append(parts, counted(t.Width, "value"))
	}
	if t.Hashing != column.HashUnknown {
		parts = append(parts, fmt.Sprintf("%s hashing", t.Hashing))
	}
	return oneLine(strings.Join(parts, ", "))
}
