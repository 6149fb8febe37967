package segment

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
)

// Column is one column of a segment, and lives as long as a reference to that.
type Column struct {
	*columnEntry
	segment *Segment
	stored  []*codec.Section // one for each of sections

	offsets *codec.Ints[uint32] // where each row's list or sketch starts
	stamps  *codec.Ints[int64]
	nulls   *codec.Bits

	integers *codec.Ints[int64]
	runs     *codec.Runs
	reals    *codec.Reals

	codes      *codec.Ints[uint32]
	dictionary codec.Strings
	distinct   int
	index      *index.Index

	gates, entries *codec.Section
	entryBits      int
	ranked         *codec.Ranked // when the entries are ranks
	shortlist      *Shortlist
}

// Name returns the column's name.
func (c *Column) Name() string { return c.name }

// Type returns the column's type.
func (c *Column) Type() column.Type { return c.typ }

// HasNulls reports whether some value is null or some list is empty. In a column of strings, code 0
// then stands for those, with "" as its text, and the real values start at code 1.
func (c *Column) HasNulls() bool { return c.hasNulls }

// HasLists reports whether the column's vectors have Offsets.
func (c *Column) HasLists() bool { return c.offsets != nil && c.typ.Kind != column.Sketch }

// Bytes returns the size of the column's sections.
func (c *Column) Bytes() int64 {
	var total int64
	for _, section := range c.sections {
		total += int64(section.length)
	}
	return total
}

func (c *Column) checkRows(from, to int) error {
	if from < 0 || from > to || to > c.segment.Rows() {
		return c.misused("has no rows %d to %d, only %d", from, to, c.segment.Rows())
	}
	return nil
}

// misused returns the error for asking a column what it cannot answer.
func (c *Column) misused(format string, args ...any) error {
	return fmt.Errorf("%s: column %q %s", c.segment.path, c.name, fmt.Sprintf(format, args...))
}

// Bounds is what is known of some rows' values without reading them.
type Bounds = codec.Bounds

// Bounds returns limits on the values in a range of rows: those of the blocks of 1,024 values that
// hold them, and exact ones for run-length coded time. Reals are given as their column.OrderBits,
// so NaN is the highest, and strings as their codes. Sketches have none.
func (c *Column) Bounds(from, to int) (Bounds, error) {
	if err := c.checkRows(from, to); err != nil {
		return Bounds{}, err
	}
	if c.typ.Kind == column.Sketch {
		return Bounds{}, c.misused("holds sketches, which have no order")
	}
	if c.offsets == nil {
		return c.valueBounds(from, to)
	}
	var ends [2]uint32
	if err := c.offsets.Pick(ends[:], []uint32{uint32(from), uint32(to)}); err != nil {
		return Bounds{}, err
	}
	bounds, err := c.valueBounds(int(ends[0]), int(ends[1]))
	bounds.Nulls = c.hasNulls
	return bounds, err
}

func (c *Column) valueBounds(from, to int) (Bounds, error) {
	switch {
	case c.runs != nil:
		return c.runs.Bounds(from, to)
	case c.integers != nil:
		return c.integers.Bounds(from, to)
	case c.reals != nil:
		return c.reals.Bounds(from, to)
	}
	bounds, err := c.codes.Bounds(from, to)
	if c.hasNulls && bounds.Min == 0 {
		bounds.Min, bounds.Nulls = 1, true
	}
	return bounds, err
}

// Cardinality returns the length of a string column's dictionary, with the place of null if it has one.
func (c *Column) Cardinality() int { return c.distinct }

// firstValue returns the lowest code that does not stand for null.
func (c *Column) firstValue() int {
	if c.hasNulls {
		return 1
	}
	return 0
}

// Search returns the code of a string or, if the column lacks it, of the next above it, which may be
// Cardinality. It never returns the code of null.
func (c *Column) Search(value string) (code int, found bool, err error) {
	if c.dictionary == nil {
		return 0, false, c.misused("has no dictionary")
	}
	return c.dictionary.Search(c.firstValue(), value)
}

// Indexed reports whether the column has a bitmap for each code.
func (c *Column) Indexed() bool { return c.index != nil }

// MarkRows sets bit r-firstRow of words for each row r that holds a code from codeFrom up to codeTo,
// as far as words reaches. It clears nothing. firstRow is a multiple of 64.
func (c *Column) MarkRows(words []uint64, firstRow int, codeFrom, codeTo int) error {
	if c.index == nil {
		return c.misused("has no bitmaps")
	}
	return c.index.Mark(words, firstRow, codeFrom, codeTo)
}

// IndexBytes returns the size of the bitmaps that MarkRows would read for all rows.
func (c *Column) IndexBytes(codeFrom, codeTo int) (int, error) {
	if c.index == nil {
		return 0, c.misused("has no bitmaps")
	}
	return c.index.Bytes(codeFrom, codeTo)
}

// Entries returns the number of entries in all of a sketch column's rows.
func (c *Column) Entries() int {
	if c.typ.Kind != column.Sketch {
		return 0
	}
	return c.values
}

// EntriesIn returns the number of entries in a range of a sketch column's rows.
func (c *Column) EntriesIn(from, to int) (int, error) {
	if err := c.checkRows(from, to); err != nil || c.typ.Kind != column.Sketch {
		return 0, err
	}
	var ends [2]uint32
	err := c.offsets.Pick(ends[:], []uint32{uint32(from), uint32(to)})
	return int(max(ends[0], ends[1]) - ends[0]), err
}

// Gates returns a view of the gates of a range of rows, or nil if the column has none.
func (c *Column) Gates(from, to int) ([]byte, error) {
	if err := c.checkRows(from, to); err != nil || c.gates == nil {
		return nil, err
	}
	return c.gates.Read(int64(from), int64(to))
}
