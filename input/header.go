package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// delimited is a CSV or TSV file whose header has been read.
type delimited struct {
	splitter
	format     Format
	names      []string // of the file's columns
	headerLine int64
	// positions has the column of each wanted field, or -1.
	positions []int
	// doubtsQuotes says that nobody called the file TSV, so its quotes may be those of CSV.
	doubtsQuotes bool
}

func newDelimited(w *window, format Format, o Options, guessed bool) (*delimited, error) {
	format, err := skipToHeader(w, format, slices.Concat(o.Fields, o.expected))
	if err != nil {
		return nil, err
	}
	d := &delimited{splitter: newSplitter(format), format: format, doubtsQuotes: guessed && format.Kind == TSV}
	for _, name := range format.Columns {
		d.names = append(d.names, format.renamed(name))
	}
	first, err := d.firstRecord(w)
	if len(first) == 0 {
		return d, err
	}
	fault := &Error{File: w.file, Line: w.line}
	_, unsplit := d.split(first, 0)
	if format.Columns == nil {
		d.headerLine = w.line
		fault.Err = d.readNames(first, unsplit)
		w.advance(len(first))
	} else if len(d.fields) <= 1 && len(d.names) > 1 {
		fault.Err = d.misread(first)
	}
	if fault.Err == nil {
		fault.Field, fault.Err = d.match(o.Fields)
	}
	if fault.Err != nil {
		return nil, fault
	}
	if w.ended && len(bytes.TrimSpace(w.data)) == 0 {
		return d, nil // a file without rows lacks nothing
	}
	for i, name := range o.Fields {
		if d.positions[i] < 0 && slices.Contains(o.Required, name) {
			fault.Field, fault.Err = name, d.explainAbsence(first)
			return nil, fault
		}
	}
	if format.Columns == nil && len(o.Fields) > 0 && len(d.names) == 1 && slices.Max(d.positions) < 0 {
		if fault.Err = d.misread(first); fault.Err != nil {
			return nil, fault
		}
	}
	return d, nil
}

// skipToHeader returns the format with its delimiters settled.
func skipToHeader(w *window, format Format, expected []string) (Format, error) {
	if err := skipLines(w, format.SkipLines); err != nil || format.Columns != nil {
		return format.withDelimiters(), err
	}
	start, err := w.fill(readBytes)
	if err != nil {
		return format, err
	}
	format, offset := findHeader(start, format, expected)
	w.advance(offset)
	return format, nil
}

func skipLines(w *window, n int) error {
	lines := newSplitter(Format{Kind: TSV}.withDelimiters())
	for range n {
		line, err := w.record(&lines)
		if len(line) == 0 {
			return err
		}
		w.advance(len(line))
	}
	return nil
}

// firstRecord advances to the first record that is not blank, and returns it.
func (d *delimited) firstRecord(w *window) ([]byte, error) {
	for {
		record, err := w.record(d)
		if len(record) == 0 {
			return nil, err
		}
		if _, err := d.split(record, 0); err != nil || !d.blank(record) {
			return record, nil
		}
		w.advance(len(record))
	}
}

// readNames takes the record that was last split as the header.
func (d *delimited) readNames(header []byte, unsplit error) error {
	switch {
	case !utf8.Valid(header):
		return errNotUTF8
	case unsplit != nil:
		return cmp.Or(d.misread(header), unsplit)
	case len(d.fields) > MaxFields:
		return errTooManyFields
	}
	for _, field := range d.fields {
		d.names = append(d.names, d.format.renamed(string(field.appendText(nil, header))))
	}
	return nil
}

// match finds each wanted field's column, or returns a field that has several.
func (d *delimited) match(wanted []string) (string, error) {
	index := indexNames(d.names)
	for _, name := range wanted {
		position, err := index.find(name)
		if err != nil {
			return name, err
		}
		d.positions = append(d.positions, position)
	}
	return "", nil
}

// usualDelimiters are those that spreadsheets and databases export with.
var usualDelimiters = []string{",", ";", "\t", "|"}

// misread names the cause when a first record seems to be of another format, and is nil otherwise.
func (d *delimited) misread(record []byte) error {
	if looksLikeJSON(record) && bytes.Contains(record, []byte(`":`)) {
		return errors.New("the file looks like JSON, but the format is CSV or TSV")
	}
	count := func(delimiter string) int { return bytes.Count(record, []byte(delimiter)) }
	likeliest := slices.MaxFunc(usualDelimiters, func(a, b string) int { return count(a) - count(b) })
	if count(likeliest) > count(d.format.Delimiter) {
		return fmt.Errorf("the fields seem to be separated by %q, but the format's delimiter is %q", likeliest, d.format.Delimiter)
	}
	return nil
}

// explainAbsence says why the header may lack a field.
func (d *delimited) explainAbsence(header []byte) error {
	if d.format.Columns != nil {
		return fmt.Errorf("the format's columns do not include it: they are %s", listNames(d.names))
	}
	if err := d.misread(header); err != nil {
		return fmt.Errorf("the header lacks it: %w", err)
	}
	return fmt.Errorf("the header lacks it, and has %s", listNames(d.names))
}

func listNames(names []string) string {
	const most = 12
	text := fmt.Sprintf("%.40q", names[:min(most, len(names))])
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
