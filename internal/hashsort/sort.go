// Package hashsort sorts and finds 63-bit hashes in about constant time for each. Hashes are uniform,
// so a hash's value says nearly where it belongs. Those that are not take n log n time, and no more.
package hashsort

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/ogham/ogham/internal/kernel"
)

const (
	slotsPerHash = 2
	// tableHashes is the most distinct hashes that a table is sure to have room for.
	tableHashes = kernel.TableSlots / slotsPerHash
	// maxProbes is how many slots the average hash may pass before the table counts as crowded.
	maxProbes = 4
	// fewHashes are sorted sooner by comparing every pair.
	fewHashes = 12
)

// Sorter puts hashes in a half-empty table that keeps them in order, and reads the table back. It
// first splits a long list by value, and never looks at the pieces beyond those that it needs.
type Sorter struct {
	table kernel.Table
	// out is the result so far. It overwrites the pieces that are done.
	out  []uint64
	most int
}

var pool = sync.Pool{New: func() any { return new(Sorter) }}

// Borrow returns a sorter, for one goroutine.
func Borrow() *Sorter { return pool.Get().(*Sorter) }

// Return ends the use of a sorter.
func (s *Sorter) Return() { pool.Put(s) }

// Bytes returns the memory that sorting n hashes touches.
func Bytes(n int) int { return 8*slotsPerHash*min(n, tableHashes) + 12*min(n, kernel.TableRound) }

// Least returns up to most of the least distinct hashes that are below ceiling, in order and in the
// hashes' own memory. The ceiling is at most 1<<63.
func (s *Sorter) Least(hashes []uint64, ceiling uint64, most int) []uint64 {
	if len(hashes) <= fewHashes || ceiling == 0 {
		sorted := sortFew(keepBelow(hashes, ceiling))
		return sorted[:min(len(sorted), most)]
	}
	s.out, s.most = hashes[:0], most
	// However many the hashes are, they may be repeats of a few.
	if !s.sortInTable(hashes, 0, ceiling) {
		s.split(keepBelow(hashes, ceiling), 0, ceiling)
	}
	sorted := s.out[:min(len(s.out), most)]
	s.out = nil
	return sorted
}

// Below is 1 when a < b and otherwise 0. It has no branch, as tests on hashes are coin tosses.
func Below(a, b uint64) int {
	_, borrow := bits.Sub64(a, b, 0)
	return int(borrow)
}

func keepBelow(hashes []uint64, ceiling uint64) []uint64 {
	n := 0
	for _, hash := range hashes {
		hashes[n] = hash
		n += Below(hash, ceiling)
	}
	return hashes[:n]
}

func sortFew(hashes []uint64) []uint64 {
	if len(hashes) < 2 {
		return hashes
	}
	for i, moving := range hashes {
		for j, found := range hashes[:i] {
			hashes[j], moving = min(found, moving), max(found, moving)
		}
		hashes[i] = moving
	}
	n, last := 1, hashes[0]
	for _, hash := range hashes[1:] {
		hashes[n] = hash
		n, last = n+Below(last, hash), hash
	}
	return hashes[:n]
}

// sortInTable appends a piece's distinct hashes from low up to high, unless they crowd the table.
func (s *Sorter) sortInTable(piece []uint64, low, high uint64) bool {
	if s.table.Aim(low, high, slotsPerHash*len(piece)); !s.table.Insert(piece, maxProbes) {
		return false
	}
	n := len(s.out)
	s.out = s.out[:n+s.table.Drain(s.out[n:min(n+len(piece), s.most)])]
	return true
}

// split appends the distinct hashes of a piece, all from low up to high, that may not fit the table.
func (s *Sorter) split(piece []uint64, low, high uint64) {
	if len(piece) <= tableHashes {
		slices.Sort(piece)
		s.out = append(s.out, slices.Compact(piece)...)
		return
	}
	middle := low + (high-low)/2
	n := partition(piece, middle)
	if n == 0 || n == len(piece) {
		// Halving the range could take 63 passes to part them.
		s.sortPiece(piece, slices.Min(piece), slices.Max(piece)+1)
		return
	}
	s.sortPiece(piece[:n], low, middle)
	s.sortPiece(piece[n:], middle, high)
}

func (s *Sorter) sortPiece(piece []uint64, low, high uint64) {
	switch {
	case len(s.out) >= s.most:
	case high-low == 1:
		s.out = append(s.out, low)
	case len(piece) > tableHashes || !s.sortInTable(piece, low, high):
		s.split(piece, low, high)
	}
}

// partition moves the hashes that are below middle to the front, and counts them.
func partition(hashes []uint64, middle uint64) int {
	n := 0
	for i, hash := range hashes {
		hashes[i] = hashes[n]
		hashes[n] = hash
		n += Below(hash, middle)
	}
	return n
}
