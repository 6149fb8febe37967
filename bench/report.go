package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

var titles = map[string]string{oghamName: "Ogham", druidName: "Druid", clickHouseName: "ClickHouse", duckDBName: "DuckDB"}

// figure writes a measurement to about three digits, and nothing for one that was not taken.
func figure(x float64) string {
	if x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', min(max(2-int(math.Floor(math.Log10(x))), 0), 2), 64)
}

func times(x float64) string {
	if text := figure(x); text != "" {
		return text + "×"
	}
	return ""
}

// grid is a Markdown table whose first row is its header, and whose columns after the first hold numbers.
type grid [][]string

func (g grid) write(out io.Writer, heading string) error {
	text := "\n### " + heading + "\n\n"
	for i, row := range g {
		text += "| " + strings.Join(row, " | ") + " |\n"
		if i == 0 {
			text += "| --- |" + strings.Repeat(" --: |", len(row)-1) + "\n"
		}
	}
	_, err := io.WriteString(out, text)
	return err
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

// databases returns Ogham, and then the peers that ran other than the library.
func (r *results) databases() []string {
	return slices.DeleteFunc(append([]string{oghamName}, r.peerNames...), func(name string) bool { return name == libraryName })
}

func (r *results) fastestPeer(q question) (millis float64) {
	for i, name := range r.databases()[1:] {
		if took := r.timeOf(name, q).Millis; i == 0 || took < millis {
			millis = took
		}
	}
	return millis
}

func (r *results) write(out io.Writer) error {
	_, err := fmt.Fprintf(out, "%d events, seed %d, skew %g; %d cores, %s/%s, %s.\n",
		r.generator.events, r.generator.seed, r.generator.skew, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if err == nil {
		err = r.queryGrid().write(out, "Queries, in milliseconds")
	}
	if err == nil {
		err = r.loadGrid(func(l loaded) float64 { return l.Seconds }).write(out, "Ingestion, in seconds")
	}
	if err == nil {
		err = r.loadGrid(func(l loaded) float64 { return float64(l.Bytes) / 1e6 }).write(out, "Size, in MB")
	}
	if err == nil && r.of[libraryName] != nil {
		err = r.libraryGrid().write(out, "Against the library on one core, in milliseconds")
	}
	return err
}

func (r *results) header(first string, last ...string) grid {
	row := []string{first}
	for _, name := range r.databases() {
		row = append(row, titles[name])
	}
	return grid{append(row, last...)}
}

func (r *results) queryGrid() grid {
	g := r.header("Query", "Druid ÷ Ogham", "Fastest peer ÷ Ogham")
	engines := len(r.databases())
	columns := make([][]float64, engines+2)
	addRow := func(name string, cell func(column int) float64) {
		row := []string{name}
		for column := range columns {
			if column < engines {
				row = append(row, figure(cell(column)))
			} else {
				row = append(row, times(cell(column)))
			}
		}
		g = append(g, row)
	}
	for i, q := range r.questions {
		for column, name := range r.databases() {
			columns[column] = append(columns[column], r.timeOf(name, q).Millis)
		}
		ours := columns[0][i]
		columns[engines] = append(columns[engines], r.timeOf(druidName, q).Millis/ours)
		columns[engines+1] = append(columns[engines+1], r.fastestPeer(q)/ours)
		addRow(q.String(), func(column int) float64 { return columns[column][i] })
	}
	addRow("**Geometric mean**", func(column int) float64 { return geometricMean(columns[column]) })
	return g
}

// loadGrid has a row for each table, and their total. DuckDB holds the events once, for all tables.
func (r *results) loadGrid(value func(loaded) float64) grid {
	g := r.header("Table", "Druid ÷ Ogham")
	totals := map[string]float64{}
	addRow := func(title string, cell func(name string) float64) {
		row := []string{title}
		for _, name := range r.databases() {
			row = append(row, figure(cell(name)))
		}
		g = append(g, append(row, times(cell(druidName)/cell(oghamName))))
	}
	for _, t := range r.tables() {
		values := map[string]float64{}
		for _, name := range r.databases() {
			values[name] = value(r.of[name].loads[t.name])
			totals[name] += values[name]
		}
		totals[duckDBName] = values[duckDBName]
		addRow(t.name, func(name string) float64 { return values[name] })
	}
	addRow("**All**", func(name string) float64 { return totals[name] })
	return g
}

func (r *results) libraryGrid() grid {
	g := grid{{"Query", "Ogham", "datasketches-go", "Ratio"}}
	for _, q := range r.questions {
		if ours, theirs := r.timeOf(oneCoreName, q).Millis, r.timeOf(libraryName, q).Millis; theirs > 0 {
			g = append(g, []string{q.String(), figure(ours), figure(theirs), times(theirs / ours)})
		}
	}
	return g
}
