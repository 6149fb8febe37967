package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
)

var (
	errBareQuote  = errors.New(`a quote stands inside a field that is not quoted: quote the field, and write "" for each quote in it`)
	errAfterQuote = errors.New(`text follows the closing quote: write "" for a quote inside a quoted field`)
	errOpenQuote  = errors.New("a quote is not closed")
	errEndInQuote = errors.New("a quote is not closed") // as far as the text at hand goes
)

// span is the place of a field's text, inside its quotes if it has them.
type span struct {
	from, to uint32
	escaped  bool // holds doubled quotes or line breaks
}

// splitter finds the fields of CSV and TSV records. For CSV it accepts what encoding/csv does.
type splitter struct {
	delimiter []byte
	quoting   bool
	// The delimiter's first byte and the quote, in each byte of a word. TSV has no quote, and seeks a newline twice.
	delimiters, quotes uint64

	fields []span // of the last record; at most MaxFields+1
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
	newlines = '\n' * lowBits
)

func newSplitter(f Format) splitter {
	s := splitter{delimiter: []byte(f.Delimiter), quoting: f.Kind == CSV, delimiters: uint64(f.Delimiter[0]) * lowBits, quotes: newlines}
	if s.quoting {
		s.quotes = '"' * lowBits
	}
	return s
}

// split reads the record at data[at], and returns where the next one starts. data ends in a newline.
// A record with broken quotes is taken to be one line, so that it does not swallow its neighbours;
// the fault is then in the field after those found.
func (s *splitter) split(data []byte, at int) (next int, err error) {
	s.fields = s.fields[:0]
	for from := at; ; {
		to := s.stop(data, from)
		field := span{from: uint32(from), to: uint32(to)}
		switch c := data[to]; {
		case c == '\n':
			if to > from && data[to-1] == '\r' {
				field.to--
			}
		case c == '"' || len(s.delimiter) > 1:
			if field, to, err = s.slowField(data, from, to); err != nil {
				return at + firstLine(data[at:]), err
			}
		}
		if len(s.fields) <= MaxFields {
			s.fields = append(s.fields, field)
		}
		if data[to] == '\n' {
			return to + 1, nil
		}
		from = to + len(s.delimiter)
	}
}

// stop returns the first position from at that holds a newline, a quote or the delimiter's first byte.
func (s *splitter) stop(data []byte, at int) int {
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		a, b, c := word^s.delimiters, word^s.quotes, word^newlines
		// Only the lowest bit set is sure to mark a zero byte, and only it is used.
		if zeros := ((a-lowBits)&^a | (b-lowBits)&^b | (c-lowBits)&^c) & highBits; zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	for data[at] != byte(s.delimiters) && data[at] != byte(s.quotes) && data[at] != '\n' {
		at++
	}
	return at
}

// slowField reads a field in which stop met a quote, or what may be only part of a delimiter.
// It returns the position of the delimiter or newline after it.
func (s *splitter) slowField(data []byte, from, to int) (span, int, error) {
	for ; ; to = s.stop(data, to+1) {
		switch {
		case data[to] == '"' && to == from:
			return s.quotedField(data, from+1)
		case data[to] == '"':
			return span{}, 0, errBareQuote
		case data[to] == '\n' && data[to-1] == '\r':
			return span{from: uint32(from), to: uint32(to - 1)}, to, nil
		case data[to] == '\n' || bytes.HasPrefix(data[to:], s.delimiter):
			return span{from: uint32(from), to: uint32(to)}, to, nil
		}
	}
}

func (s *splitter) quotedField(data []byte, from int) (span, int, error) {
	field, multiline := span{from: uint32(from)}, false
	for at := from; at < len(data); at++ {
		at = s.stop(data, at)
		switch {
		case data[at] == '\n':
			field.escaped, multiline = true, true
		case data[at] != '"':
		case data[at+1] == '"':
			field.escaped = true
			at++
		case data[at+1] == '\n' || data[at+1] == s.delimiter[0] && bytes.HasPrefix(data[at+2:], s.delimiter[1:]):
			field.to = uint32(at)
			return field, at + 1, nil
		case data[at+1] == '\r' && data[at+2] == '\n':
			field.to = uint32(at)
			return field, at + 2, nil
		case multiline:
			return span{}, 0, errOpenQuote
		default:
			return span{}, 0, errAfterQuote
		}
	}
	return span{}, 0, errEndInQuote
}

// appendText appends the field's text, with each doubled quote made single and each CRLF a newline.
func (f span) appendText(dst, data []byte) []byte {
	text := data[f.from:f.to]
	if !f.escaped {
		return append(dst, text...)
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '"' || text[i] == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			i++
		}
		dst = append(dst, text[i])
	}
	return dst
}

// blank reports whether the last record had nothing but spaces and delimiters.
func (s *splitter) blank(data []byte) bool {
	for _, field := range s.fields {
		for _, c := range data[field.from:field.to] {
			if c != ' ' && c != '\t' {
				return false
			}
		}
	}
	return true
}

func (s *splitter) quickCut(data []byte) int {
	if s.quoting && bytes.IndexByte(data, '"') >= 0 {
		return 0
	}
	return wholeLines(data)
}

func (s *splitter) recordEnd(data []byte) (int, error) {
	line := firstLine(data)
	if line == 0 {
		return 0, errIncomplete
	}
	// After an even number of quotes a record is either whole or broken, so it goes no further.
	if !s.quoting || !oddQuotes(data[:line]) {
		return line, nil
	}
	reach := line
	for n := firstLine(data[reach:]); n > 0; n = firstLine(data[reach:]) {
		if reach += n; oddQuotes(data[reach-n : reach]) {
			break
		}
	}
	end, err := s.split(data[:reach], 0)
	if errors.Is(err, errEndInQuote) {
		return end, errIncomplete
	}
	return end, nil
}

func oddQuotes(line []byte) bool { return bytes.Count(line, []byte(`"`))%2 == 1 }
