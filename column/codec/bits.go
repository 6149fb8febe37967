package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/ogham/ogham/column"
)

// AppendBits appends a bit for each flag, lowest bit of a byte first.
func AppendBits(dst []byte, flags []bool) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, (len(flags)+7)/8)...)
	for i, flag := range Cast[byte](flags) {
		dst[start+i/8] |= flag << (i % 8)
	}
	return dst
}

// Bits is a view of a bitmap.
type Bits struct{ section *Section }

// ViewBits returns a view of n bits.
func ViewBits(s *Section, n int) (*Bits, error) { return &Bits{s}, s.Holds((n+7)/8, 1) }

// Read fills dst with the selected bits, which must exist, and reports whether any is set.
// Picked positions may come in any order between sel.From and sel.To.
func (v *Bits) Read(dst []bool, sel column.Selection) (anySet bool, err error) {
	if err := v.section.Check(sel.From/8, (sel.To+7)/8); err != nil {
		return false, err
	}
	bitmap, out := v.section.data, Cast[byte](dst[:sel.Len()])
	var seen byte
	if sel.Picked != nil {
		for i, position := range sel.Picked {
			out[i] = bitmap[position/8] >> (position % 8) & 1
			seen |= out[i]
		}
		return seen != 0, nil
	}
	for position := uint(sel.From); len(out) > 0; {
		if position%8 == 0 && len(out) >= 8 {
			binary.LittleEndian.PutUint64(out, spreadBits(bitmap[position/8]))
			seen |= bitmap[position/8]
			out, position = out[8:], position+8
		} else {
			out[0] = bitmap[position/8] >> (position % 8) & 1
			seen |= out[0]
			out, position = out[1:], position+1
		}
	}
	return seen != 0, nil
}

// spreadBits moves bit i to the bottom of byte i: it copies b to every byte, keeps one bit of each
// copy, and carries that bit to its byte's top.
func spreadBits(b byte) uint64 {
	const ones = 0x0101010101010101
	return (uint64(b)*ones&0x8040201008040201 + 0x7f*ones) >> 7 & ones
}

// AnySet reports whether some flag is true.
func AnySet(flags []bool) bool { return bytes.IndexByte(Cast[byte](flags), 1) >= 0 }
