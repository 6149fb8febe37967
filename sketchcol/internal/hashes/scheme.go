package hashes

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
)

// Sizes, in nominal entries.
const (
	DefaultSize = 16384
	MaxSize     = 1 << 26
	// Exact is the size of a sketch that is never trimmed. Being the largest, it outlasts a union.
	Exact = maxEntries
)

// MaxWidth is the most values that a key carries: Java keeps the number in a signed byte.
const MaxWidth = 127

// Scheme is what tells the Theta and tuple families apart.
type Scheme struct {
	Name    string
	MinSize int
	// Valued says that each key carries values.
	Valued bool
	// NumbersAsText says that typed hashing uses a number's text.
	NumbersAsText bool
	// Parse reads portable bytes.
	Parse func(image Image) (Set, error)
	// Estimate counts the ids of a set that has so many hashes below a theta.
	Estimate func(retained int, theta uint64) float64
}

// Sketch is a set in memory of its own, with what is known of how it was built. The zero value is
// an empty sketch that combines with any other.
type Sketch struct {
	Set
	sketchType column.SketchType
}

// Family describes the family, given its sketch value and its own functions.
func (s *Scheme) Family(wrap func(Sketch) family.Sketch, functions map[string]function.Definition) *family.Family {
	return &family.Family{
		Name:        s.Name,
		Aggregators: map[string]aggregate.Definition{s.Name: s.defineAggregator},
		Functions:   functions,
		Methods:     s.methods(),
		Value: func(v *column.Vector, row int) (family.Sketch, error) {
			sketch, err := s.copyRow(v, row)
			if err != nil {
				return nil, err
			}
			return wrap(sketch), nil
		},
		Decode: s.decodeVector,
		Check:  s.check,
		Erase:  s.erase,
	}
}

func (s *Scheme) sketchType(size, width int) column.SketchType {
	return column.SketchType{Family: s.Name, Size: size, EntryBytes: 8, Width: width}
}

// emptyType is the type of a sketch about which nothing is known.
func (s *Scheme) emptyType() column.SketchType {
	if s.Valued {
		return s.sketchType(DefaultSize, 1)
	}
	return s.sketchType(DefaultSize, 0)
}

func (s *Scheme) checkSize(size int64) error {
	if size < int64(s.MinSize) || size > MaxSize || size&(size-1) != 0 {
		return fmt.Errorf("size %d is not a power of two from %d to %d", size, s.MinSize, MaxSize)
	}
	return nil
}

// Decode reads portable bytes. A compact image does not record its size, so the sketch gets the
// default, or the least that holds it.
func (s *Scheme) Decode(data []byte) (Sketch, error) {
	set, err := s.Parse(data)
	if err != nil {
		return Sketch{}, fmt.Errorf("cannot read a %s sketch: %w", s.Name, err)
	}
	size := Exact
	if len(set.Hashes) <= MaxSize {
		size = 1 << bits.Len(uint(max(len(set.Hashes), DefaultSize)-1))
	}
	return Sketch{set, s.sketchType(size, set.Width)}, nil
}

func (s *Scheme) decodeVector(data []byte) (*column.Vector, error) {
	sketch, err := s.Decode(data)
	if err != nil {
		return nil, err
	}
	var rows builder
	rows.reset()
	if err := rows.addRow(&sketch.Set); err != nil {
		return nil, err
	}
	return rows.finishGated(sketch.sketchType), nil
}

func (s *Scheme) copyRow(v *column.Vector, row int) (Sketch, error) {
	t, err := s.JointType([]function.Arg{{Type: v.Type}})
	if err != nil {
		return Sketch{}, err
	}
	var reader RowReader
	if err := reader.Read(v, row, t.Width); err != nil {
		return Sketch{}, err
	}
	if err := reader.Set.check(); err != nil {
		return Sketch{}, s.damaged(t, row, err)
	}
	return Sketch{reader.Set.clone(), t}, nil
}

func (s *Scheme) damaged(t column.SketchType, row int, err error) error {
	return &column.RowError{Row: row, Column: t.Origin, Err: fmt.Errorf("damaged %s sketch: %w", s.Name, err)}
}

// JointType checks that the arguments are sketches that can be combined, and returns the result's type.
func (s *Scheme) JointType(args []function.Arg) (column.SketchType, error) {
	if len(args) == 0 {
		return column.SketchType{}, errors.New("needs a sketch")
	}
	joint, err := family.Combine(s.Name, args)
	return cmp.Or(joint, s.emptyType()), err
}

// Combine applies an operation to one or more sketches. A union has the largest of their sizes.
func (s *Scheme) Combine(op Operation, sketches []Sketch) (Sketch, error) {
	args, sets := make([]function.Arg, len(sketches)), make([]Set, len(sketches))
	for i, sketch := range sketches {
		if sketch.sketchType.Family != "" {
			args[i].Type = column.Type{Kind: column.Sketch, Sketch: sketch.sketchType}
		}
	}
	joint, err := s.JointType(args)
	if err != nil {
		return Sketch{}, err
	}
	for i, sketch := range sketches {
		sets[i] = sketch.Set
		sets[i].Width = joint.Width // a zero value has none
	}
	result := new(combiner).combine(op, joint.Size, sets)
	return Sketch{result.clone(), joint}, nil
}
