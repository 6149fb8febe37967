package segments

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
)

// Druid's numbers for the encodings of longs.
const (
	longsDelta = 0
	longsTable = 1
	longsPlain = 0xff
)

// packedWidths are the bits that a packed long can have.
var packedWidths = []int{1, 2, 4, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64}

// numbers reads the values of a numeric column, each as a word.
type numbers struct {
	*ints
	encoding string
	base     uint64   // to add to each
	table    []uint64 // or to look each up in
}

// numbers reads the header of compressed longs, floats or doubles.
//
//	| 2 | values i32 | values per block i32 | compression u8 | the packing of longs, if any | list of blocks |
//
// Version 1 has no compression byte, and is LZF.
func (s span) numbers(kind column.Kind, order binary.ByteOrder) *numbers {
	version, count, perBlock, id := s.u8(), s.count(be), s.count(be), byte(compressLZF)
	if version == 2 {
		id = s.u8()
	} else if version != 1 {
		s.refuse("numbers of version %d", version)
	}
	n := &numbers{ints: &ints{bits: 64, order: order, left: count}}
	if kind == column.Float {
		n.bits = 32
	}
	// Druid takes 126 from the compression's number to say that a packing follows.
	if kind == column.Long && int8(id) < -2 {
		id += 126
		n.readPacking(&s)
	}
	if perBlock%8 != 0 {
		s.damaged("blocks cannot hold %d values", perBlock)
	}
	blocks, compression := s.listedBlocks(id, int64(perBlock)*int64(n.bits)/8)
	n.stream, n.encoding = blocks, n.encoding+compression
	return n
}

func (n *numbers) readPacking(s *span) {
	switch packing := s.u8(); packing {
	case longsPlain:
	case longsDelta:
		s.version("packed longs", 1)
		n.encoding, n.order, n.base, n.bits = "delta, ", be, uint64(s.i64(be)), s.count(be)
		if !slices.Contains(packedWidths, n.bits) {
			s.damaged("longs cannot have %d bits", n.bits)
		}
	case longsTable:
		s.version("a table of longs", 1)
		size := s.count(be)
		if size > 256 {
			s.damaged("a table cannot have %d longs", size)
			return
		}
		n.encoding, n.order, n.table = "table, ", be, make([]uint64, size)
		for i := range n.table {
			n.table[i] = uint64(s.i64(be))
		}
		n.bits = packedWidths[slices.IndexFunc(packedWidths, func(bits int) bool { return 1<<bits >= size })]
	default:
		s.refuse("longs in encoding number %d", packing)
	}
}

// fill sets the values of v.
func (n *numbers) fill(v *column.Vector) {
	words := n.read(v.Len)
	switch {
	case v.Type.Kind == column.Float:
		for i, word := range words {
			v.Doubles[i] = float64(math.Float32frombits(uint32(word)))
		}
	case v.Type.Kind == column.Double:
		copy(v.Doubles, codec.Cast[float64](words))
	case n.table == nil:
		for i, word := range words {
			v.Longs[i] = int64(n.base + word)
		}
	case slices.Max(words) >= uint64(len(n.table)):
		n.damaged("a value lies outside its table of %d", len(n.table))
	default:
		for i, word := range words {
			v.Longs[i] = int64(n.table[word])
		}
	}
}

// openNumbers makes c read numbers. nulls is nil when there are none.
func (c *source) openNumbers(kind column.Kind, values span, nulls nullReader) {
	n := values.numbers(kind, c.order())
	if c.Name == column.TimeName {
		kind, c.rows = column.Time, n.left
	}
	n.expect(c.rows)
	c.Type.Kind, c.Encoding = kind, n.encoding
	c.read = func(rows int) *column.Vector {
		v := c.buffer.Make(column.Type{Kind: kind}, rows)
		if n.fill(v); nulls != nil {
			nulls(c.buffer.Nulls())
		}
		return v
	}
}

// openNullable reads the numeric parts whose names end in V2.
//
//	| size i32 | numbers | and if any is null: size i32 | bitmap |
func (c *source) openNullable(kind column.Kind, s span) {
	values := s.cutSized(be)
	var nulls nullReader
	if s.size() > 0 {
		bitmap := s.cutSized(be)
		nulls = bitmap.nulls(c.part.Bitmaps.Type, c.rows, bitmap.bytes)
	}
	c.openNumbers(kind, values, nulls)
}
