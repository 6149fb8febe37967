//go:build purego || !amd64

package kernel

var keepBelowAVX2 func(dst, hashes []uint64, bound uint64, ahead int, lanes *[16][8]uint32) (kept, read int, marked bool)
