package hashes

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/datasketches-go/theta"

	"github.com/ogham/ogham/sketchcol/internal/ids"
)

// Bounds returns the interval that holds the true count with the confidence of 1, 2 or 3 standard
// deviations. An exact count is its own bounds at any confidence, as in DataSketches.
func (s *Set) Bounds(deviations int) (lower, upper float64, err error) {
	return Bounds(len(s.Hashes), s.Theta(), deviations)
}

// Bounds is Set.Bounds for a set that has so many hashes below a limit, its theta.
func Bounds(retained int, limit uint64, deviations int) (lower, upper float64, err error) {
	if limit == MaxTheta {
		return float64(retained), float64(retained), nil
	}
	if deviations < 1 || deviations > 3 {
		return 0, 0, fmt.Errorf("bounds are at 1, 2 or 3 standard deviations, not %d", deviations)
	}
	// DataSketches offers its binomial bounds only on a sketch. They need just a count and a theta,
	// so it is given a compressed image (serial version 4) whose hashes take no bits each.
	image := append(make([]byte, 0, 20), 2, 4, 3, 0, 4, 0)
	image = binary.LittleEndian.AppendUint16(image, SeedHash)
	image = binary.LittleEndian.AppendUint64(image, limit)
	image = binary.LittleEndian.AppendUint32(image, uint32(retained))
	sketch, err := theta.WrapCompactSketch(image, ids.DataSketchesSeed)
	if err != nil {
		return 0, 0, err
	}
	if lower, err = sketch.LowerBound(uint8(deviations)); err != nil {
		return 0, 0, err
	}
	upper, err = sketch.UpperBound(uint8(deviations))
	return lower, upper, err
}

// Summary describes the set for people, given its family's estimate.
func (s *Set) Summary(estimate float64) string {
	switch {
	case s.IsEmpty():
		return "empty"
	case s.IsExact():
		return fmt.Sprintf("%d distinct, exact", len(s.Hashes))
	}
	sample := fmt.Sprintf("%d retained, theta %.6g", len(s.Hashes), s.Fraction())
	lower, upper, err := s.Bounds(2)
	if err != nil {
		return fmt.Sprintf("about %.0f distinct (%v), %s", estimate, err, sample)
	}
	return fmt.Sprintf("about %.0f distinct (%.0f to %.0f at 95%%), %s", estimate, lower, upper, sample)
}
