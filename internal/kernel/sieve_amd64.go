//go:build !purego

package kernel

//go:noescape
func siftHashesAVX2(s *Sieve, rows SieveRows, bounds, hashes []uint64) int

//go:noescape
func siftRanksAVX2(s *Sieve, rows SieveRows, bounds []uint32, packed []byte, width uint) int
