package hashes

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/hashsort"
)

// Operation is a way to combine sets. It is the kinds of hash that it keeps from two of them.
type Operation int

const (
	inFirst Operation = 1 << iota
	inSecond
	inBoth
)

// The operations. Where a hash is in both sets, its values are summed.
const (
	Union      = inFirst | inSecond | inBoth
	Intersect  = inBoth
	Difference = inFirst
)

// combiner applies set operations in memory that it reuses.
type combiner struct {
	results [2]Set
}

// combine folds one or more sets from the left, and trims a union to size. The result lives until
// the next call, and may share memory with the sets.
func (c *combiner) combine(op Operation, size int, sets []Set) Set {
	result := sets[0]
	if op == Intersect && slices.ContainsFunc(sets, func(s Set) bool { return s.IsEmpty() }) {
		return Set{Width: result.Width}
	}
	for i := range sets {
		if op == Difference && result.IsEmpty() {
			break
		}
		if i > 0 {
			next := &c.results[i%2]
			next.merge(op, &result, &sets[i])
			result = *next
		}
		if op == Union && len(result.Hashes) > size {
			result.setTheta(result.Hashes[size])
			result.keepFirst(size)
		}
	}
	return result
}

// merge makes s the combination of a and b, at the lesser of their thetas.
func (s *Set) merge(op Operation, a, b *Set) {
	theta := min(a.Theta(), b.Theta())
	first, second := a.under(theta), b.under(theta)
	s.Width = a.Width
	s.setTheta(theta)
	out := column.Resize(s.Hashes, len(first)+len(second))
	n, i, j := 0, 0, 0
	for i < len(first) && j < len(second) {
		x, y := first[i], second[j]
		less, more := hashsort.Below(x, y), hashsort.Below(y, x)
		out[n] = min(x, y)
		n += int(op) >> (2 - 2*less - more) & 1 // inFirst, inSecond or inBoth
		i += 1 - more
		j += 1 - less
	}
	if op&inFirst != 0 {
		n += copy(out[n:], first[i:])
	}
	if op&inSecond != 0 {
		n += copy(out[n:], second[j:])
	}
	s.Hashes = out[:n]
	if s.Width > 0 {
		s.Values = column.Resize(s.Values, n*s.Width)
		startSums(s.Values)
		s.addValues(a)
		s.addValues(b)
	}
}

// addValues adds in the values that other has for s's hashes.
func (s *Set) addValues(other *Set) {
	for i, j := 0, 0; i < len(s.Hashes) && j < len(other.Hashes); {
		x, y := s.Hashes[i], other.Hashes[j]
		if x == y {
			addTo(s.valuesOf(i), other.valuesOf(j))
		}
		i += 1 - hashsort.Below(y, x)
		j += 1 - hashsort.Below(x, y)
	}
}
