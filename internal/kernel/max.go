package kernel

import "encoding/binary"

// MaxBytes raises each byte of dst to the byte of src in the same place. src is at least as long.
func MaxBytes(dst, src []byte) { maxBytes(dst, src[:len(dst)]) }

// LeastByte returns the smallest of the bytes, or 255 when there are none.
func LeastByte(values []byte) byte { return leastByte(values) }

func maxBytesGeneric(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		a, b := binary.LittleEndian.Uint64(dst), binary.LittleEndian.Uint64(src)
		binary.LittleEndian.PutUint64(dst, b^(a^b)&lanesNotBelow(a, b))
	}
	for i, value := range src {
		dst[i] = max(dst[i], value)
	}
}

func leastByteGeneric(values []byte) byte {
	lanes := ^uint64(0)
	for ; len(values) >= 8; values = values[8:] {
		next := binary.LittleEndian.Uint64(values)
		lanes ^= (lanes ^ next) & lanesNotBelow(lanes, next)
	}
	least := byte(255)
	for shift := 0; shift < 64; shift += 8 {
		least = min(least, byte(lanes>>shift))
	}
	for _, value := range values {
		least = min(least, value)
	}
	return least
}

// lanesNotBelow returns 0xFF in each byte where a's is at least b's, and 0 in the others.
func lanesNotBelow(a, b uint64) uint64 {
	const tops = 0x8080808080808080
	// Setting a's top bits keeps a borrow inside its byte. Where the top bits differ, they decide.
	lowBits := (a | tops) - (b &^ tops)
	return (a&^b | lowBits&^(a^b)) & tops >> 7 * 0xFF
}
