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
