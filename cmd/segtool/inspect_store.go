package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/inspect"
	"github.com/ogham/ogham/query"
)

// A table takes about a screen: so many periods, and no more segments than these unless asked.
const (
	shownPeriods  = 36
	shownSegments = 12
)

type storeSummary struct {
	Tables []tableSummary `json:"tables"`
}

type tableSummary struct {
	Name        string            `json:"name"`
	Rows        int64             `json:"rows"`
	Events      int64             `json:"events,omitzero"`
	Bytes       int64             `json:"bytes"`
	Span        query.Interval    `json:"span"`
	Partition   query.Granularity `json:"partition"`
	Rollup      query.Granularity `json:"rollup"`
	RolledUp    bool              `json:"rolledUp"`
	Hashing     column.Hashing    `json:"hashing"`
	Columns     []columnSummary   `json:"columns"`
	Timeline    []inspect.Period  `json:"timeline"`
	Segments    []segmentSummary  `json:"segments"`
	Checkpoints map[string]string `json:"checkpoints,omitempty"`
}

type segmentSummary struct {
	Path      string            `json:"path"`
	Rows      int64             `json:"rows"`
	Events    int64             `json:"events,omitzero"`
	Bytes     int64             `json:"bytes"`
	Span      query.Interval    `json:"span"`
	Partition query.Interval    `json:"partition"`
	Rollup    query.Granularity `json:"rollup"`
	RolledUp  bool              `json:"rolledUp"`
}

type columnSummary struct {
	column.Field
	Role string `json:"role"`
}

func (cmd *inspectCommand) showStore(c *console) error {
	summary := storeSummary{Tables: []tableSummary{}}
	err := storeArg{cmd.Path}.read(func(store *ogham.Store) error {
		names, err := store.Tables()
		if cmd.Table != "" {
			names = []string{cmd.Table}
		}
		for _, name := range names {
			table, err := store.Inspect(c.ctx, name)
			if err == nil {
				err = summary.add(table)
			}
			if err != nil {
				return err
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return show(c, cmd.JSON, summary, func() {
		if len(summary.Tables) == 0 {
			c.printf("The store has no tables.")
		}
		for i, t := range summary.Tables {
			if i > 0 {
				c.printf("")
			}
			t.print(c)
			t.printTimeline(c)
			t.printSegments(c, cmd.Segments)
		}
	})
}

func (s *storeSummary) add(t *ogham.TableInfo) error {
	partition, err := t.Schema.Partitions()
	summary := tableSummary{
		Name: t.Name, Rows: t.Rows, Events: t.Events, Bytes: t.Bytes, Span: t.Span, Checkpoints: t.Checkpoints,
		Partition: partition, Rollup: t.Schema.Rollup, RolledUp: !t.Schema.KeepRows, Hashing: t.Schema.Hashing,
		Timeline: inspect.Timeline(t.Segments, shownPeriods), Segments: []segmentSummary{},
	}
	aggregators := map[string]string{}
	for _, metric := range t.Schema.Metrics {
		aggregators[metric.Name()] = metric.Op
	}
	for _, f := range t.Columns {
		summary.Columns = append(summary.Columns, columnSummary{f, inspect.Role(f.Name, aggregators[f.Name])})
	}
	for _, s := range t.Segments {
		summary.Segments = append(summary.Segments, segmentSummary{s.Path, s.Rows, s.Events, s.Bytes, s.Span, s.Partition, s.Rollup, !s.KeepRows})
	}
	s.Tables = append(s.Tables, summary)
	return err
}

func (t tableSummary) print(c *console) {
	c.printf("Table %s: %s in %s, %s", label(t.Name), counted(t.Rows, "row"), counted(len(t.Segments), "segment"), byteSize(t.Bytes))
	facts := [][]string{{"span", spanText(t.Span)}, {"partition", t.Partition.String()}, {"rollup", rollupText(t.Rollup, !t.RolledUp)}}
	if t.Events > 0 {
		facts = append(facts, []string{"events", fmt.Sprintf("%s: %s to a row, %.1f bytes each", digits(t.Events), ratioText(t.Events, t.Rows), float64(t.Bytes)/float64(t.Events))})
	}
	for _, source := range slices.Sorted(maps.Keys(t.Checkpoints)) {
		facts = append(facts, []string{"checkpoint", label(source) + "=" + label(t.Checkpoints[source])})
	}
	c.printTable(facts)
	rows := [][]string{{"COLUMN", "ROLE", "TYPE"}}
	for _, col := range t.Columns {
		rows = append(rows, []string{label(col.Name), label(col.Role), strings.TrimSuffix(col.Type.String()+", "+sketchText(col.Type.Sketch), ", ")})
	}
	printListing(c, rows)
}

func ratioText(events, rows int64) string {
	if events == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", float64(events)/float64(rows))
}

func (t tableSummary) printTimeline(c *console) {
	var most int64
	for _, p := range t.Timeline {
		most = max(most, p.Rows)
	}
	rows := [][]string{{"PERIOD", "SEGMENTS", "SIZE", "EVENTS/ROW", "ROWS", ""}}
	for i, p := range t.Timeline {
		if i > 0 && t.Timeline[i-1].Interval.End < p.Interval.Start {
			rows = append(rows, []string{"(gap)", "", "", "", "", ""})
		}
		rows = append(rows, []string{intervalText(p.Interval), digits(p.Segments), byteSize(p.Bytes), ratioText(p.Events, p.Rows), digits(p.Rows), sizeBar(p.Rows, most)})
	}
	printListing(c, rows, 1, 2, 3, 4)
}

func (t tableSummary) printSegments(c *console, all bool) {
	if len(t.Segments) > shownSegments && !all {
		c.printf("\n  --segments lists its %s.", counted(len(t.Segments), "segment"))
		return
	}
	rows := [][]string{{"SEGMENT", "PARTITION", "ROWS", "SIZE", "ROLLUP"}}
	for _, s := range t.Segments {
		rows = append(rows, []string{label(s.Path), partitionText(s.Partition), digits(s.Rows), byteSize(s.Bytes), rollupText(s.Rollup, !s.RolledUp)})
	}
	printListing(c, rows, 2, 3)
}
