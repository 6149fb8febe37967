package calendar

import (
	"fmt"
	"strings"
	"time"
)

const (
	patternLetters   = "GCYxweEyDMdaKhHkmsSzZ"
	maxPatternLength = 1000
)

// The names that patterns read and write. The short form of a month or a day is its first three letters.
var (
	monthNames = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	dayNames   = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	halfNames  = []string{"AM", "PM"}
	eraNames   = []string{"BC", "AD"}
)

// Pattern is a Joda-Time pattern such as yyyy-MM-dd HH:mm:ss, in English. It is immutable.
type Pattern struct {
	tokens []token
}

// token is a run of one letter, or with no letter some plain text.
type token struct {
	letter byte
	count  int
	text   string
	// packed says that a number follows with nothing between, so only count can say where this one ends.
	packed bool
}

// CompilePattern reads a pattern. Letters are fields, unless they stand between single quotes.
func CompilePattern(pattern string) (*Pattern, error) {
	if pattern == "" || len(pattern) > maxPatternLength {
		return nil, fmt.Errorf("a time pattern must have from 1 to %d characters", maxPatternLength)
	}
	p := &Pattern{}
	for rest := pattern; rest != ""; {
		var t token
		switch t, rest = nextToken(rest); {
		case t.letter != 0 && strings.IndexByte(patternLetters, t.letter) < 0:
			return nil, fmt.Errorf("the time pattern %q has the unsupported letter %q: put plain text between single quotes", pattern, t.letter)
		case t.letter == 'z' && t.count > 3:
			return nil, fmt.Errorf("the time pattern %q has zzzz, a zone's long name, which is unsupported: use z or ZZZ", pattern)
		case t.isNumber() && len(p.tokens) > 0:
			p.tokens[len(p.tokens)-1].packed = true
		}
		p.tokens = append(p.tokens, t)
	}
	return p, nil
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

func nextToken(pattern string) (t token, rest string) {
	if first := pattern[0]; isLetter(first) {
		rest = strings.TrimLeft(pattern, pattern[:1])
		return token{letter: first, count: len(pattern) - len(rest)}, rest
	}
	var text []byte
	c, quoted := cursor{text: pattern}, false
	for c.text != "" && (quoted || !isLetter(c.text[0])) {
		switch {
		case c.skipWord("''"):
			text = append(text, '\'')
		case c.skip('\''):
			quoted = !quoted
		default:
			text, c.text = append(text, c.text[0]), c.text[1:]
		}
	}
	return token{text: string(text)}, c.text
}

func (t token) isNumber() bool {
	return strings.IndexByte("CYxweyDdKhHkmsS", t.letter) >= 0 || t.letter == 'M' && t.count < 3
}

func (t token) isYear() bool { return t.letter == 'y' || t.letter == 'Y' || t.letter == 'x' }

// Append appends an instant as the zone's clocks read it.
func (p *Pattern) Append(dst []byte, ms int64, zone *time.Location) []byte {
	if zone == nil {
		zone = time.UTC
	}
	offset := offsetAt(ms, zone)
	wall := ms + offset
	for _, t := range p.tokens {
		switch {
		case t.letter == 0:
			dst = append(dst, t.text...)
		case t.letter == 'z':
			dst = appendAbbreviation(dst, ms, zone)
		case t.letter == 'Z' && t.count > 2:
			dst = append(dst, zone.String()...)
		case t.letter == 'Z':
			dst = appendOffset(dst, offset, t.count == 2)
		default:
			dst = t.appendField(dst, field(t.letter, wall))
		}
	}
	return dst
}

func appendAbbreviation(dst []byte, ms int64, zone *time.Location) []byte {
	name, seconds := time.UnixMilli(ms).In(zone).Zone()
	if name != "" && isLetter(name[0]) {
		return append(dst, name...)
	}
	return appendOffset(dst, int64(seconds)*second, true)
}

func (t token) appendField(dst []byte, value int64) []byte {
	switch {
	case t.letter == 'S':
		dst = appendPadded(dst, value, 3)
		for range t.count - 3 {
			dst = append(dst, '0')
		}
		return dst[:len(dst)-max(3-t.count, 0)]
	case t.isYear() && t.count == 2:
		return appendPadded(dst, max(value, -value)%100, 2)
	case t.isNumber():
		return appendPadded(dst, value, t.count)
	}
	names, first := t.names()
	name := names[value-first]
	if t.count < 4 {
		name = name[:min(len(name), 3)]
	}
	return append(dst, name...)
}

// names returns the words for a field that is not a number, and the value of the first.
func (t token) names() (names []string, first int64) {
	switch t.letter {
	case 'M':
		return monthNames, 1
	case 'E':
		return dayNames, 1
	case 'a':
		return halfNames, 0
	}
	return eraNames, 0
}

// field returns what a letter stands for at a wall time.
func field(letter byte, wall int64) int64 {
	clock := floorMod(wall, day)
	switch letter {
	case 'S':
		return clock % second
	case 's':
		return clock / second % 60
	case 'm':
		return clock / minute % 60
	case 'H':
		return clock / hour
	case 'k':
		return (clock/hour+23)%24 + 1
	case 'K':
		return clock / hour % 12
	case 'h':
		return (clock/hour+11)%12 + 1
	case 'a':
		return clock / (12 * hour)
	case 'e', 'E':
		return weekday(wall)
	}
	return dateField(letter, time.UnixMilli(wall).UTC())
}

func dateField(letter byte, date time.Time) int64 {
	switch letter {
	case 'd':
		return int64(date.Day())
	case 'D':
		return int64(date.YearDay())
	case 'M':
		return int64(date.Month())
	case 'w':
		_, number := date.ISOWeek()
		return int64(number)
	case 'x':
		year, _ := date.ISOWeek()
		return int64(year)
	}
	year := int64(date.Year())
	switch letter {
	case 'Y':
		return max(year, 1-year)
	case 'C':
		return max(year, -year) / 100
	case 'G':
		return min(max(year, 0), 1)
	}
	return year
}
