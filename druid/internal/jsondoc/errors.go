package jsondoc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ogham/ogham/internal/spell"
)

// Error is a fault at one place in a document. Whoever knows the file's name adds it.
type Error struct {
	Line, Column int    // from 1; a column counts characters
	Path         string // such as aggregations[0].size; empty at the top
	Err          error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
	}
	return fmt.Sprintf("line %d, column %d: %s: %v", e.Line, e.Column, e.Path, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

type document struct {
	text string
	err  error
}

// Err returns the first error of v's document.
func (v *Value) Err() error { return v.doc.err }

// Failf records an error at v, unless the document has one already. The format may use %w.
func (v *Value) Failf(format string, args ...any) { v.failAt(v.offset, format, args...) }

// Check records err at v, unless it is nil, and reports whether it is nil.
func (v *Value) Check(err error) bool {
	if err != nil {
		v.Failf("%w", err)
	}
	return err == nil
}

// Locate returns err with v's place, for a fault that is found after the document has been read.
func (v *Value) Locate(err error) error { return v.errorAt(v.offset, err) }

// Unknown fails because the string v names no known thing of a sort, and suggests the nearest.
func (v *Value) Unknown(sort string, known []string) {
	v.Failf("unknown %s %.80q%s", sort, v.Text(), spell.Hint(v.text, known))
}

// Finish returns the document's first error or else, within v, the first property that was not
// asked for of an object that was asked for any.
func (v *Value) Finish() error {
	for _, child := range v.children {
		if v.asked != nil && !slices.Contains(v.asked, child.name) {
			v.failUnknown(child, v.asked)
		}
		if child.Finish() != nil {
			break
		}
	}
	return v.doc.err
}

func (v *Value) failUnknown(member *Value, known []string) {
	v.failAt(member.nameOffset, "unknown property %.80q%s", member.name, spell.Hint(member.name, known))
}

// failMissing blames a misspelling when there is one, since that is what the writer has to fix.
func (v *Value) failMissing(name string) {
	if v.doc.err != nil || !v.Require() {
		return
	}
	for _, member := range v.children {
		if !slices.Contains(v.asked, member.name) && spell.Nearest(member.name, []string{name}) != "" {
			v.Failf("property %q is missing (is %.80q a misspelling of it?)", name, member.name)
		}
	}
	v.Failf("property %q is missing", name)
}

func (v *Value) failAt(offset int, format string, args ...any) {
	if v.doc.err == nil {
		v.doc.err = v.errorAt(offset, fmt.Errorf(format, args...))
	}
}

func (v *Value) errorAt(offset int, err error) error {
	before := v.doc.text[:offset]
	return &Error{
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
		Path:   strings.TrimPrefix(v.path(), "."),
		Err:    err,
	}
}

func (v *Value) path() string {
	switch {
	case v.parent == nil:
		return ""
	case v.parent.kind == Array:
		return fmt.Sprintf("%s[%d]", v.parent.path(), slices.Index(v.parent.children, v))
	case v.name == "" || len(v.name) > 80 || strings.ContainsFunc(v.name, needsQuotes):
		return fmt.Sprintf("%s[%.80q]", v.parent.path(), v.name)
	}
	return v.parent.path() + "." + v.name
}

func needsQuotes(c rune) bool {
	return c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}
