package segment

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/internal/kernel"
)

// Shortlist is a second copy of the rarest sixteenth of a sketch column's entries, in the order of
// their rows. A large union needs no others, and finds these side by side.
type Shortlist struct {
	column         *Column
	rows           *codec.Ints[uint32]
	gates, entries *codec.Section
	reals          *codec.Reals
	unlisted       *codec.Ints[uint32] // nil for none
}

// shortlistLimit returns the highest gate in the shortlist of a column with entries of this size.
func shortlistLimit(entryBytes int) byte {
	if entryBytes == 8 {
		return gate.SixteenthOfHashes
	}
	return gate.SixteenthOfCoupons
}

// Shortlist returns the column's shortlist if it has one, and that holds every entry within a limit.
func (c *Column) Shortlist(limit byte) *Shortlist {
	if limit > shortlistLimit(c.typ.Sketch.EntryBytes) {
		return nil
	}
	return c.shortlist
}

// Between returns the places in the list of the entries of a range of rows.
func (s *Shortlist) Between(from, to int) (first, end int, err error) {
	return s.placesOf(s.rows, from, to)
}

func (s *Shortlist) placesOf(rows *codec.Ints[uint32], from, to int) (first, end int, err error) {
	if err := s.column.checkRows(from, to); err != nil {
		return 0, 0, err
	}
	if first, err = rows.Search(uint32(from)); err == nil {
		end, err = rows.Search(uint32(to))
	}
	return first, max(first, end), err
}

// Unlisted returns, in dst's memory, the rows in a range that the list leaves out: those that hold
// registers and not coupons. They pass every limit, and must be read from the column.
func (s *Shortlist) Unlisted(dst []uint32, from, to int) ([]uint32, error) {
	if s.unlisted == nil {
		return dst[:0], nil
	}
	first, end, err := s.placesOf(s.unlisted, from, to)
	if err != nil {
		return nil, err
	}
	return readRows(dst, s.unlisted, column.Selection{From: first, To: end}, from, to)
}

// Gates returns a view of the gates at a range of places.
func (s *Shortlist) Gates(first, end int) ([]byte, error) {
	return s.gates.Read(int64(first), int64(end))
}

// Rows returns the row of the entry at each of some places, which Between gave for a range of rows.
// The result has repeats, and lies in dst's memory.
func (s *Shortlist) Rows(dst []uint32, places column.Selection, from, to int) ([]uint32, error) {
	return readRows(dst, s.rows, places, from, to)
}

func readRows(dst []uint32, rows *codec.Ints[uint32], places column.Selection, from, to int) ([]uint32, error) {
	dst = column.Resize(dst, places.Len())
	if err := rows.Read(dst, places); err != nil || len(dst) == 0 {
		return dst, err
	}
	if kernel.Descent(dst) >= 0 || int(dst[0]) < from || int(dst[len(dst)-1]) >= to {
		return nil, rows.Damage(places.At(0), "the rows are out of order")
	}
	return dst, nil
}

// ShortlistCursor reads shortlists for one goroutine. Its vectors live until its next read.
type ShortlistCursor struct {
	vector       column.Vector
	reals        codec.RealsReader
	starts, ends []uint32
	hashes       []uint64
	coupons      []uint32
}

// Read returns a row of one entry for each place.
func (c *ShortlistCursor) Read(s *Shortlist, places column.Selection) (*column.Vector, error) {
	n := places.Len()
	c.starts, c.ends = column.Resize(c.starts, n), column.Resize(c.ends, n)
	for i := range c.starts {
		place := uint32(places.At(i))
		c.starts[i], c.ends[i] = place, place+1
	}
	return c.point(s, places)
}

// ReadJoined returns one joined row with the entries at all the places.
func (c *ShortlistCursor) ReadJoined(s *Shortlist, places column.Selection) (*column.Vector, error) {
	if s.reals != nil {
		return nil, s.column.misused("has reals, so its entries cannot be joined")
	}
	c.starts, c.ends = append(c.starts[:0], uint32(places.From)), append(c.ends[:0], uint32(places.To))
	v, err := c.point(s, places)
	if err != nil {
		return nil, err
	}
	e := &v.Entries
	if e.Joined = true; places.Picked == nil {
		return v, nil
	}
	e.Starts[0], e.Ends[0] = 0, uint32(len(places.Picked))
	if e.Hashes != nil {
		c.hashes = pickInto(c.hashes, e.Hashes, places.Picked)
		e.Hashes = c.hashes
	} else {
		c.coupons = pickInto(c.coupons, e.Coupons, places.Picked)
		e.Coupons = c.coupons
	}
	return v, nil
}

// point makes the vector whose spans the cursor holds, and verifies the entries at the places.
func (c *ShortlistCursor) point(s *Shortlist, places column.Selection) (*column.Vector, error) {
	t, n := s.column.typ, s.rows.Len()
	if len(places.Picked) > 0 {
		places.From, places.To = places.At(0), places.At(len(places.Picked)-1)+1
	}
	if places.From < 0 || places.From > places.To || places.To > n {
		return nil, s.column.misused("has no places %d to %d in its shortlist, only %d", places.From, places.To, n)
	}
	c.vector = column.Vector{Type: t, Len: len(c.starts), Entries: column.Entries{Starts: c.starts, Ends: c.ends}}
	e, size := &c.vector.Entries, t.Sketch.EntryBytes
	if size == 8 {
		e.Hashes = codec.Cast[uint64](s.entries.Unchecked())[:n:n]
	} else {
		e.Coupons = codec.Cast[uint32](s.entries.Unchecked())[:n:n]
	}
	if s.reals != nil {
		c.reals.Reset(s.reals)
		e.Reals = &c.reals
	}
	return &c.vector, s.entries.Check(size*places.From, size*places.To)
}
