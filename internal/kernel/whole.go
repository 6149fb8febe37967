package kernel

import "math"

// Wholes converts reals to integers, and returns the least and the greatest. It reports whether each
// converts back bit for bit, which rules out -0 too. If not, its other results mean nothing.
func Wholes(dst []int32, reals []float64) (low, high int32, ok bool) {
	dst = dst[:len(reals)]
	low, high, ok = math.MaxInt32, math.MinInt32, true
	done := 0
	if useAVX2 && len(reals) >= 8 {
		done = len(reals) &^ 7
		low, high, ok = wholesAVX2(dst, reals[:done])
	}
	var differences uint64
	for i := done; i < len(reals); i++ {
		whole := int32(reals[i])
		differences |= math.Float64bits(float64(whole)) ^ math.Float64bits(reals[i])
		dst[i], low, high = whole, min(low, whole), max(high, whole)
	}
	return low, high, ok && differences == 0
}
