// Package column holds the values of one column: as a [Vector] in memory, and in the encodings
// that a segment file stores. A [Batch] is a set of vectors of one length, and is what every
// layer of Ogham passes to the next.
package column

import (
	"fmt"
	"slices"
)

// TimeName is the name of every table's time column.
const TimeName = "__time"

// Kind says what a column's values are.
type Kind uint8

// The kinds. Segment files record these numbers.
const (
	Null   Kind = iota // the type of a bare null, and of a column that does not exist
	Bool               // 0 or 1, in Vector.Longs
	Long               // int64
	Time               // milliseconds since 1970 UTC, in Vector.Longs
	Float              // float32, widened in Vector.Doubles
	Double             // float64
	String             // codes into a dictionary
	Sketch             // a run of entries per row
	Mixed              // raw input whose rows differ in type; never stored
)

var kindNames = []string{"null", "bool", "long", "time", "float", "double", "string", "sketch", "mixed"}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return fmt.Sprintf("kind %d", k)
}

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown column type %q", text)
	}
	*k = Kind(i)
	return nil
}

// Integral reports whether values of this kind lie in Vector.Longs.
func (k Kind) Integral() bool { return k == Bool || k == Long || k == Time }

// Real reports whether values of this kind lie in Vector.Doubles.
func (k Kind) Real() bool { return k == Float || k == Double }

// Type describes a column. It is comparable.
type Type struct {
	Kind Kind `json:"kind"`
	// Stamped values each carry the time of the event they came from, as first and last keep them.
	Stamped bool `json:"stamped,omitzero"`
	// Sketch is set when Kind is Sketch.
	Sketch SketchType `json:"sketch,omitzero"`
}

func (t Type) String() string {
	if t.Kind == Sketch {
		return t.Sketch.Family + " sketch"
	}
	return t.Kind.String()
}

// SketchType describes a sketch column. Only its family knows what the entries mean.
type SketchType struct {
	Family string `json:"family"`
	// Size is in the family's own unit: nominal entries, lgK or k.
	Size int `json:"size,omitzero"`
	// EntryBytes is 8 for Entries.Hashes, 4 for Entries.Coupons, and 0 when entries are reals alone.
	EntryBytes int `json:"entryBytes,omitzero"`
	// Width is the number of reals that each entry carries.
	Width int `json:"width,omitzero"`
	// Format names the portable form to export, where the family has several.
	Format  string  `json:"format,omitzero"`
	Hashing Hashing `json:"hashing,omitzero"`
	// Spellings records how whole-number ids were written, under typed hashing.
	Spellings Spellings `json:"spellings,omitzero"`
	// Origin names the column that the sketch came from, for messages. It is not stored.
	Origin string `json:"-"`
}

// Hashing is the rule that turns an id into the bytes that a sketch hashes.
type Hashing string

// The hashing rules.
const (
	// HashUnknown marks sketches loaded from bytes, which combine with anything.
	HashUnknown Hashing = ""
	// HashText hashes strings as UTF-8, and integers and whole floats as their digits.
	HashText Hashing = "text"
	// HashTyped hashes each value by its type, as Druid and Spark do, and strings as UTF-8.
	HashTyped Hashing = "typed"
	// HashTypedUTF16 is HashTyped with strings as UTF-16LE.
	HashTypedUTF16 Hashing = "typed-utf16le"
)

// Spellings is a set of ways to write a whole number. Typed hashing counts each as another id.
type Spellings uint8

// The spellings of the id 42.
const (
	SpeltInteger Spellings = 1 << iota // 42
	SpeltFloat                         // 42.0
	SpeltText                          // "42"
)

// Field is a named column type.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}
