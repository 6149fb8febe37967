package kernel

import "math/bits"

// Positions writes to dst the positions of the bits that are set in words, counting from base, while
// dst has room for a whole word's. It returns how many it wrote, and how many words it finished.
func Positions(dst []uint32, words []uint64, base uint32) (n, used int) {
	if useAVX512 {
		return positionsAVX512(dst, words, base)
	}
	for ; used < len(words) && n+64 <= len(dst); used, base = used+1, base+64 {
		for word := words[used]; word != 0; word &= word - 1 {
			dst[n] = base + uint32(bits.TrailingZeros64(word))
			n++
		}
	}
	return n, used
}

// vectorLanes is how many 32-bit items the AVX-512 kernels take at a time. Go finishes the rest.
const vectorLanes = 16

// PassGates writes to rows the number, counting from first, of each row whose gate is within its
// group's limit, and its group to kept, which may be groups itself. It returns how many passed.
func PassGates(rows, kept, groups []uint32, gates, limits []byte, first uint32) (n int) {
	rows, kept, groups = rows[:len(gates)], kept[:len(gates)], groups[:len(gates)]
	done := 0
	// Two registers hold the limits of this many groups. Gathering more from memory is no faster than Go.
	var table [128]byte
	if useAVX512 && len(limits) <= len(table) {
		copy(table[:], limits)
		done = len(gates) &^ (vectorLanes - 1)
		n = passGatesAVX512(rows, kept, groups[:done], gates, &table, first)
	}
	// Storing every row, and then advancing by 0 or 1, avoids a branch that would be mispredicted.
	for i := done; i < len(gates); i++ {
		group := groups[i]
		rows[n], kept[n] = first+uint32(i), group
		n += AtMost(gates[i], limits[group])
	}
	return n
}

// AtMost is 1 when a gate is within a limit, and otherwise 0.
func AtMost(gate, limit byte) int { return int((uint32(gate) - uint32(limit) - 1) >> 31) }

// Gather sets dst[i] to table[index[i]], and returns the bitwise or of all that it set.
func Gather(dst, table, index []uint32) (seen uint32) {
	dst = dst[:len(index)]
	done := 0
	var small [64]uint32
	switch whole := index[:len(index)&^(vectorLanes-1)]; {
	case !useAVX512:
	case len(table) <= len(small):
		copy(small[:], table)
		done, seen = len(whole), gatherSmallAVX512(dst, &small, whole)
	default:
		done, seen = gatherRunsAVX512(dst, table, whole)
	}
	dst = dst[done:]
	for i, at := range index[done:] {
		dst[i] = table[at]
		seen |= dst[i]
	}
	return seen
}

// RunEnds returns, in dst's memory, the position after each run of equal ids. dst is as long as ids.
func RunEnds(dst, ids []uint32) []uint32 {
	if len(ids) == 0 {
		return nil
	}
	dst = dst[:len(ids)]
	n, done := 0, 0
	if useAVX512 {
		done = (len(ids) - 1) &^ (vectorLanes - 1)
		n = runEndsAVX512(dst, ids[:done+1])
	}
	for i := done + 1; i < len(ids); i++ {
		if ids[i] != ids[i-1] {
			dst[n] = uint32(i)
			n++
		}
	}
	dst[n] = uint32(len(ids))
	return dst[:n+1]
}
