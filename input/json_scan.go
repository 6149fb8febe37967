package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const jsonSpace = " \t\r\n"

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(data []byte, at int) int {
	for at < len(data) && isSpace(data[at]) {
		at++
	}
	return at
}

// checker validates JSON in memory, without copying it.
type checker struct {
	decoder jsontext.Decoder
	text    bytes.Buffer
}

// The parser finds repeats among the wanted keys itself, at a fraction of the cost.
var decoderOptions = jsontext.AllowDuplicateNames(true)

// objectEnd returns the length of the object at the start of data.
func (c *checker) objectEnd(data []byte) (int, error) {
	if data[0] != '{' {
		line, _, _ := bytes.Cut(data[:min(len(data), 40)], newline)
		return 0, fmt.Errorf("expected a JSON object, but found %q", bytes.TrimSpace(line))
	}
	c.text = *bytes.NewBuffer(data)
	c.decoder.Reset(&c.text, decoderOptions)
	value, err := c.decoder.ReadValue()
	return len(value), err
}

// explainSyntax returns the place and the cause of a failure to read the record at the start of data.
func explainSyntax(err error, data []byte) (offset int, cause error) {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return 0, err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return len(data), errors.New("the object is not closed")
	}
	offset = min(int(syntax.ByteOffset), len(data))
	if r, size := utf8.DecodeRune(data[offset:]); r == utf8.RuneError && size == 1 {
		return offset, errNotUTF8
	}
	return offset, fmt.Errorf("not valid JSON: %w", syntax.Err)
}

// faultyKey returns the top-level key under which a syntax error lies, if the error has a place.
func faultyKey(err error, offset int) string {
	var syntax *jsontext.SyntacticError
	if offset > 0 && errors.As(err, &syntax) {
		for key := range syntax.JSONPointer.Tokens() {
			return key
		}
	}
	return ""
}

// The functions below take a position inside an object that the checker has accepted.

// valueEnd returns the position after a value, and how many objects and arrays deep the value goes.
func valueEnd(data []byte, at int) (end, deepest int) {
	if data[at] == '"' {
		return stringEnd(data, at), 0
	}
	for depth := 0; ; at++ {
		switch data[at] {
		case '"':
			at = stringEnd(data, at) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth <= 0 {
				return at + 1 + depth, deepest
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return at, 0
			}
		}
	}
}

func stringEnd(data []byte, at int) int {
	for at++; data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// nextMember goes from the end of a value to the next key or item, or to the closing bracket.
func nextMember(data []byte, at int) int {
	if at = skipSpace(data, at); data[at] == ',' {
		return skipSpace(data, at+1)
	}
	return at
}

func appendUnquoted(dst, quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return append(dst, quoted[1:len(quoted)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, quoted)
	return dst
}
