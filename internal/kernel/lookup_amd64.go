//go:build !purego

package kernel

//go:noescape
func lookupBMI2(dst []uint64, ranks []uint32, table []uint64, data []byte) int
