package segments

import (
	"errors"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
)

// nullReader sets a flag for each of the next rows.
type nullReader func(nulls []bool)

// nulls returns the reader of the bitmap that load gives. s is its address.
func (s span) nulls(format string, rows int, load func() []byte) nullReader {
	open := s.roaring
	if format == "concise" {
		open = s.concise
	} else if format != "roaring" {
		s.refuse("bitmaps of type %q", format)
	}
	var read nullReader
	return func(nulls []bool) {
		if read == nil {
			read = func(nulls []bool) { clear(nulls) }
			if bitmap := load(); len(bitmap) > 0 {
				read = open(bitmap, rows)
			}
		}
		read(nulls)
	}
}

// roaring reads the bitmap as an index of one code, since that reader trusts nothing.
func (s span) roaring(bitmap []byte, rows int) nullReader {
	section := func(data []byte) *codec.Section {
		return codec.NewSection(data, codec.AppendChecksums(nil, data), func(_ int, reason string) error { return errors.New(reason) })
	}
	x, _ := index.View(section(codec.AppendInts(nil, []int64{0, int64(len(bitmap))}, nil)), section(bitmap), 1, rows) // the offsets are ours
	var words []uint64
	row := 0
	return func(nulls []bool) {
		skip := row % 64
		words = column.Resize(words, (skip+len(nulls)+63)/64)
		clear(words)
		if err := x.Mark(words, row-skip, 0, 1); err != nil {
			s.damaged("in its nulls, %v", err)
		}
		for i := range nulls {
			nulls[i] = words[(skip+i)/64]>>((skip+i)%64)&1 != 0
		}
		row += len(nulls)
	}
}

// concise reads big-endian words that each stand for blocks of 31 rows (Colantonio and Di Pietro's CONCISE).
//
//	| 1 | 31 rows, lowest bit first |
//	| 0 | the bit that fills the blocks | 5 bits: 0, or one more than the row that differs | 25 bits: blocks - 1 |
func (s span) concise(bitmap []byte, _ int) nullReader {
	if len(bitmap)%4 != 0 {
		s.damaged("a Concise bitmap cannot have %d bytes", len(bitmap))
	}
	var block, fill, fills uint32
	rowsLeft := 0
	nextBlock := func() uint32 {
		if fills > 0 {
			fills--
			return fill
		}
		if len(bitmap) < 4 {
			return 0
		}
		word := be.Uint32(bitmap)
		if bitmap = bitmap[4:]; word>>31 == 1 {
			return word
		}
		fill, fills = -(word >> 30), word&(1<<25-1)
		return fill ^ 1<<(word>>25&31)>>1
	}
	return func(nulls []bool) {
		for i := range nulls {
			if rowsLeft == 0 {
				block, rowsLeft = nextBlock(), 31
			}
			nulls[i], block, rowsLeft = block&1 != 0, block>>1, rowsLeft-1
		}
	}
}
