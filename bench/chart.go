package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"strings"
)

// The colours are from Okabe and Ito's palette for colour-blind readers.
var colours = map[string]string{oghamName: "#0072b2", druidName: "#d55e00", clickHouseName: "#e69f00", duckDBName: "#009e73"}

// writeChart draws a line of dots for each query, on a logarithmic scale from 0.1 ms to 100 s.
func (r *results) writeChart(path string) error {
	if path == "" {
		return nil
	}
	const left, top, decade, line, decades = 250, 50, 95, 22, 6
	x := func(millis float64) float64 { return left + decade*min(max(math.Log10(millis)+1, 0), decades) }
	bottom := top + line*len(r.questions)
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`, left+decade*decades+30, bottom+30)
	add(`<title>Median query times</title><rect width="100%%" height="100%%" fill="white"/>`)
	for i, label := range []string{"0.1 ms", "1 ms", "10 ms", "100 ms", "1 s", "10 s", "100 s"} {
		add(`<path d="M%d %dV%d" stroke="#ccc"/><text x="%[1]d" y="%[4]d" text-anchor="middle">%s</text>`, left+decade*i, top-line/2, bottom, bottom+16, label)
	}
	for i, name := range r.databases() {
		add(`<circle cx="%d" cy="18" r="5" fill="%s"/><text x="%d" y="22">%s</text>`, left+110*i, colours[name], left+110*i+10, titles[name])
	}
	for i, q := range r.questions {
		y := top + line*i
		add(`<text x="%d" y="%d" text-anchor="end">%s</text><path d="M%d %dh%d" stroke="#eee"/>`, left-12, y+4, html.EscapeString(q.String()), left, y, decade*decades)
		for _, name := range r.databases() {
			add(`<circle cx="%.1f" cy="%d" r="5" fill="%s"/>`, x(r.timeOf(name, q).Millis), y, colours[name])
		}
	}
	add(`</svg>`)
	return os.WriteFile(path, []byte(svg.String()), 0o644)
}
