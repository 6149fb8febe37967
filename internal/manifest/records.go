package manifest

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// Segments are records rather than JSON, as every process that opens a store reads them all.
const (
	idBytes    = idLength / 2
	recordSize = idBytes + 4 + 9*8
	fullBit    = 1 << 31
)

func (s *Segment) numbers() [8]*int64 {
	return [...]*int64{&s.Partition.Start, &s.Partition.End, &s.Span.Start, &s.Span.End, &s.Until, &s.Rows, &s.Events, &s.Bytes}
}

// records holds the segments of a file's tables, in their order.
type records struct {
	data []byte
	seen map[[idBytes]byte]struct{}
}

func readRecords(data []byte) *records {
	return &records{data, make(map[[idBytes]byte]struct{}, len(data)/recordSize)}
}

// write appends segments, and returns the layouts that they refer to.
func (r *records) write(segments []Segment) (layouts []*Layout, err error) {
	r.data = slices.Grow(r.data, len(segments)*recordSize)
	for _, s := range segments {
		if !validID(s.ID) {
			return nil, fmt.Errorf("%q is not the ID of a segment", s.ID)
		}
		layout := slices.IndexFunc(layouts, s.Layout.equal)
		if layout < 0 {
			layout, layouts = len(layouts), append(layouts, s.Layout)
		}
		word := uint32(layout)
		if s.Full {
			word |= fullBit
		}
		r.data, _ = hex.AppendDecode(r.data, []byte(s.ID))
		r.data = le.AppendUint64(le.AppendUint32(r.data, word), s.Checksum)
		for _, number := range s.numbers() {
			r.data = le.AppendUint64(r.data, uint64(*number))
		}
	}
	return layouts, nil
}

func (l *Layout) equal(other *Layout) bool {
	return l == other || l.Partition == other.Partition && l.Rollup == other.Rollup && l.KeepRows == other.KeepRows && slices.Equal(l.Columns, other.Columns)
}

// read takes the next n segments, and checks what the store relies on.
func (r *records) read(n int, layouts []*Layout) ([]Segment, error) {
	if n < 0 || n > len(r.data)/recordSize {
		return nil, fmt.Errorf("%d segments do not fit the file", n)
	}
	segments := slices.Grow([]Segment(nil), n)[:n]
	for i := range segments {
		if err := r.next(&segments[i], layouts); err != nil {
			return nil, fmt.Errorf("segment %s: %w", segments[i].ID, err)
		}
	}
	return segments, nil
}

func (r *records) next(s *Segment, layouts []*Layout) error {
	id, word := [idBytes]byte(r.data), le.Uint32(r.data[idBytes:])
	s.ID, s.Full, s.Checksum = hex.EncodeToString(id[:]), word&fullBit != 0, le.Uint64(r.data[idBytes+4:])
	for i, number := range s.numbers() {
		*number = int64(le.Uint64(r.data[idBytes+12+8*i:]))
	}
	_, twice := r.seen[id]
	layout := int(word &^ fullBit)
	switch {
	case twice:
		return errors.New("it is listed twice")
	case layout >= len(layouts) || layouts[layout] == nil:
		return errors.New("it has no layout")
	case s.Span.IsEmpty() || s.Until < s.Span.End:
		return errors.New("its times are out of order")
	case s.Rows <= 0 || s.Bytes <= 0 || s.Events < 0:
		return errors.New("its counts are impossible")
	}
	s.Layout, r.seen[id], r.data = layouts[layout], struct{}{}, r.data[recordSize:]
	return nil
}

func (r *records) checkEnd() error {
	if len(r.data) > 0 {
		return damaged(HeaderSize, "%d bytes of records belong to no table", len(r.data))
	}
	return nil
}
