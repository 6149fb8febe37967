package sql

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/ogham/ogham/druid/sql/internal/syntax"
)

// ErrNotAllowed means that a statement writes or calls EXTERN, and its Session does not allow that.
var ErrNotAllowed = errors.New("not allowed here")

// Error is a fault in a statement, its parameters or its context, found before any row is read.
// errors.Is finds ErrNotAllowed, ogham.ErrNoTable, or errors.ErrUnsupported for a part of Druid's SQL
// that is left out.
type Error struct {
	// Line and Column count from 1, and Column counts characters. Both are 0 for a fault in Session.Context.
	Line, Column int
	// Nearest is the valid name that was probably meant, or "" when none is close.
	Nearest string
	Err     error

	// before and after are the parts of the line on each side of the fault.
	before, after string
}

func locate(text string, fault *syntax.Error) *Error {
	before, after := text[:fault.At], text[fault.At:]
	e := &Error{Line: 1 + strings.Count(before, "\n"), Nearest: fault.Nearest, Err: fault.Err}
	e.before = strings.TrimPrefix(before[strings.LastIndexByte(before, '\n')+1:], "\ufeff")
	e.after, _, _ = strings.Cut(after, "\n")
	e.Column = 1 + utf8.RuneCountInString(e.before)
	return e
}

func (e *Error) Error() string {
	message := e.Err.Error()
	if e.Line > 0 {
		message = fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, message)
	}
	if e.Nearest != "" {
		message += fmt.Sprintf("; did you mean %q?", e.Nearest)
	}
	return message
}

func (e *Error) Unwrap() error { return e.Err }

// excerptRunes is how much of a long line is shown on each side of the fault.
const excerptRunes = 60

// Excerpt returns the line at fault and, below it, a caret. It is safe to print on a terminal, and
// empty when the fault has no line.
func (e *Error) Excerpt() string {
	if e.Line == 0 {
		return ""
	}
	before, after := []rune(printable(e.before)), []rune(strings.TrimRight(printable(e.after), " "))
	if len(before) > excerptRunes {
		before = append([]rune("..."), before[len(before)-excerptRunes:]...)
	}
	if len(after) > excerptRunes {
		after = append(after[:excerptRunes], []rune("...")...)
	}
	cells := 0
	for _, r := range before {
		cells += cellsOf(r)
	}
	return string(before) + string(after) + "\n" + strings.Repeat(" ", cells) + "^"
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func cellsOf(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.Is(unicode.Mn, r):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}
