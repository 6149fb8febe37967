package calendar

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/query"
)

// ParseISO reads an ISO 8601 timestamp, in the given zone unless it has an offset. The date may be
// partial, a week date or an ordinal date, and a space may stand for the T.
func ParseISO(text string, zone *time.Location) (int64, error) {
	ms, ok := parseISO(text, zone)
	if !ok {
		return 0, notTimestamp(text, "an ISO 8601 timestamp, such as 2024-03-01T12:30:00Z", zone, parseISO)
	}
	return ms, nil
}

// notTimestamp explains why parse refused some text.
func notTimestamp(text, expected string, zone *time.Location, parse func(string, *time.Location) (int64, bool)) error {
	if _, ok := parse(text, time.UTC); ok {
		return fmt.Errorf("%.80q is a time that the clocks of %s skip", text, zone)
	}
	return fmt.Errorf("%.80q is not %s", text, expected)
}

func parseISO(text string, zone *time.Location) (int64, bool) {
	if wall, rest, ok := usualISO(text); ok {
		if rest == "Z" {
			return wall, true
		}
		c := cursor{text: rest}
		return c.isoInstant(wall, true, zone)
	}
	return anyISO(text, zone)
}

// usualISO reads 2024-03-01T12:30:00 and any fraction, which is how nearly every timestamp starts.
func usualISO(text string) (wall int64, rest string, ok bool) {
	if len(text) < 19 || text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' || text[13] != ':' || text[16] != ':' {
		return 0, "", false
	}
	pair := func(i int) int64 {
		tens, ones := text[i]-'0', text[i+1]-'0'
		if tens > 9 || ones > 9 {
			return 1e6 // too large for any field
		}
		return int64(tens*10 + ones)
	}
	year, hours, minutes, seconds := pair(0)*100+pair(2), pair(11), pair(14), pair(17)
	wall, ok = monthDate(year, pair(5), pair(8))
	wall += hours*hour + minutes*minute + seconds*second
	c := cursor{text: text[19:]}
	if c.skip('.') || c.skip(',') {
		wall += c.fraction(second, 18)
	}
	return wall, c.text, ok && !c.failed && year < 1e4 && hours < 24 && minutes < 60 && seconds < 60
}

func anyISO(text string, zone *time.Location) (int64, bool) {
	c := cursor{text: text}
	wall, timed := c.isoDate(), false
	if c.skip('T') || c.skip('t') || c.skip(' ') {
		if timed = c.digitsAhead() > 0; timed {
			wall += c.isoTime()
		}
	} else {
		c.require(c.text == "")
	}
	return c.isoInstant(wall, timed, zone)
}

func (c *cursor) isoDate() (wall int64) {
	sign := c.sign()
	digits := c.digitsAhead()
	year := sign * c.number(1, 9)
	c.require(year >= -maxYear && year <= maxYear)
	// Joda would read 20240301 as a year, and 03-04-24 as in the year 3.
	if !c.skip('-') {
		c.require(digits <= 4)
		return midnight(year, 1, 1)
	}
	c.require(digits >= 4)
	var ok bool
	switch {
	case c.skipWord("W"):
		wall, ok = weekDate(year, c.number(1, 2), c.optionalDay())
	case c.digitsAhead() == 3:
		wall, ok = ordinalDate(year, c.number(3, 3))
	default:
		wall, ok = monthDate(year, c.number(1, 2), c.optionalDay())
	}
	c.require(ok)
	return wall
}

func (c *cursor) optionalDay() int64 {
	if c.skip('-') {
		return c.number(1, 2)
	}
	return 1
}

// isoTime reads hours, with optional minutes and seconds. The last of them may have a fraction.
func (c *cursor) isoTime() int64 {
	unit := int64(hour)
	ms := c.number(1, 2) * unit
	for unit > second && c.skip(':') {
		n := c.number(1, 2)
		c.require(n < 60)
		unit /= 60
		ms += n * unit
	}
	if c.skip('.') || c.skip(',') {
		ms += c.fraction(unit, 18)
	}
	c.require(ms < day)
	return ms
}

// isoInstant reads the optional offset that ends a timestamp. A date without a time exists even
// where the clocks skip its midnight.
func (c *cursor) isoInstant(wall int64, timed bool, zone *time.Location) (int64, bool) {
	if c.text == "" {
		ms, exists := instantOf(wall, zone)
		return ms, !c.failed && (exists || !timed)
	}
	if c.skip(' '); !c.skipWord("UTC") && !c.skipWord("GMT") {
		wall -= c.offset()
	}
	return wall, c.finished()
}

// ParseInterval reads start/end, start/period or period/end. Times without an offset are in the given zone.
func ParseInterval(text string, zone *time.Location) (query.Interval, error) {
	interval, err := parseInterval(text, zone)
	if err == nil && interval.End < interval.Start {
		err = errors.New("it ends before it starts")
	}
	if err != nil {
		return query.Interval{}, fmt.Errorf("interval %.120q: %w", text, err)
	}
	clamp := func(ms int64) int64 { return min(max(ms, query.AllTime.Start), query.AllTime.End) }
	return query.Interval{Start: clamp(interval.Start), End: clamp(interval.End)}, nil
}

func parseInterval(text string, zone *time.Location) (interval query.Interval, err error) {
	start, end, found := strings.Cut(text, "/")
	isPeriod := func(text string) bool { return text != "" && text[0]|0x20 == 'p' }
	switch {
	case !found:
		err = errors.New("write it as start/end, start/period or period/end")
	case isPeriod(start):
		interval.End, interval.Start, err = parseAndShift(end, start, -1, zone)
	case isPeriod(end):
		interval.Start, interval.End, err = parseAndShift(start, end, 1, zone)
	default:
		if interval.Start, err = ParseISO(start, zone); err == nil {
			interval.End, err = ParseISO(end, zone)
		}
	}
	return interval, err
}

// parseAndShift counts the period by the zone's calendar, even from a timestamp with an offset, as Druid does.
func parseAndShift(timestamp, period string, steps int64, zone *time.Location) (ms, shifted int64, err error) {
	if ms, err = ParseISO(timestamp, zone); err != nil {
		return 0, 0, err
	}
	p, err := ParsePeriod(period)
	return ms, p.after(ms, ms+offsetAt(ms, zone), steps, zone), err
}

// FormatISO writes an instant as 2024-03-01T00:00:00.000-08:00, with Z for an offset of zero.
func FormatISO(ms int64, zone *time.Location) string {
	return string(AppendISO(make([]byte, 0, 40), ms, zone))
}

// AppendISO appends what FormatISO returns.
func AppendISO(dst []byte, ms int64, zone *time.Location) []byte {
	offset := offsetAt(ms, zone)
	year, month, dayOfMonth := dateOf(ms + offset)
	clock := floorMod(ms+offset, day)
	dst = appendPadded(dst, year, 4)
	dst = appendPadded(append(dst, '-'), month, 2)
	dst = appendPadded(append(dst, '-'), dayOfMonth, 2)
	dst = appendPadded(append(dst, 'T'), clock/hour, 2)
	dst = appendPadded(append(dst, ':'), clock/minute%60, 2)
	dst = appendPadded(append(dst, ':'), clock/second%60, 2)
	dst = appendPadded(append(dst, '.'), clock%second, 3)
	if offset == 0 {
		return append(dst, 'Z')
	}
	return appendOffset(dst, offset, true)
}

// appendOffset writes +05:45, with any seconds, or without colons +0545.
func appendOffset(dst []byte, offset int64, colons bool) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPadded(append(dst, sign), offset/hour, 2)
	if !colons {
		return appendPadded(dst, offset/minute%60, 2)
	}
	dst = appendPadded(append(dst, ':'), offset/minute%60, 2)
	if offset%minute != 0 {
		dst = appendPadded(append(dst, ':'), offset/second%60, 2)
	}
	return dst
}

// appendPadded writes a number with at least so many digits.
func appendPadded(dst []byte, n int64, digits int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for rest := n / 10; rest > 0; rest /= 10 {
		digits--
	}
	for ; digits > 1; digits-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}
