//go:build !purego

package kernel

func sortColumns(values []float64, pairs [][2]uint8) {
	if useAVX2 {
		sortColumnsAVX2(&values[0], &pairs[0], len(pairs))
	} else {
		sortColumnsGeneric(values, pairs)
	}
}

//go:noescape
func sortColumnsAVX2(values *float64, pairs *[2]uint8, n int)
