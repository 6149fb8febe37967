// Package jsondoc reads the JSON that people write by hand, queries and specs, into a tree whose
// errors name a line, a column and a property.
//
// A document remembers its first error, and getters return a zero value when they fail, so a reader
// runs straight through and asks [Value.Finish] at the end. Finish also refuses any property that
// nobody asked for, so a misspelt option never takes its default in silence:
//
//	root, err := jsondoc.Parse(data)
//	name := root.Get("name").Text()
//	size := root.Get("size").IntOr(16384)
//	root.Accept("comment")
//	err = root.Finish()
//
// As in Druid, a null property counts as absent, a number or a boolean may stand for a string, and
// a string may spell a number or a boolean. A document is for one goroutine.
package jsondoc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ogham/ogham/column"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds. Missing is that of a property that is not there.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// Value is one node of a document.
type Value struct {
	doc        *document
	parent     *Value
	children   []*Value
	name       string   // within an object
	text       string   // a string's content, or any other scalar's spelling
	asked      []string // the properties that the reader knows of
	offset     int
	nameOffset int
	kind       Kind
}

// Kind returns v's JSON type.
func (v *Value) Kind() Kind { return v.kind }

// IsSet reports whether v is neither missing nor null.
func (v *Value) IsSet() bool { return v.kind > Null }

// Name returns the name of the property that v is.
func (v *Value) Name() string { return v.name }

// Require reports whether v is set, and fails if it is not.
func (v *Value) Require() bool {
	switch v.kind {
	case Null:
		v.Failf("must not be null")
	case Missing:
		v.parent.failMissing(v.name)
	}
	return v.IsSet()
}

func (v *Value) expect(kind Kind) bool {
	if v.IsSet() && v.kind != kind {
		v.Failf("must be %s, not %s", kind, v.kind)
	}
	return v.kind == kind
}

// Get returns a property, and notes that its name is known. The result is never nil: a property that
// is absent, or whose object is, has kind Missing.
func (v *Value) Get(name string) *Value {
	v.Accept(name)
	if v.kind == Object {
		if i := slices.IndexFunc(v.children, func(member *Value) bool { return member.name == name }); i >= 0 {
			return v.children[i]
		}
	}
	return &Value{doc: v.doc, parent: v, name: name, offset: v.offset}
}

// Accept notes properties that are known and have no effect. What they hold is not checked.
func (v *Value) Accept(names ...string) {
	if v.expect(Object) {
		v.asked = append(v.asked, names...)
	}
}

// Members returns every property of an object whose names are data, in order; none if v is not set.
// It does not note them as known, so do not mix it with Get unless you Accept them too.
func (v *Value) Members() []*Value {
	if v.expect(Object) {
		return v.children
	}
	return nil
}

// Items returns an array's items; none if v is not set.
func (v *Value) Items() []*Value {
	if v.expect(Array) {
		return v.children
	}
	return nil
}

// OneOrMany is Items, except that a value which is not an array is a list of one.
func (v *Value) OneOrMany() []*Value {
	if v.IsSet() && v.kind != Array {
		return []*Value{v}
	}
	return v.Items()
}

// Text returns a required string.
func (v *Value) Text() string {
	if v.Require() && (v.kind == Bool || v.kind == Number || v.expect(String)) {
		return v.text
	}
	return ""
}

// Texts returns an array of strings; none if v is not set.
func (v *Value) Texts() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Choice returns the one of the choices that a required string is, in any letter case.
func (v *Value) Choice(choices ...string) string {
	text := v.Text()
	for _, choice := range choices {
		if strings.EqualFold(text, choice) {
			return choice
		}
	}
	v.Failf("must be one of %s, not %.80q", strings.Join(choices, ", "), text)
	return ""
}

// Bool returns a required boolean.
func (v *Value) Bool() bool {
	if v.kind == String {
		return v.Choice("true", "false") == "true"
	}
	return v.Require() && v.expect(Bool) && v.text == "true"
}

// Float returns a required number.
func (v *Value) Float() float64 {
	if !v.Require() || v.kind != String && !v.expect(Number) {
		return 0
	}
	x, ok := column.ParseDouble(v.text)
	if !ok {
		v.Failf("must be a number that fits a double, not %.80q", v.text)
		return 0
	}
	return x
}

// Int returns a required whole number, exactly. 2.0 and 1e9 are whole.
func (v *Value) Int() int64 {
	if n, err := strconv.ParseInt(v.text, 10, 64); err == nil {
		return n
	}
	x := v.Float()
	if n, ok := column.Truncate(x); ok && float64(n) == x && max(n, -n) <= 1<<53 && n != -1<<63 {
		return n
	}
	v.Failf("must be a whole number that fits 64 bits, not %.80s", v.text)
	return 0
}

// IntIn returns a required whole number from least to most, and least when it fails.
func (v *Value) IntIn(least, most int) int {
	n := v.Int()
	if n < int64(least) || n > int64(most) {
		v.Failf("must be from %d to %d, not %d", least, most, n)
		return least
	}
	return int(n)
}

// Scalar returns nil, a bool, a string, an int64 for a number written as an integer that fits, or
// else a float64.
func (v *Value) Scalar() any {
	switch v.kind {
	case Missing, Null:
		return nil
	case Bool:
		return v.Bool()
	case Number:
		if n, err := strconv.ParseInt(v.text, 10, 64); err == nil {
			return n
		}
		return v.Float()
	}
	return v.Text()
}

// TextOr is Text with a default.
func (v *Value) TextOr(fallback string) string { return or(v, v.Text, fallback) }

// BoolOr is Bool with a default.
func (v *Value) BoolOr(fallback bool) bool { return or(v, v.Bool, fallback) }

// IntOr is Int with a default.
func (v *Value) IntOr(fallback int64) int64 { return or(v, v.Int, fallback) }

// ChoiceOr is Choice with the first choice as its default.
func (v *Value) ChoiceOr(choices ...string) string {
	return or(v, func() string { return v.Choice(choices...) }, choices[0])
}

func or[T any](v *Value, get func() T, fallback T) T {
	if v.IsSet() {
		return get()
	}
	return fallback
}
