package hll

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Family describes HLL sketches to the catalog.
var Family = &family.Family{
	Name:        Name,
	Aggregators: map[string]aggregate.Definition{Name: defineAggregator},
	Functions:   map[string]function.Definition{"hll_format": defineFormat},
	Methods: map[string]function.Definition{
		"estimate":    defineEstimate,
		"bounds":      defineBounds,
		"union":       defineUnion,
		"union_sized": defineSizedUnion,
	},
	Value:  value,
	Decode: decodeVector,
	Check:  checkColumn,
}

func columnType(lgK int, format Format) column.Type {
	t := registers.Type(Name, lgK)
	t.Sketch.Format = string(format)
	return t
}

func checkType(t column.Type) error {
	s := t.Sketch
	switch {
	case t.Kind != column.Sketch || s.Family != Name:
		return fmt.Errorf("a %s is not an HLL sketch", t)
	case s.EntryBytes != 4 || s.Width != 0:
		return fmt.Errorf("an HLL sketch cannot have entries of %d bytes with %d values", s.EntryBytes, s.Width)
	}
	return cmp.Or(checkLgK(int64(s.Size)), checkFormat(Format(s.Format)))
}

func checkLgK(lgK int64) error {
	if lgK < registers.MinLgK || lgK > registers.MaxLgK {
		return fmt.Errorf("an HLL sketch's size is its lgK, from %d to %d, not %d", registers.MinLgK, registers.MaxLgK, lgK)
	}
	return nil
}

func checkFormat(format Format) error {
	if !slices.Contains(formats, format) {
		return fmt.Errorf("format %q is none of %s, %s and %s", format, HLL4, HLL6, HLL8)
	}
	return nil
}

func value(v *column.Vector, row int) (family.Sketch, error) {
	if err := checkType(v.Type); err != nil {
		return nil, err
	}
	view, err := registers.CheckedRow(v, row)
	if err != nil {
		return nil, err
	}
	return Sketch{lgK: v.Type.Sketch.Size, format: Format(v.Type.Sketch.Format), row: view.Clone()}, nil
}

func decodeVector(data []byte) (*column.Vector, error) {
	s, err := Decode(data)
	if err != nil {
		return nil, err
	}
	return registers.Vector(columnType(s.LgK(), s.Format()), s.row), nil
}

func checkColumn(v *column.Vector) error {
	if err := checkType(v.Type); err != nil {
		return err
	}
	return registers.Check(v, func(registers.Row) error { return nil })
}
