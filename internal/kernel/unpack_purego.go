//go:build purego || !amd64

package kernel

func unpackEights[T Integer]([]T, []byte, T, uint64) (n int, ok bool) { return 0, true }

func unpackDecimalFours([]float64, []int64, float64) int { return 0 }

func unpackAtEights[T Integer]([]T, []byte, []uint32, uint32, uint32, T, uint64) (n int, ok bool) {
	return 0, true
}

func skipAscending([]uint32) int { return 0 }
