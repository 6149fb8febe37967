//go:build purego || !amd64

package kernel

func sortColumns(values []float64, pairs [][2]uint8) { sortColumnsGeneric(values, pairs) }
