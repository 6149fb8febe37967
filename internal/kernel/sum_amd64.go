//go:build !purego

package kernel

// sumAVX2 takes a multiple of four values, and at least four.
//
//go:noescape
func sumAVX2(values []int64, bias int64) (total, biased int64)
