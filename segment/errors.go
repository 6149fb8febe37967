package segment

import (
	"errors"
	"fmt"
)

var (
	// ErrCorrupt matches every report of damage.
	ErrCorrupt = errors.New("damaged data")
	// ErrNewerFormat reports a sound file that only a later release can read.
	ErrNewerFormat = errors.New("written in a newer format")
	// ErrClosed reports the use of a segment after its last reference was released.
	ErrClosed = errors.New("segment is closed")
)

// CorruptError is damage and its address. It matches ErrCorrupt.
type CorruptError struct {
	Path string
	// Column is empty for the parts of the file that columns share.
	Column  string
	Section string
	// Offset counts from the start of the file. For a wrong checksum, it is where the page starts.
	Offset int64
	Reason string
}

func (e *CorruptError) Error() string {
	where := e.Section
	if e.Column != "" {
		where = fmt.Sprintf("column %q, %s", e.Column, e.Section)
	}
	return fmt.Sprintf("%s: %s at offset %d: %v: %s", e.Path, where, e.Offset, ErrCorrupt, e.Reason)
}

func (e *CorruptError) Unwrap() error { return ErrCorrupt }

// damage returns the error for a fault outside the columns.
func (s *Segment) damage(section string, offset int, format string, args ...any) error {
	return &CorruptError{Path: s.path, Section: section, Offset: int64(offset), Reason: fmt.Sprintf(format, args...)}
}

// misdescribed returns the error for a fault in what the footer says of a column.
func (c *Column) misdescribed(format string, args ...any) error {
	s := c.segment
	return &CorruptError{Path: s.path, Column: c.name, Section: footerName, Offset: int64(s.footerAt), Reason: fmt.Sprintf(format, args...)}
}
