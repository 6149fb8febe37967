//go:build !purego

package kernel

// sumAVX2 takes a multiple of four values, and at least four.
//
//go:noescape
func sumAVX2(values []int64, bias int64) (total, biased int64)

// sumRunsAVX2 stops at a run that ends before it starts, or within eight of the last value.
//
//go:noescape
func sumRunsAVX2(totals, values []int64, ends []uint32, bias int64) (runs int, biased int64)
