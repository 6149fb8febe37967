package quantiles

import (
	"math"
	"math/bits"

	"github.com/ogham/ogham/column"
)

const (
	// bucketKeys is the size at which a bucket is no longer split.
	bucketKeys    = 16
	maxBucketBits = 11
)

// sorter orders doubles as keys: integers of the same order. It splits them by their leading bits
// and never compares them in bulk, since a comparison sort spends its time on mispredicted branches.
type sorter struct {
	keys, spare []int64
	ends        []uint32 // a stack of bucket ends, one frame for each depth of split
	low, high   int64
	sum         uint64
}

// toKey is column.OrderBits without the branch for NaN, which no sound row holds.
func toKey(x float64) int64 {
	key := int64(math.Float64bits(x))
	return key ^ int64(uint64(key>>63)>>1)
}

func fromKey(key int64) float64 {
	return math.Float64frombits(uint64(key ^ int64(uint64(key>>63)>>1)))
}

// load takes items as keys, in their order, and notes their extremes and sum.
func (s *sorter) load(items []float64) {
	keys := column.Resize(s.keys, len(items))
	low, high, sum := int64(math.MaxInt64), int64(math.MinInt64), uint64(0)
	for i, item := range items {
		key := toKey(item)
		keys[i], low, high, sum = key, min(low, key), max(high, key), sum+uint64(key)
	}
	s.keys, s.low, s.high, s.sum = keys, low, high, sum
}

// roughly orders the keys so that each is fewer than bucketKeys places from its own.
func (s *sorter) roughly() {
	if len(s.keys) <= bucketKeys || s.low == s.high {
		return
	}
	s.spare = column.Resize(s.spare, len(s.keys))
	s.split(s.spare, s.keys, s.low, s.high)
	s.keys, s.spare = s.spare, s.keys
}

// exactly sorts the keys.
func (s *sorter) exactly() {
	s.roughly()
	keys := s.keys
	for i, key := range keys {
		for ; i > 0 && keys[i-1] > key; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
}

// sortFew sorts items in place, in the order of their keys.
func sortFew(items []float64) []float64 {
	for i, item := range items {
		for key := toKey(item); i > 0 && toKey(items[i-1]) > key; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
	return items
}

// split orders src, whose extremes are low and high, roughly into dst. It overwrites src.
func (s *sorter) split(dst, src []int64, low, high int64) {
	span := uint64(high - low)
	shift := uint(max(0, bits.Len64(span)-min(bits.Len(uint(len(src)))-1, maxBucketBits))) % 64
	frame := len(s.ends)
	s.ends = append(s.ends, make([]uint32, span>>shift+1)...)
	ends := s.ends[frame:]
	for _, key := range src {
		ends[uint64(key-low)>>shift]++
	}
	var total, largest uint32
	for bucket, count := range ends {
		ends[bucket], total, largest = total, total+count, max(largest, count)
	}
	for _, key := range src {
		end := &ends[uint64(key-low)>>shift]
		dst[*end] = key
		*end++
	}
	if shift > 0 && largest > bucketKeys {
		from := uint32(0)
		for _, to := range ends {
			if to-from > bucketKeys {
				s.splitInPlace(dst[from:to], src[from:to])
			}
			from = to
		}
	}
	s.ends = s.ends[:frame]
}

func (s *sorter) splitInPlace(keys, spare []int64) {
	low, high := keys[0], keys[0]
	for _, key := range keys {
		low, high = min(low, key), max(high, key)
	}
	if low != high {
		copy(spare, keys)
		s.split(keys, spare, low, high)
	}
}

func (s *sorter) bytes() int { return 8*(cap(s.keys)+cap(s.spare)) + 4*cap(s.ends) }

// mergeKeys merges two ascending runs into dst's memory.
func mergeKeys(dst, a, b []int64) []int64 {
	dst = column.Resize(dst, len(a)+len(b))
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y, fromB := a[i], b[j], 0
		if y < x {
			fromB = 1
		}
		dst[i+j] = min(x, y)
		i, j = i+1-fromB, j+fromB
	}
	copy(dst[i+j:], a[i:])
	copy(dst[len(a)+j:], b[j:])
	return dst
}
