//go:build !purego

package kernel

func raiseRegisters(registers []byte, coupons []uint32) {
	if whole := len(coupons) &^ 3; useAVX2 && whole > 0 {
		raiseRegistersAMD64(&registers[0], len(registers)-1, &coupons[0], whole)
		coupons = coupons[whole:]
	}
	raiseRegistersGeneric(registers, coupons)
}

func keepCoupons(dst, coupons []uint32, least uint32) int {
	kept := 0
	if whole := len(coupons) &^ 15; useAVX2 && whole > 0 {
		kept = keepCouponsAVX2(&dst[0], &coupons[0], whole, least, &chosenLanes)
		coupons = coupons[whole:]
	}
	return kept + keepCouponsGeneric(dst[kept:], coupons, least)
}

func queueCoupons(queues [][]uint32, ids, starts, ends, coupons []uint32) int {
	if !useAVX2 {
		return queueCouponsGeneric(queues, ids, starts, ends, coupons)
	}
	return queueCouponsAVX2(queues, ids, starts, ends, coupons)
}

// n is a positive multiple of 4.
//
//go:noescape
func raiseRegistersAMD64(registers *byte, mask int, coupons *uint32, n int)

// n is a positive multiple of 16.
//
//go:noescape
func keepCouponsAVX2(dst, coupons *uint32, n int, least uint32, lanes *[256][8]byte) int

// It stops too at a row whose id or run is out of range.
//
//go:noescape
func queueCouponsAVX2(queues [][]uint32, ids, starts, ends, coupons []uint32) int
