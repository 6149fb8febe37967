package hashes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Set is a sample of a set of ids: all the hashes that are below a theta. The zero value is empty.
type Set struct {
	// Hashes ascend.
	Hashes []uint64
	// Values has Width numbers for each hash.
	Values []float64
	Width  int
	// theta is zero when the set is not sampled.
	theta uint64
}

// NewSet checks a set that came from outside, and sorts it in place.
func NewSet(theta uint64, hashes []uint64, width int, values []float64) (Set, error) {
	if theta == 0 || theta > MaxTheta {
		return Set{}, fmt.Errorf("its theta, %#x, is out of range", theta)
	}
	s := Set{Hashes: hashes, Values: values, Width: width}
	s.setTheta(theta)
	if !slices.IsSorted(hashes) {
		s.sort()
	}
	return s, s.check()
}

func (s *Set) sort() {
	if s.Width == 0 {
		slices.Sort(s.Hashes)
		return
	}
	order := make([]int, len(s.Hashes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(s.Hashes[i], s.Hashes[j]) })
	values := make([]float64, 0, len(s.Values))
	for _, i := range order {
		values = append(values, s.valuesOf(i)...)
	}
	slices.Sort(s.Hashes)
	s.Values = values
}

func (s *Set) check() error {
	previous, theta := uint64(0), s.Theta()
	for _, hash := range s.Hashes {
		switch {
		case hash == 0:
			return errors.New("it holds a hash of zero")
		case hash >= theta:
			return fmt.Errorf("its hash %#x is not below its theta, %#x", hash, theta)
		case hash == previous:
			return fmt.Errorf("it holds the hash %#x twice", hash)
		case hash < previous:
			return fmt.Errorf("its hash %#x is out of order", hash)
		}
		previous = hash
	}
	return nil
}

// Theta returns the number that every hash is below: MaxTheta unless the set is sampled.
func (s *Set) Theta() uint64 { return cmp.Or(s.theta, MaxTheta) }

// Fraction returns the share of ids that the set keeps.
func (s *Set) Fraction() float64 { return float64(s.Theta()) / hashSpace }

// IsExact reports whether the set has the hash of every id.
func (s *Set) IsExact() bool { return s.theta == 0 }

// IsEmpty reports whether the set is known to have no id. A sample that kept none is not empty.
func (s *Set) IsEmpty() bool { return len(s.Hashes) == 0 && s.IsExact() }

func (s *Set) setTheta(theta uint64) {
	if s.theta = theta; theta == MaxTheta {
		s.theta = 0
	}
}

func (s *Set) valuesOf(i int) []float64 { return s.Values[i*s.Width : (i+1)*s.Width] }

// under returns the hashes that are below theta.
func (s *Set) under(theta uint64) []uint64 {
	if theta >= s.Theta() {
		return s.Hashes
	}
	n, _ := slices.BinarySearch(s.Hashes, theta)
	return s.Hashes[:n]
}

// keepFirst drops all but the n least hashes.
func (s *Set) keepFirst(n int) { s.Hashes, s.Values = s.Hashes[:n], s.Values[:n*s.Width] }

func (s *Set) clone() Set {
	return Set{Hashes: slices.Clone(s.Hashes), Values: slices.Clone(s.Values), Width: s.Width, theta: s.theta}
}
