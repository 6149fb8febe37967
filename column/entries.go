package column

// Entries is the flat layout that every sketch family shares: row i is the run of entries from
// Starts[i] to Ends[i]. A run of none is an empty sketch; sketch rows are never null.
//
// The arrays of entries may hold more than the rows use, and when they lie in a mapped file only
// the rows' own runs have passed their checksums. Runs are in range, but their content is untrusted.
type Entries struct {
	Starts, Ends []uint32
	// Adjacent promises that each run starts where the one before ends.
	Adjacent bool
	// Gates has a byte per row. The lower it is, the likelier the row is to change a large union, so
	// a scan can skip rows whose gate exceeds a limit. It is nil for families that have no gates,
	// and may be nil on states that did not come from an accumulator or a segment.
	Gates []byte

	Hashes  []uint64 // when EntryBytes is 8
	Coupons []uint32 // when EntryBytes is 4
	Reals   Reals    // when Width is above 0: entry e has those from e*Width
}

// Reals gives the doubles that entries carry, which a segment keeps packed.
type Reals interface {
	// ReadReals fills dst with the doubles at the selected positions.
	ReadReals(dst []float64, at Selection) error
}

// RealSlice is Reals in memory.
type RealSlice []float64

// ReadReals implements Reals.
func (s RealSlice) ReadReals(dst []float64, at Selection) error {
	if at.Picked == nil {
		copy(dst, s[at.From:at.To])
	} else {
		pick(dst[:0], s, at.Picked)
	}
	return nil
}

// SetOffsets lays rows end to end: row i runs from offsets[i] to offsets[i+1].
func (e *Entries) SetOffsets(offsets []uint32) {
	e.Starts, e.Ends, e.Adjacent = offsets[:len(offsets)-1], offsets[1:], true
}

func (e *Entries) bytes() int {
	reals, _ := e.Reals.(RealSlice)
	return len(e.Gates) + 4*(len(e.Starts)+len(e.Coupons)) + 8*(len(e.Hashes)+len(reals))
}
