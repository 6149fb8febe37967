package kernel

import "encoding/binary"

// lookupBlock is the number of values that share an entry of Lookup's table.
const lookupBlock = 128

// Lookup sets dst[i] to value number ranks[i]. The table has two words for each block of 128 values:
// a base to add, and a byte offset in data, shifted left by 8, above the values' width in bits.
// Lookup stops at a value that is not in the table, or has fewer than 8 bytes of data from its
// first, and returns how many it did. It may spoil the rest of dst.
func Lookup(dst []uint64, ranks []uint32, table []uint64, data []byte) int {
	dst = dst[:len(ranks)]
	if useAVX2 && len(data) >= 8 {
		return lookupBMI2(dst, ranks, table, data)
	}
	for i, rank := range ranks {
		entry := uint(rank) / lookupBlock * 2
		if entry+1 >= uint(len(table)) {
			return i
		}
		bit := LookupBit(table, rank)
		if bit/8+8 > uint64(len(data)) {
			return i
		}
		word := binary.LittleEndian.Uint64(data[bit/8:bit/8+8]) >> (bit % 8)
		dst[i] = table[entry] + word&(1<<uint8(table[entry+1])-1)
	}
	return len(ranks)
}

// LookupBit returns the bit of data at which Lookup finds a value.
func LookupBit(table []uint64, rank uint32) uint64 {
	place := table[uint(rank)/lookupBlock*2+1]
	return place>>8*8 + uint64(rank%lookupBlock)*uint64(uint8(place))
}
