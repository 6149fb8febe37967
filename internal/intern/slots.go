// Package intern gives dense ids to distinct values and to tuples of ids, in order of arrival.
//
// Each table finds a batch apart from adding to it, so that workers can find under a shared lock.
package intern

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
)

// Missing is the id of something that has not been added.
const Missing = ^uint32(0)

// seed keeps crafted input from colliding. Ids do not depend on it.
var seed = rand.Uint64()

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^seed, 0x9e3779b97f4a7c15)
	return high ^ low
}

// slots is an open-addressed index from hashes to ids. A slot is zero, or the top half of a hash
// above an id plus one, so that it can move to a larger table without its value being hashed again.
type slots struct {
	table []uint64
	shift uint
	used  int
}

// reserve makes room for n more ids.
func (s *slots) reserve(n int) {
	if 2*(s.used+n) > len(s.table) {
		s.grow(s.used + n)
	}
}

func (s *slots) grow(ids int) {
	old := s.table
	s.table = make([]uint64, max(16, 1<<bits.Len(uint(2*ids-1))))
	s.shift = uint(64 - bits.TrailingZeros(uint(len(s.table))))
	for _, slot := range old {
		if slot != 0 {
			at := s.start(slot)
			for s.table[at] != 0 {
				at = s.next(at)
			}
			s.table[at] = slot
		}
	}
}

// block is how many are hashed, and then fetched, before any is looked for.
const block = 256

// fetch brings the hashes' slots into the cache. In a loop this plain the misses overlap, which they
// cannot do between the mispredicted branches of probing.
func (s *slots) fetch(hashes []uint64) {
	if len(s.table) <= 1<<12 {
		return
	}
	var sum uint64
	for _, hash := range hashes {
		sum += s.table[s.start(hash)]
	}
	runtime.KeepAlive(sum)
}

func (s *slots) start(hash uint64) int { return int(hash >> (s.shift & 63)) }

func (s *slots) next(at int) int { return (at + 1) & (len(s.table) - 1) }

func (s *slots) put(at int, hash uint64, id uint32) {
	s.table[at] = hash>>32<<32 | uint64(id+1)
	s.used++
}

// candidate returns a slot's id, and whether its hash matches.
func candidate(slot, hash uint64) (uint32, bool) { return uint32(slot) - 1, (slot^hash)>>32 == 0 }
