package codec

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// powersOfTen are the divisors of decimal blocks, by scale. Each is exact as a double.
var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Reals is a view of doubles. A packed block holds their decimal digits; any other holds their
// bits, and has column.OrderBits as its min and max.
type Reals struct{ blocks }

// ViewReals returns a view of n doubles.
func ViewReals(s *Section, n int) (*Reals, error) {
	t, err := viewBlocks(s, n)
	return &Reals{t}, err
}

func (v *Reals) block(position int) (block, error) {
	b, err := v.entry(position)
	decimal := b.scale() < len(powersOfTen) && b.min >= -kernel.MaxDecimal && b.max <= kernel.MaxDecimal
	if err == nil && (b.min > b.max || b.form() > formS2 || b.form() == formPacked && !decimal) {
		err = v.Damage(position, "no block of reals has form %d and scale %d, and holds %d to %d", b.form(), b.scale(), b.min, b.max)
	}
	return b, err
}

// Bounds returns the bounds of the blocks that hold a range of positions.
func (v *Reals) Bounds(from, to int) (Bounds, error) {
	bounds := NoValues()
	for ; from < to; from = from | (BlockValues - 1) + 1 {
		b, err := v.block(from)
		if err != nil {
			return bounds, err
		}
		low, high := b.min, b.max
		if b.form() == formPacked {
			low = column.OrderBits(decimal(low, b.scale(), b.has(flagNarrow)))
			high = column.OrderBits(decimal(high, b.scale(), b.has(flagNarrow)))
		}
		bounds.includeBlock(b, low, high)
	}
	return bounds, nil
}

func decimal(digits int64, scale int, narrow bool) float64 {
	value := float64(digits) / powersOfTen[scale]
	if narrow {
		return float64(float32(value))
	}
	return value
}

// RealsReader reads Reals for one goroutine, and keeps the last block that it decompressed.
type RealsReader struct {
	reals   *Reals
	scratch []uint64 // words, for alignment
	held    int      // the first position of the block in scratch, or -1
}

// Reset points the reader at a view.
func (r *RealsReader) Reset(v *Reals) { r.reals, r.held = v, -1 }

// ReadReals implements column.Reals. Picked positions may come in any order.
func (r *RealsReader) ReadReals(dst []float64, sel column.Selection) error {
	if sel.Picked == nil {
		if err := r.reals.checkRange(sel.From, sel.To); err != nil {
			return err
		}
	}
	for dst = dst[:sel.Len()]; len(dst) > 0; {
		n, err := r.readBlock(dst, sel)
		if err != nil {
			return err
		}
		if dst = dst[n:]; sel.Picked == nil {
			sel.From += n
		} else {
			sel.Picked = sel.Picked[n:]
		}
	}
	return nil
}

// readBlock reads the leading positions that share a block, and returns how many there were.
func (r *RealsReader) readBlock(dst []float64, sel column.Selection) (int, error) {
	b, err := r.reals.block(sel.At(0))
	if err != nil {
		return 0, err
	}
	if b.form() == formPacked {
		return r.reals.readDecimals(b, dst, sel)
	}
	first, count := r.reals.extent(sel.At(0))
	raw, err := r.raw(b, first, count)
	if err != nil {
		return 0, err
	}
	switch {
	case b.has(flagNarrow):
		return copyReals(dst, Cast[float32](raw), first, sel), nil
	case sel.Picked == nil:
		return copy(dst, Cast[float64](raw)[sel.From-first:]), nil
	}
	return copyReals(dst, Cast[float64](raw), first, sel), nil
}

func (v *Reals) readDecimals(b block, dst []float64, sel column.Selection) (n int, err error) {
	digits := Cast[int64](dst)
	if sel.Picked == nil {
		n, err = unpackRange(&v.blocks, b, digits, sel.From)
	} else {
		n, err = unpackPicked(&v.blocks, b, digits, sel.Picked)
	}
	kernel.UnpackDecimals(dst[:n], digits[:n], powersOfTen[b.scale()])
	if b.has(flagNarrow) {
		for i, value := range dst[:n] {
			dst[i] = float64(float32(value))
		}
	}
	return n, err
}

// raw returns a block's IEEE 754 bytes, aligned.
func (r *RealsReader) raw(b block, first, count int) ([]byte, error) {
	size, section := 8*count, r.reals.section
	if b.has(flagNarrow) {
		size /= 2
	}
	switch {
	case b.offset()%8 != 0:
		return nil, r.reals.Damage(first, "a block of reals is not aligned")
	case b.form() == formRaw:
		return section.Read(b.offset(), b.offset()+int64(size))
	}
	r.scratch = column.Resize(r.scratch, BlockValues)
	raw := Cast[byte](r.scratch)[:size]
	if r.held == first {
		return raw, nil
	}
	r.held = -1
	length, err := section.Read(b.offset(), b.offset()+2)
	if err != nil {
		return nil, err
	}
	compressed, err := section.Read(b.offset()+2, b.offset()+2+int64(binary.LittleEndian.Uint16(length)))
	if err != nil {
		return nil, err
	}
	if !decompress(raw, compressed) {
		return nil, section.Damage(int(b.offset()), "a block does not decompress to %d bytes", size)
	}
	r.held = first
	return raw, nil
}

// decompress reports whether src is an s2 block that fills dst exactly.
func decompress(dst, src []byte) bool {
	// Decode would allocate whatever length the block claims.
	if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
		return false
	}
	_, err := s2.Decode(dst, src)
	return err == nil
}

func copyReals[T float32 | float64](dst []float64, src []T, first int, sel column.Selection) int {
	if sel.Picked == nil {
		src = src[sel.From-first:]
		src = src[:min(len(src), len(dst))]
		for i, value := range src {
			dst[i] = float64(value)
		}
		return len(src)
	}
	for i, position := range sel.Picked {
		at := uint(int(position) - first)
		if at >= uint(len(src)) {
			return i
		}
		dst[i] = float64(src[at])
	}
	return len(sel.Picked)
}
