package codec

import (
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/s2"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// AppendReals appends n doubles, each block in its smallest form that keeps every bit. It asks src
// for consecutive ranges, in order. nulls is nil, or marks values that need not be kept.
func AppendReals(dst []byte, src column.Reals, n int, nulls []bool) ([]byte, error) {
	var e realsEncoder
	return appendBlocks(dst, n, func(dst []byte, from, to int) ([]byte, block, error) {
		e.values = column.Resize(e.values, to-from)
		if err := src.ReadReals(e.values, column.Selection{From: from, To: to}); err != nil {
			return nil, block{}, err
		}
		var flags uint64
		if nulls != nil {
			flags = hideNulls(e.values, nulls[from:to])
		}
		dst, b := e.appendBlock(dst)
		b.set(flags)
		return dst, b, nil
	})
}

type realsEncoder struct {
	values     []float64
	digits     []int64
	floats     []float32
	compressed []byte
}

func (e *realsEncoder) appendBlock(dst []byte) ([]byte, block) {
	raw, narrow := Cast[byte](e.values), e.narrow()
	if narrow {
		raw = Cast[byte](e.floats)
	}
	// Decimals cost a division to read, so they must save a quarter.
	if b, ok := e.decimals(narrow); ok && int(kernel.PackedWidth(b.span()))*len(e.values) <= 6*len(raw) {
		return appendPacked(dst, e.digits, b), b
	}
	for i, value := range e.values {
		e.digits[i] = column.OrderBits(value)
	}
	b, start := frameOf(e.digits), len(dst)
	if narrow {
		b.set(flagNarrow)
	}
	// One row of a compressed block costs as much to read as all of them, so it must save half.
	e.compressed = s2.Encode(e.compressed[:cap(e.compressed)], raw)
	if 2*len(e.compressed) <= len(raw) {
		b.setForm(formS2, 0)
		dst = append(binary.LittleEndian.AppendUint16(dst, uint16(len(e.compressed))), e.compressed...)
	} else {
		b.setForm(formRaw, 0)
		dst = append(dst, raw...)
	}
	return append(dst, make([]byte, (start-len(dst))&7)...), b
}

// narrow fills floats, and reports whether that lost nothing.
func (e *realsEncoder) narrow() bool {
	e.floats = column.Resize(e.floats, len(e.values))
	for i, value := range e.values {
		if e.floats[i] = float32(value); math.Float64bits(float64(e.floats[i])) != math.Float64bits(value) {
			return false
		}
	}
	return true
}

// decimals fills digits at the lowest scale that gives every value back, if there is one.
func (e *realsEncoder) decimals(narrow bool) (block, bool) {
	e.digits = column.Resize(e.digits, len(e.values))
	misfit := 0
	for scale := range powersOfTen {
		rounded := narrow && scale > 0 // whole numbers need no rounding
		// The value that ruled out the last scale is the likeliest to rule out this one.
		if toDigits(e.digits, e.values[misfit:misfit+1], scale, rounded) == 0 {
			continue
		}
		if misfit = toDigits(e.digits, e.values, scale, rounded); misfit == len(e.values) {
			b := frameOf(e.digits)
			if b.setForm(formPacked, scale); rounded {
				b.set(flagNarrow)
			}
			return b, true
		}
	}
	return block{}, false
}

// toDigits converts values until one would not come back bit for bit, and returns how many it did.
func toDigits(dst []int64, values []float64, scale int, narrow bool) int {
	for i, value := range values {
		scaled := math.RoundToEven(value * powersOfTen[scale])
		if !(math.Abs(scaled) <= kernel.MaxDecimal) {
			return i
		}
		if dst[i] = int64(scaled); math.Float64bits(decimal(dst[i], scale, narrow)) != math.Float64bits(value) {
			return i
		}
	}
	return len(values)
}
