// Package gate ranks a sketch's entries by how rare they are, in one byte. The lower its gate, the
// likelier an entry is to change a large union. A row's gate is that of its first entry.
package gate

import (
	"math/bits"

	"github.com/ogham/ogham/internal/kernel"
)

const (
	// TopHash is the gate of the largest hashes.
	TopHash = 254
	// hashBias brings 8 × (a hash's length in bits) + (its next 3 bits) down to TopHash at most.
	hashBias = 8*63 + 7 - TopHash

	// The limits that pass one hash in sixteen, and one coupon in sixteen.
	SixteenthOfHashes  = TopHash - 4*8
	SixteenthOfCoupons = 64 - 5
)

// OfHash returns the gate of an entry's low 63 bits, on a log scale with 8 steps an octave.
func OfHash(entry uint64) byte {
	entry &= 1<<63 - 1
	length := bits.Len64(entry)
	step := int(entry<<(64-length)>>60) & 7
	return byte(max(8*length+step-hashBias, 0))
}

// HashAbove returns the least hash whose gate is above a limit, which is below TopHash.
func HashAbove(limit byte) uint64 {
	code := uint(limit) + 1 + hashBias
	return uint64(8+code%8) << (code/8 - 4)
}

// OfCoupon returns the gate of a coupon: 64 less its value.
func OfCoupon(coupon uint32) byte { return 64 - byte(coupon>>kernel.CouponValueShift) }
