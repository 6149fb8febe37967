package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ogham/ogham/internal/spell"
)

// Parse reads statements that semicolons part.
func Parse(text string) ([]*Statement, *Error) {
	p := newParser(text)
	var statements []*Statement
	for p.token.kind != endToken {
		if !p.accept(";") {
			statements = append(statements, p.statement())
			p.expectEnd(";")
		}
	}
	return statements, p.err
}

// ParseExpression reads one expression, and the alias that may follow it after AS.
func ParseExpression(text string) (Item, *Error) {
	p := newParser(text)
	item := Item{Expr: p.expression()}
	if p.accept("AS") {
		item.Alias = p.name("a name")
	}
	p.expectEnd()
	return item, p.err
}

// parser remembers its first error and then sees only the end of the text, so every loop stops.
type parser struct {
	lexer                  lexer
	previous, token, ahead token
	err                    *Error
	// tried holds the keys that were looked for at this token, and triedBefore those at the previous one.
	tried, triedBefore        []string
	tokens, depth, parameters int
}

func newParser(text string) *parser {
	p := &parser{lexer: lexer{text: text}}
	if len(text) > MaxBytes {
		p.fail(0, "the text is longer than %d MiB", MaxBytes>>20)
	} else if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		p.fail(0, "the text is in UTF-16: save it as UTF-8")
	}
	p.ahead = p.lexer.next()
	p.advance()
	return p
}

// advance moves on, and returns the token that it passed.
func (p *parser) advance() token {
	if p.err != nil {
		return token{}
	}
	p.previous, p.token, p.ahead = p.token, p.ahead, p.lexer.next()
	p.tried, p.triedBefore = p.triedBefore[:0], p.tried
	if p.tokens++; p.tokens > MaxTokens {
		p.fail(p.token.at, "the text has more than %d words and signs", MaxTokens)
	} else if p.token.kind == badToken {
		p.fail(p.token.at, "%s", p.token.text)
	}
	return p.previous
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = &Error{At: at, Err: fmt.Errorf(format, args...)}
		p.token, p.ahead = token{}, token{}
	}
}

// Unsupported returns the error for a part of Druid's SQL that is left out. It is an errors.ErrUnsupported.
func Unsupported(message string) error { return unsupported(message) }

type unsupported string

func (u unsupported) Error() string { return string(u) }
func (unsupported) Unwrap() error   { return errors.ErrUnsupported }

// refuse fails with a message if the token is one of the keys.
func (p *parser) refuse(message string, keys ...string) {
	if slices.Contains(keys, p.token.key) {
		p.fail(p.token.at, "%w", Unsupported(message))
	}
}

// is reports whether the token is a keyword or a sign.
func (p *parser) is(key string) bool {
	p.tried = append(p.tried, key)
	return p.token.key == key
}

func (p *parser) accept(key string) bool {
	found := p.is(key)
	if found {
		p.advance()
	}
	return found
}

// acceptAny passes the token if it is one of the keys, and returns that key or else "".
func (p *parser) acceptAny(keys ...string) string {
	for _, key := range keys {
		if p.accept(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.expected(describe(key))
		}
	}
}

func describe(key string) string {
	if inWord(rune(key[0])) {
		return key
	}
	return `"` + key + `"`
}

func (p *parser) expectEnd(or ...string) {
	if p.acceptAny(or...) == "" && p.token.kind != endToken {
		p.expected("the end of the statement")
	}
}

// expected fails at the token. A misspelt keyword is often taken for an alias, so the fault may lie
// in the word before.
func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	found, nearest := p.token, nearestKeyword(p.token, p.tried)
	if before := nearestKeyword(p.previous, p.triedBefore); nearest == "" && before != "" {
		p.fail(p.previous.at, "unexpected %s", p.previous)
		p.err.Nearest = before
		return
	}
	p.fail(found.at, "expected %s, but found %s", what, found)
	p.err.Nearest = nearest
}

func nearestKeyword(t token, tried []string) string {
	if t.kind != wordToken || len(t.text) < 3 || reserved[t.key] || slices.Contains(tried, t.key) {
		return ""
	}
	return spell.Nearest(t.key, tried)
}

// enter counts a level of nesting. Defer what it returns.
func (p *parser) enter() (leave func()) {
	if p.depth++; p.depth > MaxDepth {
		p.tooDeep(p.token.at)
	}
	return func() { p.depth-- }
}

func (p *parser) tooDeep(at int) { p.fail(at, "the statement is nested more than %d deep", MaxDepth) }

// reserved holds the words that need quotes to be names. Druid reserves many more.
var reserved = map[string]bool{}

func init() {
	for word := range strings.FieldsSeq(`ALL AND AS ASC BETWEEN BY CASE CLUSTERED CROSS DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS
		FALSE FETCH FOR FROM FULL GROUP HAVING IN INNER INTERSECT INTO IS JOIN LEFT LIKE LIMIT NATURAL NOT NULL OFFSET ON OR ORDER OVER
		PARTITIONED RIGHT SELECT THEN TO TRUE UNION VALUES WHEN WHERE WINDOW WITH`) {
		reserved[word] = true
	}
}

func (p *parser) atName() bool {
	return p.token.kind == quotedToken || p.token.kind == wordToken && !reserved[p.token.key]
}

func (p *parser) name(what string) Name {
	if reserved[p.token.key] {
		p.fail(p.token.at, "expected %s, but found the reserved word %s: as a name it needs double quotes", what, p.token.key)
	} else if !p.atName() {
		p.expected(what)
	}
	t := p.advance()
	return Name{t.at, t.text}
}

// word reads a unit or a type, and returns it in upper case.
func (p *parser) word(what string) Name {
	if p.token.kind != wordToken {
		p.expected(what)
	}
	t := p.advance()
	return Name{t.at, t.key}
}

// list reads one or more of something, with commas between them.
func list[T any](p *parser, read func() T) []T {
	items := []T{read()}
	for p.accept(",") {
		items = append(items, read())
	}
	return items
}

// enclosed is list in parentheses.
func enclosed[T any](p *parser, read func() T) []T {
	p.expect("(")
	items := list(p, read)
	p.expect(")")
	return items
}
