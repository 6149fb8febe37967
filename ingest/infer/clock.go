package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/calendar"
)

// valuesToTry is how many of a field's first values may be no times before the search for a format ends.
const valuesToTry = 20

// chooseTime takes the one field that holds times or, of several, the one with a usual name.
func (in *inference) chooseTime() error {
	if len(in.fields.all) == 0 {
		if in.table == nil {
			return cmp.Or(in.unreadable, errors.New("the files hold no events to infer a table from"))
		}
		in.plan.Time.Field = cmp.Or(in.plan.Time.Field, column.TimeName)
	}
	if in.clock.given = in.plan.Time.Format != ""; in.plan.Time.Field != "" {
		return nil
	}
	var found []string
	for _, f := range in.fields.all {
		stored := in.table != nil && slices.ContainsFunc(in.table.Dimensions, func(d ogham.Dimension) bool { return d.Name == f.Name })
		if !stored && !f.excluded && in.holdsTimes(f) {
			found = append(found, f.Name)
		}
	}
	for _, usual := range []string{column.TimeName, "timestamp", "time", "@timestamp"} {
		f := in.fields.find(usual)
		if f != nil && !f.excluded && (slices.Contains(found, f.Name) || len(found) == 0) {
			found = []string{f.Name}
			break
		}
	}
	switch names := in.fields.names(); {
	case len(found) == 0 && in.unreadable != nil:
		return in.unreadable
	case len(found) == 0:
		return fmt.Errorf("no field seems to hold the time: name one with --time. The files have %.40q", names[:min(len(names), 20)])
	case len(found) > 1:
		return fmt.Errorf("the fields %.40q all hold times: name the events' own with --time", found)
	}
	in.plan.Time.Field = found[0]
	in.chose("time", found[0], false)
	return nil
}

// holdsTimes takes numbers for times only under a name that says so, since ids look the same.
func (in *inference) holdsTimes(f *field) bool {
	if _, is := f.first.(time.Time); is || f.first == nil {
		return is
	}
	text := strings.TrimSpace(string(column.AppendText(nil, f.first)))
	if _, isNumber := column.ParseDouble(text); isNumber && !soundsLikeTime(f.Name) {
		return false
	}
	if parser, err := calendar.NewParser(in.plan.Time.Format, nil); in.clock.given && err == nil {
		_, ok := parser.Parse(text)
		return ok
	}
	return len(readingsOf(text)) > 0
}

func soundsLikeTime(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return strings.HasSuffix(name, "At") || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"t", "ts", "at", "when", "day", "dt", "epoch", "created"}, word) || strings.Contains(word, "time") || strings.Contains(word, "date")
	})
}

// clock finds the format of the time field. Its first time gives the candidates, and the others vote.
type clock struct {
	given    bool
	readings []*reading
	// first is the first value that is not already a time, and tried counts those that fitted no format.
	first *sighting
	tried int
	// typed says that the last rows had times of Parquet's own.
	typed bool
	// split is the first value on which two candidates disagree, and strange the first that one reads as an unlikely time.
	split, strange *sighting
}

// settled reports whether more values of this file could change nothing. ISO 8601 is never misread.
func (c *clock) settled() bool {
	return c.given || c.typed || c.tried == valuesToTry || len(c.readings) == 1 && c.readings[0].format == "iso"
}

func (c *clock) add(v *column.Vector, file string, lines []int64) {
	c.typed = v.Type.Kind == column.Time
	var scratch []byte
	for row := 0; row < v.Len && !c.settled(); row++ {
		from, to := v.Span(row)
		if to-from != 1 || v.IsNull(from) {
			continue
		}
		var text string
		if v.Type.Kind == column.String {
			text = v.Text(from)
		} else {
			scratch = v.AppendText(scratch[:0], from)
			text = string(scratch)
		}
		c.vote(strings.TrimSpace(text), place{file, lines[row]})
	}
}

func (c *clock) vote(text string, at place) {
	see := func(first **sighting) {
		if *first == nil {
			*first = &sighting{at, strings.Clone(text)}
		}
	}
	if c.readings == nil {
		see(&c.first)
		if c.readings = readingsOf(text); c.readings == nil {
			c.tried++
		}
	}
	agreed, votes := int64(0), 0
	for _, r := range c.readings {
		ms, ok := r.parser.Parse(text)
		if r.reads = ok && r.isLikely(ms); ok && !r.reads && len(c.readings) == 1 {
			see(&c.strange)
		} else if r.reads {
			if votes++; votes > 1 && ms != agreed {
				see(&c.split)
			}
			agreed = ms
		}
	}
	// A value that none reads is a bad row, and says nothing of the format.
	if votes > 0 && votes < len(c.readings) {
		if c.readings = slices.DeleteFunc(c.readings, func(r *reading) bool { return !r.reads }); votes == 1 {
			c.split = nil
		}
	}
}

func (in *inference) settleTime() error {
	c, format := &in.clock, "iso"
	fault := func(seen *sighting, message string, args ...any) error {
		return &input.Error{File: seen.file, Line: seen.line, Field: in.plan.Time.Field, Err: fmt.Errorf("%.40q %s", seen.text, fmt.Sprintf(message, args...))}
	}
	switch {
	case c.given:
		return nil
	case c.first != nil && c.readings == nil:
		return fault(c.first, "is no usual way to write a time: give --time-format, such as posix or 'd/M/yyyy H:mm'")
	case c.split != nil:
		return fault(c.split, "is ambiguous, and no other row settles it: give --time-format '%s' or --time-format '%s'", c.readings[0].format, c.readings[1].format)
	case c.strange != nil:
		return fault(c.strange, "is an unlikely time in the format of the rows before it: if it is right, give --time-format '%s'", c.readings[0].format)
	case c.readings != nil:
		format = c.readings[0].format
	}
	in.plan.Time.Format = format
	in.chose("time-format", format, false)
	return nil
}
