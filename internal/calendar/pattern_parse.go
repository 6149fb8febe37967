package calendar

import (
	"strings"
	"time"
)

// Two-digit years run from 1950 to 2049. Joda's window moves with today's date, which would make
// one file load differently from year to year.
const firstTwoDigitYear = 1950

// abbreviations are the zones that the letter z reads, as in Joda. Most others are ambiguous.
var abbreviations = []struct {
	name  string
	hours int64
}{
	{"UTC", 0}, {"UT", 0}, {"GMT", 0}, {"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5},
	{"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7},
}

// reading holds the fields of a timestamp, each under its letter. Z holds an offset.
type reading struct {
	seen   uint64
	values ['z' - 'A' + 1]int32
}

func (r *reading) set(letter byte, value int64) {
	r.seen |= 1 << (letter - 'A')
	r.values[letter-'A'] = int32(value)
}

func (r *reading) has(letter byte) bool { return r.seen&(1<<(letter-'A')) != 0 }

func (r *reading) get(letter byte, otherwise int64) int64 {
	if r.has(letter) {
		return int64(r.values[letter-'A'])
	}
	return otherwise
}

func (p *Pattern) parse(text string, zone *time.Location) (int64, bool) {
	c := cursor{text: text}
	var r reading
	for i := range p.tokens {
		switch t := &p.tokens[i]; {
		case t.letter == 0:
			c.require(c.skipWord(t.text))
		case t.letter == 'Z' && t.count > 2:
			zone = c.zoneName()
		case t.letter == 'Z':
			r.set('Z', c.offset())
		case t.letter == 'z':
			r.set('Z', c.abbreviation())
		default:
			r.set(t.letter, c.field(t))
		}
	}
	date, dateExists := r.date()
	clock, timed, clockExists := r.clock()
	if !c.finished() || !dateExists || !clockExists {
		return 0, false
	}
	if r.has('Z') {
		return date + clock - r.get('Z', 0), true
	}
	ms, exists := instantOf(date+clock, zone)
	return ms, exists || !timed
}

func (c *cursor) field(t *token) int64 {
	switch t.letter {
	case 'y', 'Y', 'x':
		return c.year(t)
	case 'S':
		return c.fraction(second, t.count)
	case 'G', 'E', 'a':
		return c.name(t)
	case 'D':
		return c.number(1, min(max(t.count, 3), 9))
	case 'e':
		return c.number(1, min(t.count, 9))
	case 'M':
		if t.count > 2 {
			return c.name(t)
		}
	}
	return c.number(1, min(max(t.count, 2), 9))
}

func (c *cursor) year(t *token) int64 {
	if t.count == 2 && (t.packed || c.digitsAhead() == 2) {
		return firstTwoDigitYear + floorMod(c.number(2, 2)-firstTwoDigitYear, 100)
	}
	most := 9
	if t.packed {
		most = min(t.count, most)
	}
	return c.sign() * c.number(1, most)
}

// name reads a field's word, long or short.
func (c *cursor) name(t *token) int64 {
	names, first := t.names()
	for i, name := range names {
		if c.skipWord(name) || len(name) > 3 && c.skipWord(name[:3]) {
			return first + int64(i)
		}
	}
	c.failed = true
	return first
}

func (c *cursor) abbreviation() int64 {
	for _, zone := range abbreviations {
		if c.skipWord(zone.name) {
			return zone.hours * hour
		}
	}
	return c.offset()
}

func (c *cursor) zoneName() *time.Location {
	n := 0
	for n < len(c.text) && (isLetter(c.text[n]) || strings.IndexByte("0123456789/_+-:", c.text[n]) >= 0) {
		n++
	}
	zone, err := LoadZone(c.text[:n])
	c.require(n > 0 && err == nil)
	c.text = c.text[n:]
	return zone
}

// year is Joda's choice when the text has none: 2000, which has a 29 February, if there is a date at all.
func (r *reading) year() int64 {
	year := int64(1970)
	if r.has('M') || r.has('d') || r.has('D') || r.has('w') {
		year = 2000
	}
	year = r.get('y', r.get('Y', r.get('x', year)))
	if r.has('C') {
		year = r.get('C', 0)*100 + floorMod(year, 100)
	}
	if r.get('G', 1) == 0 && year > 0 {
		return 1 - year
	}
	return year
}

func (r *reading) date() (wall int64, ok bool) {
	year, dayOfWeek := r.year(), r.get('e', r.get('E', 0))
	named := r.has('e') || r.has('E')
	switch {
	case year < -maxYear || year > maxYear:
		return 0, false
	case r.has('D'):
		wall, ok = ordinalDate(year, r.get('D', 1))
	case !r.has('d') && (r.has('w') || r.has('x') && !r.has('M')):
		return weekDate(r.get('x', year), r.get('w', 1), r.get('e', r.get('E', 1)))
	default:
		wall, ok = monthDate(year, r.get('M', 1), r.get('d', 1))
	}
	// A day of the week must agree with a full date. It cannot settle a partial one.
	full := (r.has('y') || r.has('Y')) && (r.has('D') || r.has('M') && r.has('d'))
	return wall, ok && (!named || !full || dayOfWeek == weekday(wall))
}

// clock returns the time of day, and whether the text had an hour.
func (r *reading) clock() (ms int64, timed, ok bool) {
	hours, half := int64(0), r.get('a', 0)*12
	switch timed = true; {
	case r.has('H'):
		hours, ok = r.get('H', 0), r.get('H', 0) < 24
	case r.has('k'):
		hours, ok = r.get('k', 0)%24, r.get('k', 0) >= 1 && r.get('k', 0) <= 24
	case r.has('h'):
		hours, ok = r.get('h', 0)%12, r.get('h', 0) >= 1 && r.get('h', 0) <= 12
	default:
		hours, ok, timed = r.get('K', 0), r.get('K', 0) < 12, r.has('K')
	}
	if hours < 12 {
		hours += half
	}
	minutes, seconds := r.get('m', 0), r.get('s', 0)
	return hours*hour + minutes*minute + seconds*second + r.get('S', 0), timed, ok && minutes < 60 && seconds < 60
}
