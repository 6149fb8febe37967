package numeric

import (
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// maxFilterBits keeps a pairFilter within the level 2 cache.
const maxFilterBits = 1 << 23

// pairFilter has a bit for each pair of group and value that it has been shown, while there are few
// enough. That spares the repeats, which are most rows, a lookup in a hash table.
type pairFilter struct {
	words     []uint64 // none while it is off
	valueBits int
}

// cover readies the filter for so many groups and values. It may forget what it has seen.
func (f *pairFilter) cover(groups, values int) {
	valueBits := max(bits.Len(uint(values)), 6)
	size := uint64(1) << (bits.Len(uint(groups)) + min(valueBits, 31))
	if size > maxFilterBits {
		f.words = nil
	} else if valueBits != f.valueBits || int(size/64) != len(f.words) {
		f.words, f.valueBits = column.Resize(f.words, int(size/64)), valueBits
		clear(f.words)
	}
}

// nextNew returns the first position, from this one on, whose pair may be new, and notes that pair.
func (f *pairFilter) nextNew(groups aggregate.Groups, ids []uint32, from int) int {
	words, shift := f.words, f.valueBits%32
	if words == nil {
		return from
	}
	for i := from; i < len(ids); i++ {
		pair := groups.Of(i)<<shift | ids[i]
		if word, bit := &words[pair/64], uint64(1)<<(pair%64); *word&bit == 0 {
			*word |= bit
			return i
		}
	}
	return len(ids)
}
