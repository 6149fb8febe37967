package hll

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// MarshalBinary returns DataSketches' compact image of the sketch. It never fails.
func (s Sketch) MarshalBinary() ([]byte, error) {
	if s.row.Dense() {
		return s.registerImage(), nil
	}
	return s.couponImage(), nil
}

func (s Sketch) couponImage() []byte {
	m, count := s.mode(), len(s.row.Coupons)
	image := make([]byte, m.headerBytes(), m.headerBytes()+4*count)
	putHeader(image, m, s.LgK(), s.Format())
	image[atFlags] = flagCompact
	if count == 0 {
		image[atFlags] |= flagEmpty
	}
	if m == listMode {
		image[atLgTable], image[atListCount] = lgListTable, byte(count)
	} else {
		image[atLgTable] = byte(lgTableFor(count, lgLeastSetTable))
		binary.LittleEndian.PutUint32(image[atSetCount:], uint32(count))
	}
	// A reader replays coupons into its HIP estimate, which assumes that their order says nothing about their values.
	byAddress := slices.SortedFunc(slices.Values(s.row.Coupons), func(a, b uint32) int {
		return cmp.Compare(bits.RotateLeft32(a, -registers.AddressBits), bits.RotateLeft32(b, -registers.AddressBits))
	})
	for _, coupon := range byAddress {
		image = binary.LittleEndian.AppendUint32(image, coupon)
	}
	return image
}

func (s Sketch) registerImage() []byte {
	values, format, start := s.row.Registers, s.Format(), registerMode.headerBytes()
	image := make([]byte, start+format.registerBytes(s.LgK()))
	putHeader(image, registerMode, s.LgK(), format)
	var base byte
	if format == HLL4 {
		base = slices.Min(values)
	}
	counts := registers.Histogram(values)
	putSums(image, &counts, base, s.row.HIP)
	switch format {
	case HLL4:
		return packNibbles(image, values, base)
	case HLL6:
		packSixBits(image[start:], values)
	default:
		copy(image[start:], values)
	}
	return image
}

// packNibbles completes an HLL_4 image, and appends the registers that are too far above base.
func packNibbles(image, values []byte, base byte) []byte {
	start, exceptions := registerMode.headerBytes(), 0
	for slot, value := range values {
		nibble := min(value-base, exception)
		image[start+slot/2] |= nibble << (slot % 2 * 4)
		if nibble == exception {
			image = binary.LittleEndian.AppendUint32(image, registers.Coupon(value, uint32(slot)))
			exceptions++
		}
	}
	image[atFlags] |= flagCompact
	if exceptions > 0 {
		image[atLgTable] = byte(lgTableFor(exceptions, lgLeastExceptionTable(int(image[atLgK]))))
		binary.LittleEndian.PutUint32(image[atExceptionCount:], uint32(exceptions))
	}
	return image
}

func packSixBits(packed, values []byte) {
	for slot, value := range values {
		pair := packed[6*slot/8:]
		binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)|uint16(value)<<(6*slot%8))
	}
}
