package hashes

import (
	"math"
	"slices"

	"github.com/ogham/ogham/column"
)

// startSums sets sums to -0, the only number that adding leaves every other, +0 and -0 too, unchanged.
func startSums(sums []float64) { fill(sums, math.Copysign(0, -1)) }

func addTo(sums, values []float64) {
	for i, value := range values {
		sums[i] += value
	}
}

// summer adds up a group's values by key, in their order of arrival, once its keys are known.
type summer struct {
	arrivals []uint64
	// directory has, for each slot, the number of keys in the slots before it.
	directory []uint32
	sums      []float64
}

// summerBytes returns the memory that summing n entries takes.
func summerBytes(n, size, width int) int {
	if width == 0 {
		return 0
	}
	return 8*n + min(n, size)*(4+8*width)
}

// remember notes the hashes as they arrived, before they are sorted.
func (s *summer) remember(hashes []uint64) { s.arrivals = append(s.arrivals[:0], hashes...) }

// sum overwrites the values of the arrivals with the sums of the keys.
func (s *summer) sum(keys []uint64, values []float64, width int) {
	if len(keys) == 0 || len(s.arrivals) == 1 {
		return
	}
	last := keys[len(keys)-1]
	scale := newScale(0, last+1, len(keys))
	s.index(keys, scale)
	s.sums = column.Resize(s.sums, len(keys)*width)
	startSums(s.sums)
	for i, hash := range s.arrivals {
		if hash > last {
			continue
		}
		slot := scale.slot(hash)
		from, to := int(s.directory[slot]), int(s.directory[slot+1])
		at, _ := slices.BinarySearch(keys[from:to], hash)
		addTo(s.sums[(from+at)*width:], values[i*width:(i+1)*width])
	}
	copy(values, s.sums)
}

func (s *summer) index(keys []uint64, scale scale) {
	s.directory = column.Resize(s.directory, len(keys)+1)
	clear(s.directory)
	for _, key := range keys {
		s.directory[scale.slot(key)+1]++
	}
	before := uint32(0)
	for slot, count := range s.directory {
		before += count
		s.directory[slot] = before
	}
}
