package hyperunique

import (
	"math"
	"sync/atomic"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// linearUpTo is the raw estimate up to which Druid counts empty buckets instead.
const linearUpTo = 2.5 * buckets

// rawScale is alpha times the square of the number of buckets, rounded at each step as Java rounds it.
var rawScale = func(m float64) float64 { return 0.7213 / (1 + 1.079/m) * m * m }(buckets)

// estimateOf is Druid's estimate for the dense form of a row.
func estimateOf(row registers.Row) float64 {
	if used, ok := plainBuckets(row); ok {
		return linearCount(buckets - used)
	}
	var values [buckets]byte
	expand(&values, row)
	counts := registers.Histogram(values[:])
	p := pack(&values, &counts)

	// Every bucket that overflowed has the nibble 0. The sum is exact, as it spans just 16 powers of two.
	sum, zeros := 0.0, buckets
	for nibble := 1; nibble <= highestNibble && int(p.offset)+nibble <= registers.MaxValue; nibble++ {
		count := counts[int(p.offset)+nibble]
		sum, zeros = sum+math.Ldexp(float64(count), -int(p.offset)-nibble), zeros-count
	}
	if p.overflow == 0 {
		return correct(sum+math.Ldexp(float64(zeros), -int(p.offset)), zeros)
	}
	sum += math.Ldexp(float64(zeros-1), -int(p.offset))
	return correct(sum+math.Ldexp(1, -int(p.overflow)), zeros+p.miscountedZeros(&values))
}

// plainBuckets returns the number of buckets in use, if the row is sparse and none has overflowed.
// So few are always counted linearly.
func plainBuckets(row registers.Row) (used int, ok bool) {
	var seen [buckets / 64]uint64
	for _, coupon := range row.Coupons {
		value, address := registers.Split(coupon)
		if value > highestNibble {
			return 0, false
		}
		word, bit := &seen[address%buckets/64], address%64
		used += int(^*word >> bit & 1)
		*word |= 1 << bit
	}
	return used, !row.Dense()
}

// miscountedZeros returns what Druid's count of empty buckets gains in the byte that holds the
// overflow bucket. There it tests true values as if they were nibbles still in their places.
func (p packed) miscountedZeros(values *[buckets]byte) (gain int) {
	for half, mask := range [2]byte{0xF0, 0x0F} {
		bucket := p.overflowBucket&^1 + half
		nibble := p.nibble(values[bucket])
		value := p.offset + nibble
		if bucket == p.overflowBucket {
			value = p.overflow
		}
		if nibble == 0 {
			gain--
		}
		if value&mask == 0 {
			gain++
		}
	}
	return gain
}

// correct turns the sum of 2^-value over the buckets into an estimate, correcting at either end of the range.
func correct(sum float64, zeros int) float64 {
	const hashes = 1 << 64
	switch raw := rawScale / sum; {
	case raw <= linearUpTo && zeros > 0:
		return linearCount(zeros)
	case raw >= hashes:
		return math.Inf(1)
	case raw > hashes/30.0:
		return -hashes * math.Log(1-raw/hashes)
	default:
		return raw
	}
}

// linearCounts remembers the bits of linearCount's answers.
var linearCounts [buckets]atomic.Uint64

// linearCount estimates from the number of empty buckets, which is at least 1.
func linearCount(zeros int) float64 {
	if zeros == buckets {
		return 0
	}
	known := linearCounts[zeros].Load()
	if known == 0 {
		known = math.Float64bits(buckets * roundedLog(buckets/float64(zeros)))
		linearCounts[zeros].Store(known)
	}
	return math.Float64frombits(known)
}
