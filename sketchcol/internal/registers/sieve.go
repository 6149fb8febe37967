package registers

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/ogham/ogham/internal/memory"
)

// fewCoupons is the most that plain quadratic loops handle faster than a table does.
const fewCoupons = 8

// scramble is random so that no input can be made to collide. No result depends on it.
var scramble = rand.Uint32() | 1

// sieve is one goroutine's working space for removing repeats from coupons and sorting them.
type sieve struct {
	share memory.Share
	table []uint32
}

// zeros returns 2^lgN cleared words.
func (s *sieve) zeros(lgN int) ([]uint32, error) {
	s.table = s.table[:0]
	if err := reserve(&s.share, &s.table, 1<<lgN, 4); err != nil {
		return nil, err
	}
	table := s.table[:1<<lgN]
	clear(table)
	return table, nil
}

// leastDistinct returns a number that the distinct coupons reach, and are seldom more than a twentieth above.
func (s *sieve) leastDistinct(coupons []uint32) (least int, err error) {
	lgBits := classOf(16 * max(len(coupons), 2))
	seen, err := s.zeros(lgBits - 5)
	if err != nil {
		return 0, err
	}
	shift, multiplier := (32-lgBits)&31, scramble
	for _, coupon := range coupons {
		bit := coupon * multiplier >> shift
		seen[bit/32] |= 1 << (bit % 32)
	}
	for _, word := range seen {
		least += bits.OnesCount32(word)
	}
	return least, nil
}

// distinct removes repeats in place, and with them any word that is no coupon.
func (s *sieve) distinct(coupons []uint32) ([]uint32, error) {
	if len(coupons) <= fewCoupons {
		kept := coupons[:0]
		for _, coupon := range coupons {
			if coupon >= leastCoupon && !slices.Contains(kept, coupon) {
				kept = append(kept, coupon)
			}
		}
		return kept, nil
	}
	// The table is at most an eighth full, so the first probe nearly always settles a coupon.
	lgSlots := classOf(8 * len(coupons))
	table, err := s.zeros(lgSlots)
	if err != nil {
		return coupons, err
	}
	kept, shift, mask, multiplier := 0, (32-lgSlots)&31, uint32(len(table)-1), scramble
	for _, coupon := range coupons {
		if coupon < leastCoupon {
			continue
		}
		slot := coupon * multiplier >> shift
		// One test for "neither free nor this coupon", since which of those it is cannot be predicted.
		for uint64(table[slot])*uint64(table[slot]^coupon) != 0 {
			slot = (slot + 1) & mask
		}
		coupons[kept] = coupon
		kept += int((uint64(table[slot]) - 1) >> 63)
		table[slot] = coupon
	}
	return coupons[:kept], nil
}

// sortInto writes distinct coupons to dst in descending order.
//
// Values are geometric and addresses uniform, so a coupon's place in the order can be predicted.
// A counting sort by that prediction leaves little for an insertion sort to do.
func (s *sieve) sortInto(dst, coupons []uint32) error {
	if len(coupons) <= fewCoupons {
		copy(dst, coupons)
		finishSorting(dst)
		return nil
	}
	lgBins := classOf(2 * len(coupons))
	starts, err := s.zeros(lgBins)
	if err != nil {
		return err
	}
	var used uint32
	for _, coupon := range coupons {
		used |= coupon
	}
	addressShift := uint(bits.LeadingZeros32(used&(leastCoupon-1) | 1))
	bin := func(coupon uint32) uint64 {
		// The share of all coupons that are higher is (2 - address as a fraction) / 2^value.
		return (1<<32 | uint64(^(coupon << (addressShift & 31)))) >> (coupon >> AddressBits) >> ((32 - lgBins) & 31)
	}
	for _, coupon := range coupons {
		starts[bin(coupon)]++
	}
	var total uint32
	for i, count := range starts {
		starts[i], total = total, total+count
	}
	for _, coupon := range coupons {
		start := &starts[bin(coupon)]
		dst[*start] = coupon
		*start++
	}
	finishSorting(dst)
	return nil
}

// finishSorting is an insertion sort, which gives way to a general one if the input is far from sorted.
func finishSorting(coupons []uint32) {
	movesLeft := 8 * len(coupons)
	for i := 1; i < len(coupons); i++ {
		coupon, at := coupons[i], i
		for ; at > 0 && coupons[at-1] < coupon; at-- {
			coupons[at] = coupons[at-1]
		}
		coupons[at] = coupon
		if movesLeft -= i - at; movesLeft < 0 {
			sortDescending(coupons)
			return
		}
	}
}

func sortDescending(coupons []uint32) {
	slices.SortFunc(coupons, func(a, b uint32) int { return cmp.Compare(b, a) })
}

func (s *sieve) release() {
	s.table = nil
	s.share.Release()
}
