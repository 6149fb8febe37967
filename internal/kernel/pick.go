package kernel

import "math/bits"

// Positions writes to dst the positions of the bits that are set in words, counting from base, while
// dst has room for a whole word's. It returns how many it wrote, and how many words it finished.
func Positions(dst []uint32, words []uint64, base uint32) (n, used int) {
	if useAVX512 {
		return positionsAVX512(dst, words, base)
	}
	if useAVX2 {
		return positionsAVX2(dst, words, base, &chosenLanes)
	}
	for ; used < len(words) && n+64 <= len(dst); used, base = used+1, base+64 {
		for word := words[used]; word != 0; word &= word - 1 {
			dst[n] = base + uint32(bits.TrailingZeros64(word))
			n++
		}
	}
	return n, used
}

// chosenLanes lists the set bits of each byte: the shuffle that packs the chosen lanes of a vector.
var chosenLanes = func() (table [256][8]byte) {
	for chosen := range table {
		lanes := table[chosen][:0]
		for lane := range byte(8) {
			if chosen>>lane&1 != 0 {
				lanes = append(lanes, lane)
			}
		}
	}
	return table
}()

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
	} else if useAVX2 && len(limits) > 0 {
		done, n = passGatesAVX2(rows, kept, groups[:len(groups)&^7], gates, limits, first, &chosenLanes)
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
	for ; done+8 <= len(index); done += 8 {
		to, at := (*[8]uint32)(dst[done:done+8]), (*[8]uint32)(index[done:done+8])
		a, b, c, d := table[at[0]], table[at[1]], table[at[2]], table[at[3]]
		to[0], to[1], to[2], to[3], seen = a, b, c, d, seen|a|b|c|d
		a, b, c, d = table[at[4]], table[at[5]], table[at[6]], table[at[7]]
		to[4], to[5], to[6], to[7], seen = a, b, c, d, seen|a|b|c|d
	}
	dst = dst[done:]
	for i, at := range index[done:] {
		dst[i] = table[at]
		seen |= dst[i]
	}
	return seen
}

// AppendDigits sets dst[i] to numbers[i]×base + digits[i]. dst may be numbers itself.
func AppendDigits(dst, numbers, digits []uint32, base uint32) {
	numbers, digits = numbers[:len(dst)], digits[:len(dst)]
	done := 0
	if useAVX2 {
		done = len(dst) &^ 7
		appendDigitsAVX2(dst[:done], numbers, digits, base)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = numbers[i]*base + digits[i]
	}
}

// RunEnds returns, in dst's memory, the position after each run of equal ids. dst is as long as ids.
func RunEnds(dst, ids []uint32) []uint32 {
	if len(ids) == 0 {
		return nil
	}
	dst = dst[:len(ids)]
	n, done := 0, 0
	if useAVX2 {
		done = (len(ids) - 1) &^ 63
		n = runEndsAVX2(dst, ids[:done+1], &chosenLanes)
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

// Spread undoes RunEnds: it fills each run of dst with that run's id.
func Spread(dst, ids, ends []uint32) {
	const wide = 8
	at := 0
	for run, end := range ends {
		id := ids[run]
		// Whole steps spill into the next run, which overwrites them.
		for ; at < int(end) && at+wide <= len(dst); at += wide {
			to := (*[wide]uint32)(dst[at : at+wide])
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = id, id, id, id, id, id, id, id
		}
		for ; at < int(end); at++ {
			dst[at] = id
		}
		at = int(end)
	}
}
