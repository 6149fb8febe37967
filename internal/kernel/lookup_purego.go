//go:build purego || !amd64

package kernel

func lookupBMI2([]uint64, []uint32, []uint64, []byte) int { return 0 }
