package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
)

type delimitedParser struct {
	splitter
	grid grid
	file *delimited
	// columns has a builder for each of the file's columns that is wanted, and byField the one for each wanted field.
	columns, byField []*textColumn
	listDelimiter    []byte
	absent           column.Vector
	scratch          []byte
}

// textColumn builds a String vector from one column of the file.
type textColumn struct {
	position int
	texts
}

func (d *delimited) newParser() parser {
	p := &delimitedParser{splitter: newSplitter(d.format), file: d, listDelimiter: []byte(d.format.ListDelimiter)}
	p.grid = grid{delimiter: p.delimiter[0], width: len(d.names)}
	p.byField = make([]*textColumn, len(d.positions))
	for i, position := range d.positions {
		switch earlier := slices.Index(d.positions, position); {
		case position < 0:
		case earlier < i:
			p.byField[i] = p.byField[earlier]
		default:
			p.byField[i] = &textColumn{position: position}
			p.columns = append(p.columns, p.byField[i])
		}
	}
	return p
}

func (p *delimitedParser) has(field int) bool { return p.byField[field] != nil }

func (p *delimitedParser) layout() Layout {
	layout := Layout{Kind: p.file.format.Kind, Delimiter: p.file.format.Delimiter, HeaderLine: p.file.headerLine}
	for _, name := range p.file.names {
		layout.Fields = append(layout.Fields, Field{Name: strings.TrimSpace(name)})
	}
	return layout
}

// traits is what a chunk holds somewhere, so that rows need not be searched for what it lacks.
type traits struct{ invalid, lists, quotes bool }

func (p *delimitedParser) parse(chunk []byte, line int64, rows *Rows) {
	for _, c := range p.columns {
		c.reset()
	}
	has := traits{!utf8.Valid(chunk), bytes.Contains(chunk, p.listDelimiter), (p.quoting || p.file.doubtsQuotes) && bytes.IndexByte(chunk, '"') >= 0}
	if has != (traits{}) || len(p.delimiter) > 1 || !p.parseGrid(chunk, line, rows) {
		p.parseRecords(chunk, has, line, rows)
	}
	p.finish(rows)
}

func (p *delimitedParser) parseGrid(chunk []byte, line int64, rows *Rows) bool {
	n, ok := p.grid.split(chunk)
	if !ok {
		return false
	}
	for _, c := range p.columns {
		p.grid.copyColumn(&c.texts, chunk, c.position, n)
	}
	rows.Lines = column.Resize(rows.Lines, n)
	for i := range rows.Lines {
		rows.Lines[i] = line + int64(i)
	}
	return true
}

func (p *delimitedParser) parseRecords(chunk []byte, has traits, line int64, rows *Rows) {
	for at := 0; at < len(chunk); {
		next, err := p.split(chunk, at)
		switch {
		case err != nil:
			rows.reject(line, p.nameAt(len(p.fields)), err)
		case p.blank(chunk):
		case len(p.fields) > len(p.file.names):
			rows.reject(line, "", p.tooWide())
		case len(p.fields) < len(p.file.names) && len(p.delimiter) == 2 && p.delimiter[1] == ' ':
			rows.reject(line, "", fmt.Errorf("the row's fields are not all parted by %q, as the first rows' are: give the delimiter without its space", p.delimiter))
		case has.invalid && !utf8.Valid(chunk[at:next]):
			invalid := slices.IndexFunc(p.fields, func(f span) bool { return !utf8.Valid(chunk[f.from:f.to]) })
			rows.reject(line, p.nameAt(invalid), errNotUTF8)
		case has.quotes && !p.quoting && p.firstQuoted(chunk) >= 0:
			rows.reject(line, p.nameAt(p.firstQuoted(chunk)), errQuotedTSV)
		case has.lists:
			p.addLists(chunk)
			rows.Lines = append(rows.Lines, line)
		default:
			p.addValues(chunk)
			rows.Lines = append(rows.Lines, line)
		}
		if line++; has.quotes {
			line += countLines(chunk[at : next-1])
		}
		at = next
	}
}

var errQuotedTSV = errors.New("the value is quoted as in CSV: give the format (--format, inputFormat), csv to drop such quotes or tsv to keep them")

// firstQuoted returns the position of a wanted value that Excel or pandas would have had to quote, and has quotes around it, or -1.
func (p *delimitedParser) firstQuoted(chunk []byte) int {
	for _, c := range p.columns {
		field := p.field(c.position)
		inner, opens := bytes.CutPrefix(chunk[field.from:field.to], []byte(`"`))
		inner, closes := bytes.CutSuffix(inner, []byte(`"`))
		if opens && closes && bytes.ContainsAny(inner, `",`) && bytes.Count(inner, []byte(`"`)) == 2*bytes.Count(inner, []byte(`""`)) {
			return c.position
		}
	}
	return -1
}

func (p *delimitedParser) nameAt(position int) string {
	if position < 0 || position >= len(p.file.names) {
		return ""
	}
	return p.file.names[position]
}

func (p *delimitedParser) tooWide() error {
	if len(p.fields) > MaxFields {
		return errTooManyFields
	}
	return fmt.Errorf("the row has %d fields, but there are %d columns: a %q inside a field splits it unless it is quoted CSV",
		len(p.fields), len(p.file.names), p.delimiter)
}

func (p *delimitedParser) field(position int) span {
	if position < len(p.fields) {
		return p.fields[position]
	}
	return span{}
}

func (p *delimitedParser) addValues(chunk []byte) {
	for _, c := range p.columns {
		field := p.field(c.position)
		c.data = field.appendText(c.data, chunk)
		c.endValue()
		if field.from == field.to {
			c.markNull()
		}
	}
}

func (p *delimitedParser) addLists(chunk []byte) {
	for _, c := range p.columns {
		p.scratch = p.field(c.position).appendText(p.scratch[:0], chunk)
		for rest, more := p.scratch, len(p.scratch) > 0; more; {
			var value []byte
			value, rest, more = bytes.Cut(rest, p.listDelimiter)
			c.data = append(c.data, value...)
			c.endValue()
		}
		c.endList()
	}
}

func (p *delimitedParser) finish(rows *Rows) {
	for _, c := range p.columns {
		c.finish()
	}
	p.absent = column.Vector{Len: len(rows.Lines)}
	for i, c := range p.byField {
		if rows.Batch.Vectors[i] = &p.absent; c != nil {
			rows.Batch.Vectors[i] = &c.vector
		}
	}
}
