package lower

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on the text of one expression.
const (
	maxExpressionBytes = 1 << 20
	maxExpressionDepth = 100
)

// node is a parsed expression. An operator is a call whose name is its symbol, and [1, 2] one of array.
type node struct {
	form   form
	name   string
	value  any
	args   []*node
	offset int
	height int
}

type form uint8

const (
	literalForm form = iota
	identifierForm
	callForm
)

// binaryLevels lists the operators from the loosest. As in Druid, && binds no tighter than ||.
var binaryLevels = [][]string{{"&&", "||"}, {"<=", ">=", "==", "!=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}

var (
	identifierToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[_$a-zA-Z][_$a-zA-Z0-9]*`) })
	numberToken     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?`) })
	namedLiterals   = map[string]any{"null": nil, "NaN": math.NaN(), "Infinity": math.Inf(1)}
)

// source is an expression's text and the first fault found in it, by the parser or after.
type source struct {
	text string
	err  error
}

func (s *source) failAt(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("character %d: %w", 1+utf8.RuneCountInString(s.text[:offset]), fmt.Errorf(format, args...))
	}
}

type parser struct {
	*source
	at    int
	depth int
}

func parse(s *source) *node {
	if len(s.text) > maxExpressionBytes {
		s.failAt(0, "an expression may be at most %d MiB long", maxExpressionBytes>>20)
	}
	p := parser{source: s}
	root := p.binary(0)
	if p.rest() != "" {
		p.expected("an operator")
	}
	return root
}

// rest returns what is left after any spaces, which is nothing once there is an error.
func (p *parser) rest() string {
	if p.err != nil {
		return ""
	}
	rest := strings.TrimLeft(p.text[p.at:], " \t\r\n")
	p.at = len(p.text) - len(rest)
	return rest
}

// take consumes and returns the first of the symbols that comes next, if any does.
func (p *parser) take(symbols ...string) string {
	rest := p.rest()
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			p.at += len(symbol)
			return symbol
		}
	}
	return ""
}

func (p *parser) expected(what string) {
	if rest := p.rest(); rest == "" {
		p.failAt(p.at, "expected %s, but the expression ends", what)
	} else {
		p.failAt(p.at, "expected %s, but found %.12q", what, rest)
	}
}

func (p *parser) call(name string, offset int, args ...*node) *node {
	n := &node{form: callForm, name: name, offset: offset}
	for _, arg := range args {
		n.add(arg)
	}
	p.checkDepth(n.height)
	return n
}

func (n *node) add(arg *node) { n.args, n.height = append(n.args, arg), max(n.height, arg.height+1) }

func (p *parser) checkDepth(depth int) {
	if depth > maxExpressionDepth {
		p.failAt(p.at, "the expression is nested more than %d deep", maxExpressionDepth)
	}
}

func (p *parser) binary(level int) *node {
	if level == len(binaryLevels) {
		return p.power()
	}
	left := p.binary(level + 1)
	for {
		if strings.HasPrefix(p.rest(), "->") {
			p.failAt(p.at, "lambdas are not supported")
		}
		symbol := p.take(binaryLevels[level]...)
		if symbol == "" {
			return left
		}
		offset := p.at - len(symbol)
		// A run of && or of || stays flat, so that a long list of tests is not a deep one.
		if right := p.binary(level + 1); level == 0 && left.form == callForm && left.name == symbol {
			left.add(right)
		} else {
			left = p.call(symbol, offset, left, right)
		}
	}
}

// power reads a ^ b, which groups from the right and binds looser than a sign: -2 ^ 2 is 4.
func (p *parser) power() *node {
	p.depth++
	defer func() { p.depth-- }()
	p.checkDepth(p.depth)
	base := p.unary()
	if p.take("^") == "" {
		return base
	}
	offset := p.at - 1
	return p.call("^", offset, base, p.power())
}

func (p *parser) unary() *node {
	var offsets []int
	for !numberToken().MatchString(p.rest()) && p.take("-", "!") != "" {
		offsets = append(offsets, p.at-1)
		p.checkDepth(len(offsets))
	}
	n := p.operand()
	for _, offset := range slices.Backward(offsets) {
		n = p.call("unary "+p.text[offset:offset+1], offset, n)
	}
	return n
}

func (p *parser) operand() *node {
	rest := p.rest()
	n := &node{offset: p.at}
	if number := numberToken().FindString(rest); number != "" {
		n.value = p.number(number)
		return n
	}
	if word := identifierToken().FindString(rest); word != "" {
		return p.named(word)
	}
	switch p.take("(", "[", "'", `"`) {
	case "(":
		n = p.binary(0)
		if p.take(")") == "" {
			p.expected("')'")
		}
	case "[":
		n = p.call("array", n.offset, p.list("]")...)
	case "'":
		n.value = p.restOfQuoted('\'')
	case `"`:
		n.form, n.name = identifierForm, p.restOfQuoted('"')
	default:
		p.expected("a value")
	}
	return n
}

func (p *parser) number(text string) (value any) {
	var err error
	if strings.ContainsAny(text, ".eE") {
		value, err = strconv.ParseFloat(text, 64)
	} else {
		value, err = strconv.ParseInt(text, 10, 64)
	}
	if err != nil {
		p.failAt(p.at, "%.40s does not fit 64 bits", text)
	}
	p.at += len(text)
	return value
}

func (p *parser) named(word string) *node {
	offset := p.at
	p.at += len(word)
	if value, ok := namedLiterals[word]; ok {
		return &node{value: value, offset: offset}
	}
	if p.take("(") != "" {
		return p.call(strings.ToLower(word), offset, p.list(")")...)
	}
	return &node{form: identifierForm, name: word, offset: offset}
}

func (p *parser) list(end string) []*node {
	if p.take(end) != "" {
		return nil
	}
	items := []*node{p.binary(0)}
	for p.take(",") != "" {
		items = append(items, p.binary(0))
	}
	if p.take(end) == "" {
		p.expected("',' or '" + end + "'")
	}
	return items
}

// restOfQuoted reads a string or a name after its opening quote. Its escapes are JSON's and \',
// so it is respelt as JSON and decoded as that.
func (p *parser) restOfQuoted(quote byte) string {
	start, json := p.at-1, []byte{'"'}
	for ; p.at < len(p.text) && p.text[p.at] != quote; p.at++ {
		switch c := p.text[p.at]; {
		case c == '\\' && p.at+1 < len(p.text):
			if p.at++; p.text[p.at] != '\'' {
				json = append(json, '\\')
			}
			json = append(json, p.text[p.at])
		case c == '"' || c < ' ':
			json = fmt.Appendf(json, `\u%04x`, c)
		default:
			json = append(json, c)
		}
	}
	if p.at == len(p.text) {
		p.failAt(start, "this quote is never closed")
		return ""
	}
	p.at++
	text, err := jsontext.AppendUnquote(nil, append(json, '"'))
	if err != nil {
		p.failAt(start, `this text has a bad escape: write a backslash as \\`)
	}
	return string(text)
}
