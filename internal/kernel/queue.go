package kernel

// ShortRow is the number of reals that QueueReals copies whatever a row's length, to save a branch.
const ShortRow = 4

// QueueReals appends row i, which is the next ends[i]-starts[i] of reals, to queues[ids[i]]. It
// returns the number of rows and of reals that it took. It stops at a row that is not followed by
// ShortRow spare places, both in reals and in its queue's capacity, and at one longer than ShortRow
// whose first value is above its second. It may overwrite any of a queue's spare capacity.
func QueueReals(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int) {
	return queueReals(queues, ids, starts[:len(ids)], ends[:len(ids)], reals)
}

func queueRealsGeneric(queues [][]float64, ids, starts, ends []uint32, reals []float64) (rows, used int) {
	for i, id := range ids {
		queue, length := &queues[id], int(ends[i]-starts[i])
		row, room := reals[used:], (*queue)[len(*queue):cap(*queue)]
		switch {
		case length > min(len(row), len(room))-ShortRow:
			return i, used
		case length <= ShortRow:
			short := [ShortRow]float64(row)
			*(*[ShortRow]float64)(room) = short
		case row[0] > row[1]:
			return i, used
		default:
			copy(room, row[:length])
		}
		*queue, used = (*queue)[:len(*queue)+length], used+length
	}
	return len(ids), used
}
