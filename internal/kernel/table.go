package kernel

import "math/bits"

const (
	// TableSlots is the most slots that hashes are aimed at. So many stay in the L2 cache.
	TableSlots = 1 << 16
	// TableRound is the most hashes that are offered at once. Their losers stay in the L1 cache.
	TableRound = 1 << 11
	// tableSpill is how far hashes may be pushed past the last slot.
	tableSpill = 64
)

// Table keeps 63-bit hashes in order and without repeats. Each is aimed at a slot by its value. Of two
// that want one slot the lesser stays, and the other tries the next slot in the next round, which
// takes no branch. The zero value is empty.
type Table struct {
	scale         Scale
	used, written int
	// slots holds the complements of hashes, so that a free slot, zero, loses to them all.
	slots [TableSlots + tableSpill]uint64
	// losers wait for the next round, after the slots that they lost.
	losers    [TableRound]uint64
	lostSlots [TableRound]uint32
}

// Scale maps a range of hashes evenly, and in order, onto slots.
type Scale struct {
	low, span, factor uint64
}

// NewScale returns the scale for the hashes from low up to high, which is above it.
func NewScale(low, high uint64, slots int) Scale {
	factor, _ := bits.Div64(min(uint64(slots), high-low-1), 0, high-low)
	return Scale{low, high - low, factor}
}

// Slot returns the slot of a hash in the scale's range.
func (s Scale) Slot(hash uint64) uint64 {
	slot, _ := bits.Mul64(hash-s.low, s.factor)
	return slot
}

// Aim readies an empty table for the hashes from low up to high, in at most TableSlots slots.
func (t *Table) Aim(low, high uint64, slots int) {
	t.used = min(slots, TableSlots) + tableSpill
	t.scale = NewScale(low, high, t.used-tableSpill)
	if t.used > t.written {
		// A fresh page faults twice if it is read before it is written.
		clear(t.slots[t.written:t.used])
		t.written = t.used
	}
}

// Insert adds the hashes that are in range. It gives up, and empties the table, when they are so
// many or so clustered that the average one passes more than maxProbes slots.
func (t *Table) Insert(hashes []uint64, maxProbes int) bool {
	for len(hashes) > 0 {
		round := hashes[:min(len(hashes), TableRound)]
		hashes = hashes[len(round):]
		for waiting, probes := t.offer(round), 0; waiting > 0; waiting = t.retry(waiting) {
			// While the last slot is free, no loser can step off the end.
			if probes += waiting; probes > maxProbes*max(len(round), tableSpill) || t.slots[t.used-1] != 0 {
				clear(t.slots[:t.used])
				return false
			}
		}
	}
	return true
}

func (t *Table) offer(hashes []uint64) (waiting int) {
	if useAVX2 {
		return tableOfferAMD64(t, hashes)
	}
	for _, hash := range hashes {
		if hash-t.scale.low < t.scale.span {
			waiting += t.try(t.scale.Slot(hash), ^hash, waiting)
		}
	}
	return waiting
}

func (t *Table) retry(n int) (waiting int) {
	if useAVX2 {
		return tableRetryAMD64(t, n)
	}
	for i, moving := range t.losers[:n] {
		waiting += t.try(uint64(t.lostSlots[i])+1, moving, waiting)
	}
	return waiting
}

// try offers a slot a hash's complement, and notes the loser at a place in the next round. It returns
// 1, or 0 if there is no loser because the slot was free or had the same hash.
func (t *Table) try(slot, moving uint64, place int) int {
	t.lostSlots[place%TableRound] = uint32(slot)
	found := t.slots[slot]
	winner, difference := max(found, moving), found^moving
	t.slots[slot], t.losers[place%TableRound] = winner, winner^difference
	// The difference is zero for a repeat, and has its top bit set for a free slot.
	_, lost := bits.Sub64(difference-1, 1<<63-1, 0)
	return int(lost)
}

// Drain empties the table into dst, least hash first, and returns how many fitted. It may spoil the
// rest of dst.
func (t *Table) Drain(dst []uint64) int {
	slots, n := t.slots[:t.used], 0
	if useAVX2 {
		var drained int
		drained, n = tableDrainAVX2(dst, slots, &tableLanes)
		slots = slots[drained:]
	}
	for i := 0; i < len(slots) && n < len(dst); i++ {
		dst[n] = ^slots[i]
		n += int(slots[i] >> 63)
	}
	clear(slots)
	return n
}

// tableLanes has, for each choice among four hashes, the shuffle of their halves that puts those first.
var tableLanes = func() (table [16][8]uint32) {
	for chosen := range table {
		for rest, n := uint(chosen), 0; rest != 0; rest, n = rest&(rest-1), n+2 {
			lane := uint32(bits.TrailingZeros(rest))
			table[chosen][n], table[chosen][n+1] = 2*lane, 2*lane+1
		}
	}
	return table
}()
