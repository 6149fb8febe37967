package main

import (
	"errors"
	"strings"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
)

type overlapCommand struct {
	analysisArgs
	By      string    `xor:"sets" required:"" placeholder:"DIMENSION" help:"Compare this dimension's values."`
	Set     []setFlag `xor:"sets" required:"" sep:"none" placeholder:"NAME=CONDITION" help:"Compare named conditions in SQL. Repeat it for each."`
	Top     int       `placeholder:"N" help:"Take the N values with the most ids. The default is 10."`
	Value   []string  `sep:"none" placeholder:"VALUE" help:"Take this value, in place of the largest. Repeat it for each."`
	Measure string    `enum:"count,share,jaccard" default:"count" help:"What a table shows: count, share (of the row's ids) or jaccard."`
}

type setFlag request.Set

func (f *setFlag) UnmarshalText(text []byte) error {
	name, condition, _ := strings.Cut(string(text), "=")
	if *f = (setFlag{name, condition}); name == "" || strings.TrimSpace(condition) == "" {
		return errors.New("a set is NAME=CONDITION")
	}
	return nil
}

func (overlapCommand) Help() string {
	return `Examples:

	segtool overlap data --table views --ids viewers --by show --measure share
	segtool overlap data --table views --ids viewers --set "drama=show IN ('Tides', 'Embers')" --set "irish=country = 'ie'"`
}

func (cmd *overlapCommand) Run(c *console) error {
	question := request.Overlap{Scope: cmd.scope(), By: cmd.By, Top: cmd.Top, Values: cmd.Value}
	for _, set := range cmd.Set {
		question.Sets = append(question.Sets, request.Set(set))
	}
	return analyse(c, cmd.analysisArgs, question.Run, cmd.draw, tabulateOverlap)
}

func (cmd *overlapCommand) draw(d *drawing, m *analysis.Matrix) {
	if len(m.Names) == 0 {
		d.printf("No row has a value of %s.", label(cmd.By))
		return
	}
	measure, format, title := func(p analysis.Pair) analysis.Figure { return p.Shared }, d.count, "Ids in both the row and the column"
	switch cmd.Measure {
	case "share":
		measure, format, title = func(p analysis.Pair) analysis.Figure { return p.Share }, d.share, "Share of each row's ids that are also in the column"
	case "jaccard":
		measure, format, title = func(p analysis.Pair) analysis.Figure { return p.Jaccard }, d.share, "Ids in both the row and the column, as a share of those in either"
	}
	rows, darkest := [][]string{{"", "IDS"}}, 0.0
	for a, name := range m.Names {
		rows[0] = append(rows[0], heading(name))
		for b, pair := range m.Cells[a] {
			if value := measure(pair).Value; a != b && value > darkest {
				darkest = value
			}
		}
	}
	for a, name := range m.Names {
		row := []string{heading(name), d.count(m.Cells[a][a].Shared)}
		for b, pair := range m.Cells[a] {
			if a == b {
				row = append(row, "·")
			} else {
				row = append(row, format(measure(pair))+" "+shade(measure(pair).Value, darkest))
			}
		}
		rows = append(rows, row)
	}
	d.printf("%s:\n", title)
	d.printGrid(rows, false)
	if m.More {
		d.printf("\n%s has more values than these. --top or --value chooses others.", label(cmd.By))
	}
}

func tabulateOverlap(s *sheet, m *analysis.Matrix) {
	s.header("set", "other", "shared#", "share#", "jaccard#")
	for a, row := range m.Cells {
		for b, pair := range row {
			s.row(m.Names[a], m.Names[b], pair.Shared, pair.Share, pair.Jaccard)
		}
	}
}
