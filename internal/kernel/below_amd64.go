//go:build !purego

package kernel

// keepBelowAVX2 stops when dst has room for fewer than eight, and does nothing with fewer than eight hashes.
//
//go:noescape
func keepBelowAVX2(dst, hashes []uint64, bound uint64, ahead int, lanes *[16][8]uint32) (kept, read int, marked bool)
