package codec

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/ogham/ogham/internal/hashsort"
	"github.com/ogham/ogham/internal/kernel"
)

// topBit marks the few entries that are not hashes, such as a row's theta.
const topBit = 1 << 63

// Ranking is the dictionary of some hashes, ready to be written.
type Ranking struct {
	// distinct ascends. The first plain of them lack the top bit.
	distinct []uint64
	plain    int
}

// NewRanking returns the dictionary of the hashes, or nil unless it would save a quarter of their
// bytes. A smaller saving does not repay the look-ups, which miss the cache: with half a million
// hashes they make grouped unions about a third slower.
func NewRanking(hashes []uint64) *Ranking {
	const oneIn, fewestSampled = 64, 1 << 14
	worthwhile := func(distinct, dictionaryBytes int) bool {
		return distinct > 1 && dictionaryBytes+rankBytes(len(hashes), distinct) <= 6*len(hashes)
	}
	if len(hashes) >= fewestSampled {
		// Sampling by value sees all of a hash's repeats or none. A block spans its share of 2^63.
		var sample []uint64
		for _, hash := range hashes {
			if hash%oneIn == 0 {
				sample = append(sample, hash)
			}
		}
		distinct := max(oneIn*rankingOf(sample).Len(), rankedBlock)
		if !worthwhile(distinct, distinct*int(63-math.Log2(float64(distinct/rankedBlock)))/8) {
			return nil
		}
	}
	if r := rankingOf(slices.Clone(hashes)); worthwhile(r.Len(), r.dictionaryBytes()) {
		return r
	}
	return nil
}

// rankingOf takes over the hashes' memory.
func rankingOf(hashes []uint64) *Ranking {
	var marked []uint64
	for _, hash := range hashes {
		if hash >= topBit {
			marked = append(marked, hash)
		}
	}
	slices.Sort(marked)
	sorter := hashsort.Borrow()
	defer sorter.Return()
	plain := sorter.Least(hashes, topBit, len(hashes))
	return &Ranking{append(plain, slices.Compact(marked)...), len(plain)}
}

// Len returns the number of distinct hashes.
func (r *Ranking) Len() int { return len(r.distinct) }

func frameOfSorted(hashes []uint64) block {
	return block{min: int64(hashes[0]), max: int64(hashes[len(hashes)-1])}
}

func (r *Ranking) dictionaryBytes() int {
	size := 8
	for hashes := range slices.Chunk(r.distinct, rankedBlock) {
		size += rankedEntryBytes + (len(hashes)*int(kernel.PackedWidth(frameOfSorted(hashes).span()))+63)/64*8
	}
	return size
}

// AppendDictionary appends the distinct hashes.
func (r *Ranking) AppendDictionary(dst []byte) []byte {
	start, entry := len(dst), len(dst)
	dst = append(slices.Grow(dst, r.dictionaryBytes()), make([]byte, rankedTableBytes(r.Len()))...)
	for hashes := range slices.Chunk(r.distinct, rankedBlock) {
		b := frameOfSorted(hashes)
		binary.LittleEndian.PutUint64(dst[entry:], hashes[0])
		binary.LittleEndian.PutUint64(dst[entry+8:], uint64(len(dst)-start)<<8|uint64(kernel.PackedWidth(b.span())))
		dst, entry = appendPacked(dst, Cast[int64](hashes), b), entry+rankedEntryBytes
	}
	return binary.LittleEndian.AppendUint64(dst, 0)
}

// AppendRanks appends the ranks of the hashes that the dictionary was made from.
func (r *Ranking) AppendRanks(dst []byte, hashes []uint64) []byte {
	var finder hashsort.Finder
	if r.plain > 0 {
		finder.Reset(r.distinct[:r.plain])
	}
	dst = slices.Grow(dst, rankBytes(len(hashes), r.Len())+8)
	ranks, marked := make([]uint32, BlockValues), r.distinct[r.plain:]
	for part := range slices.Chunk(hashes, BlockValues) {
		if r.plain > 0 {
			finder.Find(ranks, part)
		}
		for i := 0; len(marked) > 0 && i < len(part); i++ {
			if part[i] >= topBit {
				at, _ := slices.BinarySearch(marked, part[i])
				ranks[i] = uint32(r.plain + at)
			}
		}
		dst = appendPacked(dst, ranks[:len(part)], block{max: int64(r.Len() - 1)})
	}
	return dst
}
