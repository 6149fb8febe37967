package expr

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var matching = definitions{
	"like":          define(2, 3, bindLike),
	"regex":         define(2, 2, func(c *call) *function.Bound { return c.testText(c.regex(1).MatchString) }),
	"contains":      define(2, 3, bindContains),
	"regex_extract": define(2, 3, bindRegexExtract),
	"regex_replace": define(3, 3, bindRegexReplace),
	"lookup":        define(3, 3, bindLookup),
}

func (c *call) testText(test func(string) bool) *function.Bound {
	return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) { return bit(test(in[0].Text(i))), nil }, column.String)
}

func (c *call) regex(i int) *regexp.Regexp {
	return c.compileRegex(required[string](c, i, "a pattern"))
}

// compileRegex returns a pattern even after a fault, so that the definition can read on.
func (c *call) compileRegex(pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		c.check(fmt.Errorf("%.300s", err.Error()))
		return regexp.MustCompile("")
	}
	return compiled
}

func bindLike(c *call) *function.Bound {
	pattern, escape := required[string](c, 1, "a pattern"), optional(c, 2, "one character", "")
	if codePoints(escape) > 1 {
		c.check(fmt.Errorf("the escape %.80q is more than one character", escape))
	}
	// The plain parts between % signs need no regular expression, unless there is a _ too.
	var part []byte
	var parts []string
	regex, needsRegex, escaped := []byte(`(?s)^`), false, false
	for char := range strings.SplitSeq(pattern, "") {
		switch {
		case !escaped && char == escape:
			escaped = true
		case !escaped && char == "%":
			regex, parts, part = append(regex, ".*"...), append(parts, string(part)), part[:0]
		case !escaped && char == "_":
			regex, needsRegex = append(regex, '.'), true
		default:
			regex, part, escaped = append(regex, regexp.QuoteMeta(char)...), append(part, char...), false
		}
	}
	if escaped {
		c.check(fmt.Errorf("the pattern %.80q ends with its escape character", pattern))
	}
	if needsRegex {
		return c.testText(c.compileRegex(string(regex) + "$").MatchString)
	}
	parts = append(parts, string(part))
	return c.testText(func(text string) bool { return matchesParts(text, parts) })
}

// matchesParts reports whether text is the parts, in order, with anything between them.
func matchesParts(text string, parts []string) bool {
	last := len(parts) - 1
	text, ok := strings.CutPrefix(text, parts[0])
	for i := 1; ok && i < last; i++ {
		_, text, ok = strings.Cut(text, parts[i])
	}
	return ok && (text == "" && last == 0 || last > 0 && strings.HasSuffix(text, parts[last]))
}

func bindContains(c *call) *function.Bound {
	contains := strings.Contains
	if optional(c, 2, "true or false", false) {
		contains = containsFolded
	}
	return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) {
		return bit(contains(in[0].Text(i), in[1].Text(i))), nil
	}, column.String, column.String)
}

func containsFolded(text, part string) bool {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.text = appendFolded(s.text[:0], text)
	n := len(s.text)
	s.text = appendFolded(s.text, part)
	return bytes.Contains(s.text[:n], s.text[n:])
}

// appendFolded goes by way of upper case, which joins letters such as σ and ς.
func appendFolded(dst []byte, text string) []byte {
	for _, r := range text {
		dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
	}
	return dst
}

func bindRegexExtract(c *call) *function.Bound {
	pattern, group := c.regex(1), optional[int64](c, 2, "a whole number", 0)
	if group < 0 || group > int64(pattern.NumSubexp()) {
		c.check(fmt.Errorf("the pattern %.80q has no group %d", pattern, group))
	}
	return c.giveText(func(dst []byte, in vectors, i int) ([]byte, error) {
		text := in[0].Text(i)
		match := pattern.FindStringSubmatchIndex(text)
		if match == nil || match[2*group] < 0 {
			return nil, errNull
		}
		return append(dst, text[match[2*group]:match[2*group+1]]...), nil
	}, column.String)
}

// piece is part of a replacement: plain text, and then a group unless that is negative.
type piece struct {
	text  string
	group int
}

func parseReplacement(replacement string, pattern *regexp.Regexp) ([]piece, error) {
	var pieces []piece
	var plain []byte
	for rest := replacement; rest != ""; {
		char := rest[0]
		switch rest = rest[1:]; {
		case char == '$':
			var group int
			if group, rest = readGroup(rest, pattern); group < 0 {
				return nil, fmt.Errorf(`a $ in the replacement %.80q names no group of the pattern: write \$ for a plain one`, replacement)
			}
			pieces, plain = append(pieces, piece{string(plain), group}), plain[:0]
		case char != '\\':
			plain = append(plain, char)
		case rest == "":
			return nil, fmt.Errorf("the replacement %.80q ends with a backslash", replacement)
		default:
			plain, rest = append(plain, rest[0]), rest[1:]
		}
	}
	return append(pieces, piece{string(plain), -1}), nil
}

// readGroup reads {name}, or as many digits as still make the number of a group. It returns -1 for none.
func readGroup(text string, pattern *regexp.Regexp) (group int, rest string) {
	if name, rest, closed := strings.Cut(text, "}"); closed && text[0] == '{' {
		return pattern.SubexpIndex(name[1:]), rest
	}
	for group = -1; text != "" && text[0]-'0' <= 9; text = text[1:] {
		longer := 10*max(group, 0) + int(text[0]-'0')
		if longer > pattern.NumSubexp() {
			break
		}
		group = longer
	}
	return group, text
}

func bindRegexReplace(c *call) *function.Bound {
	pattern := c.regex(1)
	pieces, err := parseReplacement(required[string](c, 2, "a string"), pattern)
	c.check(err)
	return c.giveText(func(dst []byte, in vectors, i int) ([]byte, error) {
		text, done := in[0].Text(i), 0
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			dst, done = append(dst, text[done:match[0]]...), match[1]
			for _, p := range pieces {
				if dst = append(dst, p.text...); p.group >= 0 && match[2*p.group] >= 0 {
					dst = append(dst, text[match[2*p.group]:match[2*p.group+1]]...)
				}
				if len(dst) > longestFrom(text) {
					return nil, errTextTooLong
				}
			}
		}
		return append(dst, text[done:]...), nil
	}, column.String)
}

func bindLookup(c *call) *function.Bound {
	keys, values := required[[]any](c, 1, "a list"), required[[]any](c, 2, "a list")
	if len(keys) != len(values) {
		c.check(errors.New("the lists of keys and values differ in length"))
		keys = nil
	}
	rows, kinds := make(map[string]uint32, len(keys)), make([]column.Kind, len(keys))
	for i, key := range keys {
		if kinds[i] = column.KindOf(values[i]); key != nil {
			rows[string(column.AppendText(nil, key))] = uint32(i) + 1
		}
	}
	// Row 0 of the table is the null that a missing key gives.
	kind := commonKind(kinds)
	boxed := &column.Vector{Type: column.Type{Kind: column.Mixed}, Len: len(values) + 1, Any: append([]any{nil}, values...)}
	table, err := conversion(kind).Apply(new(column.Buffer), vectors{boxed}, boxed.Len)
	if c.check(err); kind == column.String {
		table.Dict.Stable = true
	}
	return c.bind(kind, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		s.picks = column.Resize(s.picks, n)
		for i := range s.picks {
			if s.picks[i] = 0; !in[0].IsNull(i) {
				s.picks[i] = rows[in[0].Text(i)]
			}
		}
		return out.Gather(table, s.picks), nil
	}, column.String)
}
