//go:build purego || !amd64

package kernel

// Here neither useAVX2 nor useAVX512 is ever set, so that none of these is called.
var (
	useAVX512         bool
	positionsAVX512   func(dst []uint32, words []uint64, base uint32) (n, used int)
	passGatesAVX512   func(rows, kept, groups []uint32, gates []byte, limits *[128]byte, first uint32) int
	gatherSmallAVX512 func(dst []uint32, table *[64]uint32, index []uint32) uint32
	gatherRunsAVX512  func(dst, table, index []uint32) (done int, seen uint32)

	positionsAVX2    func(dst []uint32, words []uint64, base uint32, lanes *[256][8]byte) (n, used int)
	runEndsAVX2      func(dst, ids []uint32, lanes *[256][8]byte) int
	passGatesAVX2    func(rows, kept, groups []uint32, gates, limits []byte, first uint32, lanes *[256][8]byte) (done, n int)
	appendDigitsAVX2 func(dst, numbers, digits []uint32, base uint32)
)
