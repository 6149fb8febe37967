//go:build purego || !amd64

package kernel

var wholesAVX2 func(dst []int32, reals []float64) (low, high int32, ok bool)
