// Package hll is the HLL sketch of Apache DataSketches: a count of distinct ids in at most 2^lgK
// bytes. Sketches can be united, but not intersected; Theta sketches can.
//
// An id's coupon is the low 26 bits of the first word of its MurmurHash3, under one more than the
// leading zeros of the second. A sketch keeps its distinct coupons up to the point where
// DataSketches switches to registers, and has registers from there on. In a column, a row is a run
// of little-endian 32-bit words:
//
//	sparse  | value:6 address:26 | ...   distinct coupons, in descending order
//	dense   | 0:23 has HIP:1 lgK:8 | HIP estimate f64, if it has one | a byte for each register |
//
// An estimate depends on the coupons or registers alone, and so never on the order of merging.
// The exception is the more accurate HIP estimate that a sketch loaded from bytes may carry, which
// lasts until the sketch is merged with another that is not empty.
package hll

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Name is the family's name, and its aggregator's.
const Name = "hll"

// DefaultLgK is the size of a sketch built from ids when none is named. Its standard error is 1.6%.
const DefaultLgK = 12

// Format is a way to pack registers in portable bytes. It never changes an estimate.
type Format string

// The formats, by their bits for each register.
const (
	HLL4 Format = "HLL_4"
	HLL6 Format = "HLL_6"
	HLL8 Format = "HLL_8"
)

// Sketch is one HLL sketch. It is immutable, and the zero value is empty.
type Sketch struct {
	lgK    int
	format Format
	row    registers.Row
}

// Family returns [Name].
func (Sketch) Family() string { return Name }

// LgK returns the logarithm of the number of registers that the sketch has, or would grow into.
func (s Sketch) LgK() int {
	if s.row.Dense() {
		return s.row.LgK()
	}
	return cmp.Or(s.lgK, DefaultLgK)
}

// Format returns the format that MarshalBinary writes.
func (s Sketch) Format() Format { return cmp.Or(s.format, HLL4) }

// Mode returns DataSketches' name for its form: LIST or SET while it keeps coupons, and then HLL.
func (s Sketch) Mode() string { return s.mode().String() }

// Estimate returns the number of distinct ids, approximately.
func (s Sketch) Estimate() float64 {
	estimate, _ := estimateOf(s.row) // only a malformed row fails, and no Sketch holds one
	return estimate
}

// Bounds returns the range that holds the true count at 1, 2 or 3 standard deviations: 68%, 95% or 99.7% of the time.
func (s Sketch) Bounds(deviations int) (lower, upper float64, err error) {
	bounds, err := boundsOf(s.row, int64(deviations))
	return bounds[1], bounds[2], err
}

// String returns a summary for people.
func (s Sketch) String() string {
	content := fmt.Sprintf("%d coupons", len(s.row.Coupons))
	if s.row.HIP != 0 {
		content = fmt.Sprintf("%d registers with their own HIP estimate", len(s.row.Registers))
	} else if s.row.Dense() {
		content = fmt.Sprintf("%d registers, out of order", len(s.row.Registers))
	}
	bounds, _ := boundsOf(s.row, 1)
	return fmt.Sprintf("HLL sketch: lgK %d, %s, mode %s, %s; estimate %s, from %s to %s at 1 standard deviation",
		s.LgK(), s.Format(), s.mode(), content, decimal(bounds[0]), decimal(bounds[1]), decimal(bounds[2]))
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
