package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/internal/csvcell"
)

// sheet builds CSV.
type sheet struct{ text []byte }

// header takes the names of columns. One that ends in # is a figure's, which has four.
func (s *sheet) header(names ...string) {
	var cells []any
	for _, name := range names {
		if name, isFigure := strings.CutSuffix(name, "#"); isFigure {
			cells = append(cells, name, name+"_lower", name+"_upper", name+"_few")
		} else {
			cells = append(cells, name)
		}
	}
	s.row(cells...)
}

// row writes what is not defined, or is a nil pointer, as nothing.
func (s *sheet) row(cells ...any) {
	s.append(cells...)
	s.text[len(s.text)-1] = '\n'
}

func (s *sheet) append(cells ...any) {
	for _, cell := range cells {
		switch cell := cell.(type) {
		case analysis.Figure:
			s.append(cell.Value, cell.Lower, cell.Upper, cell.Few)
			continue
		case *analysis.Figure:
			if cell == nil {
				s.append(nil, nil, nil, nil)
			} else {
				s.append(*cell)
			}
			continue
		case string:
			s.text = csvcell.AppendText(s.text, []byte(cell))
		case time.Time:
			s.text = cell.AppendFormat(s.text, time.RFC3339Nano)
		case float64:
			if !math.IsNaN(cell) && !math.IsInf(cell, 0) {
				s.text = strconv.AppendFloat(s.text, cell, 'g', 15, 64)
			}
		case bool, int:
			s.text = fmt.Append(s.text, cell)
		}
		s.text = append(s.text, ',')
	}
}
