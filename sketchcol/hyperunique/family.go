package hyperunique

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Family describes hyperUnique sketches to the catalog.
var Family = &family.Family{
	Name:        Name,
	Aggregators: map[string]aggregate.Definition{Name: defineHyperUnique, "cardinality": defineCardinality},
	Methods:     map[string]function.Definition{"estimate": defineEstimate, "union": defineUnion},
	Value:       value,
	Decode:      decodeVector,
	Check:       checkColumn,
}

var columnType = registers.Type(Name, lgBuckets)

func checkType(t column.Type) error {
	switch s := t.Sketch; {
	case t.Kind != column.Sketch || s.Family != Name:
		return fmt.Errorf("a %s is not a hyperUnique sketch", t)
	case s.Size != lgBuckets || s.EntryBytes != 4 || s.Width != 0 || s.Format != "":
		return fmt.Errorf("a hyperUnique sketch cannot have size %d, format %q and entries of %d bytes with %d values",
			s.Size, s.Format, s.EntryBytes, s.Width)
	}
	return nil
}

// checkRow refuses what the shared layout allows but this family has no use for.
func checkRow(row registers.Row) error {
	if row.Dense() && (len(row.Registers) != buckets || row.HIP != 0) {
		return errors.New("malformed sketch row: its header is not a hyperUnique sketch's")
	}
	for _, coupon := range row.Coupons {
		if _, bucket := registers.Split(coupon); bucket >= buckets {
			return fmt.Errorf("malformed sketch row: it uses bucket %d", bucket)
		}
	}
	return nil
}

func checkColumn(v *column.Vector) error {
	if err := checkType(v.Type); err != nil {
		return err
	}
	return registers.Check(v, checkRow)
}

func value(v *column.Vector, row int) (family.Sketch, error) {
	if err := checkType(v.Type); err != nil {
		return nil, err
	}
	view, err := registers.CheckedRow(v, row)
	if err == nil {
		err = checkRow(view)
	}
	if err != nil {
		return nil, err
	}
	return Sketch{view.Clone()}, nil
}

func decodeVector(data []byte) (*column.Vector, error) {
	s, err := Decode(data)
	if err != nil {
		return nil, err
	}
	return registers.Vector(columnType, s.row), nil
}

func defineEstimate(args []function.Arg) (*function.Bound, error) {
	if _, err := registers.JointType(args, columnType, checkType); err != nil {
		return nil, err
	}
	return registers.Estimate(args, func(row registers.Row) (float64, error) { return estimateOf(row), nil })
}

func defineUnion(args []function.Arg) (*function.Bound, error) {
	t, err := registers.JointType(args, columnType, checkType)
	if err != nil {
		return nil, err
	}
	return registers.Union(t, 0, len(args)), nil
}
