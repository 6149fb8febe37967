package main

import (
	"fmt"
	"strings"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
)

type uniquesCommand struct {
	analysisArgs
	periodFlags
	Window int `placeholder:"N" help:"Also count the ids of the last N periods."`
}

func (uniquesCommand) Help() string {
	return `An HLL or hyperUnique column serves too, but cannot tell new ids from returning ones.

Examples:

	segtool uniques data --table views --ids viewers --period day --window 7
	segtool uniques data --table views --ids viewers --period week --format csv`
}

func (cmd *uniquesCommand) Run(c *console) error {
	question := request.Uniques{Scope: cmd.scope(), Period: cmd.Period, Window: cmd.Window, Since: cmd.Since}
	return analyse(c, cmd.analysisArgs, question.Run, cmd.draw, tabulateUniques)
}

func (cmd *uniquesCommand) draw(d *drawing, t *analysis.Trend) {
	if len(t.Points) == 0 {
		d.printf(noPeriods)
		return
	}
	header, key, most := []string{"PERIOD", "IDS"}, "", 0.0
	if t.Points[0].New != nil {
		header, key = append(header, "NEW", "RETURNING"), "█ returning ░ new"
	}
	if cmd.Window > 0 {
		header = append(header, fmt.Sprintf("LAST %d ", cmd.Window))
	}
	for _, p := range t.Points {
		most = max(most, p.IDs.Value)
	}
	rows, layout := [][]string{append(header, "CUMULATIVE", key)}, periodLayout(t.Points[0].Period)
	for _, p := range t.Points {
		row, length, fresh := []string{p.Start.Format(layout) + d.mark(p.Partial), d.count(p.IDs)}, barLength(p.IDs.Value, most), 0
		if p.New != nil {
			row, fresh = append(row, d.count(*p.New), d.count(*p.Returning)), min(barLength(p.New.Value, most), length)
		}
		if p.Window != nil {
			row = append(row, d.count(*p.Window)+d.mark(p.PartialWindow))
		}
		rows = append(rows, append(row, d.count(p.Cumulative), strings.Repeat("█", length-fresh)+strings.Repeat("░", fresh)))
	}
	d.printGrid(rows, true)
}

func tabulateUniques(s *sheet, t *analysis.Trend) {
	s.header("start", "end", "partial", "ids#", "new#", "returning#", "window#", "window_partial", "cumulative#")
	for _, p := range t.Points {
		s.row(p.Start, p.End, p.Partial, p.IDs, p.New, p.Returning, p.Window, p.PartialWindow, p.Cumulative)
	}
}
