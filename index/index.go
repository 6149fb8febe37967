// Package index maps each code of a string column to the rows that hold it.
//
// A code's rows are a roaring bitmap in the portable format or, where that is smaller, a zero byte
// and then each row as a little-endian u32. The bitmaps lie end to end in one section, and another
// holds their offsets. They are read in place and without the roaring library, whose readers
// allocate for each container and trust what they are given.
package index

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
)

// Index is a view of a column's bitmaps. It is safe for concurrent use.
type Index struct {
	offsets *codec.Ints[int64]
	bitmaps *codec.Section
	rows    int
}

// View returns a view of what Postings.Append wrote, with its offsets as packed integers.
func View(offsets, bitmaps *codec.Section, codes, rows int) (*Index, error) {
	ints, err := codec.ViewInts(offsets, codes+1, 0, int64(bitmaps.Len()))
	return &Index{ints, bitmaps, rows}, err
}

func (x *Index) checkCodes(from, to int) error {
	if from < 0 || from > to || to >= x.offsets.Len() {
		return fmt.Errorf("codes %d to %d lie outside a dictionary of %d", from, to, x.offsets.Len()-1)
	}
	return nil
}

// Bytes returns the size of the bitmaps of a range of codes.
func (x *Index) Bytes(codeFrom, codeTo int) (int, error) {
	if err := x.checkCodes(codeFrom, codeTo); err != nil {
		return 0, err
	}
	var ends [2]int64
	if err := x.offsets.Pick(ends[:], []uint32{uint32(codeFrom), uint32(codeTo)}); err != nil {
		return 0, err
	}
	if ends[0] > ends[1] {
		return 0, x.offsets.Damage(codeFrom, "the bitmaps of codes %d to %d end before they start", codeFrom, codeTo)
	}
	return int(ends[1] - ends[0]), nil
}

// Mark sets bit r-firstRow of words for each row r that holds a code in the range, ignoring rows
// that words does not reach. It clears nothing. firstRow is a multiple of 64.
func (x *Index) Mark(words []uint64, firstRow, codeFrom, codeTo int) error {
	if firstRow < 0 || firstRow%64 != 0 {
		return fmt.Errorf("marking starts at row %d, which is not a multiple of 64", firstRow)
	}
	w := window{words: words, from: firstRow, to: min(firstRow+64*len(words), x.rows), rows: x.rows}
	return x.each(codeFrom, codeTo, func(_ int, bitmap []byte) error { return w.mark(bitmap) })
}

// Verify returns an error unless every bitmap is well formed and holds exactly the given rows.
func (x *Index) Verify(want *Postings) error {
	var rows []uint32
	return x.each(0, x.offsets.Len()-1, func(code int, bitmap []byte) (err error) {
		if rows, err = appendRows(rows[:0], bitmap, len(want.of(code))); err == nil && !slices.Equal(rows, want.of(code)) {
			err = errOtherRows
		}
		return err
	})
}

var (
	errMalformed = errors.New("is malformed")
	errDisorder  = errors.New("repeats rows or has them out of order")
	errPastEnd   = errors.New("holds rows that the segment does not have")
	errOtherRows = errors.New("does not hold the rows that have that code")
)

// each visits the verified bytes of some codes' bitmaps, and gives the visitor's errors an address.
func (x *Index) each(codeFrom, codeTo int, visit func(code int, bitmap []byte) error) error {
	if err := x.checkCodes(codeFrom, codeTo); err != nil {
		return err
	}
	var offsets [33]int64
	for first := codeFrom; first < codeTo; first += len(offsets) - 1 {
		n := min(len(offsets)-1, codeTo-first)
		if err := x.offsets.Read(offsets[:], column.Selection{From: first, To: first + n + 1}); err != nil {
			return err
		}
		for i := range n {
			bitmap, err := x.bitmaps.Read(offsets[i], offsets[i+1])
			if err != nil {
				return err
			}
			if err := visit(first+i, bitmap); err != nil {
				return x.bitmaps.Damage(int(offsets[i]), "the bitmap of code %d %v", first+i, err)
			}
		}
	}
	return nil
}
