package kernel

// CouponValueShift is where a coupon's value starts. The bits below it are its address.
const CouponValueShift = 26

// RaiseRegisters raises the register that the low bits of each coupon address to at least that
// coupon's value. The number of registers is a power of two.
func RaiseRegisters(registers []byte, coupons []uint32) {
	_ = registers[0]
	raiseRegisters(registers, coupons)
}

// KeepCoupons copies the coupons that are at least least to the front of dst, in order, and returns
// their number. dst is at least as long as coupons, and the rest of that length is overwritten.
func KeepCoupons(dst, coupons []uint32, least uint32) int {
	return keepCoupons(dst[:len(coupons)], coupons, least)
}

// QueueCoupons appends row i, which is coupons[starts[i]:ends[i]], to queues[ids[i]]. It stops at a
// row that does not fit its queue's capacity or that starts with the value 0, and returns the number
// of rows before that one. It may overwrite any of a queue's spare capacity.
func QueueCoupons(queues [][]uint32, ids, starts, ends, coupons []uint32) int {
	return queueCoupons(queues, ids, starts[:len(ids)], ends[:len(ids)], coupons)
}

// Storing every time costs less than mispredicting the coupons that do raise their register.
func raiseRegistersGeneric(registers []byte, coupons []uint32) {
	mask := uint(len(registers) - 1)
	for _, coupon := range coupons {
		register := &registers[uint(coupon)&mask]
		*register = byte(max(uint32(*register), coupon>>CouponValueShift))
	}
}

func keepCouponsGeneric(dst, coupons []uint32, least uint32) int {
	kept := 0
	for _, coupon := range coupons {
		dst[kept] = coupon
		kept += int((uint64(least) - uint64(coupon) - 1) >> 63)
	}
	return kept
}

func queueCouponsGeneric(queues [][]uint32, ids, starts, ends, coupons []uint32) int {
	const wide = 4 // one vector move
	for i, id := range ids {
		queue, row := &queues[id], coupons[starts[i]:ends[i]]
		queued := len(*queue)
		room := (*queue)[queued:cap(*queue)]
		if len(row) > len(room) || len(row) > 0 && row[0]>>CouponValueShift == 0 {
			return i
		}
		// A copy of fixed width has no loop whose length would be mispredicted.
		if rest := coupons[starts[i]:]; len(row) <= wide && len(room) >= wide && len(rest) >= wide {
			*(*[wide]uint32)(room) = [wide]uint32(rest)
		} else {
			copy(room, row)
		}
		*queue = (*queue)[:queued+len(row)]
	}
	return len(ids)
}
