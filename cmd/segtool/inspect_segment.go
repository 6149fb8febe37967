package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/inspect"
	"github.com/ogham/ogham/segment"
)

func (cmd *inspectCommand) showSegment(c *console, read func(context.Context, string) (*inspect.Segment, error)) error {
	s, err := read(c.ctx, cmd.Path)
	if what, _ := cmd.place(); what == aSegment && errors.Is(err, segment.ErrCorrupt) {
		return fmt.Errorf("%w\n--layout shows what is left of it", err)
	} else if err != nil {
		return err
	}
	err = show(c, cmd.JSON, s, func() {
		printSegmentFacts(c, s)
		printSizes(c, s)
		printValues(c, s)
		printSketchColumns(c, s)
		printUnread(c, s)
	})
	if err == nil && s.Damaged() {
		return fmt.Errorf("%s is damaged", cmd.Path)
	}
	return err
}

func printSegmentFacts(c *console, s *inspect.Segment) {
	kind, size := "Segment", byteSize(s.Bytes)
	if s.Druid {
		kind = "Druid segment"
	}
	if s.ZippedBytes > 0 {
		size += fmt.Sprintf(" (%s zipped)", byteSize(s.ZippedBytes))
	}
	c.printf("%s %s: %s, %s", kind, label(s.Path), counted(s.Rows, "row"), size)
	facts := [][]string{{"span", spanText(s.Span)}, {"partition", partitionText(s.Partition)}, {"rollup", oneLine(rollupText(s.Rollup, !s.RolledUp))}}
	if len(s.SortedBy) > 0 {
		facts = append(facts, []string{"sorted by", oneLine(strings.Join(s.SortedBy, ", "))})
	}
	c.printTable(facts)
}

func shareText(part, whole int64) string { return percent(float64(part) / float64(max(whole, 1))) }

func printSizes(c *console, s *inspect.Segment) {
	most, rest := int64(0), s.Bytes
	for _, col := range s.Columns {
		most, rest = max(most, col.Bytes), rest-col.Bytes
	}
	size := func(bytes int64) []string {
		return []string{byteSize(bytes), shareText(bytes, s.Bytes), sizeBar(bytes, max(most, rest))}
	}
	rows := [][]string{{"COLUMN", "ROLE", "TYPE", "ENCODING", "SIZE", "", ""}}
	for _, col := range s.Columns {
		kind := oneLine(cmp.Or(col.DruidType, col.Type.String()))
		rows = append(rows, append([]string{label(col.Name), label(col.Role), kind, oneLine(col.Encoding)}, size(col.Bytes)...))
	}
	printListing(c, append(rows, append([]string{"(overhead)", "", "", ""}, size(rest)...)), 4, 5)
}

func printValues(c *console, s *inspect.Segment) {
	or := func(n int64, text string) string {
		if n == 0 {
			return "-"
		}
		return text
	}
	rows := [][]string{{"COLUMN", "DISTINCT", "NULLS", "BITMAPS", "VALUES"}}
	for _, col := range s.Columns {
		if col.Values != nil && col.Type.Kind != column.Sketch && col.Name != column.TimeName {
			rows = append(rows, []string{
				label(col.Name), or(int64(col.Cardinality), digits(col.Cardinality)), digits(col.Nulls),
				or(col.BitmapBytes, byteSize(col.BitmapBytes)), valuesText(col.Values, s.Rows),
			})
		}
	}
	printListing(c, rows, 1, 2, 3)
}

// valuesText names the commonest values, as many as fit a line.
func valuesText(v *inspect.Values, rows int64) string {
	const room = 60
	var parts, top []string
	if v.Min != "" {
		parts = append(parts, v.Min+" to "+v.Max)
		if len(v.Top) == 0 || v.Top[0].Count == 1 {
			return parts[0]
		}
	}
	for _, t := range v.Top {
		text := label(gridWidth.Truncate(t.Value, room/2, "…")) + " " + shareText(t.Count, rows)
		if len(top) > 0 && len(strings.Join(top, ", "))+len(text) > room {
			break
		}
		top = append(top, text)
	}
	if len(top) < v.Cardinality {
		top = append(top, "…")
	}
	if top != nil {
		parts = append(parts, strings.Join(top, ", "))
	}
	if v.Lists > 0 {
		parts = append(parts, "lists in "+counted(v.Lists, "row"))
	}
	return strings.Join(parts, "; ")
}

func printSketchColumns(c *console, s *inspect.Segment) {
	spread := func(name, what string, s inspect.Spread, note string) []string {
		return []string{name, what, digits(s.Min), digits(s.Median), digits(s.P90), digits(s.P99), digits(s.Max), note}
	}
	rows := [][]string{{"SKETCH", "EACH ROW", "MIN", "MEDIAN", "P90", "P99", "MAX", ""}}
	for _, col := range s.Columns {
		if col.Values == nil || col.Sketches == nil {
			continue
		}
		counts, modes := col.Sketches.Modes, slices.Sorted(maps.Keys(col.Sketches.Modes))
		slices.SortStableFunc(modes, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
		for i, mode := range modes {
			modes[i] = digits(counts[mode]) + " " + mode
		}
		rows = append(rows,
			spread(label(col.Name), countedBy(col.Type.Sketch.Family)+"s", col.Sketches.Estimates, sketchText(col.Type.Sketch)),
			spread("", "bytes", col.Sketches.Bytes, "rows: "+strings.Join(modes, ", ")))
	}
	printListing(c, rows, 2, 3, 4, 5, 6)
}

func printUnread(c *console, s *inspect.Segment) {
	rows := [][]string{{"NOT READ", ""}}
	for _, col := range s.Columns {
		if col.Unsupported != "" {
			rows = append(rows, []string{label(col.Name), "not supported: " + oneLine(col.Unsupported)})
		} else if col.Damage != "" {
			rows = append(rows, []string{label(col.Name), oneLine(col.Damage)})
		}
	}
	printListing(c, rows)
}

func (cmd *inspectCommand) showLayout(c *console) error {
	extents, err := inspect.ReadLayout(cmd.Path)
	if err != nil {
		return err
	}
	rows, size, damaged := [][]string{{"OFFSET", "BYTES", "COLUMN", "SECTION", "ITEMS", "ENCODING", ""}}, int64(0), 0
	for _, e := range extents {
		row := []string{fmt.Sprint(e.Offset), fmt.Sprint(e.Length), "", e.Section, "", e.Encoding, ""}
		if e.Column != "" {
			row[2] = label(e.Column)
		}
		if e.Encoding != "" {
			row[4] = digits(e.Items)
		}
		if e.Damage != "" {
			row[6], damaged = "DAMAGED: "+e.Damage, damaged+1
		}
		rows, size = append(rows, row), size+e.Length
	}
	err = show(c, cmd.JSON, extents, func() {
		c.printf("Segment %s: %s", label(cmd.Path), counted(size, "byte"))
		printListing(c, rows, 0, 1, 4)
	})
	if err == nil && damaged > 0 {
		return fmt.Errorf("%s is damaged in %s", cmd.Path, counted(damaged, "part"))
	}
	return err
}
