package segment

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
)

// Cursor reads a column, for one goroutine. It keeps its buffers, so it stops allocating once they
// have grown. The zero value is ready for Reset. Do not copy one that is in use.
type Cursor struct {
	column     *Column
	vector     column.Vector
	dictionary *column.Dictionary
	reals      codec.RealsReader
	runs       codec.RunsReader

	longs, stamps []int64
	doubles       []float64
	codes         []uint32
	nulls         []bool
	gates         []byte
	offsets       []uint32
	starts, ends  []uint32
	edges         []uint32 // stored offsets
	positions     []uint32
}

// NewCursor returns a cursor on the column.
func (c *Column) NewCursor() *Cursor {
	cursor := new(Cursor)
	cursor.Reset(c)
	return cursor
}

// Reset points the cursor at a column of any segment, or with nil lets go of the one it had.
func (c *Cursor) Reset(to *Column) {
	if to == c.column {
		return
	}
	c.column, c.dictionary, c.vector = to, nil, column.Vector{}
	if c.reals.Reset(nil); to != nil {
		c.reals.Reset(to.reals)
	}
}

// Dictionary returns the sorted, distinct values of a string column: the dictionary that Read's
// vectors point to. It is Stable, and keeps its address while any cursor stays on the column.
func (c *Cursor) Dictionary() (_ *column.Dictionary, err error) {
	if c.column.dictionary == nil {
		return nil, c.column.misused("has no dictionary")
	}
	if c.dictionary == nil {
		c.dictionary, err = c.column.dictionary.Dictionary()
	}
	return c.dictionary, err
}

// Read returns the selected rows, in a vector that lives until the next Read or Reset.
func (c *Cursor) Read(rows column.Selection) (*column.Vector, error) {
	col, n := c.column, rows.Len()
	if len(rows.Picked) > 0 {
		rows.From, rows.To = rows.At(0), rows.At(n-1)+1
	}
	if err := col.checkRows(rows.From, rows.To); err != nil {
		return nil, err
	}
	c.vector = column.Vector{Type: col.typ, Len: n}
	var err error
	switch {
	case col.typ.Kind == column.Sketch:
		err = c.readSketches(rows)
	case col.offsets != nil:
		err = c.readLists(rows)
	default:
		err = c.readValues(rows)
	}
	if col.stamps != nil && err == nil {
		c.stamps = column.Resize(c.stamps, n)
		c.vector.Stamps, err = c.stamps, col.stamps.Read(c.stamps, rows)
	}
	if err != nil {
		return nil, err
	}
	return &c.vector, nil
}

// readValues reads values by their positions, which are rows unless the column has lists.
func (c *Cursor) readValues(at column.Selection) (err error) {
	col, v, n := c.column, &c.vector, at.Len()
	switch kind := col.typ.Kind; {
	case kind == column.Null:
		return nil
	case kind == column.String:
		return c.readStrings(at)
	case kind.Real():
		c.doubles = column.Resize(c.doubles, n)
		v.Doubles, err = c.doubles, c.reals.ReadReals(c.doubles, at)
	case col.runs != nil:
		c.longs = column.Resize(c.longs, n)
		v.Longs, err = c.longs, c.runs.Read(c.longs, col.runs, at)
	default:
		c.longs = column.Resize(c.longs, n)
		v.Longs, err = c.longs, col.integers.Read(c.longs, at)
	}
	if col.nulls == nil || err != nil {
		return err
	}
	c.nulls = column.Resize(c.nulls, n)
	some, err := col.nulls.Read(c.nulls, at)
	if some {
		v.Nulls = c.nulls
	}
	return err
}

func (c *Cursor) readStrings(at column.Selection) (err error) {
	v := &c.vector
	if v.Dict, err = c.Dictionary(); err != nil {
		return err
	}
	c.codes = column.Resize(c.codes, at.Len())
	if err := c.column.codes.Read(c.codes, at); err != nil {
		return err
	}
	if v.Codes = c.codes; c.column.hasNulls {
		if c.nulls = column.Resize(c.nulls, at.Len()); markZeros(c.nulls, c.codes) {
			v.Nulls = c.nulls
		}
	}
	return nil
}

// markZeros sets a flag for each code of zero, and reports whether there was one.
func markZeros(flags []bool, codes []uint32) bool {
	flags = flags[:len(codes)]
	for i, code := range codes {
		flags[i] = code == 0
	}
	return codec.AnySet(flags)
}
