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

func (c *Cursor) readLists(rows column.Selection) error {
	starts, ends, err := c.readSpans(rows)
	if err != nil {
		return err
	}
	at := column.Selection{}
	if len(starts) > 0 {
		at.From, at.To = int(starts[0]), int(ends[len(ends)-1])
	}
	c.offsets = column.Resize(c.offsets, len(starts)+1)
	var total uint32
	for i, start := range starts {
		c.offsets[i] = total
		total += ends[i] - start
	}
	c.offsets[len(starts)], c.vector.Offsets = total, c.offsets
	if rows.Picked != nil {
		c.positions = column.Resize(c.positions, int(total))
		for i, start := range starts {
			list := c.positions[c.offsets[i]:c.offsets[i+1]]
			for j := range list {
				list[j] = start + uint32(j)
			}
		}
		at.Picked = c.positions
	}
	return c.readValues(at)
}

// readSpans returns where each row's list or sketch starts and ends. The spans of different rows
// are in order and do not overlap, so together they are no longer than the column.
func (c *Cursor) readSpans(rows column.Selection) (starts, ends []uint32, err error) {
	offsets, n, bad := c.column.offsets, rows.Len(), -1
	if rows.Picked == nil {
		c.starts = column.Resize(c.starts, n+1)
		if err := offsets.Read(c.starts, column.Selection{From: rows.From, To: rows.To + 1}); err != nil {
			return nil, nil, err
		}
		starts, ends, bad = c.starts[:n], c.starts[1:], codec.Descent(c.starts)-1
	} else {
		c.starts, c.ends = column.Resize(c.starts, n), column.Resize(c.ends, n)
		if err := offsets.Pick(c.starts, rows.Picked, 0); err != nil {
			return nil, nil, err
		}
		if err := offsets.Pick(c.ends, rows.Picked, 1); err != nil {
			return nil, nil, err
		}
		starts, ends, bad = c.starts, c.ends, firstOverlap(c.starts, c.ends, rows.Picked)
	}
	if bad >= 0 {
		return nil, nil, offsets.Damage(rows.At(bad), "the offsets descend at or before row %d", rows.At(bad))
	}
	return starts, ends, nil
}

// firstOverlap returns the first span that ends before it starts, or starts inside another row's, or -1.
func firstOverlap(starts, ends, rows []uint32) int {
	var reached uint32
	ends = ends[:len(starts)]
	for i, start := range starts {
		if ends[i] < start || start < reached && rows[i] != rows[i-1] {
			return i
		}
		reached = ends[i]
	}
	return -1
}

func (c *Cursor) readSketches(rows column.Selection) (err error) {
	col, e := c.column, &c.vector.Entries
	if e.Starts, e.Ends, err = c.readSpans(rows); err != nil {
		return err
	}
	if e.Gates, err = col.Gates(rows.From, rows.To); err != nil {
		return err
	}
	if e.Adjacent = rows.Picked == nil; !e.Adjacent && col.gates != nil {
		c.gates = column.Resize(c.gates, len(rows.Picked))
		e.Gates = pickGates(c.gates, col.gates.Unchecked(), rows.Picked)
	}
	if col.reals != nil {
		e.Reals = &c.reals
	}
	switch col.typ.Sketch.EntryBytes {
	case 8:
		e.Hashes = codec.Cast[uint64](col.entries.Unchecked())[:col.values:col.values]
	case 4:
		e.Coupons = codec.Cast[uint32](col.entries.Unchecked())[:col.values:col.values]
	default:
		return nil
	}
	return col.checkEntries(e)
}

func pickGates(dst, gates []byte, rows []uint32) []byte {
	for i, row := range rows {
		dst[i] = gates[row]
	}
	return dst
}

// checkEntries verifies the pages that e's rows lie in.
func (c *Column) checkEntries(e *column.Entries) error {
	if len(e.Starts) == 0 || c.entries.Verified() {
		return nil
	}
	size := c.typ.Sketch.EntryBytes
	from, to := size*int(e.Starts[0]), size*int(e.Ends[len(e.Ends)-1])
	// With a few rows to the page, hardly a page is spared by going row by row.
	if e.Adjacent || len(e.Starts) >= 4*codec.Pages(to-from) {
		return c.entries.Check(from, to)
	}
	for i, start := range e.Starts {
		if err := c.entries.Check(size*int(start), size*int(e.Ends[i])); err != nil {
			return err
		}
	}
	return nil
}
