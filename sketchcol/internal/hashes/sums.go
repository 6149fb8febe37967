package hashes

import (
	"math"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/hashsort"
	"github.com/ogham/ogham/internal/kernel"
)

// startSums sets sums to -0, the only number that adding leaves every other, +0 and -0 too, unchanged.
func startSums(sums []float64) { kernel.Fill(sums, math.Copysign(0, -1)) }

func addTo(sums, values []float64) {
	for i, value := range values {
		sums[i] += value
	}
}

// summer adds up a group's values by key, in their order of arrival, once its keys are known.
type summer struct {
	arrivals []uint64
	sums     []float64
	finder   hashsort.Finder
	places   [512]uint32
}

var summerPool = sync.Pool{New: func() any { return new(summer) }}

// summerBytes returns the memory that summing n entries into this many keys takes.
func summerBytes(n, keys, width int) int {
	if width == 0 {
		return 0
	}
	return 8*n + keys*(hashsort.FinderBytes+8*width)
}

// remember notes the hashes as they arrived, before they are sorted.
func (s *summer) remember(hashes []uint64) { s.arrivals = append(s.arrivals[:0], hashes...) }

// sum overwrites the values of the arrivals with the sums of the keys.
func (s *summer) sum(keys []uint64, values []float64, width int) {
	if len(keys) == 0 || len(s.arrivals) == 1 {
		return
	}
	s.finder.Reset(keys)
	// The arrivals that were trimmed off go to one more sum, which is dropped.
	s.sums = column.Resize(s.sums, (len(keys)+1)*width)
	startSums(s.sums)
	for from := 0; from < len(s.arrivals); from += len(s.places) {
		part := s.arrivals[from:min(from+len(s.places), len(s.arrivals))]
		s.finder.Find(s.places[:], part)
		for value := range width {
			for i, place := range s.places[:len(part)] {
				s.sums[int(place)*width+value] += values[(from+i)*width+value]
			}
		}
	}
	copy(values, s.sums[:len(keys)*width])
}
