// Package tuple is the array-of-doubles tuple sketch of Apache DataSketches: a Theta sketch whose
// keys each carry sums, such as every customer's spending. It gives means, variances and t-tests
// over distinct keys.
//
// Its column is Theta's, gates and all, with Width doubles beside each entry. A merge reads them only
// for the hashes that pass.
//
//	row       0: exact      1: empty   2: sampled
//	entries | h0   | h1   |          | h2   | 1<<63 + theta |
//	reals   | a, b | c, d |          | e, f | 0, 0          |
package tuple

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

const name = "tuple"

var scheme = &hashes.Scheme{Name: name, MinSize: 1, Valued: true, NumbersAsText: true, Parse: parse, Estimate: estimate}

// Family is the tuple family, for the catalog.
var Family = scheme.Family(func(s hashes.Sketch) family.Sketch { return Sketch{s} }, functions)

// estimate divides in Java's order, which is not the one that it uses for Theta.
func estimate(retained int, theta uint64) float64 {
	return float64(retained) / (float64(theta) / (1 << 63))
}

// Sketch is an immutable tuple sketch. The zero value is empty, and has one value a key.
type Sketch struct {
	set hashes.Sketch
}

// Family returns "tuple".
func (s Sketch) Family() string { return name }

// Estimate returns the number of distinct keys.
func (s Sketch) Estimate() float64 { return estimate(s.Retained(), s.set.Theta()) }

// Bounds returns the interval that holds the true count, at 1, 2 or 3 standard deviations: with a
// confidence of about 68%, 95% or 99.7%.
func (s Sketch) Bounds(deviations int) (lower, upper float64, err error) {
	return s.set.Bounds(deviations)
}

// IsEmpty reports whether the set is known to have no key. A sample that kept none is not empty.
func (s Sketch) IsEmpty() bool { return s.set.IsEmpty() }

// IsExact reports whether the sketch has every key.
func (s Sketch) IsExact() bool { return s.set.IsExact() }

// Theta returns the fraction of keys that the sketch keeps.
func (s Sketch) Theta() float64 { return s.set.Fraction() }

// Retained returns the number of keys that the sketch keeps.
func (s Sketch) Retained() int { return len(s.set.Hashes) }

// Width returns the number of values that each key carries.
func (s Sketch) Width() int { return max(s.set.Width, 1) }

// All yields the hash of each retained key, in ascending order, with a copy of its values.
func (s Sketch) All() iter.Seq2[uint64, []float64] {
	return func(yield func(uint64, []float64) bool) {
		width := s.Width()
		for i, hash := range s.set.Hashes {
			if !yield(hash, slices.Clone(s.set.Values[i*width:(i+1)*width])) {
				return
			}
		}
	}
}

// Means returns each value's mean over the retained keys, or NaN if there are none.
func (s Sketch) Means() []float64 { return s.each(mean) }

// Variances returns each value's sample variance over the retained keys: NaN for none, and 0 for one.
func (s Sketch) Variances() []float64 { return s.each(variance) }

// Sums returns each value's estimated total over all keys, retained or not.
func (s Sketch) Sums() []float64 { return s.each(total) }

func (s Sketch) each(of statistic) []float64 {
	results := make([]float64, s.Width())
	for i := range results {
		results[i] = of(&s.set.Set, i)
	}
	return results
}

func (s Sketch) String() string {
	text := "tuple sketch: " + s.set.Summary(s.Estimate())
	if s.Retained() == 0 {
		return fmt.Sprintf("%s, width %d", text, s.Width())
	}
	return fmt.Sprintf("%s, means %.6g", text, s.Means())
}

// Union returns the sketch of the keys in any of the sketches, at the largest of their sizes. A key's
// values are summed. Like Intersect and Difference, it refuses sketches that differ in width, or come
// from columns that hash ids differently.
func Union(sketches ...Sketch) (Sketch, error) { return combine(hashes.Union, sketches) }

// Intersect returns the sketch of the keys in all the sketches. As in Druid, a key's values are summed.
func Intersect(sketches ...Sketch) (Sketch, error) { return combine(hashes.Intersect, sketches) }

// Difference returns the first sketch without the keys of the others.
func Difference(sketches ...Sketch) (Sketch, error) { return combine(hashes.Difference, sketches) }

func combine(op hashes.Operation, sketches []Sketch) (Sketch, error) {
	sets := make([]hashes.Sketch, len(sketches))
	for i, sketch := range sketches {
		sets[i] = sketch.set
	}
	set, err := scheme.Combine(op, sets)
	return Sketch{set}, err
}
