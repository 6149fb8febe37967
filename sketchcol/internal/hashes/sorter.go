package hashes

import (
	"math/bits"
	"slices"
	"sync"
)

const (
	// tableEntries is the most hashes that are sorted at once. Their table stays in the L2 cache.
	tableEntries = 1 << 13
	slotsPerHash = 2
	// maxProbes is how many slots the average hash may pass before the hashes count as clustered.
	maxProbes = 8
	// tableSlots has room for every hash to spill past the last slot.
	tableSlots = (slotsPerHash + 1) * tableEntries
)

// sorter sorts hashes and drops repeats, in about constant time for each.
//
// Hashes are uniform, so a hash's value says nearly where it belongs. The sorter puts each at that
// slot of a half-empty table, shifting its neighbours to keep the table in order, and reads the table
// back. It first splits a long list by value, and never looks at the pieces beyond those it needs.
type sorter struct {
	summer summer
	// out is the result so far. It overwrites the pieces that are done.
	out  []uint64
	most int
	// table holds the complements of hashes, so that a free slot, zero, sorts after them all.
	// It is all free between uses.
	table [tableSlots]uint64
}

var sorterPool = sync.Pool{New: func() any { return new(sorter) }}

// sorterBytes returns the memory that sorting n hashes touches.
func sorterBytes(n int) int { return 8 * (slotsPerHash + 1) * min(n, tableEntries) }

// least returns, in the memory of hashes and in order, up to most of the least distinct ones below ceiling.
func (s *sorter) least(hashes []uint64, ceiling uint64, most int) []uint64 {
	n := 0
	for _, hash := range hashes {
		hashes[n] = hash
		n += below(hash, ceiling)
	}
	switch {
	case n < 2:
		return hashes[:n]
	case n == 2:
		hashes[0], hashes[1] = min(hashes[0], hashes[1]), max(hashes[0], hashes[1])
		return hashes[:1+below(hashes[0], hashes[1])]
	}
	s.out, s.most = hashes[:0], most
	s.sortPiece(hashes[:n], 0, ceiling)
	sorted := s.out[:min(len(s.out), most)]
	s.out = nil
	return sorted
}

// sortPiece appends the distinct hashes of a piece, all of which are from low up to high.
func (s *sorter) sortPiece(piece []uint64, low, high uint64) {
	switch {
	case len(s.out) >= s.most:
	case high-low == 1:
		s.out = append(s.out, low)
	case len(piece) > tableEntries:
		middle := low + (high-low)/2
		n := partition(piece, middle)
		if n == 0 || n == len(piece) {
			// A few hashes repeat very often, and halving the range would take 63 passes to part them.
			s.sortPiece(piece, slices.Min(piece), slices.Max(piece)+1)
			return
		}
		s.sortPiece(piece[:n], low, middle)
		s.sortPiece(piece[n:], middle, high)
	case s.insert(piece, newScale(low, high, slotsPerHash*len(piece))):
		s.drain(slotsPerHash * len(piece))
	default:
		clear(s.table[:(slotsPerHash+1)*len(piece)])
		slices.Sort(piece)
		s.out = append(s.out, slices.Compact(piece)...)
	}
}

// partition moves the hashes that are below middle to the front, and counts them.
func partition(hashes []uint64, middle uint64) int {
	n := 0
	for i, hash := range hashes {
		hashes[i] = hashes[n]
		hashes[n] = hash
		n += below(hash, middle)
	}
	return n
}

// insert puts hashes in the table. It gives up if they are so clustered that this would take quadratic time.
func (s *sorter) insert(hashes []uint64, scale scale) bool {
	probes := maxProbes * len(hashes)
	for _, hash := range hashes {
		slot, moving := scale.slot(hash), ^hash
		for {
			found := s.table[slot]
			s.table[slot] = max(found, moving)
			if min(found, found^moving) == 0 { // free, or a repeat
				break
			}
			if probes--; probes < 0 {
				return false
			}
			slot, moving = slot+1, min(found, moving)
		}
	}
	return true
}

// drain moves the table's hashes to the result. There is at least one.
func (s *sorter) drain(slots int) {
	end := slots
	for s.table[end] != 0 {
		end++
	}
	// Ending on a hash keeps the last store out of the next piece.
	for s.table[end-1] == 0 {
		end--
	}
	out, n := s.out[:cap(s.out)], len(s.out)
	for _, found := range s.table[:end] {
		out[n] = ^found
		n += int(found >> 63)
	}
	clear(s.table[:end])
	s.out = out[:n]
}

// scale maps a range of hashes evenly, and in order, onto slots.
type scale struct {
	low, factor uint64
	shift       int
}

func newScale(low, high uint64, slots int) scale {
	shift := bits.LeadingZeros64(high - low)
	factor, _ := bits.Div64(uint64(slots), 0, (high-low)<<shift)
	return scale{low, factor, shift}
}

func (s scale) slot(hash uint64) uint64 {
	slot, _ := bits.Mul64((hash-s.low)<<(s.shift&63), s.factor)
	return slot
}
