package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

type inspectCommand struct {
	Path string `arg:"" name:"store-or-segment" help:"A store's directory, or a segment file."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (inspectCommand) Help() string {
	return `Examples:

	segtool inspect data
	segtool inspect data --json`
}

type storeSummary struct {
	Tables []tableSummary `json:"tables"`
}

type tableSummary struct {
	Name        string            `json:"name"`
	Rows        int64             `json:"rows"`
	Events      int64             `json:"events"`
	Bytes       int64             `json:"bytes"`
	Span        string            `json:"span"`
	Partition   string            `json:"partition"`
	Rollup      string            `json:"rollup"`
	Columns     []columnSummary   `json:"columns"`
	Segments    []segmentSummary  `json:"segments"`
	Checkpoints map[string]string `json:"checkpoints,omitempty"`
}

type segmentSummary struct {
	Path      string          `json:"path"`
	Rows      int64           `json:"rows"`
	Bytes     int64           `json:"bytes"`
	Span      string          `json:"span"`
	Partition string          `json:"partition"`
	Rollup    string          `json:"rollup"`
	Columns   []columnSummary `json:"columns,omitempty"`
}

type columnSummary struct {
	Name string      `json:"name"`
	Type column.Type `json:"type"`
	// Role is time, dimension, or a metric's aggregator.
	Role  string `json:"role"`
	Bytes int64  `json:"bytes,omitzero"`
}

func (cmd *inspectCommand) Run(c *console) error {
	info, err := os.Stat(cmd.Path)
	if err != nil {
		return err
	}
	var summary interface{ print(*console) }
	if info.IsDir() {
		summary, err = summarizeStore(c, cmd.Path)
	} else {
		summary, err = summarizeSegment(cmd.Path)
	}
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.printJSON(summary)
	}
	summary.print(c)
	return nil
}

func summarizeStore(c *console, path string) (summary storeSummary, err error) {
	summary.Tables = []tableSummary{}
	err = storeArg{path}.read(func(store *ogham.Store) error {
		names, err := store.Tables()
		for _, name := range names {
			table, err := store.Inspect(c.ctx, name)
			if err != nil {
				return err
			}
			summary.Tables = append(summary.Tables, summarizeTable(table))
		}
		return err
	})
	return summary, err
}

func summarizeTable(t *ogham.TableInfo) tableSummary {
	summary := tableSummary{
		Name: t.Name, Rows: t.Rows, Events: t.Events, Bytes: t.Bytes, Span: intervalText(t.Span), Checkpoints: t.Checkpoints,
		Partition: t.Schema.Partition.String(), Rollup: rollupText(t.Schema.Rollup, t.Schema.KeepRows), Segments: []segmentSummary{},
	}
	aggregators := map[string]string{}
	for _, metric := range t.Schema.Metrics {
		aggregators[metric.Name()] = metric.Op
	}
	summary.Columns = summarizeColumns(t.Columns, aggregators)
	for _, s := range t.Segments {
		summary.Segments = append(summary.Segments, segmentSummary{
			Path: s.Path, Rows: s.Rows, Bytes: s.Bytes,
			Span: intervalText(s.Span), Partition: intervalText(s.Partition), Rollup: rollupText(s.Rollup, s.KeepRows),
		})
	}
	return summary
}

func summarizeSegment(path string) (segmentSummary, error) {
	s, err := segment.Open(vfs.OS, path)
	if err != nil {
		return segmentSummary{}, err
	}
	defer s.Release()
	meta := s.Meta()
	columns := summarizeColumns(s.Fields(), meta.Aggregators)
	for i := range columns {
		columns[i].Bytes = s.Column(columns[i].Name).Bytes()
	}
	return segmentSummary{
		Path: path, Rows: int64(s.Rows()), Bytes: s.Size(), Columns: columns,
		Span: intervalText(s.Span()), Partition: intervalText(meta.Partition), Rollup: rollupText(meta.Rollup, !meta.RolledUp),
	}, nil
}

func summarizeColumns(fields []column.Field, aggregators map[string]string) (columns []columnSummary) {
	for _, field := range fields {
		role := cmp.Or(aggregators[field.Name], "dimension")
		if field.Name == column.TimeName {
			role = "time"
		}
		columns = append(columns, columnSummary{Name: field.Name, Type: field.Type, Role: role})
	}
	return columns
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

func (s storeSummary) print(c *console) {
	if len(s.Tables) == 0 {
		c.printf("The store has no tables.")
	}
	for i, t := range s.Tables {
		if i > 0 {
			c.printf("")
		}
		t.print(c)
	}
}

func (t tableSummary) print(c *console) {
	c.printf("Table %s: %s in %s, %s", label(t.Name), counted(t.Rows, "row"), counted(len(t.Segments), "segment"), byteSize(t.Bytes))
	facts := [][]string{{"events", digits(t.Events)}, {"span", t.Span}, {"partition", t.Partition}, {"rollup", t.Rollup}}
	for _, source := range slices.Sorted(maps.Keys(t.Checkpoints)) {
		facts = append(facts, []string{"checkpoint", label(source) + "=" + label(t.Checkpoints[source])})
	}
	c.printTable(facts)
	printColumns(c, t.Columns, false)
	if len(t.Segments) == 0 {
		return
	}
	rows := [][]string{{"SEGMENT", "PARTITION", "ROWS", "SIZE"}}
	for _, s := range t.Segments {
		rows = append(rows, []string{filepath.Base(s.Path), s.Partition, digits(s.Rows), byteSize(s.Bytes)})
	}
	c.printf("")
	c.printTable(rows)
}

func (s segmentSummary) print(c *console) {
	c.printf("Segment %s: %s, %s", label(s.Path), counted(s.Rows, "row"), byteSize(s.Bytes))
	c.printTable([][]string{{"span", s.Span}, {"partition", s.Partition}, {"rollup", s.Rollup}})
	printColumns(c, s.Columns, true)
}

func printColumns(c *console, columns []columnSummary, sized bool) {
	rows := [][]string{{"COLUMN", "ROLE", "TYPE"}}
	if sized {
		rows[0] = append(rows[0], "SIZE")
	}
	for _, col := range columns {
		row := []string{label(col.Name), label(col.Role), typeText(col.Type)}
		if sized {
			row = append(row, byteSize(col.Bytes))
		}
		rows = append(rows, row)
	}
	c.printf("")
	c.printTable(rows)
}

func typeText(t column.Type) string {
	text := t.String()
	if t.Sketch.Size > 0 {
		text += fmt.Sprintf(", size %d", t.Sketch.Size)
	}
	if t.Sketch.Hashing != column.HashUnknown {
		text += fmt.Sprintf(", %s hashing", t.Sketch.Hashing)
	}
	return text
}
