package infer

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
)

// profile says what sorts of value a field has.
type profile struct {
	wholes, fractions, floats, times bool
	// words are values that are no numbers. One settles the profile.
	words bool
	// stray is a first word that came after numbers.
	stray *sighting
	// spelt says that some number is more than its value: 007, an id too long for a long, a quoted "5", or one of a list.
	spelt bool
	// uneven says that some fraction is written as other than .0.
	uneven bool
	// unsafe says that a double would round some whole number.
	unsafe bool
	// separated is the first value that is a number only by some decimal mark. dotted is the first such
	// as 1.234 in a file of semicolons, and pointed says that another's point cannot part thousands.
	separated, dotted *sighting
	pointed           bool
}

type sighting struct {
	place
	text string
}

// origin is where a vector came from.
type origin struct {
	file      string
	lines     []int64
	delimiter string
	// typed says that the file tells text from numbers.
	typed bool
	mark  ingest.DecimalMark
}

func (p *profile) add(v *column.Vector, from origin) {
	p.spelt = p.spelt || v.Offsets != nil
	for row := 0; row < v.Len && !p.words; row++ {
		for i, end := v.Span(row); i < end; i++ {
			switch kind := v.Type.Kind; {
			case v.IsNull(i):
			case kind == column.String:
				p.addText(v.Text(i), &from, row)
			case kind == column.Long:
				p.addWhole(v.Longs[i])
			case kind == column.Double:
				p.fractions = true
			case kind == column.Mixed:
				p.addAny(v.Any[i], &from, row)
			default:
				p.floats, p.times, p.words = p.floats || kind == column.Float, p.times || kind == column.Time, p.words || kind == column.Bool
			}
		}
	}
}

func (p *profile) addWhole(n int64) { p.wholes, p.unsafe = true, p.unsafe || n > 1<<53 || n < -1<<53 }

func (p *profile) addAny(value any, from *origin, row int) {
	switch x := value.(type) {
	case string:
		p.addText(x, from, row)
	case int64:
		p.addWhole(x)
	case float32, float64:
		p.fractions = true
	case time.Time:
		p.times = true
	case []any:
		p.spelt = true
		for _, item := range x {
			p.addAny(item, from, row)
		}
	case bool:
		p.words = true
	}
}

func (p *profile) addText(text string, from *origin, row int) {
	p.spelt = p.spelt || from.typed
	if isShortCount(text) {
		p.wholes = true
		return
	}
	plain, isNumber := from.mark.Plain(text)
	switch {
	case plain == "":
	case isNumber:
		p.addNumber(plain)
		if from.mark == ingest.PlainNumbers && strings.HasPrefix(from.delimiter, ";") && strings.Contains(plain, ".") {
			if _, thousands := ingest.DecimalComma.Plain(plain); !thousands {
				p.pointed = true
			} else if p.dotted == nil {
				p.dotted = &sighting{place{from.file, from.lines[row]}, strings.Clone(plain)}
			}
		}
	case from.mark != ingest.PlainNumbers || from.typed || !isSeparated(text):
		if p.words = true; (p.wholes || p.fractions) && !p.spelt {
			p.stray = &sighting{place{from.file, from.lines[row]}, strings.Clone(text)}
		}
	case p.separated == nil:
		p.separated = &sighting{place{from.file, from.lines[row]}, strings.Clone(text)}
	}
}

// isShortCount takes the usual case quickly: digits that both a long and a double give back as they are.
func isShortCount(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return len(text) == 1 || len(text) > 1 && len(text) <= 15 && text[0] != '0'
}

func isSeparated(text string) bool {
	_, point := ingest.DecimalPoint.Plain(text)
	_, comma := ingest.DecimalComma.Plain(text)
	return point || comma
}

func (p *profile) addNumber(text string) {
	digits := strings.TrimPrefix(text, "-")
	p.spelt = p.spelt || digits[0] == '+' || len(digits) > 1 && digits[0] == '0' && digits[1] != '.'
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		p.addWhole(n)
		return
	}
	p.fractions, p.uneven = true, p.uneven || !strings.HasSuffix(text, ".0")
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(digits), "e")
	switch {
	case !strings.Contains(mantissa, ".") && !strings.ContainsAny(exponent, "+-") && digits[0] <= '9':
		p.spelt = true // a code such as 12E3, or more digits than a long has
	case len(mantissa) > 16 && digits[0] <= '9' && !p.spelt:
		p.spelt = !holdsDigits(digits, mantissa, scientific)
	}
}

// holdsDigits reports whether the nearest double, written to as many digits, is the same text.
func holdsDigits(text, mantissa string, scientific bool) bool {
	x, _ := column.ParseDouble(text)
	_, fraction, _ := strings.Cut(mantissa, ".")
	if scientific {
		return strings.HasPrefix(strconv.FormatFloat(x, 'e', len(fraction), 64), mantissa)
	}
	trimmed := strings.TrimRight(strings.TrimRight(mantissa, "0"), ".")
	return strconv.FormatFloat(x, 'f', -1, 64) == trimmed || strconv.FormatFloat(x, 'f', len(fraction), 64) == mantissa
}

// number returns the kind that holds every value as a number, or Null if they are not all numbers.
func (p *profile) number() column.Kind {
	switch {
	case p == nil || p.words || p.times:
		return column.Null
	case p.fractions || p.floats:
		return column.Double
	case p.wholes:
		return column.Long
	}
	return column.Null
}

// kind returns the one that stores every value unaltered.
func (p *profile) kind() column.Kind {
	switch number := p.number(); {
	case p == nil || p.words || p.spelt:
	case p.times && !p.wholes && !p.fractions && !p.floats:
		return column.Time
	case p.floats && !p.wholes && !p.fractions && !p.times:
		return column.Float
	case number == column.Long || number == column.Double && !p.unsafe:
		return number
	}
	return column.String
}

// doubt is an error if the field's numbers mean one thing or another by their decimal mark.
func (p *profile) doubt(name string) error {
	seen := p.separated
	if seen == nil && !p.pointed {
		seen = p.dotted
	}
	if seen == nil || p.words {
		return nil
	}
	return &input.Error{File: seen.file, Line: seen.line, Field: name, Err: fmt.Errorf(
		"%.40q depends on the decimal mark: give --decimal point or --decimal comma, or --dimension NAME:string if it is text", seen.text)}
}
