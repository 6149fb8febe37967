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

// SumRunsIfSmall is SumIfSmall for each run of values. Run i ends before ends[i], and the last at the last value.
func SumRunsIfSmall(totals, values []int64, ends []uint32) (small bool) {
	var biased int64
	run, from := 0, uint32(0)
	if totals = totals[:len(ends)]; useAVX2 {
		if run, biased = sumRunsAVX2(totals, values, ends, smallBias); run > 0 {
			from = ends[run-1]
		}
	}
	for ; run < len(ends); run++ {
		var total int64
		for _, value := range values[from:ends[run]] {
			total, biased = total+value, biased|(value+smallBias)
		}
		totals[run], from = total, ends[run]
	}
	return len(values) < 1<<23 && uint64(biased) < 2*smallBias
}
