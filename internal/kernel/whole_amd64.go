//go:build !purego

package kernel

// It takes a positive multiple of eight reals.
//
//go:noescape
func wholesAVX2(dst []int32, reals []float64) (low, high int32, ok bool)
