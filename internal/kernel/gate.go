package kernel

import "encoding/binary"

// KeepAtMost clears bit i of words wherever gates[i] is above limit or past the end of gates.
// words has a bit for every gate, and fewer than 64 more.
func KeepAtMost(words []uint64, gates []byte, limit byte) {
	whole := len(gates) / 64
	keepAtMost(words[:whole], gates, limit)
	if whole < len(words) {
		var passing uint64
		for i, gate := range gates[64*whole:] {
			if gate <= limit {
				passing |= 1 << i
			}
		}
		words[whole] &= passing
	}
}

func keepAtMostGeneric(words []uint64, gates []byte, limit byte) {
	// Multiplying by gather moves the low bit of each byte into the top byte.
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	limits := ones * uint64(limit)
	for i, word := range words {
		if word == 0 {
			continue
		}
		var passing uint64
		for j, block := 0, gates[64*i:][:64]; j < 64; j += 8 {
			passing |= (lanesNotBelow(limits, binary.LittleEndian.Uint64(block[j:])) & ones) * gather >> 56 << j
		}
		words[i] = word & passing
	}
}
