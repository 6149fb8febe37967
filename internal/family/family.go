// Package family is what a sketch family tells the rest of Ogham about itself.
package family

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/function"
)

// Family describes one kind of sketch.
type Family struct {
	// Name is the Family of its columns' types.
	Name        string
	Aggregators map[string]aggregate.Definition
	// Functions are its own, by name.
	Functions map[string]function.Definition
	// Methods are its versions of the functions that families share, chosen by the first sketch among
	// the arguments: estimate, bounds, union, union_sized, intersect and difference.
	Methods map[string]function.Definition
	// Value copies a row out as the family's sketch value.
	Value func(v *column.Vector, row int) (Sketch, error)
	// Decode reads portable bytes as a vector of one row, at the sketch's own size.
	Decode func(data []byte) (*column.Vector, error)
	// Check reports a type that the family would never store, or as a *column.RowError the first row
	// whose entries or gate it would never emit.
	Check func(v *column.Vector) error
	// Erase returns the states without one id, hashed by their rule, and the number of rows that had
	// it. It is nil when the family cannot forget an id.
	Erase func(v *column.Vector, id any) (*column.Vector, int, error)
}

// Sketch is a sketch as a value of its own.
type Sketch interface {
	Family() string
	// Estimate is its count of distinct ids or, for quantiles, of values.
	Estimate() float64
	// MarshalBinary returns the bytes that Druid and DataSketches read.
	MarshalBinary() ([]byte, error)
	// String is a summary for people.
	String() string
}

// Combine returns the type of a set operation over the arguments: the first sketch's, at the largest
// size. It refuses anything but sketches of this family that hash alike and have one width. An
// argument of kind Null stands for an empty sketch, and if all are, the result is the zero type.
func Combine(name string, args []function.Arg) (column.SketchType, error) {
	var joint column.SketchType
	for _, arg := range args {
		next := arg.Type.Sketch
		switch {
		case arg.Type.Kind == column.Null:
			continue
		case next.Family != name:
			return joint, fmt.Errorf("needs a %s sketch, but %s is a %s", name, origin(next), arg.Type)
		case joint.Family == "":
			joint = next
		case next.Width != joint.Width:
			return joint, fmt.Errorf("%s has %d values a key, but %s has %d", origin(joint), joint.Width, origin(next), next.Width)
		case joint.Hashing == column.HashUnknown:
			joint.Hashing, joint.Origin = next.Hashing, next.Origin
		case next.Hashing != column.HashUnknown && next.Hashing != joint.Hashing:
			return joint, fmt.Errorf("%s hashes ids as %s and %s as %s, so together they would count an id twice",
				origin(joint), joint.Hashing, origin(next), next.Hashing)
		}
		joint.Size = max(joint.Size, next.Size)
	}
	return joint, nil
}

func origin(t column.SketchType) string {
	if t.Origin == "" {
		return "an argument"
	}
	return fmt.Sprintf("%q", t.Origin)
}
