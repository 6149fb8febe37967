// Package theta is the Theta sketch of Apache DataSketches: a sample of a set of ids, which counts
// them and, unlike HLL, supports intersection and difference.
//
// A sketch of size k keeps the k least hashes of its ids, and their bound, theta. Up to k ids it is
// exact. Beyond that its relative standard error is about 1/√k. An exact sketch has no size, and
// keeps every hash.
//
// A column holds its rows' hashes end to end, ascending within each row. A row that is a sample ends
// with its theta, marked by the top bit. A gate byte per row gives the first entry on a log scale,
// so that a large union can skip most rows unread.
//
//	row       0: exact   1: empty   2: sampled
//	entries | h0 | h1  |          | h2 | h3 | 1<<63 + theta |
//	gate      gate(h0)   255        gate(h2)
package theta

import (
	"slices"

	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

const name = "theta"

// ExactSize is the Size in the type of a column that keeps every hash.
const ExactSize = hashes.Exact

var scheme = &hashes.Scheme{Name: name, MinSize: 16, Parse: parse, Estimate: estimate}

// Family is the Theta family, for the catalog.
var Family = scheme.Family(func(s hashes.Sketch) family.Sketch { return Sketch{s} }, nil)

// estimate divides in Java's order, so that the last bit agrees.
func estimate(retained int, theta uint64) float64 {
	return float64(retained) * (1 << 63 / float64(theta))
}

// Sketch is an immutable Theta sketch. The zero value is empty.
type Sketch struct {
	set hashes.Sketch
}

// Family returns "theta".
func (s Sketch) Family() string { return name }

// Estimate returns the number of distinct ids.
func (s Sketch) Estimate() float64 { return estimate(s.Retained(), s.set.Theta()) }

// Bounds returns the interval that holds the true count, at 1, 2 or 3 standard deviations: with a
// confidence of about 68%, 95% or 99.7%.
func (s Sketch) Bounds(deviations int) (lower, upper float64, err error) {
	return s.set.Bounds(deviations)
}

// IsEmpty reports whether the set is known to have no id. A sample that kept none is not empty.
func (s Sketch) IsEmpty() bool { return s.set.IsEmpty() }

// IsExact reports whether the sketch has the hash of every id.
func (s Sketch) IsExact() bool { return s.set.IsExact() }

// Theta returns the fraction of ids that the sketch keeps.
func (s Sketch) Theta() float64 { return s.set.Fraction() }

// Retained returns the number of hashes that the sketch keeps.
func (s Sketch) Retained() int { return len(s.set.Hashes) }

// Hashes returns a copy of those hashes, in ascending order.
func (s Sketch) Hashes() []uint64 { return slices.Clone(s.set.Hashes) }

func (s Sketch) String() string { return "theta sketch: " + s.set.Summary(s.Estimate()) }

// Union returns the sketch of the ids in any of the sketches, at the largest of their sizes. Like
// Intersect and Difference, it refuses sketches from columns that hash ids differently.
func Union(sketches ...Sketch) (Sketch, error) { return combine(hashes.Union, sketches) }

// Intersect returns the sketch of the ids in all the sketches. A small overlap of large sets rests
// on few hashes, so look at its Bounds.
func Intersect(sketches ...Sketch) (Sketch, error) { return combine(hashes.Intersect, sketches) }

// Difference returns the sketch of the ids in the first sketch and in no other.
func Difference(sketches ...Sketch) (Sketch, error) { return combine(hashes.Difference, sketches) }

func combine(op hashes.Operation, sketches []Sketch) (Sketch, error) {
	sets := make([]hashes.Sketch, len(sketches))
	for i, sketch := range sketches {
		sets[i] = sketch.set
	}
	set, err := scheme.Combine(op, sets)
	return Sketch{set}, err
}
