package expr

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var errNegativeLength = errors.New("the length is negative")

var textFunctions = definitions{
	"concat":     define(1, many, func(c *call) *function.Bound { return c.giveText(concat, c.all(column.String)...) }),
	"length":     longFunction(1, length, column.String),
	"substring":  textFunction(2, substring, column.String, column.Long, column.Long),
	"left":       textFunction(2, left, column.String, column.Long),
	"right":      textFunction(2, right, column.String, column.Long),
	"strpos":     longFunction(2, position, column.String, column.String, column.Long),
	"upper":      textFunction(1, changeCase(cases.Upper, unicode.ToUpper), column.String),
	"lower":      textFunction(1, changeCase(cases.Lower, unicode.ToLower), column.String),
	"trim":       textFunction(1, trimming(strings.Trim), column.String, column.String),
	"ltrim":      textFunction(1, trimming(strings.TrimLeft), column.String, column.String),
	"rtrim":      textFunction(1, trimming(strings.TrimRight), column.String, column.String),
	"replace":    textFunction(3, replace, column.String, column.String, column.String),
	"lpad":       textFunction(2, padding(true), column.String, column.Long, column.String),
	"rpad":       textFunction(2, padding(false), column.String, column.Long, column.String),
	"repeat":     textFunction(2, repeat, column.String, column.Long),
	"reverse":    textFunction(1, reverse, column.String),
	"parse_long": longFunction(1, parseLong, column.String, column.Long),
}

// textFunction defines a function whose arguments have these kinds, of which some may be left off the end.
func textFunction(fewest int, build textBuilder, kinds ...column.Kind) function.Definition {
	return define(fewest, len(kinds), func(c *call) *function.Bound { return c.giveText(build, kinds...) })
}

func longFunction(fewest int, compute func(in vectors, i int) (int64, error), kinds ...column.Kind) function.Definition {
	return define(fewest, len(kinds), func(c *call) *function.Bound { return c.giveLongs(column.Long, compute, kinds...) })
}

// textOr returns row i of an optional input.
func textOr(in vectors, input, i int, fallback string) string {
	if input < len(in) {
		return in[input].Text(i)
	}
	return fallback
}

// longestFrom returns the most bytes that a function may make from its first argument.
func longestFrom(first string) int { return max(maxText, len(first)) }

// cut divides text after n code points.
func cut(text string, n int64) (head, tail string) {
	for at := range text {
		if n <= 0 {
			return text[:at], text[at:]
		}
		n--
	}
	return text, ""
}

func codePoints(text string) int64 { return int64(utf8.RuneCountInString(text)) }

func length(in vectors, i int) (int64, error) { return codePoints(in[0].Text(i)), nil }

func concat(dst []byte, in vectors, i int) ([]byte, error) {
	longest := longestFrom(in[0].Text(i))
	for _, input := range in {
		if dst = append(dst, input.Text(i)...); len(dst) > longest {
			return nil, errTextTooLong
		}
	}
	return dst, nil
}

func substring(dst []byte, in vectors, i int) ([]byte, error) {
	start := in[1].Longs[i]
	_, text := cut(in[0].Text(i), max(start, 1)-1)
	if len(in) > 2 {
		n := in[2].Longs[i]
		if n < 0 {
			return nil, errNegativeLength
		}
		text, _ = cut(text, max(n+min(start, 0), 0)-bit(start < 1))
	}
	return append(dst, text...), nil
}

func left(dst []byte, in vectors, i int) ([]byte, error) {
	if in[1].Longs[i] < 0 {
		return nil, errNegativeLength
	}
	head, _ := cut(in[0].Text(i), in[1].Longs[i])
	return append(dst, head...), nil
}

func right(dst []byte, in vectors, i int) ([]byte, error) {
	if in[1].Longs[i] < 0 {
		return nil, errNegativeLength
	}
	_, tail := cut(in[0].Text(i), codePoints(in[0].Text(i))-in[1].Longs[i])
	return append(dst, tail...), nil
}

func position(in vectors, i int) (int64, error) {
	text := in[0].Text(i)
	head, tail := cut(text, max(longOr(in, 2, i, 1), 1)-1)
	at := strings.Index(tail, in[1].Text(i))
	if at < 0 {
		return 0, nil
	}
	return codePoints(text[:len(head)+at]) + 1, nil
}

func changeCase(newCaser func(language.Tag, ...cases.Option) cases.Caser, ascii func(rune) rune) textBuilder {
	var table [utf8.RuneSelf]byte
	for c := range table {
		table[c] = byte(ascii(rune(c)))
	}
	casers := &sync.Pool{New: func() any { return newCaser(language.Und) }}
	return func(dst []byte, in vectors, i int) ([]byte, error) {
		text := in[0].Text(i)
		for j := 0; j < len(text) && text[j] < utf8.RuneSelf; j++ {
			dst = append(dst, table[text[j]])
		}
		if len(dst) == len(text) {
			return dst, nil
		}
		caser := casers.Get()
		defer casers.Put(caser)
		dst = append(dst[:0], text...)
		both, _, err := transform.Append(caser.(transform.Transformer), dst, dst)
		return append(both[:0], both[len(text):]...), err
	}
}

func trimming(trim func(text, characters string) string) textBuilder {
	return func(dst []byte, in vectors, i int) ([]byte, error) {
		return append(dst, trim(in[0].Text(i), textOr(in, 1, i, " "))...), nil
	}
}

func replace(dst []byte, in vectors, i int) ([]byte, error) {
	text, old, with := in[0].Text(i), in[1].Text(i), in[2].Text(i)
	matches := strings.Count(text, old)
	if len(text)+matches*(len(with)-len(old)) > longestFrom(text) {
		return nil, errTextTooLong
	}
	for match := range matches {
		var before string
		if old == "" {
			before, text = cut(text, int64(min(match, 1)))
		} else {
			before, text, _ = strings.Cut(text, old)
		}
		dst = append(append(dst, before...), with...)
	}
	return append(dst, text...), nil
}

func padding(onTheLeft bool) textBuilder {
	return func(dst []byte, in vectors, i int) ([]byte, error) {
		whole, n, pad := in[0].Text(i), max(in[1].Longs[i], 0), textOr(in, 2, i, " ")
		text, _ := cut(whole, n)
		missing := n - codePoints(text)
		if missing == 0 || pad == "" {
			return append(dst, text...), nil
		}
		if !onTheLeft {
			dst, text = append(dst, text...), ""
		}
		dst, err := appendRepeated(dst, pad, missing/codePoints(pad), longestFrom(whole))
		part, _ := cut(pad, missing%codePoints(pad))
		return append(append(dst, part...), text...), err
	}
}

func repeat(dst []byte, in vectors, i int) ([]byte, error) {
	return appendRepeated(dst, in[0].Text(i), in[1].Longs[i], longestFrom(in[0].Text(i)))
}

func appendRepeated(dst []byte, text string, times int64, longest int) ([]byte, error) {
	if text == "" || times < 1 {
		return dst, nil
	}
	if times > int64(longest/len(text)) {
		return nil, errTextTooLong
	}
	start, end := len(dst), len(dst)+int(times)*len(text)
	for dst = append(dst, text...); len(dst) < end; {
		dst = append(dst, dst[start:start+min(len(dst)-start, end-len(dst))]...)
	}
	return dst, nil
}

func reverse(dst []byte, in vectors, i int) ([]byte, error) {
	for text := in[0].Text(i); text != ""; {
		_, size := utf8.DecodeLastRuneInString(text)
		dst, text = append(dst, text[len(text)-size:]...), text[:len(text)-size]
	}
	return dst, nil
}

func parseLong(in vectors, i int) (int64, error) {
	radix := longOr(in, 1, i, 10)
	if radix < 2 || radix > 36 {
		return 0, errors.New("the radix must be from 2 to 36")
	}
	digits, negative := strings.CutPrefix(in[0].Text(i), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	if radix == 16 && len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		digits = digits[2:]
	}
	size, err := strconv.ParseUint(digits, int(radix), 64)
	switch {
	case err != nil || size > math.MaxInt64+uint64(bit(negative)):
		return 0, errNull
	case negative:
		return -int64(size), nil
	}
	return int64(size), nil
}
