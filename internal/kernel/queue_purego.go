//go:build purego || !amd64

package kernel

func queueReals(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int) {
	return queueRealsGeneric(queues, ids, starts, ends, reals)
}
