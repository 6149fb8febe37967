package codec

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/ogham/ogham/internal/kernel"
)

// Hashes that recur are stored in two sections. The dictionary has the distinct ones in ascending
// order, in blocks of 128. Neighbours share their high bits, so a block holds each less its first.
// A table with an entry per block comes first, and 8 bytes of zeros last, so that one load reads any hash.
//
//	0               8          9
//	| first hash u64 | width u8 | offset u56 |
//
// The ranks give each entry's place in the dictionary, in as few bits as the last place needs.
// Both are packed lowest bit first, into whole 8-byte words.
const (
	rankedBlock      = 128
	rankedEntryBytes = 16
)

func rankedTableBytes(distinct int) int {
	return (distinct + rankedBlock - 1) / rankedBlock * rankedEntryBytes
}

func rankWidth(distinct int) uint { return kernel.PackedWidth(uint64(distinct - 1)) }

func rankBytes(n, distinct int) int { return (n*int(rankWidth(distinct)) + 63) / 64 * 8 }

// Ranked is a view of hashes that are stored as ranks in a dictionary. It implements column.Ranked.
type Ranked struct {
	ranks, dictionary *Section
	n, distinct       int
}

// ViewRanked returns a view of n hashes, of which so many are distinct.
func ViewRanked(ranks, dictionary *Section, n, distinct int) (*Ranked, error) {
	v := &Ranked{ranks, dictionary, n, distinct}
	if distinct < 2 || distinct > n {
		return v, dictionary.Damage(0, "%d entries cannot have a dictionary of %d", n, distinct)
	}
	if err := ranks.Holds(rankBytes(n, distinct), 1); err != nil {
		return v, err
	}
	return v, dictionary.Holds(rankedTableBytes(distinct)+8, 1)
}

// Distinct implements column.Ranked.
func (v *Ranked) Distinct() int { return v.distinct }

// Ranks implements column.Ranked.
func (v *Ranked) Ranks() (packed []byte, width uint) { return v.ranks.data, rankWidth(v.distinct) }

// ReadHashes implements column.Ranked.
func (v *Ranked) ReadHashes(dst []uint64, from int) error {
	if from < 0 || from+len(dst) > v.n {
		return fmt.Errorf("positions %d to %d lie outside %d hashes", from, from+len(dst), v.n)
	}
	var scratch [rankedBlock]uint32
	for part := range slices.Chunk(dst, len(scratch)) {
		ranks := scratch[:len(part)]
		if err := v.readRanks(ranks, from); err != nil {
			return err
		}
		if err := v.Lookup(part, ranks, uint32(v.distinct)); err != nil {
			return err
		}
		from += len(part)
	}
	return nil
}

func (v *Ranked) readRanks(dst []uint32, from int) error {
	width := int(rankWidth(v.distinct))
	if err := v.ranks.Check(from*width/8, ((from+len(dst))*width+7)/8); err != nil {
		return err
	}
	if !kernel.Unpack(dst, v.ranks.data, from, 0, uint64(v.distinct-1)) {
		return v.ranks.Damage(from*width/8, "a rank lies outside the dictionary of %d", v.distinct)
	}
	return nil
}

func (v *Ranked) table() []uint64 {
	return Cast[uint64](v.dictionary.data[:rankedTableBytes(v.distinct)])
}

// Lookup implements column.Ranked.
func (v *Ranked) Lookup(dst []uint64, ranks []uint32, bound uint32) error {
	if len(ranks) == 0 {
		return nil
	}
	if !v.dictionary.Verified() {
		if err := v.check(ranks, bound); err != nil {
			return err
		}
	}
	if done := kernel.Lookup(dst, ranks, v.table(), v.dictionary.data); done < len(ranks) {
		return v.misplaced(ranks[done])
	}
	return nil
}

func (v *Ranked) misplaced(rank uint32) error {
	return v.dictionary.Damage(int(rank)/rankedBlock*rankedEntryBytes, "hash %d lies outside the dictionary", rank)
}

// check verifies the pages that some ranks lead to, all of which are below bound.
func (v *Ranked) check(ranks []uint32, bound uint32) error {
	table, size := v.table(), uint64(v.dictionary.Len())
	if err := v.dictionary.Check(0, 8*len(table)); err != nil {
		return err
	}
	wordOf := func(rank uint32) int { return int(min(kernel.LookupBit(table, rank)/8, size-8)) }
	// Either way, a rank costs at most a few pages.
	if end := wordOf(bound-1) + 8; 4*len(ranks) >= Pages(end) {
		return v.dictionary.Check(0, end)
	}
	for _, rank := range ranks {
		if err := v.dictionary.Check(wordOf(rank), wordOf(rank)+8); err != nil {
			return err
		}
	}
	return nil
}

// Rank implements column.Ranked.
func (v *Ranked) Rank(hash uint64) (uint32, error) {
	table := v.table()
	if err := v.dictionary.Check(0, 8*len(table)); err != nil {
		return 0, err
	}
	blocks := sort.Search(len(table)/2, func(block int) bool { return table[2*block] >= hash })
	if blocks == 0 {
		return 0, nil
	}
	first := (blocks - 1) * rankedBlock
	var err error
	within := sort.Search(min(rankedBlock, v.distinct-first), func(i int) bool {
		var found [1]uint64
		if rank := uint32(first + i); err == nil {
			err = v.Lookup(found[:], []uint32{rank}, rank+1)
		}
		return found[0] >= hash
	})
	return uint32(first + within), err
}

// Verify returns an error unless the blocks lie in order, the hashes ascend, and each is used.
func (v *Ranked) Verify() error {
	used, ranks := make([]bool, v.distinct), make([]uint32, BlockValues)
	for from := 0; from < v.n; from += len(ranks) {
		part := ranks[:min(len(ranks), v.n-from)]
		if err := v.readRanks(part, from); err != nil {
			return err
		}
		for _, rank := range part {
			used[rank] = true
		}
	}
	if rank := slices.Index(used, false); rank >= 0 {
		return v.ranks.Damage(0, "no entry has rank %d", rank)
	}
	return v.verifyDictionary()
}

func (v *Ranked) verifyDictionary() error {
	var ranks [rankedBlock]uint32
	var hashes [rankedBlock]uint64
	var previous, previousBit uint64
	for first := 0; first < v.distinct; first += rankedBlock {
		n, entry := min(rankedBlock, v.distinct-first), first/rankedBlock*rankedEntryBytes
		for i := range n {
			ranks[i] = uint32(first + i)
		}
		if err := v.Lookup(hashes[:], ranks[:n], uint32(first+n)); err != nil {
			return err
		}
		if kernel.LookupBit(v.table(), ranks[0]) < previousBit || hashes[0] != binary.LittleEndian.Uint64(v.dictionary.data[entry:]) {
			return v.dictionary.Damage(entry, "the block of hash %d is not where its entry says", first)
		}
		for i, hash := range hashes[:n] {
			if hash <= previous && first+i > 0 {
				return v.dictionary.Damage(entry, "hash %d is not above the one before", first+i)
			}
			previous = hash
		}
		previousBit = kernel.LookupBit(v.table(), ranks[n-1])
	}
	return nil
}
