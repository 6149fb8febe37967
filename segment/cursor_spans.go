package segment

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/kernel"
)

// sparsestDense is the number of rows to a pick up to which it is quicker to unpack every offset.
const sparsestDense = 12

// readSpans returns where each row's list or sketch starts and ends. The spans of different rows
// are in order and do not overlap, so together they are no longer than the column.
func (c *Cursor) readSpans(rows column.Selection) (starts, ends []uint32, err error) {
	n := rows.Len()
	if rows.Picked != nil && (rows.To-rows.From)/sparsestDense >= n {
		return c.readSparseSpans(rows.Picked)
	}
	c.edges = column.Resize(c.edges, rows.To-rows.From+1)
	edges, offsets := c.edges, c.column.offsets
	if err := offsets.Read(edges, column.Selection{From: rows.From, To: rows.To + 1}); err != nil {
		return nil, nil, err
	}
	if i := kernel.Descent(edges); i >= 0 {
		return nil, nil, c.column.offsetsDescend(rows.From + i - 1)
	}
	if rows.Picked == nil {
		return edges[:n], edges[1:], nil
	}
	c.starts, c.ends = column.Resize(c.starts, n), column.Resize(c.ends, n)
	pickSpans(c.starts, c.ends, edges, rows.Picked, uint32(rows.From))
	return c.starts, c.ends, nil
}

func pickSpans(starts, ends, edges, rows []uint32, first uint32) {
	starts, ends = starts[:len(rows)], ends[:len(rows)]
	for i, row := range rows {
		at := int(row - first)
		starts[i], ends[i] = edges[at], edges[at+1]
	}
}

func (c *Cursor) readSparseSpans(rows []uint32) (starts, ends []uint32, err error) {
	c.starts, c.ends = column.Resize(c.starts, len(rows)), column.Resize(c.ends, len(rows))
	if err := c.column.offsets.PickPairs(c.starts, c.ends, rows); err != nil {
		return nil, nil, err
	}
	var reached uint32
	ends = c.ends[:len(c.starts)]
	for i, start := range c.starts {
		if ends[i] < start || start < reached && rows[i] != rows[i-1] {
			return nil, nil, c.column.offsetsDescend(int(rows[i]))
		}
		reached = ends[i]
	}
	return c.starts, c.ends, nil
}

func (c *Column) offsetsDescend(row int) error {
	return c.offsets.Damage(row, "the offsets descend at or before row %d", row)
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

func (c *Cursor) readSketches(rows column.Selection) (err error) {
	col, e := c.column, &c.vector.Entries
	if e.Starts, e.Ends, err = c.readSpans(rows); err != nil {
		return err
	}
	if e.Gates, err = col.Gates(rows.From, rows.To); err != nil {
		return err
	}
	if e.Adjacent = rows.Picked == nil; !e.Adjacent && col.gates != nil {
		c.gates = pickInto(c.gates, col.gates.Unchecked(), rows.Picked)
		e.Gates = c.gates
	}
	return c.pointAtEntries()
}

// pickInto returns the items at some positions, in dst's memory.
func pickInto[T any](dst, items []T, positions []uint32) []T {
	dst = column.Resize(dst, len(positions))
	for i, position := range positions {
		dst[i] = items[position]
	}
	return dst
}

// Joinable reports whether ReadJoined can read the column: it has gates, and plain entries with no reals.
func (c *Column) Joinable() bool {
	return c.gates != nil && c.entries != nil && c.ranked == nil && c.reals == nil
}

// ReadJoined returns one row for the stored rows from each edge up to the next, with their entries end
// to end. It reads no other row's offset. The vector lives until the next read.
func (c *Cursor) ReadJoined(edges []uint32) (*column.Vector, error) {
	col := c.column
	if !col.Joinable() || len(edges) == 0 || kernel.Descent(edges) >= 0 {
		return nil, col.misused("cannot be joined at these rows")
	}
	c.edges = column.Resize(c.edges, len(edges))
	if err := col.offsets.Pick(c.edges, edges); err != nil {
		return nil, err
	}
	if i := kernel.Descent(c.edges); i >= 0 {
		return nil, col.offsetsDescend(int(edges[i]) - 1)
	}
	c.vector = column.Vector{Type: col.typ, Len: len(edges) - 1, Entries: column.Entries{Joined: true}}
	c.vector.Entries.SetOffsets(c.edges)
	if err := c.pointAtEntries(); err != nil {
		return nil, err
	}
	return &c.vector, nil
}

// pointAtEntries gives the vector, which has its spans, the entries that those count in.
func (c *Cursor) pointAtEntries() error {
	col, e := c.column, &c.vector.Entries
	if col.reals != nil {
		e.Reals = &c.reals
	}
	switch size := col.typ.Sketch.EntryBytes; {
	case col.ranked != nil:
		e.Ranked = col.ranked
	case size == 8:
		e.Hashes = codec.Cast[uint64](col.entries.Unchecked())[:col.values:col.values]
	case size == 4:
		e.Coupons = codec.Cast[uint32](col.entries.Unchecked())[:col.values:col.values]
	default:
		return nil
	}
	return col.checkEntries(e)
}

// entryBytes returns the bytes that hold a run of entries.
func (c *Column) entryBytes(start, end uint32) (from, to int) {
	return int(start) * c.entryBits / 8, (int(end)*c.entryBits + 7) / 8
}

// checkEntries verifies the pages that e's rows lie in.
func (c *Column) checkEntries(e *column.Entries) error {
	if len(e.Starts) == 0 || c.entries.Verified() {
		return nil
	}
	from, to := c.entryBytes(e.Starts[0], e.Ends[len(e.Ends)-1])
	// Either way, a row costs at most about one page.
	if e.Adjacent || len(e.Starts) >= codec.Pages(to-from) {
		return c.entries.Check(from, to)
	}
	for i, start := range e.Starts {
		if err := c.entries.Check(c.entryBytes(start, e.Ends[i])); err != nil {
			return err
		}
	}
	return nil
}
