package calendar

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
)

// Parser reads timestamps in one format. It is immutable.
type Parser struct {
	zone     *time.Location
	expected string // what the format takes, for messages
	text     func(text string, zone *time.Location) (int64, bool)
	// perSecond is the number of a numeric timestamp's units in a second. It is 0 for a pattern,
	// which reads a number's digits.
	perSecond int64
}

// NewParser returns a parser for a format: iso, millis, posix, micro, nano, a Joda pattern, or auto
// (also ""), which takes whole numbers as milliseconds and other text as ISO 8601. Text without an
// offset is in the given zone.
func NewParser(format string, zone *time.Location) (*Parser, error) {
	p := &Parser{zone: zone, perSecond: 1e3}
	count := func(unit string, perSecond int64) {
		p.expected, p.text, p.perSecond = "a number of "+unit+" since 1970", p.parseCount, perSecond
	}
	switch strings.ToLower(format) {
	case "", "auto":
		p.expected, p.text = "an ISO 8601 timestamp or a number of milliseconds", parseAuto
	case "iso":
		p.expected, p.text = "an ISO 8601 timestamp, such as 2024-03-01T12:30:00Z", parseISO
	case "posix":
		count("seconds", 1)
	case "millis":
		count("milliseconds", 1e3)
	case "micro":
		count("microseconds", 1e6)
	case "nano":
		count("nanoseconds", 1e9)
	default:
		pattern, err := CompilePattern(format)
		if err != nil {
			return nil, err
		}
		p.expected, p.text, p.perSecond = fmt.Sprintf("a timestamp of the form %q", format), pattern.parse, 0
	}
	return p, nil
}

// Parse reads one timestamp, and reports whether it is a time that a row can have. Like Druid, it
// ignores spaces and double quotes around the text.
func (p *Parser) Parse(text string) (int64, bool) {
	ms, ok := p.text(text, p.zone)
	if !ok {
		if bare := unwrap(text); len(bare) < len(text) {
			ms, ok = p.text(bare, p.zone)
		}
	}
	return ms, ok && InRange(ms)
}

func unwrap(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return strings.TrimSpace(text[1 : len(text)-1])
	}
	return text
}

func parseAuto(text string, zone *time.Location) (int64, bool) {
	c := cursor{text: strings.TrimSpace(text)}
	if sign := c.sign(); c.digitsAhead() == len(c.text) {
		return sign * c.number(1, 18), c.finished()
	}
	return parseISO(text, zone)
}

func (p *Parser) parseCount(text string, _ *time.Location) (int64, bool) {
	if p.perSecond == 1 && strings.ContainsAny(text, ".eE") {
		x, ok := column.ParseDouble(text)
		ms, fits := p.fromDouble(x)
		return ms, ok && fits
	}
	n, ok := column.ParseLong(text)
	ms, fits := p.fromLong(n)
	return ms, ok && fits
}

func (p *Parser) fromLong(n int64) (ms int64, ok bool) {
	switch p.perSecond {
	case 0:
		var digits [20]byte
		return p.Parse(string(strconv.AppendInt(digits[:0], n, 10)))
	case 1:
		return n * second, InRange(n*second) && n*second/second == n
	case 1e3:
		return n, InRange(n)
	}
	return floorDiv(n, p.perSecond/second), true
}

func (p *Parser) fromDouble(x float64) (int64, bool) {
	switch {
	case p.perSecond == 0 && x != math.Trunc(x):
		return p.Parse(strconv.FormatFloat(x, 'f', -1, 64))
	case p.perSecond == 1:
		// A double holds today's seconds to about a microsecond, so .001 may be a hair under.
		whole := math.Floor(x)
		ms, ok := column.Truncate(whole*second + math.Floor(math.Round((x-whole)*1e6)/1e3))
		return ms, ok && InRange(ms)
	}
	n, ok := column.Truncate(x)
	ms, fits := p.fromLong(n)
	return ms, ok && fits
}

// Column returns a vector of any kind as times, in out. Nulls and blank text are null. Any other
// value that does not parse is null too or, when strict, a *column.RowError.
func (p *Parser) Column(out *column.Buffer, src *column.Vector, strict bool) (*column.Vector, error) {
	if src.Type.Kind == column.Sketch {
		return nil, fmt.Errorf("a %s cannot be used as a time", src.Type)
	}
	times := out.Make(column.Type{Kind: column.Time}, src.Len)
	for row := range src.Len {
		from, to := src.Span(row)
		ok := to-from == 1 && !src.IsNull(from)
		if ok {
			times.Longs[row], ok = p.value(src, from)
		}
		if ok {
			continue
		}
		if strict {
			if err := p.refusal(src.Value(row)); err != nil {
				return nil, &column.RowError{Row: row, Err: err}
			}
		}
		out.Nulls()[row], times.Longs[row] = true, 0
	}
	return times, nil
}

func (p *Parser) value(src *column.Vector, i int) (int64, bool) {
	switch src.Type.Kind {
	case column.String:
		return p.Parse(src.Text(i))
	case column.Time:
		return src.Longs[i], InRange(src.Longs[i])
	case column.Long:
		return p.fromLong(src.Longs[i])
	case column.Float, column.Double:
		return p.fromDouble(src.Doubles[i])
	case column.Mixed:
		return p.anyValue(src.Any[i])
	}
	return 0, false
}

func (p *Parser) anyValue(value any) (int64, bool) {
	switch x := value.(type) {
	case string:
		return p.Parse(x)
	case time.Time:
		return x.UnixMilli(), InRange(x.UnixMilli())
	case int64:
		return p.fromLong(x)
	case float32:
		return p.fromDouble(float64(x))
	case float64:
		return p.fromDouble(x)
	case []any:
		if len(x) == 1 {
			return p.anyValue(x[0])
		}
	}
	return 0, false
}

// refusal explains a value that gave no time, or returns nil if it is null or blank.
func (p *Parser) refusal(value any) error {
	switch x := value.(type) {
	case []any:
		if len(x) > 1 {
			return errors.New("a list is not a timestamp")
		}
		if len(x) == 0 {
			return nil
		}
		return p.refusal(x[0])
	case []float64, []byte:
		return errors.New("a list is not a timestamp")
	}
	text := unwrap(string(column.AppendText(nil, value)))
	if text == "" {
		return nil
	}
	if ms, ok := p.text(text, p.zone); ok && !InRange(ms) {
		return fmt.Errorf("the time %.80q is too far from the present", text)
	}
	if _, isText := value.(string); !isText && p.perSecond != 0 {
		return fmt.Errorf("%.80s is not %s", text, p.expected)
	}
	return notTimestamp(text, p.expected, p.zone, p.text)
}
