package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/ogham/ogham/inspect"
)

const maxSketchBytes = 256 << 20

type sketchCommand struct {
	Sketch string `arg:"" name:"base64-or-file" help:"A sketch in base64, or a file that holds its bytes or its base64. - is standard input."`
	JSON   bool   `name:"json" help:"Print JSON."`
}

func (sketchCommand) Help() string {
	return `Recognises Theta, tuple, HLL, quantiles and hyperUnique sketches.

Examples:

	segtool sketch AQMDAAA6zJMV+X3LvYahBQ==
	segtool sketch viewers.sk --json`
}

func (cmd *sketchCommand) Run(c *console) error {
	s, err := cmd.read(c)
	if err != nil {
		return err
	}
	return show(c, cmd.JSON, s, func() {
		printSketchFacts(c, s)
		printSketchFigures(c, s)
	})
}

func (cmd *sketchCommand) read(c *console) (*inspect.Sketch, error) {
	info, err := os.Stat(cmd.Sketch)
	if err != nil && !errors.Is(err, os.ErrPermission) && cmd.Sketch != "-" {
		s, err := inspect.ReadSketch([]byte(cmd.Sketch))
		if err != nil {
			return nil, fmt.Errorf("%.40q is neither a file nor a sketch in base64: %w", cmd.Sketch, err)
		}
		return s, nil
	}
	tooLong := fmt.Errorf("a sketch may have at most %d MiB", maxSketchBytes>>20)
	if err == nil && info.Size() > maxSketchBytes {
		return nil, tooLong
	}
	name, data, err := c.readDocument(cmd.Sketch, maxSketchBytes)
	if err != nil {
		return nil, err
	} else if len(data) > maxSketchBytes {
		return nil, tooLong
	}
	s, err := inspect.ReadSketch(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

var familyTitles = map[string]string{"theta": "Theta", "tuple": "Tuple", "hll": "HLL", "quantiles": "Quantiles", "hyperunique": "hyperUnique"}

// countedBy returns what a family's estimate counts.
func countedBy(family string) string {
	if family == "quantiles" {
		return "value"
	}
	return "id"
}

func countText(x float64) string {
	if x >= 1<<62 {
		return fmt.Sprintf("%.6g", x)
	}
	return wholeNumber(x)
}

func printSketchFacts(c *console, s *inspect.Sketch) {
	count := countText(s.Estimate) + " " + countedBy(s.Family)
	if !strings.HasPrefix(count, "1 ") {
		count += "s"
	}
	if s.Mode != "exact" && s.Mode != "empty" && s.K == 0 {
		count = "about " + count
	}
	c.printf("%s sketch of %s, in %s", familyTitles[s.Family], count, counted(s.Bytes, "byte"))
	facts := [][]string{{"mode", s.Mode}}
	add := func(has bool, name, format string, value any) {
		if has {
			facts = append(facts, []string{name, fmt.Sprintf(format, value)})
		}
	}
	add(s.K == 0, "estimate", "%s", strconv.FormatFloat(s.Estimate, 'f', -1, 64))
	add(s.Theta > 0, "retained", "%s", digits(s.Retained))
	add(s.Theta > 0, "theta", "%.6g", s.Theta)
	add(s.Width > 0, "values a key", "%d", s.Width)
	add(s.LgK > 0, "lgK", "%d", s.LgK)
	add(s.LgK > 0, "format", "%s", s.Format)
	add(s.K > 0, "k", "%d", s.K)
	add(s.RankError > 0, "rank error", "%.2f%%, at 99%% confidence", 100*s.RankError)
	c.printTable(facts)
}

func printSketchFigures(c *console, s *inspect.Sketch) {
	number := func(r inspect.Real) string { return fmt.Sprintf("%.10g", r) }
	rows := [][]string{{"CONFIDENCE", "AT LEAST", "AT MOST"}}
	for _, b := range s.Bounds {
		rows = append(rows, []string{[]string{"68%", "95%", "99.7%"}[b.Deviations-1], countText(b.Lower), countText(b.Upper)})
	}
	printListing(c, rows, 1, 2)
	rows = [][]string{{"VALUE", "SUM", "MEAN", "VARIANCE"}}
	for i, v := range s.Values {
		rows = append(rows, []string{digits(i + 1), number(v.Sum), number(v.Mean), number(v.Variance)})
	}
	printListing(c, rows, 1, 2, 3)
	rows = [][]string{{"QUANTILE", "VALUE", "AT LEAST", "AT MOST"}}
	for _, q := range s.Quantiles {
		name, extreme := map[float64]string{0: "min", 1: "max"}[q.Fraction]
		if !extreme {
			name = percent(q.Fraction)
		}
		rows = append(rows, []string{name, number(q.Value), number(q.Lower), number(q.Upper)})
	}
	printListing(c, rows, 1, 2, 3)
}
