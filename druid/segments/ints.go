package segments

import (
	"encoding/binary"

	"github.com/ogham/ogham/column"
)

// ints reads unsigned integers of one width in order. Those that are not whole bytes come highest bit first.
type ints struct {
	*stream
	bits  int
	order binary.ByteOrder
	left  int

	pending     uint64 // the low pendingBits are read but not yet given
	pendingBits int
	values      []uint64
}

func (s span) int32s(order binary.ByteOrder) *ints {
	return &ints{stream: s.stream(), bits: 32, order: order, left: int(s.size() / 4)}
}

// read returns the next n, which live until the next call.
func (r *ints) read(n int) []uint64 {
	if r.left -= n; r.left < 0 {
		r.damaged("there are too few values")
	}
	r.values = column.Resize(r.values, n)
	data, width := r.take((int64(n)*int64(r.bits)-int64(r.pendingBits)+7)/8), r.bits/8
	switch {
	case r.err != nil:
		clear(r.values)
	case r.bits%8 != 0:
		r.unpack(data)
	case width == 8:
		for i := range r.values {
			r.values[i] = r.order.Uint64(data[8*i:])
		}
	case r.order == le:
		for i := range r.values {
			var value uint64
			for j, b := range data[i*width:][:width] {
				value |= uint64(b) << (8 * j)
			}
			r.values[i] = value
		}
	default:
		r.unpack(data)
	}
	return r.values
}

// unpack takes widths of up to 56 bits.
func (r *ints) unpack(data []byte) {
	for i := range r.values {
		for ; r.pendingBits < r.bits; r.pendingBits += 8 {
			r.pending, data = r.pending<<8|uint64(data[0]), data[1:]
		}
		r.pendingBits -= r.bits
		r.values[i] = r.pending >> r.pendingBits & (1<<r.bits - 1)
	}
}

// expect checks that there are n in all.
func (r *ints) expect(n int) *ints {
	if r.left != n {
		r.damaged("there are %d values, not %d", r.left, n)
	}
	return r
}

// fromZero drops the first of a list of offsets, leaving the ends.
func (r *ints) fromZero() *ints {
	if first := r.read(1)[0]; first != 0 {
		r.damaged("the first offset is %d", first)
	}
	return r
}

// blockInts reads the part of a header that all compressed numbers share, and their blocks.
//
//	| values i32 | values per block i32 | compression u8 | list of blocks |
func (s *span) blockInts(bits int, order binary.ByteOrder) (values *ints, encoding string) {
	count, perBlock := s.count(be), s.count(be)
	blocks, encoding := s.listedBlocks(s.u8(), int64(perBlock)*int64(bits)/8)
	return &ints{stream: blocks, bits: bits, order: order, left: count}, encoding
}

// codeBytes reads the width of a dictionary's codes.
func (s *span) codeBytes() int {
	width := int(s.u8())
	if width < 1 || width > 4 {
		s.damaged("codes cannot have %d bytes", width)
		return 1
	}
	return width
}

// compressedCodes reads a CompressedVSizeColumnarInts.
func (s *span) compressedCodes(order binary.ByteOrder) (codes *ints, encoding string) {
	s.version("compressed codes", 2)
	return s.blockInts(8*s.codeBytes(), order)
}

// plainCodes reads all of s as big-endian codes, padded so that the last can be loaded as four bytes.
func (s span) plainCodes(width int) *ints {
	return &ints{stream: s.stream(), bits: 8 * width, order: be, left: (int(s.size()) - (4 - width)) / width}
}
