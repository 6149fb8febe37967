// Package hyperunique is Druid's own HyperLogLog sketch, as its hyperUnique and cardinality
// aggregators make it: 2048 buckets, with a standard error of about 2.3%.
//
// Druid keeps four bits a bucket above a common offset, and one slot for the highest value that
// does not fit, so what it loses depends on the order of merging. Here each bucket keeps its true
// maximum, and Druid's form is derived only to estimate or export. In a column, a row is a run of
// little-endian 32-bit words:
//
//	sparse  | value:6 0:15 bucket:11 | ...   up to 192 distinct pairs, in descending order
//	dense   | 11 | a byte for each bucket |
package hyperunique

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Name is the family's name.
const Name = "hyperunique"

const (
	lgBuckets = 11
	buckets   = 1 << lgBuckets
	// highestNibble is how far above the offset a bucket can be without overflowing.
	highestNibble = 15
	// zeroHashValue is the value of the hash of no bytes. A column stores it as 63, the value that
	// any other id has with a chance of 2^-63.
	zeroHashValue = 64
)

// Sketch is one hyperUnique sketch. It is immutable, and the zero value is empty.
type Sketch struct{ row registers.Row }

// Family returns [Name].
func (Sketch) Family() string { return Name }

// Estimate returns the number of distinct ids, approximately.
func (s Sketch) Estimate() float64 { return estimateOf(s.row) }

// Mode returns "dense" once the sketch keeps every bucket, and "sparse" before.
func (s Sketch) Mode() string {
	if s.row.Dense() {
		return "dense"
	}
	return "sparse"
}

// String returns a summary for people.
func (s Sketch) String() string {
	var values [buckets]byte
	expand(&values, s.row)
	return fmt.Sprintf("hyperUnique sketch: %d of %d buckets in use; estimate %s",
		buckets-registers.Histogram(values[:])[0], buckets, strconv.FormatFloat(s.Estimate(), 'f', -1, 64))
}

// expand raises values to a row's.
func expand(values *[buckets]byte, row registers.Row) {
	copy(values[:], row.Registers)
	kernel.RaiseRegisters(values[:], row.Coupons)
}

// packed is what Druid keeps beside its nibbles.
type packed struct {
	offset byte
	// overflow is the highest value that no nibble can hold, or 0. Of buckets that tie, the first has the slot.
	overflow       byte
	overflowBucket int
}

// pack derives the offset and the overflow slot from the buckets' values and the count of each value.
func pack(values *[buckets]byte, counts *[registers.MaxValue + 1]int) (p packed) {
	for p.offset < registers.MaxValue && counts[p.offset] == 0 {
		p.offset++
	}
	for value := byte(registers.MaxValue); value > p.offset+highestNibble && p.overflow == 0; value-- {
		if counts[value] > 0 {
			p.overflow, p.overflowBucket = value, bytes.IndexByte(values[:], value)
		}
	}
	if p.overflow == registers.MaxValue {
		p.overflow = zeroHashValue
	}
	return p
}

// nibble returns the four bits that Druid keeps for a value.
func (p packed) nibble(value byte) byte {
	if value-p.offset > highestNibble {
		return 0
	}
	return value - p.offset
}
