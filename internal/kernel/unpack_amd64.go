//go:build !purego

package kernel

import (
	"encoding/binary"
	"unsafe"
)

// widestNarrow is the most bits that a 4-byte lane holds whichever bit of a byte they start at.
const widestNarrow = 25

// unpackPlan moves eight packed values into lanes of 4 bytes (one register) or 8 bytes (two).
// Each half of a register is loaded on its own, as VPSHUFB cannot cross between them.
type unpackPlan struct {
	shuffle [64]byte // for each byte of a lane, its place in the 16 loaded
	shifts  [64]byte // for each lane, the bits below its value
	loads   [4]int64 // where each half is loaded from
}

var narrowPlans, widePlans = unpackPlans(4, widestNarrow), unpackPlans(8, 64)

func unpackPlans(laneBytes, widest int) []unpackPlan {
	plans := make([]unpackPlan, widest+1)
	perHalf := 16 / laneBytes
	for width := range plans {
		p := &plans[width]
		for lane := range 8 {
			half, bit := lane/perHalf, lane*width
			load := half * perHalf * width / 8
			p.loads[half] = int64(load)
			binary.LittleEndian.PutUint32(p.shifts[lane*laneBytes:], uint32(bit%8))
			for i := range laneBytes {
				p.shuffle[lane*laneBytes+i] = byte(bit/8 - load + i)
			}
		}
	}
	return plans
}

// unpackEights unpacks the leading values whose 16-byte loads stay inside src, and returns how many.
func unpackEights[T Integer](dst []T, src []byte, base T, span uint64) (n int, ok bool) {
	width, groups := int(PackedWidth(span)), len(dst)/8
	if groups*width+16 > len(src) {
		groups = (len(src) - 16) / width
	}
	to, mask := unsafe.Pointer(unsafe.SliceData(dst)), uint64(1)<<width-1
	switch {
	case groups <= 0:
	case unsafe.Sizeof(base) == 8:
		return 8 * groups, unpack64AVX2(to, &src[0], groups, width, &widePlans[width], mask, uint64(base), span)
	case width <= widestNarrow:
		return 8 * groups, unpack32AVX2(to, &src[0], groups, width, &narrowPlans[width], mask, uint64(base), span)
	}
	return 0, true
}

// unpackAtEights is UnpackAt for whole eights of positions. It does none unless every value can be
// read by a 4-byte load inside src.
func unpackAtEights[T Integer](dst []T, src []byte, at []uint32, first, count uint32, base T, span uint64) (n int, ok bool) {
	width := int(PackedWidth(span))
	if len(at) < 8 || count == 0 || width > widestNarrow || int(count)*width/8+4 > len(src) {
		return 0, true
	}
	frame := unpackFrame{first, count - 1, uint32(width), 1<<width - 1, uint32(span), uint64(base)}
	return unpackAtAVX2(unsafe.Pointer(&dst[0]), &src[0], &at[0], len(at)&^7, &frame, unsafe.Sizeof(base) == 8)
}

type unpackFrame struct {
	first, last, width, mask, span uint32
	base                           uint64
}

// skipAscending returns a count of leading values that are each no higher than the next.
func skipAscending(values []uint32) int {
	if len(values) < 9 {
		return 0
	}
	return skipAscendingAVX2(&values[0], (len(values)-1)&^7)
}

func unpackDecimalFours(dst []float64, digits []int64, divisor float64) int {
	groups := len(digits) / 4
	if groups > 0 {
		unpackDecimalsAVX2(&dst[0], &digits[0], groups, divisor)
	}
	return 4 * groups
}

//go:noescape
func unpack32AVX2(dst unsafe.Pointer, src *byte, groups, width int, plan *unpackPlan, mask, base, span uint64) bool

//go:noescape
func unpack64AVX2(dst unsafe.Pointer, src *byte, groups, width int, plan *unpackPlan, mask, base, span uint64) bool

//go:noescape
func unpackDecimalsAVX2(dst *float64, digits *int64, groups int, divisor float64)

//go:noescape
func unpackAtAVX2(dst unsafe.Pointer, src *byte, at *uint32, positions int, frame *unpackFrame, wide bool) (n int, ok bool)

//go:noescape
func skipAscendingAVX2(values *uint32, pairs int) int
