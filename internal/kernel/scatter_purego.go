//go:build purego || !amd64

package kernel

func scatterAMD64([]uint64, []uint32, []uint64, []uint32) int { return 0 }
