// Package registers is the column layout and the merge that the HyperLogLog families share.
//
// An id becomes a coupon: a value from 1 to 63, each half as likely as the one before, and an
// address whose low lgK bits choose a register. A register holds the highest value that chose it.
//
//	31      26 25                        0
//	| value   | address                  |
//
// A row is a run of 32-bit words in column.Entries.Coupons, in one of three forms:
//
//	empty   no words                                                          gate 255
//	sparse  | coupon | coupon | ...   distinct, in descending order           gate 64 - first value
//	dense   | header | HIP low | HIP high | a byte for each of 2^lgK registers |   gate 0
//
// A header has the value 0, so it cannot be a coupon. Bits 0 to 7 hold the row's own lgK, which is
// at most the column's. Bit 8 says that the two HIP words are present: the bits of a double, the
// estimate that a sketch made elsewhere came with. A row is sparse up to [SparseLimit] coupons.
package registers

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/internal/kernel"
)

// The ranges of a sketch's size and of a coupon's value.
const (
	MinLgK   = 4
	MaxLgK   = 21
	MaxValue = 63
)

// AddressBits is the width of a coupon's address.
const AddressBits = kernel.CouponValueShift

const (
	leastCoupon = 1 << AddressBits
	hasHIP      = 1 << 8
	denseGate   = 0
	emptyGate   = 255
)

// Coupon packs a value with the low bits of an address.
func Coupon(value byte, address uint32) uint32 {
	return uint32(value)<<AddressBits | address&(leastCoupon-1)
}

// Split undoes Coupon.
func Split(coupon uint32) (value byte, address uint32) {
	return byte(coupon >> AddressBits), coupon & (leastCoupon - 1)
}

// SparseLimit is the most coupons that DataSketches keeps before it switches to registers.
func SparseLimit(lgK int) int {
	if lgK < 8 {
		return 7
	}
	return 3 << (lgK - 5)
}

// Row is a view of one sketch. The zero value is empty.
type Row struct {
	Coupons   []uint32 // when sparse
	Registers []byte   // when dense
	HIP       float64  // zero unless a dense row has its own estimate
}

// FromCoupons returns the row of a size that holds these distinct coupons, which it sorts in place.
func FromCoupons(coupons []uint32, lgK int) Row {
	if len(coupons) <= SparseLimit(lgK) {
		sortDescending(coupons)
		return Row{Coupons: coupons}
	}
	row := Row{Registers: make([]byte, 1<<lgK)}
	kernel.RaiseRegisters(row.Registers, coupons)
	return row
}

// rowAt returns a view of a row. It checks the row's form, but not its coupons or registers.
func rowAt(v *column.Vector, row int) (Row, error) {
	if v.Type.Kind == column.Null {
		return Row{}, nil
	}
	return parseRow(v.Entries.Coupons[v.Entries.Starts[row]:v.Entries.Ends[row]])
}

func parseRow(words []uint32) (Row, error) {
	if len(words) == 0 || words[0] >= leastCoupon {
		return Row{Coupons: words}, nil
	}
	lgK, keepsHIP := int(words[0]&^hasHIP), words[0]&hasHIP != 0
	if lgK < MinLgK || lgK > MaxLgK || len(words) != denseWords(lgK, keepsHIP) {
		return Row{}, fmt.Errorf("%w: %d words under the header %#x", aggregate.ErrMalformed, len(words), words[0])
	}
	row := Row{Registers: asBytes(words[len(words)-1<<(lgK-2):])}
	if keepsHIP {
		row.HIP = math.Float64frombits(uint64(words[1]) | uint64(words[2])<<32)
		if !(row.HIP > 0 && row.HIP <= math.MaxFloat64) {
			return Row{}, fmt.Errorf("%w: its estimate is %v", aggregate.ErrMalformed, row.HIP)
		}
	}
	return row, nil
}

// Dense reports whether the row holds registers.
func (r Row) Dense() bool { return r.Registers != nil }

// LgK returns the size of a dense row.
func (r Row) LgK() int { return bits.TrailingZeros(uint(len(r.Registers))) }

// Clone returns a copy that shares no memory with r.
func (r Row) Clone() Row {
	return Row{Coupons: slices.Clone(r.Coupons), Registers: slices.Clone(r.Registers), HIP: r.HIP}
}

// Histogram counts the registers that hold each value. Those above MaxValue are left out.
func Histogram(registers []byte) (counts [MaxValue + 1]int) {
	// A vector pass for each of the dozen or so values in use beats one pass of counters in memory.
	left := len(registers)
	for value := int(kernel.LeastByte(registers)); left > 0 && value <= MaxValue; value++ {
		counts[value] = bytes.Count(registers, []byte{byte(value)})
		left -= counts[value]
	}
	return counts
}

func denseWords(lgK int, keepsHIP bool) int {
	if keepsHIP {
		return 3 + 1<<(lgK-2)
	}
	return 1 + 1<<(lgK-2)
}

func (r Row) words() int {
	if r.Dense() {
		return denseWords(r.LgK(), r.HIP != 0)
	}
	return len(r.Coupons)
}

// writeTo fills words, whose length is r.words().
func (r Row) writeTo(words []uint32) {
	if r.Dense() {
		copy(writeHeader(words, r.LgK(), r.HIP), r.Registers)
	} else {
		copy(words, r.Coupons)
	}
}

// writeHeader starts a dense row in words, and returns the room for its registers.
func writeHeader(words []uint32, lgK int, hip float64) []byte {
	if hip == 0 {
		words[0] = uint32(lgK)
		return asBytes(words[1:])
	}
	estimate := math.Float64bits(hip)
	words[0], words[1], words[2] = uint32(lgK)|hasHIP, uint32(estimate), uint32(estimate>>32)
	return asBytes(words[3:])
}

// gateOf returns the gate of a row whose highest coupon, if it is sparse, comes first.
func gateOf(words []uint32) byte {
	switch {
	case len(words) == 0:
		return emptyGate
	case words[0] < leastCoupon:
		return denseGate
	}
	return gate.OfCoupon(words[0])
}

// gateFor is the gate of a row whose top value is this, and so the limit that passes values from it up.
func gateFor(value byte) byte { return gate.OfCoupon(Coupon(value, 0)) }

// leastValueUnder returns the lowest value that is sure to be seen under a limit.
func leastValueUnder(limit byte) byte { return MaxValue + 1 - min(limit, MaxValue) }
