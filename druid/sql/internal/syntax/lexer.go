package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken
	stringToken
	numberToken
	signToken
	badToken
)

type token struct {
	kind tokenKind
	at   int
	// text has no quotes. That of a bad token says what is wrong.
	text string
	// key is a word in upper case, or a sign. It is empty for any other token.
	key string
}

func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end of the text"
	case stringToken:
		return fmt.Sprintf("the string %.40q", t.text)
	}
	return fmt.Sprintf("%.40q", t.text)
}

type lexer struct {
	text string
	at   int
	// last is where the last token ended, which is where a missing one belongs.
	last int
}

// Complete reports whether a text holds nothing, or ends with a semicolon that is outside quotes and comments.
func Complete(text string) bool {
	l, complete := lexer{text: text}, true
	for t := l.next(); t.kind != endToken; t = l.next() {
		complete = t.key == ";"
	}
	return complete
}

func (l *lexer) next() token {
	if !l.skipBlanks() {
		return l.unclosed("comment")
	}
	if l.at == len(l.text) {
		return token{at: l.last}
	}
	t := l.read()
	l.last = l.at
	return t
}

// skipBlanks passes spaces and comments, and reports whether the comments all end.
func (l *lexer) skipBlanks() bool {
	for {
		rest := strings.TrimLeftFunc(l.text[l.at:], func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		l.at = len(l.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "--"):
			l.takeWhile(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return false
			}
			l.at += length + 4
		default:
			return true
		}
	}
}

var signs = strings.Fields("<> != <= >= || => = < > + - * / % ( ) [ ] , . ; ?")

func (l *lexer) read() token {
	at, rest := l.at, l.text[l.at:]
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '\'' || first == '"':
		return l.quoted()
	case len(rest) > 2 && (rest[:2] == "U&" || rest[:2] == "u&") && (rest[2] == '\'' || rest[2] == '"'):
		l.at += 2
		return unescaped(l.quoted())
	case isDigit(first) || first == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		return l.number()
	case first == '_' || unicode.IsLetter(first):
		word := l.takeWhile(inWord)
		return token{kind: wordToken, at: at, text: word, key: strings.ToUpper(word)}
	}
	for _, sign := range signs {
		if strings.HasPrefix(rest, sign) {
			l.at += len(sign)
			return token{kind: signToken, at: at, text: sign, key: sign}
		}
	}
	l.at += size
	if strings.ContainsRune("`‘’“”", first) {
		return bad(at, `%q is not a quote: write 'text' and "name"`, first)
	}
	return bad(at, "unexpected character %q", rest[:size])
}

func bad(at int, format string, args ...any) token {
	return token{kind: badToken, at: at, text: fmt.Sprintf(format, args...)}
}

func (l *lexer) unclosed(what string) token {
	t := bad(l.at, "this %s is never closed", what)
	l.at = len(l.text)
	return t
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func inWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (l *lexer) takeWhile(test func(rune) bool) string {
	from := l.at
	l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[from:], test))
	return l.text[from:l.at]
}

// skip passes the next byte if it is one of those given.
func (l *lexer) skip(oneOf string) bool {
	found := l.at < len(l.text) && strings.IndexByte(oneOf, l.text[l.at]) >= 0
	if found {
		l.at++
	}
	return found
}

func (l *lexer) number() token {
	at, sound := l.at, true
	l.takeWhile(isDigit)
	if l.skip(".") {
		l.takeWhile(isDigit)
	}
	if l.skip("eE") {
		l.skip("+-")
		sound = l.takeWhile(isDigit) != ""
	}
	// Otherwise 0x1F or 1_000 would be a number and its alias.
	if l.takeWhile(inWord) != "" || !sound {
		return bad(at, "%.40q is not a number: a name that starts with a digit needs double quotes", l.text[at:l.at])
	}
	return token{kind: numberToken, at: at, text: l.text[at:l.at]}
}

// quoted reads a string or a name, in which a doubled quote stands for one.
func (l *lexer) quoted() token {
	quote, t, what := l.text[l.at:l.at+1], token{kind: stringToken, at: l.at}, "string"
	if quote == `"` {
		t.kind, what = quotedToken, "name"
	}
	for closed := false; !closed; closed = !strings.HasPrefix(l.text[l.at:], quote) {
		length := strings.Index(l.text[l.at+1:], quote)
		if length < 0 {
			l.at = t.at
			return l.unclosed(what)
		}
		l.at += length + 2
	}
	t.text = strings.ReplaceAll(l.text[t.at+1:l.at-1], quote+quote, quote)
	switch {
	case t.kind == quotedToken && t.text == "":
		return bad(t.at, "a name cannot be empty: the empty string is ''")
	case !utf8.ValidString(t.text):
		return bad(t.at, "this %s is not UTF-8 text", what)
	}
	return t
}

// unescaped replaces the escapes of U&'...': \XXXX is a UTF-16 unit, \+XXXXXX a code point and \\ a backslash.
func unescaped(t token) token {
	if t.kind == badToken {
		return t
	}
	var units []uint16
	for rest := t.text; rest != ""; {
		r, size, err := firstEscaped(rest)
		if err != nil {
			return bad(t.at, `%.8q is not an escape: write \XXXX, \+XXXXXX or \\`, rest)
		}
		if rest = rest[size:]; utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	t.text = string(utf16.Decode(units))
	return t
}

func firstEscaped(text string) (r rune, size int, err error) {
	from, to := 1, 5
	switch {
	case text[0] != '\\':
		r, size = utf8.DecodeRuneInString(text)
		return r, size, nil
	case strings.HasPrefix(text, `\\`):
		return '\\', 2, nil
	case strings.HasPrefix(text, `\+`):
		from, to = 2, 8
	}
	if len(text) < to {
		return 0, 0, errors.New("cut short")
	}
	code, err := strconv.ParseUint(text[from:to], 16, 21)
	return rune(code), to, err
}
