//go:build purego || !amd64

package kernel

func siftHashesAVX2(*Sieve, SieveRows, []uint64, []uint64) int { return 0 }

func siftRanksAVX2(*Sieve, SieveRows, []uint32, []byte, uint) int { return 0 }
