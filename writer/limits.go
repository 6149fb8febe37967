package writer

const (
	// maxFanIn is the most runs that are merged at once.
	maxFanIn = 64
	// sliceRows is the most rows that enter a table between two looks at its size.
	sliceRows = 8192
	// packedRows is the size at which a temporary file takes no further partition.
	packedRows = 1 << 14
	// largest keeps the 32-bit offsets of vectors and dictionaries in range, however large the budget.
	largest = 2 << 30
)

// limits divides the memory budget. At the worst moment one table fills while another is emitted,
// and one segment is gathered while another is written. Nothing here depends on the number of
// workers, or the files would.
type limits struct {
	// table is the size at which a table must be sealed, and ripe that at which it is worth sealing
	// if that starts no new run. Small tables stay in the cache, and keep the later stages busy.
	table, ripe int64
	// slice is the most that enters a table between two looks at its size.
	slice        int64
	segmentRows  int
	segmentBytes int64
	// mark is the distance between a file's marks. A step of a merge takes up to two from each run.
	mark int64
	// dictionaries is what the files of one merge may hold in the heap.
	dictionaries int64
}

func newLimits(o Options) limits {
	table := min(o.MemoryBudget/4, largest/2)
	return limits{
		table: table, ripe: min(table/2, 4<<20), slice: table / 16,
		segmentRows: o.MaxSegmentRows, segmentBytes: min(o.MaxSegmentBytes, o.MemoryBudget/6, largest),
		mark: min(table/(8*maxFanIn), 128<<10), dictionaries: o.MemoryBudget / 4,
	}
}
