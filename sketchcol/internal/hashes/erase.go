package hashes

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/column"
)

// erase returns the rows without an id, and how many had it.
func (s *Scheme) erase(v *column.Vector, id any) (*column.Vector, int, error) {
	if err := s.checkType(v.Type); err != nil {
		return nil, 0, err
	}
	t := v.Type.Sketch
	gone, err := s.hashesOf(id, t.Hashing)
	if err != nil {
		return nil, 0, err
	}
	var rows builder
	var rest Set
	rows.reset()
	changed := 0
	err = EachRow(v, v.Len, t.Width, func(_ int, set *Set) error {
		if !slices.ContainsFunc(gone, set.mentions) {
			return rows.addRow(set)
		}
		changed++
		rest.setWithout(set, gone)
		return rows.addRow(&rest)
	})
	if err != nil {
		return nil, 0, err
	}
	return rows.finishGated(t), changed, nil
}

// hashesOf returns an id's hash under a rule. Sketches loaded from bytes do not say what theirs was,
// so then there is a hash for each rule that Druid, DataSketches or Ogham could have used.
func (s *Scheme) hashesOf(id any, hashing column.Hashing) ([]uint64, error) {
	v, err := column.Of(id)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	rules := []column.Hashing{hashing}
	if hashing == column.HashUnknown {
		rules = []column.Hashing{column.HashText, column.HashTyped}
	}
	var found []uint64
	for _, rule := range rules {
		hashed, err := s.newHasher(rule).Hash(v)
		switch {
		case err != nil:
			return nil, errors.Unwrap(err)
		case hashed.Lists:
			return nil, errors.New("a list is not an id")
		case len(hashed.Entries) == 0:
			return nil, errors.New("the id is null or empty")
		}
		found = append(found, hashed.Entries...)
	}
	return found, nil
}

// mentions reports whether a hash is in the set, or is its theta, as the first hash trimmed off is.
func (s *Set) mentions(hash uint64) bool {
	_, found := slices.BinarySearch(s.Hashes, hash)
	return found || hash == s.theta
}

// setWithout makes s a copy of from that mentions none of these hashes.
func (s *Set) setWithout(from *Set, gone []uint64) {
	*s = Set{Hashes: s.Hashes[:0], Values: s.Values[:0], Width: from.Width, theta: from.theta}
	if slices.Contains(gone, s.theta) {
		// Rounded down to 12 bits, it names no id and costs under 0.05% of the sample.
		dropped := max(bits.Len64(s.theta)-12, 0)
		s.theta = s.theta >> dropped << dropped
	}
	for i, hash := range from.under(s.Theta()) {
		if !slices.Contains(gone, hash) {
			s.Hashes, s.Values = append(s.Hashes, hash), append(s.Values, from.valuesOf(i)...)
		}
	}
}
