//go:build !purego

package kernel

func queueReals(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int) {
	if !useAVX2 {
		return queueRealsGeneric(queues, ids, starts, ends, reals)
	}
	return queueRealsAVX2(queues, ids, starts, ends, reals)
}

// It stops too at a row whose id is out of range.
//
//go:noescape
func queueRealsAVX2(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int)
