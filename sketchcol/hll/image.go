package hll

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// DataSketches' portable image, little-endian. Every mode starts with eight bytes:
//
//	0           1          2         3     4          5       6                   7
//	| header/4  | version  | family  | lgK | lg table | flags | count, or base    | format<<2, mode |
//
//	list       | 8: coupons |
//	set        | 8: count u32 | 12: coupons |
//	registers  | 8: HIP f64 | 16, 24: two sums f64 | 32: count at base u32 | 36: exceptions u32 | 40: registers | exceptions |
//
// A compact image holds just its coupons or exceptions. An updatable one holds their whole hash
// table, with 0 for a free slot.
const (
	serialVersion = 1
	familyID      = 7

	atWords, atVersion, atFamily, atLgK, atLgTable, atFlags, atMode = 0, 1, 2, 3, 4, 5, 7

	atListCount, atSetCount                         = 6, 8
	atBase, atHIP, atLowSum, atHighSum, atBaseCount = 6, 8, 16, 24, 32
	atExceptionCount                                = 36

	flagEmpty, flagCompact, flagOutOfOrder = 4, 8, 16

	lgListTable, lgLeastSetTable = 3, 5

	// exception is the nibble of an HLL_4 register whose value is among the exceptions.
	exception = 15
)

type mode byte

const (
	listMode mode = iota
	setMode
	registerMode
)

func (m mode) String() string { return [...]string{"LIST", "SET", "HLL"}[m] }

func (m mode) headerBytes() int { return [...]int{8, 12, 40}[m] }

func (s Sketch) mode() mode {
	switch {
	case s.row.Dense():
		return registerMode
	case len(s.row.Coupons) >= 1<<lgListTable:
		return setMode
	}
	return listMode
}

// formats is in the order of their numbers in an image.
var formats = []Format{HLL4, HLL6, HLL8}

// registerBytes returns the length of 2^lgK packed registers.
func (f Format) registerBytes(lgK int) int {
	switch f {
	case HLL4:
		return 1 << (lgK - 1)
	case HLL6:
		return 3<<(lgK-2) + 1
	}
	return 1 << lgK
}

// lgTableFor returns the size of DataSketches' hash table for n items, which is at most 3/4 full.
func lgTableFor(n, least int) int { return max(least, bits.Len(uint(max(4*n-1, 0)/3))) }

// lgLeastExceptionTable returns the size that DataSketches' table of exceptions starts at.
func lgLeastExceptionTable(lgK int) int { return max((lgK+2)/3, (lgK-2)/2, lgK-8) }

// putHeader writes the bytes that every image starts with, but for those that depend on its content.
func putHeader(image []byte, m mode, lgK int, format Format) {
	image[atWords], image[atVersion], image[atFamily], image[atLgK] = byte(m.headerBytes()/4), serialVersion, familyID, byte(lgK)
	image[atMode] = byte(slices.Index(formats, format))<<2 | byte(m)
}

// putSums writes the part of a register image's header that estimates are made from.
func putSums(image []byte, counts *[registers.MaxValue + 1]int, base byte, hip float64) {
	// Split at 32, each sum of powers of two is exact in a double, in any order.
	var sums [2]float64
	for value, count := range counts {
		sums[value/32] += float64(count) / float64(uint64(1)<<value)
	}
	image[atFlags], image[atBase] = 0, base
	if hip == 0 {
		image[atFlags] = flagOutOfOrder
	}
	binary.LittleEndian.PutUint64(image[atHIP:], math.Float64bits(hip))
	binary.LittleEndian.PutUint64(image[atLowSum:], math.Float64bits(sums[0]))
	binary.LittleEndian.PutUint64(image[atHighSum:], math.Float64bits(sums[1]))
	binary.LittleEndian.PutUint32(image[atBaseCount:], uint32(counts[base]))
}
