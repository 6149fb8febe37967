package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/ogham/ogham/internal/kernel"
)

// BlockValues is the number of values in every block but the last.
const BlockValues = 1024

// A section of integers or reals is a table with an entry per block, then the blocks' payloads.
//
//	0         8         16           21         22        23
//	| min i64 | max i64 | offset u40 | scale u8 | form u8 | flags u8 |
const entryBytes = 24

// The forms of a payload.
const (
	formPacked = iota // each value less min, in as few bits as max-min needs
	formRaw           // IEEE 754 numbers
	formS2            // a u16 length, then formRaw compressed
)

// The flags of a block.
const (
	flagSomeNull = 1 << iota
	flagAllNull
	flagNarrow // every value is a float32
)

// block is an entry of the table.
type block struct {
	min, max int64
	place    uint64 // offset, scale, form and flags
}

func (b block) offset() int64        { return int64(b.place & (1<<40 - 1)) }
func (b block) scale() int           { return int(byte(b.place >> 40)) }
func (b block) form() byte           { return byte(b.place >> 48) }
func (b block) has(flag uint64) bool { return b.place>>56&flag != 0 }
func (b block) span() uint64         { return uint64(b.max - b.min) }

func (b *block) setForm(form byte, scale int) { b.place |= uint64(form)<<48 | uint64(scale)<<40 }
func (b *block) set(flag uint64)              { b.place |= flag << 56 }

func blockCount(values int) int { return (values + BlockValues - 1) / BlockValues }

// appendBlocks lays out n values. encode appends the payload of those from one position to another.
func appendBlocks(dst []byte, n int, encode func(dst []byte, from, to int) ([]byte, block, error)) ([]byte, error) {
	start := len(dst)
	dst = append(dst, make([]byte, blockCount(n)*entryBytes)...)
	for from := 0; from < n; from += BlockValues {
		if cap(dst)-len(dst) < 8*BlockValues {
			dst = slices.Grow(dst, max(len(dst), 8*min(n, BlockValues))) // append alone grows by only a quarter
		}
		offset := len(dst) - start
		longer, b, err := encode(dst, from, min(from+BlockValues, n))
		if err != nil {
			return nil, err
		}
		dst = longer
		entry := dst[start+from/BlockValues*entryBytes:]
		binary.LittleEndian.PutUint64(entry, uint64(b.min))
		binary.LittleEndian.PutUint64(entry[8:], uint64(b.max))
		binary.LittleEndian.PutUint64(entry[16:], b.place|uint64(offset))
	}
	return dst, nil
}

// hideNulls overwrites the values under nulls with one that is there anyway, so that they cost no
// bits and widen no bounds. It returns the block's flags.
func hideNulls[T any](values []T, nulls []bool) uint64 {
	if !AnySet(nulls) {
		return 0
	}
	present := slices.Index(nulls, false)
	if present < 0 {
		clear(values)
		return flagSomeNull | flagAllNull
	}
	for i, null := range nulls {
		if null {
			values[i] = values[present]
		}
	}
	return flagSomeNull
}

// Bounds is what is known of some values without reading them.
type Bounds struct {
	// Every value but the nulls lies from Min to Max. Reals are given as their column.OrderBits.
	// Min is above Max when there is no such value.
	Min, Max int64
	// Nulls is false when no value is null.
	Nulls bool
}

// NoValues returns the bounds of nothing.
func NoValues() Bounds { return Bounds{Min: math.MaxInt64, Max: math.MinInt64} }

func (b *Bounds) include(low, high int64) { b.Min, b.Max = min(b.Min, low), max(b.Max, high) }

func (b *Bounds) includeBlock(of block, low, high int64) {
	b.Nulls = b.Nulls || of.has(flagSomeNull)
	if !of.has(flagAllNull) {
		b.include(low, high)
	}
}

// blocks is the part that integers and reals share.
type blocks struct {
	section *Section
	n       int
}

func viewBlocks(s *Section, n int) (blocks, error) {
	return blocks{s, n}, s.Holds(blockCount(n), entryBytes)
}

// Len returns the number of values.
func (t *blocks) Len() int { return t.n }

// Damage returns the error for a fault in a value, addressed to its block's entry.
func (t *blocks) Damage(position int, format string, args ...any) error {
	return t.section.Damage(position/BlockValues*entryBytes, format, args...)
}

func (t *blocks) checkRange(from, to int) error {
	if from < 0 || from > to || to > t.n {
		return fmt.Errorf("positions %d to %d lie outside %d values", from, to, t.n)
	}
	return nil
}

// extent returns the first position and the number of values of the block that holds a position.
func (t *blocks) extent(position int) (first, count int) {
	first = position &^ (BlockValues - 1)
	return first, min(BlockValues, t.n-first)
}

// entry returns the block that holds a position.
func (t *blocks) entry(position int) (block, error) {
	if uint(position) >= uint(t.n) {
		return block{}, t.checkRange(position, position+1)
	}
	at := position / BlockValues * entryBytes
	if err := t.section.Check(at, at+entryBytes); err != nil {
		return block{}, err
	}
	entry := t.section.data[at : at+entryBytes]
	return block{
		min:   int64(binary.LittleEndian.Uint64(entry)),
		max:   int64(binary.LittleEndian.Uint64(entry[8:])),
		place: binary.LittleEndian.Uint64(entry[16:]),
	}, nil
}

// packed verifies the payload of a block of count packed values. The result runs on to the
// section's end, so that wide loads need no special last step; the extra bits are masked off.
func (t *blocks) packed(b block, count int) ([]byte, error) {
	size := (int64(count)*int64(kernel.PackedWidth(b.span())) + 7) / 8
	if _, err := t.section.Read(b.offset(), b.offset()+size); err != nil {
		return nil, err
	}
	return t.section.data[b.offset():], nil
}

func (t *blocks) aboveMax(b block) error {
	return t.section.Damage(int(b.offset()), "a value is above its block's maximum of %d", b.max)
}
