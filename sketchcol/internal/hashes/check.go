package hashes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/gate"
)

// check reports a type or a row that the family would never store.
func (s *Scheme) check(v *column.Vector) error {
	if err := s.checkType(v.Type); err != nil {
		return err
	}
	thetaValues := make([]float64, v.Type.Sketch.Width)
	return EachRow(v, v.Len, 0, func(row int, set *Set) error {
		if err := checkRow(v, row, set, thetaValues); err != nil {
			return s.damaged(v.Type.Sketch, row, err)
		}
		return nil
	})
}

func (s *Scheme) checkType(t column.Type) error {
	sketch := t.Sketch
	hashings := []column.Hashing{column.HashUnknown, column.HashText, column.HashTyped, column.HashTypedUTF16}
	switch {
	case t.Kind != column.Sketch || sketch.Family != s.Name:
		return fmt.Errorf("a %s is not a %s sketch", t, s.Name)
	case sketch.EntryBytes != 8:
		return fmt.Errorf("a %s sketch cannot have entries of %d bytes", s.Name, sketch.EntryBytes)
	case sketch.Width < 0 || sketch.Width > MaxWidth || s.Valued != (sketch.Width > 0):
		return fmt.Errorf("a %s sketch cannot have %d values a key", s.Name, sketch.Width)
	case sketch.Format != "":
		return fmt.Errorf("a %s sketch has no format %q", s.Name, sketch.Format)
	case !slices.Contains(hashings, sketch.Hashing):
		return fmt.Errorf("unknown hashing %q", sketch.Hashing)
	case sketch.Size == Exact:
		return nil
	}
	return s.checkSize(int64(sketch.Size))
}

func checkRow(v *column.Vector, row int, set *Set, thetaValues []float64) error {
	e := &v.Entries
	hasTheta := int(e.Ends[row]-e.Starts[row]) > len(set.Hashes)
	own := rowGate(set.Hashes)
	if hasTheta && len(set.Hashes) == 0 {
		own = gate.OfHash(set.theta)
	}
	switch {
	case hasTheta && set.IsExact():
		return errors.New("its theta is out of range")
	case len(set.Hashes) > v.Type.Sketch.Size:
		return fmt.Errorf("it holds %d hashes, but its size is %d", len(set.Hashes), v.Type.Sketch.Size)
	case e.Gates != nil && e.Gates[row] != own:
		return fmt.Errorf("its gate is %d, but should be %d", e.Gates[row], own)
	}
	if width := len(thetaValues); hasTheta && width > 0 {
		end := int(e.Ends[row]) * width
		if err := e.Reals.ReadReals(thetaValues, column.Selection{From: end - width, To: end}); err != nil {
			return err
		}
		if slices.ContainsFunc(thetaValues, func(value float64) bool { return value != 0 }) {
			return errors.New("its theta carries values")
		}
	}
	return set.check()
}
