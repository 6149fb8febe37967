// Package segment writes and reads Ogham's segment files: immutable sets of columns that are
// mapped into memory and read where they lie. docs/format.md describes every byte.
//
//	| header | section | section | ... | checksums | footer | trailer |
//
// [Open] reads the header, the trailer and the footer. A section's bytes are verified, 4 KiB at a
// time, when they are first used.
//
// Whatever returns an error may touch the mapping, and so must run inside [Segment.Guard], as must
// any use of the vectors and dictionaries that it returns. Everything but a [Cursor] is safe for
// concurrent use.
package segment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
)

// Meta is what a segment's writer says about its rows.
type Meta struct {
	// Rollup is the granularity that times were truncated to.
	Rollup query.Granularity
	// RolledUp says that rows with the same time and dimensions were merged.
	RolledUp bool
	// Partition is the interval that the segment belongs to, or empty for none.
	Partition query.Interval
	// SortedBy names the columns that order the rows, time included, most significant first.
	SortedBy []string
	// Dimensions names the columns that identify a row. Those of strings get bitmaps.
	Dimensions []string
	// Aggregators gives, by a metric's name, that of the aggregator whose states it holds.
	Aggregators map[string]string
}

// Info sums up a segment file.
type Info struct {
	Rows int
	// Span runs from the first time to just past the last. It is zero without rows or a time column.
	Span  query.Interval
	Bytes int64
	// Checksum identifies the file's content.
	Checksum uint64
}

// Segment is an open file. It starts with one reference.
type Segment struct {
	path       string
	mapping    vfs.Mapping
	data       []byte
	references atomic.Int64

	footer   footer
	footerAt int
	columns  []*Column
	byName   map[string]*Column
}

// Open maps a segment file. Its errors match ErrCorrupt, ErrNewerFormat or the filesystem's.
func Open(fs vfs.FS, path string) (*Segment, error) {
	if err := checkHost(); err != nil {
		return nil, err
	}
	mapping, err := fs.Map(path)
	if err != nil {
		return nil, err
	}
	s := &Segment{path: path, mapping: mapping, data: mapping.Bytes()}
	if err := s.catchFaults(s.load); err != nil {
		mapping.Close()
		return nil, err
	}
	s.references.Store(1)
	return s, nil
}

func checkHost() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("segments are read in place, which needs a little-endian machine")
	}
	return nil
}

func (s *Segment) load() error {
	if !codec.Aligned(s.data) {
		return fmt.Errorf("%s: the mapping does not start on an 8-byte boundary", s.path)
	}
	if err := s.checkHeader(); err != nil {
		return err
	}
	if err := s.loadFooter(); err != nil {
		return err
	}
	checksums := s.data[s.footer.checksumsAt:s.footerAt]
	s.byName = make(map[string]*Column, len(s.footer.columns))
	for i := range s.footer.columns {
		c := &Column{segment: s, columnEntry: &s.footer.columns[i]}
		checksums = c.mapSections(checksums)
		if err := c.openViews(); err != nil {
			return err
		}
		if s.byName[c.name] != nil {
			return c.misdescribed("two columns have this name")
		}
		s.columns, s.byName[c.name] = append(s.columns, c), c
	}
	return s.checkTimeFacts()
}

// Acquire adds a reference, unless the last has already been released.
func (s *Segment) Acquire() bool {
	for {
		n := s.references.Load()
		if n <= 0 {
			return false
		}
		if s.references.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// Release drops a reference. Dropping the last unmaps the file.
func (s *Segment) Release() {
	switch n := s.references.Add(-1); {
	case n == 0:
		s.mapping.Close() // unmapping fails only for a range that was never mapped
	case n < 0:
		panic("segment: released more often than acquired")
	}
}

// Path returns the name that the file was opened by.
func (s *Segment) Path() string { return s.path }

// Size returns the file's length in bytes.
func (s *Segment) Size() int64 { return int64(len(s.data)) }

// Rows returns the number of rows.
func (s *Segment) Rows() int { return s.footer.rows }

// Span runs from the first time to just past the last. It is zero without rows or a time column.
func (s *Segment) Span() query.Interval { return s.footer.span }

// Info returns what Write returned.
func (s *Segment) Info() Info {
	return Info{Rows: s.Rows(), Span: s.Span(), Bytes: s.Size(), Checksum: s.footer.identity}
}

// Meta returns what Write was given. The caller must not change its slices or its map.
func (s *Segment) Meta() Meta { return s.footer.meta }

// Fields returns the columns' names and types, in the order they were written.
func (s *Segment) Fields() []column.Field {
	fields := make([]column.Field, len(s.columns))
	for i, c := range s.columns {
		fields[i] = column.Field{Name: c.name, Type: c.typ}
	}
	return fields
}

// Column returns a column, or nil if there is none of that name.
func (s *Segment) Column(name string) *Column { return s.byName[name] }
