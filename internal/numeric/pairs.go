package numeric

import (
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/intern"
	"github.com/ogham/ogham/internal/kernel"
)

const (
	// mostPairBits keeps a pairSet's bitmap within the level 2 cache.
	mostPairBits = 1 << 23
	// pairBatch is how many listed pairs are added again at a time.
	pairBatch = 1 << 13
)

// pairSet lists the distinct pairs of a group and a value's id, null aside. While few enough pairs
// are possible it has a bit for each, and hashes nothing.
type pairSet struct {
	list      intern.Tuples
	hashed    bool
	words     []uint64
	valueBits int

	// Working space.
	numbers, groups []uint32
}

func newPairSet() pairSet { return pairSet{list: intern.Tuples{Width: 2}} }

func (s *pairSet) bytes() int { return s.list.Bytes() + 8*cap(s.words) }

// add overwrites ids, which are below values.
func (s *pairSet) add(groups aggregate.Groups, ids []uint32, values int) {
	if s.cover(groups.Count, values); groups.IDs == nil {
		s.groups = column.Resize(s.groups, len(ids))
		kernel.Fill(s.groups, groups.Only)
		groups.IDs = s.groups
	}
	s.numbers = column.Resize(s.numbers, len(ids))
	if s.hashed {
		s.addHashed(groups.IDs, ids)
		return
	}
	kernel.AppendDigits(s.numbers, groups.IDs, ids, 1<<s.valueBits)
	columns := [][]uint32{groups.IDs, ids}
	for i := s.nextNew(0); i < len(ids); i = s.nextNew(i + 1) {
		if s.mark(s.numbers[i]); ids[i] != intern.NullID {
			s.list.Append(columns, i)
		}
	}
}

func (s *pairSet) mark(number uint32) { s.words[number/64] |= 1 << (number % 64) }

// nextNew returns the first position, from this one on, whose number is not marked.
func (s *pairSet) nextNew(from int) int {
	words := s.words
	for i, number := range s.numbers[from:] {
		if words[number/64]>>(number%64)&1 == 0 {
			return from + i
		}
	}
	return len(s.numbers)
}

func (s *pairSet) addHashed(groups, ids []uint32) {
	s.groups = column.Resize(s.groups, len(ids))
	n := 0
	for i, id := range ids {
		if id != intern.NullID {
			s.groups[n], ids[n] = groups[i], id
			n++
		}
	}
	intern.Forget(s.numbers[:n])
	s.list.Add(s.numbers[:n], [][]uint32{s.groups, ids})
}

// cover readies the set for so many groups and values.
func (s *pairSet) cover(groups, values int) {
	valueBits := max(bits.Len(uint(values)), 6)
	size := uint64(1) << (bits.Len(uint(groups)) + min(valueBits, 31))
	switch {
	case s.hashed, valueBits == s.valueBits && size/64 <= uint64(len(s.words)):
	case size > mostPairBits:
		listed := *s
		s.list, s.hashed, s.words = intern.Tuples{Width: 2}, true, nil
		_ = listed.eachBatch(func(groups, ids []uint32) error { // adding cannot fail
			s.add(aggregate.Groups{IDs: groups}, ids, values)
			return nil
		})
	default:
		s.words, s.valueBits = column.Resize(s.words, int(size/64)), valueBits
		clear(s.words)
		for pair := range uint32(s.list.Len()) {
			s.mark(s.list.Item(pair, 0)<<valueBits | s.list.Item(pair, 1))
		}
	}
}

// eachBatch visits the pairs, in memory that visit may overwrite.
func (s *pairSet) eachBatch(visit func(groups, ids []uint32) error) error {
	n := s.list.Len()
	groups, ids := make([]uint32, min(n, pairBatch)), make([]uint32, min(n, pairBatch))
	for from := 0; from < n; from += pairBatch {
		size := min(n-from, pairBatch)
		for i := range size {
			groups[i], ids[i] = s.list.Item(uint32(from+i), 0), s.list.Item(uint32(from+i), 1)
		}
		if err := visit(groups[:size], ids[:size]); err != nil {
			return err
		}
	}
	return nil
}
