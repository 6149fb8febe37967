//go:build purego || !amd64

package kernel

// Here useAVX2 is never set, so that this is not called.
var sumAVX2 func(values []int64, bias int64) (total, biased int64)

var sumRunsAVX2 func(totals, values []int64, ends []uint32, bias int64) (runs int, biased int64)
