package registers

import "github.com/ogham/ogham/internal/kernel"

// dense is the state of a group that has registers.
type dense struct {
	registers []byte
	// hip is the estimate that the group's only input came with, or zero.
	hip float64
	// floor is a value that every register has reached, so coupons up to it change nothing.
	floor byte
	// sinceFloor counts the coupons applied since floor was measured.
	sinceFloor int32
}

const (
	// sieveWords is the number of coupons that are filtered at a time.
	sieveWords = 1024
	cacheLine  = 64
)

// raise applies coupons, of which there is at least one.
func (d *dense) raise(coupons []uint32, scratch *[sieveWords]uint32) {
	d.hip = 0
	// Measuring also brings the registers into the cache, which is quicker in order than a miss at a time.
	if len(coupons) >= len(d.registers)/cacheLine {
		d.measureFloor()
	}
	for len(coupons) > 0 {
		batch := coupons[:min(len(coupons), sieveWords)]
		coupons = coupons[len(batch):]
		if d.floor > 0 {
			batch = scratch[:kernel.KeepCoupons(scratch[:], batch, Coupon(d.floor+1, 0))]
		}
		kernel.RaiseRegisters(d.registers, batch)
		// Measuring this seldom costs about a hundredth of the raising.
		if d.sinceFloor += int32(len(batch)); int(d.sinceFloor) >= len(d.registers) {
			d.measureFloor()
		}
	}
}

func (d *dense) measureFloor() {
	d.floor, d.sinceFloor = min(kernel.LeastByte(d.registers), MaxValue-1), 0
}

// merge takes in registers of any size. The smaller size wins, and the larger is folded onto it.
func (d *dense) merge(registers []byte) {
	if size := len(registers); size < len(d.registers) {
		foldOnto(d.registers[:size], d.registers[size:])
		d.registers = d.registers[:size]
	}
	foldOnto(d.registers, registers)
}

// foldOnto merges src, whose length is a multiple of dst's. Addresses keep their low bits.
func foldOnto(dst, src []byte) {
	for ; len(src) > 0; src = src[len(dst):] {
		kernel.MaxBytes(dst, src)
	}
}
