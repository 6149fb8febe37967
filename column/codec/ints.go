package codec

import (
	"encoding/binary"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// AppendInts appends values as packed integers. nulls is nil, or marks values that need not be kept.
func AppendInts[T kernel.Integer](dst []byte, values []T, nulls []bool) []byte {
	var scratch []T
	dst, _ = appendBlocks(dst, len(values), func(dst []byte, from, to int) ([]byte, block, error) {
		part, flags := values[from:to], uint64(0)
		if nulls != nil {
			scratch = append(scratch[:0], part...)
			part, flags = scratch, hideNulls(scratch, nulls[from:to])
		}
		b := frameOf(part)
		b.set(flags)
		return appendPacked(dst, part, b), b, nil
	})
	return dst
}

func frameOf[T kernel.Integer](values []T) block {
	low, high := values[0], values[0]
	for _, value := range values {
		low, high = min(low, value), max(high, value)
	}
	return block{min: int64(low), max: int64(high)}
}

// appendPacked appends whole 8-byte words.
func appendPacked[T kernel.Integer](dst []byte, values []T, b block) []byte {
	width := kernel.PackedWidth(b.span())
	if width == 0 {
		return dst
	}
	dst = slices.Grow(dst, len(values)*int(width)/8+8)
	var word uint64
	var used uint
	for _, value := range values {
		delta := uint64(int64(value) - b.min)
		word |= delta << (used % 64)
		if used += width; used >= 64 {
			dst = binary.LittleEndian.AppendUint64(dst, word)
			used -= 64
			word = delta >> (width - used)
		}
	}
	if used > 0 {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// Ints is a view of packed integers.
type Ints[T kernel.Integer] struct {
	blocks
	low, high int64
}

// ViewInts returns a view of n integers, for which a value outside low to high is damage.
func ViewInts[T kernel.Integer](s *Section, n int, low, high T) (*Ints[T], error) {
	t, err := viewBlocks(s, n)
	return &Ints[T]{t, int64(low), int64(high)}, err
}

func (v *Ints[T]) block(position int) (block, error) {
	b, err := v.entry(position)
	if err == nil && (b.min < v.low || b.min > b.max || b.max > v.high || b.form() != formPacked) {
		err = v.Damage(position, "a block of form %d holds %d to %d, where %d to %d are possible", b.form(), b.min, b.max, v.low, v.high)
	}
	return b, err
}

// Read fills dst with the selected values. Picked positions may come in any order.
func (v *Ints[T]) Read(dst []T, sel column.Selection) error {
	if sel.Picked != nil {
		return v.Pick(dst, sel.Picked)
	}
	if err := v.checkRange(sel.From, sel.To); err != nil {
		return err
	}
	for from := sel.From; from < sel.To; {
		b, err := v.block(from)
		if err != nil {
			return err
		}
		n, err := unpackRange(&v.blocks, b, dst[from-sel.From:sel.Len()], from)
		if err != nil {
			return err
		}
		from += n
	}
	return nil
}

// Pick sets dst[i] to the value at position at[i].
func (v *Ints[T]) Pick(dst []T, at []uint32) error {
	for len(at) > 0 {
		b, err := v.block(int(at[0]))
		if err != nil {
			return err
		}
		n, err := unpackPicked(&v.blocks, b, dst, at)
		if err != nil {
			return err
		}
		dst, at = dst[n:], at[n:]
	}
	return nil
}

// PickPairs sets firsts[i] to the value at position at[i], and seconds[i] to the value after it.
func (v *Ints[T]) PickPairs(firsts, seconds []T, at []uint32) error {
	for done := 0; done < len(at); {
		b, err := v.block(int(at[done]))
		if err != nil {
			return err
		}
		first, count := v.extent(int(at[done]))
		src, err := v.packed(b, count)
		if err != nil {
			return err
		}
		n, ok := kernel.UnpackPairsAt(firsts[done:], seconds[done:], src, at[done:], uint32(first), uint32(count), T(b.min), b.span())
		if !ok {
			return v.aboveMax(b)
		}
		if n == 0 {
			var pair [2]T
			if err := v.Read(pair[:], column.Selection{From: int(at[done]), To: int(at[done]) + 2}); err != nil {
				return err
			}
			firsts[done], seconds[done], n = pair[0], pair[1], 1
		}
		done += n
	}
	return nil
}

// At returns one value.
func (v *Ints[T]) At(position int) (T, error) {
	var value [1]T
	err := v.Read(value[:], column.Selection{From: position, To: position + 1})
	return value[0], err
}

// Search returns the first position whose value is at least target, or Len. Values must not descend.
func (v *Ints[T]) Search(target T) (int, error) {
	low, high := 0, blockCount(v.n)
	for low < high {
		middle := low + (high-low)/2
		b, err := v.block(middle * BlockValues)
		if err != nil {
			return 0, err
		}
		if b.max < int64(target) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low*BlockValues >= v.n {
		return v.n, nil
	}
	first, count := v.extent(low * BlockValues)
	b, err := v.block(first)
	if err != nil || b.min >= int64(target) {
		return first, err
	}
	src, err := v.packed(b, count)
	if err != nil {
		return 0, err
	}
	return first + kernel.SearchPacked(src, count, b.span(), uint64(int64(target)-b.min)), nil
}

// Bounds returns the bounds of the blocks that hold a range of positions.
func (v *Ints[T]) Bounds(from, to int) (Bounds, error) {
	bounds := NoValues()
	for ; from < to; from = from | (BlockValues - 1) + 1 {
		b, err := v.block(from)
		if err != nil {
			return bounds, err
		}
		bounds.includeBlock(b, b.min, b.max)
	}
	return bounds, nil
}

// unpackRange unpacks from a position of b until b or dst ends, and returns how many values that was.
func unpackRange[T kernel.Integer](t *blocks, b block, dst []T, from int) (int, error) {
	first, count := t.extent(from)
	src, err := t.packed(b, count)
	if err != nil {
		return 0, err
	}
	n := min(len(dst), first+count-from)
	if !kernel.Unpack(dst[:n], src, from-first, T(b.min), b.span()) {
		return 0, t.aboveMax(b)
	}
	return n, nil
}

// unpackPicked unpacks the leading positions that lie in b, and returns how many there were.
func unpackPicked[T kernel.Integer](t *blocks, b block, dst []T, at []uint32) (int, error) {
	first, count := t.extent(int(at[0]))
	src, err := t.packed(b, count)
	if err != nil {
		return 0, err
	}
	n, ok := kernel.UnpackAt(dst, src, at, uint32(first), uint32(count), T(b.min), b.span())
	if !ok {
		return 0, t.aboveMax(b)
	}
	return n, nil
}
