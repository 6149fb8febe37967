package kernel

// Fewer than 2^23 values, each within smallBias of zero, cannot overflow.
const smallBias = 1 << 39

// SumIfSmall adds values with no test of each for overflow, and reports whether none could have.
func SumIfSmall(values []int64) (total int64, small bool) {
	var biased int64 // the bitwise or of each value plus smallBias
	done := 0
	if useAVX2 && len(values) >= 8 {
		done = len(values) &^ 3
		total, biased = sumAVX2(values[:done], smallBias)
	}
	for _, value := range values[done:] {
		total, biased = total+value, biased|(value+smallBias)
	}
	return total, len(values) < 1<<23 && uint64(biased) < 2*smallBias
}
