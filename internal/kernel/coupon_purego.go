//go:build purego || !amd64

package kernel

func raiseRegisters(registers []byte, coupons []uint32) { raiseRegistersGeneric(registers, coupons) }

func keepCoupons(dst, coupons []uint32, least uint32) int {
	return keepCouponsGeneric(dst, coupons, least)
}

func queueCoupons(queues [][]uint32, ids, starts, ends, coupons []uint32) int {
	return queueCouponsGeneric(queues, ids, starts, ends, coupons)
}
