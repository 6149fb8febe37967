package main

import (
	"fmt"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
)

// periodFlags are what retention and uniques share.
type periodFlags struct {
	Period string `required:"" placeholder:"PERIOD" help:"day, week, month and so on, or a period such as PT6H."`
	Since  string `placeholder:"TIME" help:"Look no further back than this. The default is all history."`
}

type retentionCommand struct {
	analysisArgs
	periodFlags
	Entry   string `placeholder:"CONDITION" help:"Only these rows put an id in a cohort."`
	Return  string `placeholder:"CONDITION" help:"Only these rows count as coming back."`
	Measure string `enum:"share,count" default:"share" help:"What a table shows: share or count."`
	Columns uint   `default:"12" placeholder:"N" help:"How many later periods a table shows. The default is 12."`
}

func (retentionCommand) Help() string {
	return `A cohort is the ids that were first seen in a period. Each column is so many periods later.

Examples:

	segtool retention data --table views --ids viewers --period week
	segtool retention data --table views --ids viewers --period day --interval 2024-01-08/P7D --entry "show = 'Tides'"`
}

func (cmd *retentionCommand) Run(c *console) error {
	question := request.Retention{Scope: cmd.scope(), Period: cmd.Period, Since: cmd.Since, Entry: cmd.Entry, Return: cmd.Return}
	return analyse(c, cmd.analysisArgs, question.Run, cmd.draw, tabulateRetention)
}

const noPeriods = "The table has no rows in that time."

func (cmd *retentionCommand) draw(d *drawing, t *analysis.Triangle) {
	if len(t.Cohorts) == 0 {
		d.printf(noPeriods)
		return
	}
	// All of a cohort is in its own period, unless coming back takes other rows.
	first, end := 1, int(min(cmd.Columns, uint(len(t.Cohorts)-1)))+1
	if cmd.Return != "" && cmd.Return != cmd.Entry {
		first = 0
	}
	shown := func(c analysis.Cohort) []analysis.Return { return c.Returns[first:min(end, len(c.Returns))] }
	rows, darkest, layout := [][]string{{"FIRST SEEN ", "IDS"}}, 0.0, periodLayout(t.Cohorts[0].Period)
	for later := first; later < end; later++ {
		rows[0] = append(rows[0], fmt.Sprintf("+%d    ", later))
	}
	for _, cohort := range t.Cohorts {
		for _, back := range shown(cohort) {
			if !back.Share.Few && back.Share.Value > darkest {
				darkest = back.Share.Value
			}
		}
	}
	for _, cohort := range t.Cohorts {
		row := []string{cohort.Start.Format(layout) + d.mark(cohort.Partial), d.count(cohort.Size)}
		for _, back := range shown(cohort) {
			row = append(row, cmd.cell(d, back)+d.mark(back.Partial)+" "+shade(back.Share.Value, darkest))
		}
		rows = append(rows, row)
	}
	d.printf("How much of each cohort came back, so many periods later:\n")
	d.printGrid(rows, false)
	if end < len(t.Cohorts) {
		d.printf("\n--columns %d shows every later period.", len(t.Cohorts)-1)
	}
}

func (cmd *retentionCommand) cell(d *drawing, back analysis.Return) string {
	if cmd.Measure == "count" {
		return d.count(back.IDs)
	}
	return d.share(back.Share)
}

func tabulateRetention(s *sheet, t *analysis.Triangle) {
	s.header("cohort", "cohort_partial", "size#", "later", "partial", "ids#", "share#")
	for _, cohort := range t.Cohorts {
		for later, back := range cohort.Returns {
			s.row(cohort.Start, cohort.Partial, cohort.Size, later, back.Partial, back.IDs, back.Share)
		}
	}
}
