package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/analysis/request"
)

type abtestCommand struct {
	analysisArgs
	By      string  `required:"" placeholder:"DIMENSION" help:"The dimension whose values are the arms."`
	Control string  `placeholder:"VALUE" help:"The arm to compare with. The default is \"control\", or else the first."`
	Value   int     `placeholder:"N" help:"Which of the tuple's values to test, from 1."`
	Exposed string  `placeholder:"COLUMN" help:"A Theta column of everyone in the arm. Those without a value count as zero."`
	Cap     float64 `placeholder:"X" help:"Bring each user's sum within X of zero, to tame outliers."`
}

func (abtestCommand) Help() string {
	return `--ids names a tuple column. It holds only the users who have a value, such as those who bought. Without --exposed the mean is over them alone.

Examples:

	segtool abtest data --table orders --ids spend --by variant --exposed visitors
	segtool abtest data --table orders --ids spend --by variant --control old --format json`
}

func (cmd *abtestCommand) Run(c *console) error {
	question := request.ABTest{Scope: cmd.scope(), By: cmd.By, Control: cmd.Control, Value: cmd.Value, Exposed: cmd.Exposed, Cap: cmd.Cap}
	return analyse(c, cmd.analysisArgs, question.Run, cmd.draw, tabulateExperiment)
}

// decimal keeps four significant digits, or all the whole ones.
func decimal(x float64) string {
	if size := math.Abs(x); size >= 1000 && size < 1e15 {
		return wholeNumber(x)
	}
	return fmt.Sprintf("%.4g", x)
}

func signedPercent(x float64) string { return fmt.Sprintf("%+.1f%%", 100*x) }

func (cmd *abtestCommand) draw(d *drawing, e *analysis.Experiment) {
	rows, most := [][]string{{"ARM", "USERS", "MEAN", "LIFT (95% INTERVAL)", "P", "IN BOTH", ""}}, 0.0
	for _, arm := range e.Arms {
		if arm.Mean.Value > most {
			most = arm.Mean.Value
		}
	}
	var notes []string
	for _, arm := range e.Arms {
		row := []string{heading(arm.Name), d.count(arm.Users), d.inferred(arm.Mean, decimal, d.bounds), "control", "", "", strings.Repeat("█", barLength(arm.Mean.Value, most))}
		if v := arm.Versus; v != nil {
			row[3], row[4], row[5] = d.inferred(v.Lift, signedPercent, true), pValue(v.P), d.count(v.InBoth)
			if v.InBoth.Value > 0 {
				notes = append(notes, fmt.Sprintf("%s shares users with the control, and the test assumes that it does not.", label(arm.Name)))
			}
		}
		if arm.Outliers {
			notes = append(notes, fmt.Sprintf("A handful of users make up most of the variance of %s, so the test is rough. --cap limits their weight.", label(arm.Name)))
		}
		if arm.Unexposed != nil && arm.Unexposed.Value > 0 {
			notes = append(notes, fmt.Sprintf("Left out of %s, for having a value but not being in %s: %s.", label(arm.Name), label(cmd.Exposed), d.count(*arm.Unexposed)))
		}
		rows = append(rows, row)
	}
	if cmd.Exposed == "" {
		d.printf("Mean of %s over only the users who have a value in it. --exposed counts the rest as zero:\n", label(cmd.IDs))
	} else {
		d.printf("Mean of %s over everyone in %s, with zero for those who have no value:\n", label(cmd.IDs), label(cmd.Exposed))
	}
	d.printGrid(rows, true)
	if notes != nil {
		d.printf("\n%s", strings.Join(notes, "\n"))
	}
}

// inferred shows a figure that has bounds however exact the sketches are, and so is no "estimate".
func (d *drawing) inferred(f analysis.Figure, format func(float64) string, bounds bool) string {
	own := drawing{bounds: bounds}
	text := own.figure(f, format)
	d.anyFew = d.anyFew || own.anyFew
	return text
}

func pValue(p *float64) string {
	switch {
	case p == nil:
		return "-"
	case *p < 0.0001:
		return "<0.0001"
	}
	return fmt.Sprintf("%.4f", *p)
}

func tabulateExperiment(s *sheet, e *analysis.Experiment) {
	s.header("arm", "mean_over", "users#", "mean#", "outliers", "unexposed#", "difference#", "lift#", "in_both#", "p")
	for _, arm := range e.Arms {
		var difference, lift, inBoth *analysis.Figure
		var p any
		if v := arm.Versus; v != nil {
			if difference, lift, inBoth = &v.Difference, &v.Lift, &v.InBoth; v.P != nil {
				p = *v.P
			}
		}
		s.row(arm.Name, e.MeanOver, arm.Users, arm.Mean, arm.Outliers, arm.Unexposed, difference, lift, inBoth, p)
	}
}
