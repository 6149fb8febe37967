package kernel

import (
	"encoding/binary"
	"math/bits"
	"sort"
)

// Integer is a type that packed values unpack to.
type Integer interface{ uint32 | int64 }

// widestShifted is the most bits that one 8-byte load holds whichever bit of a byte they start at.
const widestShifted = 57

// PackedWidth returns the bits that each value takes when values lie from 0 to span.
func PackedWidth(span uint64) uint {
	if width := bits.Len64(span); width <= widestShifted {
		return uint(width)
	}
	return 64
}

// Unpack fills dst with base plus each value of src, from value number first. Values are
// PackedWidth(span) bits each, lowest bit first, and src must hold all that are asked for. It
// reports whether none was above span.
func Unpack[T Integer](dst []T, src []byte, first int, base T, span uint64) bool {
	if span == 0 {
		Fill(dst, base)
		return true
	}
	if !useAVX2 || len(dst) < 16 {
		return unpackGeneric(dst, src, first, base, span)
	}
	// Eight values take a whole number of bytes, so the assembly starts at a multiple of eight.
	head := -first & 7
	n, ok := unpackEights(dst[head:], src[(first+head)/8*int(PackedWidth(span)):], base, span)
	tail := head + n
	return ok &&
		(head == 0 || unpackGeneric(dst[:head], src, first, base, span)) &&
		(tail == len(dst) || unpackGeneric(dst[tail:], src, first+tail, base, span))
}

func unpackGeneric[T Integer](dst []T, src []byte, first int, base T, span uint64) bool {
	width := PackedWidth(span)
	mask, bit := uint64(1)<<width-1, uint(first)*width
	var excess uint64 // has its top bit set once a value has passed span
	if 4*width <= widestShifted {
		for ; len(dst) >= 4 && bit/8+8 <= uint(len(src)); dst, bit = dst[4:], bit+4*width {
			word := binary.LittleEndian.Uint64(src[bit/8:bit/8+8]) >> (bit % 8)
			for i := range 4 {
				excess |= span - word&mask
				dst[i] = base + T(word&mask)
				word >>= width % 64
			}
		}
	}
	for i := range dst {
		value := wordAt(src, bit) & mask
		if value > span {
			return false
		}
		dst[i] = base + T(value)
		bit += width
	}
	return excess>>63 == 0
}

// wordAt returns the bits of src from the given one to the end of the eighth byte, or of src.
func wordAt(src []byte, bit uint) uint64 {
	at := bit / 8
	if at+8 <= uint(len(src)) {
		return binary.LittleEndian.Uint64(src[at:at+8]) >> (bit % 8)
	}
	var last [8]byte
	copy(last[:], src[at:])
	return binary.LittleEndian.Uint64(last[:]) >> (bit % 8)
}

// SearchPacked returns how many of count ascending values, packed as for Unpack, are below target.
func SearchPacked(src []byte, count int, span, target uint64) int {
	width := PackedWidth(span)
	mask := uint64(1)<<width - 1
	return sort.Search(count, func(i int) bool { return wordAt(src, uint(i)*width)&mask >= target })
}

// fewestGathered is the number of values from which gathering repays its set-up.
const fewestGathered = 16

// UnpackAt is Unpack for scattered values. src holds count of them, numbered from first, and dst[i]
// gets number at[i]. It stops at a number that src does not hold, and returns how many it did.
// It may spoil the rest of dst. count is at most 1<<24.
func UnpackAt[T Integer](dst []T, src []byte, at []uint32, first, count uint32, base T, span uint64) (n int, ok bool) {
	dst = dst[:len(at)]
	if useAVX2 && len(at) >= fewestGathered && at[fewestGathered-1]-first < count {
		// Short of the last whole eight, the assembly stopped for a reason.
		if n, ok = unpackAtEights(dst, src, at, first, count, base, span); !ok || n > 0 && n < len(at)&^7 {
			return n, ok
		}
	}
	rest, ok := unpackAtGeneric(dst[n:], src, at[n:], first, count, base, span)
	return n + rest, ok
}

func unpackAtGeneric[T Integer](dst []T, src []byte, at []uint32, first, count uint32, base T, span uint64) (n int, ok bool) {
	width := PackedWidth(span)
	mask := uint64(1)<<width - 1
	dst = dst[:len(at)]
	for i, position := range at {
		if position -= first; position >= count {
			return i, true
		}
		value := wordAt(src, uint(position)*width) & mask
		if value > span {
			return i, false
		}
		dst[i] = base + T(value)
	}
	return len(at), true
}

// UnpackPairsAt is UnpackAt for each value and the one after it. It stops too at a pair that one load cannot read.
func UnpackPairsAt[T Integer](firsts, seconds []T, src []byte, at []uint32, first, count uint32, base T, span uint64) (n int, ok bool) {
	width := PackedWidth(span) % 64
	if span >= 1<<(widestShifted/2) || len(src) < 8 {
		return 0, true
	}
	firsts, seconds = firsts[:len(at)], seconds[:len(at)]
	mask, lastLoad := uint64(1)<<width-1, uint(len(src)-8)
	var excess uint64 // has its top bit set once a value has passed span
	for ; n < len(at); n++ {
		position := at[n] - first
		bit := uint(position) * width
		if position >= count-1 || bit/8 > lastLoad {
			break
		}
		word := binary.LittleEndian.Uint64(src[bit/8:bit/8+8]) >> (bit % 8)
		one, other := word&mask, word>>width&mask
		firsts[n], seconds[n], excess = base+T(one), base+T(other), excess|(span-one)|(span-other)
	}
	return n, excess>>63 == 0
}

// MaxDecimal is the largest magnitude that UnpackDecimals converts.
const MaxDecimal = 1<<51 - 1

// UnpackDecimals sets dst[i] to digits[i]/divisor, correctly rounded. The two may be the same memory.
func UnpackDecimals(dst []float64, digits []int64, divisor float64) {
	dst = dst[:len(digits)]
	if useAVX2 {
		n := unpackDecimalFours(dst, digits, divisor)
		dst, digits = dst[n:], digits[n:]
	}
	if divisor == 1 {
		for i, whole := range digits {
			dst[i] = float64(whole)
		}
		return
	}
	for i, scaled := range digits {
		dst[i] = float64(scaled) / divisor
	}
}

// Descent returns the first position whose value is below the one before, or -1.
func Descent(values []uint32) int {
	i := 1
	if useAVX2 {
		i += skipAscending(values)
	}
	for ; i < len(values); i++ {
		if values[i] < values[i-1] {
			return i
		}
	}
	return -1
}

// Fill sets every item of dst to value.
func Fill[T any](dst []T, value T) {
	done := min(len(dst), 32)
	for i := range dst[:done] {
		dst[i] = value
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}
