package segments

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/segment"
)

var be, le binary.ByteOrder = binary.BigEndian, binary.LittleEndian

// reading is one pass over a column. It keeps the first fault, after which every read gives zeros or
// nothing, so a decoder runs straight through and its caller checks once.
type reading struct {
	path, column string
	err          error
}

// span is a range of a file that has not been read yet.
type span struct {
	*reading
	file    *chunk
	at, end int64
}

func (s span) size() int64 { return s.end - s.at }

func (s span) damaged(format string, args ...any) {
	if s.err == nil {
		s.err = &segment.CorruptError{Path: s.path, Column: s.column, Section: s.file.name, Offset: s.at, Reason: fmt.Sprintf(format, args...)}
	}
}

// refuse reports what may be sound, but is not supported or is past a limit.
func (r *reading) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = &UnsupportedError{Path: r.path, Columns: []Column{{Name: r.column, Unsupported: fmt.Sprintf(format, args...)}}}
	}
}

// cut removes the next n bytes, and returns them.
func (s *span) cut(n int64) span {
	if n < 0 || n > s.size() {
		s.damaged("%d bytes are called for where %d are left", n, s.size())
	}
	if s.err != nil {
		n = 0
	}
	head := *s
	s.at += n
	head.end = s.at
	return head
}

// cutSized removes a 32-bit size and so many bytes, and returns those.
func (s *span) cutSized(order binary.ByteOrder) span { return s.cut(int64(s.count(order))) }

// fill reads the next len(dst) bytes.
func (s *span) fill(dst []byte) []byte {
	if head := s.cut(int64(len(dst))); head.size() > 0 {
		if _, err := io.ReadFull(io.NewSectionReader(s.file, head.at, head.size()), dst); err != nil {
			s.err = fmt.Errorf("%s: reading %s at offset %d: %w", s.path, s.file.name, head.at, err)
		}
	}
	if s.err != nil {
		clear(dst)
	}
	return dst
}

func (s span) bytes() []byte { return s.stream().take(s.size()) }

func (s *span) u8() byte { return s.fill(make([]byte, 1))[0] }

func (s span) peek() byte { return s.u8() }

func (s *span) i64(order binary.ByteOrder) int64 { return int64(order.Uint64(s.fill(make([]byte, 8)))) }

// count reads a 32-bit number that may not be negative.
func (s *span) count(order binary.ByteOrder) int {
	n := int32(order.Uint32(s.fill(make([]byte, 4))))
	if n < 0 {
		s.damaged("a count is %d", n)
	}
	return max(int(n), 0)
}

// version reads the byte that starts most of Druid's structures.
func (s *span) version(what string, want byte) {
	if got := s.u8(); got != want {
		s.refuse("%s of version %d", what, got)
	}
}

// vbyte reads a number that comes seven bits at a time, lowest first, with the top bit of its last byte set.
func (s span) vbyte(next func() byte) (n int64) {
	for shift := 0; shift < 35; shift += 7 {
		b := next()
		if n |= int64(b&0x7f) << shift; b >= 0x80 {
			return n
		}
	}
	s.damaged("a number has no end")
	return 0
}

// maxValueBytes limits one string, sketch, bitmap or piece of metadata.
const maxValueBytes = 64 << 20

// stream gives bytes in order, from a file or from blocks as they are decompressed.
type stream struct {
	span // for the address of a fault
	// more returns the next piece, which lives until the next call, or nothing at the end.
	more         func() []byte
	held, joined []byte
}

func (s span) stream() *stream {
	var buffer []byte
	return &stream{span: s, more: func() []byte {
		buffer = column.Resize(buffer, int(min(s.size(), 32<<10)))
		return s.fill(buffer)
	}}
}

// take returns the next n bytes, which live until the next call, or nil after a fault.
func (s *stream) take(n int64) []byte {
	if n > maxValueBytes {
		s.refuse("a value of %d bytes, where the limit is %d MiB", n, maxValueBytes>>20)
	}
	if s.err != nil {
		return nil
	}
	if n <= int64(len(s.held)) {
		taken := s.held[:n:n]
		s.held = s.held[n:]
		return taken
	}
	// This grows as bytes arrive, so a false length allocates nothing.
	for s.joined = append(s.joined[:0], s.held...); len(s.joined) < int(n); {
		if s.held = s.more(); len(s.held) == 0 || s.err != nil {
			s.damaged("the data ends %d bytes too soon", int(n)-len(s.joined))
			return nil
		}
		part := min(len(s.held), int(n)-len(s.joined))
		s.joined, s.held = append(s.joined, s.held[:part]...), s.held[part:]
	}
	return s.joined
}

func (s *stream) u8() byte {
	if taken := s.take(1); taken != nil {
		return taken[0]
	}
	return 0
}
