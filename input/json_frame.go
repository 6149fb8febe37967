package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// jsonStream frames objects that follow one another.
type jsonStream struct{ checker }

// quickCut seeks a line that starts with { after one that ends with }. No string holds a line break,
// and inside a record a comma would come between the two.
func (*jsonStream) quickCut(data []byte) int {
	for end := wholeLines(data); end > 0; end = wholeLines(data[:end-1]) {
		if end < len(data) && data[end] == '{' && bytes.HasSuffix(bytes.TrimRight(data[:end], jsonSpace), []byte("}")) {
			return end
		}
	}
	return 0
}

func (s *jsonStream) recordEnd(data []byte) (int, error) {
	at := skipSpace(data, 0)
	if at == len(data) {
		return at, nil
	}
	n, err := s.objectEnd(data[at:])
	if err == nil {
		n, err = afterObject(data[at:], n)
	}
	if err != nil {
		n = brokenEnd(data[at:])
	}
	switch end := at + n; {
	case skipSpace(data, end) == len(data) && data[end-1] != '\n':
		return 0, errIncomplete
	case err != nil && (end == len(data) || errors.Is(err, io.ErrUnexpectedEOF)):
		return end, errIncomplete
	}
	return at + n, nil
}

// afterObject returns where the next record starts, given an object's length. data ends in a newline or an object.
func afterObject(data []byte, n int) (int, error) {
	for at := n; at < len(data); at++ {
		switch c := data[at]; {
		case c == '\n':
			return at + 1, nil
		case c == '{':
			return n, nil
		case !isSpace(c):
			return 0, fmt.Errorf("%q follows the object: put nothing but a line break between objects, or put them in an array", c)
		}
	}
	return n, nil
}

// brokenEnd returns the length of a record that is not valid JSON: its line or, when that holds only
// the opening brace, all the lines up to one that starts another record.
func brokenEnd(data []byte) int {
	end := firstLine(data)
	if end == 0 {
		return len(data)
	}
	if string(bytes.TrimSpace(data[:end])) != "{" {
		return end
	}
	if next := bytes.Index(data[end-1:], []byte("\n{")); next >= 0 {
		return end + next
	}
	return len(data)
}

// jsonArray frames the objects of one array. A record is an object with the punctuation before it.
type jsonArray struct {
	checker
	opened, closed bool
}

func (*jsonArray) quickCut([]byte) int { return 0 }

func (a *jsonArray) recordEnd(data []byte) (int, error) {
	at := skipSpace(data, 0)
	switch {
	case at == len(data) && a.closed:
		return at, nil
	case at == len(data):
		return 0, errIncomplete
	case a.closed:
		return at, errors.New("text follows the end of the array")
	case a.opened && data[at] == ']':
		a.closed = true
		return at + 1, nil
	case a.opened && data[at] != ',':
		return at, fmt.Errorf("expected a comma or the end of the array, but found %q", data[at])
	}
	if at = skipSpace(data, at+1); at == len(data) {
		return 0, errIncomplete
	}
	if !a.opened && data[at] == ']' {
		a.closed = true
		return at + 1, nil
	}
	n, err := a.objectEnd(data[at:])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, errIncomplete
	}
	if err != nil {
		offset, cause := explainSyntax(err, data[at:])
		return at + offset, cause
	}
	a.opened = true
	return at + n, nil
}
