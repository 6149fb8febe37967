package registers

import "unsafe"

// asBytes returns the memory of words as bytes, for as long as words lives.
func asBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// What the accumulator's arrays cost, for the budget.
const (
	denseBytes = int(unsafe.Sizeof(dense{}))
	sliceBytes = int(unsafe.Sizeof([]uint32{}))
)
