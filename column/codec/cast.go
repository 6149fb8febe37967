package codec

import "unsafe"

// Number is a type that is stored as it lies in a little-endian machine's memory.
type Number interface {
	uint32 | uint64 | int64 | float32 | float64 | bool | byte
}

// Cast returns the same memory as items of another type, dropping any remainder. It must be aligned for them.
func Cast[To, From Number](items []From) []To {
	var from From
	var to To
	n := uintptr(len(items)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))), n)
}

// Aligned reports whether data starts on an 8-byte boundary.
func Aligned(data []byte) bool { return uintptr(unsafe.Pointer(unsafe.SliceData(data)))%8 == 0 }
