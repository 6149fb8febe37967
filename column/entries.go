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
	// Joined says that each row may be several stored rows end to end, and so in no order. Only a scan
	// makes such rows, for an aggregator that takes them, and it leaves a row whose gate is 0 alone.
	Joined bool
	// Gates has a byte per row. The lower it is, the likelier the row is to change a large union, so
	// a scan can skip rows whose gate exceeds a limit. It is nil for families that have no gates,
	// and may be nil on joined rows, and on states that did not come from an accumulator or a segment.
	Gates []byte

	Hashes  []uint64 // when EntryBytes is 8, unless Ranked is set; ReadHashes serves for both
	Ranked  Ranked   // in place of Hashes, on rows read from a segment whose hashes recur
	Coupons []uint32 // when EntryBytes is 4
	Reals   Reals    // when Width is above 0: entry e has those from e*Width
}

// Ranked gives hashes that a segment keeps as their ranks in a dictionary of the distinct ones.
// The dictionary ascends, so ranks compare as their hashes do.
type Ranked interface {
	// ReadHashes fills dst with the hashes of the entries from a position on.
	ReadHashes(dst []uint64, from int) error
	// Ranks returns every entry's rank, packed at width bits each, lowest bit first. They are untrusted.
	Ranks() (packed []byte, width uint)
	// Distinct returns the length of the dictionary.
	Distinct() int
	// Rank returns the number of distinct hashes that are below one.
	Rank(hash uint64) (uint32, error)
	// Lookup sets dst[i] to the hash of ranks[i]. All are below bound, which is at most Distinct.
	Lookup(dst []uint64, ranks []uint32, bound uint32) error
}

// ReadHashes fills dst with the hashes of the entries from a position on.
func (e *Entries) ReadHashes(dst []uint64, from int) error {
	if e.Ranked != nil {
		return e.Ranked.ReadHashes(dst, from)
	}
	copy(dst, e.Hashes[from:from+len(dst)])
	return nil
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
