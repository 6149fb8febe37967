//go:build !purego

package kernel

func maxBytes(dst, src []byte) {
	if whole := len(dst) &^ 63; useAVX2 && whole > 0 {
		maxBytesAVX2(&dst[0], &src[0], whole)
		dst, src = dst[whole:], src[whole:]
	}
	maxBytesGeneric(dst, src)
}

func leastByte(values []byte) byte {
	if whole := len(values) &^ 63; useAVX2 && whole > 0 {
		return min(leastByteAVX2(&values[0], whole), leastByteGeneric(values[whole:]))
	}
	return leastByteGeneric(values)
}

// In both, n is a positive multiple of 64.

//go:noescape
func maxBytesAVX2(dst, src *byte, n int)

//go:noescape
func leastByteAVX2(values *byte, n int) byte
