// Package quantiles is the classic doubles sketch of Apache DataSketches, as a value and as a column.
//
// A sketch of n values keeps n mod 2k of them at weight 1 and then, for each set bit i of n / 2k,
// a level of k at weight 2^(i+1). Each of these runs ascends. Below 2k values it is exact.
//
// A column's entries are doubles, and none is NaN, so that whole numbers pack as well as in any other
// column. An exact row ascends. The other rows start with a descent, as n is at least 2k:
//
//	exact       | value ...                                             |
//	estimating  | n | k | min | max | weight 1 ... | lightest level | ... |
//
// A row has its own k because merging in a coarser sketch lowers it.
package quantiles

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"
)

// Name is the family's name.
const Name = "quantiles"

// The sizes of a sketch. k is a power of two.
const (
	MinK     = 2
	DefaultK = 128
	MaxK     = 32768
)

// maxCount is the largest count that a double, and so a row's header, holds exactly.
const maxCount = 1 << 53

// Sketch summarises a distribution of numbers. It is immutable. The zero value is empty.
type Sketch struct {
	k        int
	n        uint64
	min, max float64
	items    []float64 // the runs, lightest first
}

func checkK(k int64) error {
	if k < MinK || k > MaxK || k&(k-1) != 0 {
		return fmt.Errorf("k is %d, but must be a power of two from %d to %d", k, MinK, MaxK)
	}
	return nil
}

// retained returns the number of items that a sketch of n values keeps.
func retained(k int, n uint64) int {
	return int(n%uint64(2*k)) + k*bits.OnesCount64(n/uint64(2*k))
}

// exactSketch returns the sketch of fewer than 2k ascending values.
func exactSketch(k int, values []float64) Sketch {
	s := Sketch{k: k, n: uint64(len(values)), items: values}
	if len(values) > 0 {
		s.min, s.max = values[0], values[len(values)-1]
	}
	return s
}

// runs yields each run of items with its level: the base-2 logarithm of their weight.
func (s Sketch) runs() iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		k := s.K()
		at := int(s.n % uint64(2*k))
		if !yield(0, s.items[:at]) {
			return
		}
		for levels := s.n / uint64(2*k); levels != 0; levels &= levels - 1 {
			if !yield(bits.TrailingZeros64(levels)+1, s.items[at:at+k]) {
				return
			}
			at += k
		}
	}
}

// checkItems reports items that no sketch would hold.
func (s Sketch) checkItems() error {
	for _, run := range s.runs() {
		for _, item := range run {
			if !(s.min <= item && item <= s.max) {
				return fmt.Errorf("an item is %v, but the sketch runs from %v to %v", item, s.min, s.max)
			}
		}
		if !slices.IsSorted(run) {
			return errors.New("the sketch's items are out of order")
		}
	}
	if s.n > 0 && s.IsExact() && (s.min != s.items[0] || s.max != s.items[s.n-1]) {
		return fmt.Errorf("the sketch holds every value, but not its extremes %v and %v", s.min, s.max)
	}
	return nil
}

// Family returns "quantiles".
func (Sketch) Family() string { return Name }

// K returns the size, which sets the accuracy.
func (s Sketch) K() int {
	if s.k == 0 {
		return DefaultK
	}
	return s.k
}

// N returns the number of values that the sketch has seen. It is always exact.
func (s Sketch) N() uint64 { return s.n }

// Estimate returns N.
func (s Sketch) Estimate() float64 { return float64(s.n) }

// IsExact reports whether the sketch still holds every value.
func (s Sketch) IsExact() bool { return s.n < uint64(2*s.K()) }

// Min returns the least value seen, exactly, or NaN for an empty sketch.
func (s Sketch) Min() float64 { return s.unlessEmpty(s.min) }

// Max returns the greatest value seen, exactly, or NaN for an empty sketch.
func (s Sketch) Max() float64 { return s.unlessEmpty(s.max) }

func (s Sketch) unlessEmpty(x float64) float64 {
	if s.n == 0 {
		return math.NaN()
	}
	return x
}

// RankError returns the error, as a share of N, that no rank passes in 99% of sketches.
func (s Sketch) RankError() float64 {
	if s.IsExact() {
		return 0
	}
	return 1.576 / math.Pow(float64(s.k), 0.9726) // DataSketches' own fit
}

// weightUpTo returns the weight of the items at or below x.
func (s Sketch) weightUpTo(x float64) (weight uint64) {
	for level, run := range s.runs() {
		weight += uint64(sort.Search(len(run), func(i int) bool { return run[i] > x })) << level
	}
	return weight
}

// Rank returns the share of the values that are at or below x, or NaN for an empty sketch.
func (s Sketch) Rank(x float64) float64 {
	if s.n == 0 || math.IsNaN(x) {
		return math.NaN()
	}
	return float64(s.weightUpTo(x)) / float64(s.n)
}

// Quantile returns the least item whose rank reaches a fraction, with no interpolation. As in Druid,
// 0 and 1 can miss Min and Max. It is NaN for an empty sketch, or a fraction outside 0 to 1.
func (s Sketch) Quantile(fraction float64) float64 {
	if s.n == 0 || !(fraction >= 0 && fraction <= 1) {
		return math.NaN()
	}
	weight := max(1, uint64(math.Ceil(fraction*float64(s.n))))
	if s.IsExact() {
		return s.items[weight-1]
	}
	least := s.max
	for _, run := range s.runs() {
		if i := sort.Search(len(run), func(i int) bool { return s.weightUpTo(run[i]) >= weight }); i < len(run) {
			least = min(least, run[i])
		}
	}
	return least
}

// CDF returns the rank of each split point, and then 1. The points must strictly ascend.
func (s Sketch) CDF(splits ...float64) ([]float64, error) {
	if err := checkSplits(splits); err != nil {
		return nil, err
	}
	return s.appendCDF(nil, splits), nil
}

// Histogram returns the number of values at or below the first split point, above each point and
// at or below the next, and above the last. The points must strictly ascend.
func (s Sketch) Histogram(splits ...float64) ([]float64, error) {
	if err := checkSplits(splits); err != nil {
		return nil, err
	}
	return s.appendHistogram(nil, splits), nil
}

func checkSplits(splits []float64) error {
	for i, split := range splits {
		if math.IsNaN(split) {
			return errors.New("a split point is NaN")
		}
		if i > 0 && split <= splits[i-1] {
			return fmt.Errorf("split points must ascend, but %v follows %v", split, splits[i-1])
		}
	}
	return nil
}

func (s Sketch) appendCDF(dst, splits []float64) []float64 {
	for _, split := range splits {
		dst = append(dst, s.Rank(split))
	}
	return append(dst, s.unlessEmpty(1))
}

// appendHistogram scales differences of ranks, as Druid does, so its counts round as Druid's do.
func (s Sketch) appendHistogram(dst, splits []float64) []float64 {
	from := len(dst)
	dst = s.appendCDF(dst, splits)
	below := 0.0
	for i, rank := range dst[from:] {
		dst[from+i], below = (rank-below)*float64(s.n), rank
	}
	return dst
}

// evenSplits fills splits with the points that cut the sketch's range into equal bins.
func (s Sketch) evenSplits(splits []float64) {
	width := (s.max - s.min) / float64(len(splits)+1)
	if s.max == s.min {
		width = 0 // even when both are infinite
	}
	for i := range splits {
		splits[i] = s.min + float64(float64(i+1)*width) // the conversion stops a fused multiply-add
	}
}

// String is a summary for people.
func (s Sketch) String() string {
	switch {
	case s.n == 0:
		return fmt.Sprintf("quantiles sketch: empty, k %d", s.K())
	case s.IsExact():
		return fmt.Sprintf("quantiles sketch: %d values, min %v, median %v, max %v, k %d, exact", s.n, s.min, s.Quantile(0.5), s.max, s.k)
	}
	return fmt.Sprintf("quantiles sketch: %d values, min %v, median %v, max %v, k %d, %d retained, ranks within %.2g%%",
		s.n, s.min, s.Quantile(0.5), s.max, s.k, len(s.items), 100*s.RankError())
}
