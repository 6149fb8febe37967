// Package ids turns what a row holds into what a sketch takes: the hashes of ids, or the bytes of
// sketches made elsewhere.
package ids

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// DataSketchesSeed is the seed of Theta, tuple and HLL hashes.
const DataSketchesSeed = 9001

// Rule is how one family hashes ids. Nulls are always skipped, in lists too.
type Rule struct {
	Hashing column.Hashing
	Seed    uint64
	// KeepEmpty hashes the empty string, which DataSketches skips.
	KeepEmpty bool
	// NumbersAsText makes typed hashing use a number's text (5, 5.0) rather than its bytes.
	NumbersAsText bool
	// RawReals makes typed hashing use a float's own 4 bytes, and keep -0 apart from 0.
	RawReals bool
}

// HashingOf returns the rule in force for a call that builds sketches or loads them from bytes: its
// "hashing" option, else none for loaded sketches, else the table's.
func HashingOf(call aggregate.Call, fromSketches bool) (column.Hashing, error) {
	option, err := aggregate.Option(call, "hashing", "")
	switch hashing := column.Hashing(option); {
	case err != nil:
		return "", err
	case hashing == column.HashText || hashing == column.HashTyped || hashing == column.HashTypedUTF16:
		return hashing, nil
	case hashing != column.HashUnknown:
		return "", fmt.Errorf("hashing %q is none of %s, %s and %s", option, column.HashText, column.HashTyped, column.HashTypedUTF16)
	case fromSketches:
		return column.HashUnknown, nil
	case call.Hashing == column.HashUnknown:
		return column.HashText, nil
	}
	return call.Hashing, nil
}

// AppendString appends the bytes that stand for a string.
func (r Rule) AppendString(dst []byte, id string) []byte {
	if r.Hashing != column.HashTypedUTF16 {
		return append(dst, id...)
	}
	for ; id != "" && id[0] < utf8.RuneSelf; id = id[1:] {
		dst = append(dst, id[0], 0)
	}
	for _, c := range id {
		if c > 0xFFFF {
			high, low := utf16.EncodeRune(c)
			dst = binary.LittleEndian.AppendUint16(dst, uint16(high))
			c = low
		}
		dst = binary.LittleEndian.AppendUint16(dst, uint16(c))
	}
	return dst
}

// AppendLong appends the bytes that stand for an integer.
func (r Rule) AppendLong(dst []byte, id int64) []byte {
	if !r.spellsNumbers() {
		return binary.LittleEndian.AppendUint64(dst, uint64(id))
	}
	var digits [20]byte
	return r.AppendString(dst, string(strconv.AppendInt(digits[:0], id, 10)))
}

// AppendReal appends the bytes that stand for a double (bits 64) or a float (bits 32).
func (r Rule) AppendReal(dst []byte, id float64, bits int) []byte {
	var digits [32]byte
	switch {
	case r.Hashing == column.HashText && id == 0:
		return append(dst, '0')
	case r.Hashing == column.HashText && id == math.Trunc(id) && !math.IsInf(id, 0):
		return strconv.AppendFloat(dst, id, 'f', 0, 64)
	case r.Hashing == column.HashText && !math.IsNaN(id-id):
		return strconv.AppendFloat(dst, id, 'f', -1, bits)
	case r.spellsNumbers():
		return r.AppendString(dst, string(column.AppendReal(digits[:0], id, bits)))
	case r.RawReals && bits == 32 && math.IsNaN(id):
		return binary.LittleEndian.AppendUint32(dst, javaFloatNaN)
	case r.RawReals && bits == 32:
		return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(id)))
	case math.IsNaN(id):
		return binary.LittleEndian.AppendUint64(dst, javaDoubleNaN)
	case id == 0 && !r.RawReals:
		id = 0 // not -0
	}
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(id))
}

// Java hashes every NaN as these bits.
const (
	javaDoubleNaN = 0x7ff8000000000000
	javaFloatNaN  = 0x7fc00000
)

func (r Rule) spellsNumbers() bool { return r.Hashing == column.HashText || r.NumbersAsText }

// isWholeNumber reports whether text is how an integer is written: 42 or -7, but not 007.
func isWholeNumber(text string) bool {
	if len(text) > 1 && text[0] == '-' {
		text = text[1:]
	}
	if text == "" || text[0] == '0' && len(text) > 1 {
		return false
	}
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}
