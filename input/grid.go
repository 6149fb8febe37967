package input

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ogham/ogham/column"
)

// grid splits the usual chunk, in which nothing is quoted and every row has every field. It finds
// all the stops first and then copies a column at a time, so no branch depends on a field's length.
type grid struct {
	delimiter byte
	width     int
	// starts has the position of each field, row after row, and then the chunk's length.
	starts []uint32
}

// shortField is the length up to which a field is copied by one fixed-size move.
const shortField = 16

// split returns the number of rows, and whether the chunk is a grid in which no row is blank.
func (g *grid) split(chunk []byte) (rows int, ok bool) {
	rows = int(countLines(chunk))
	if cells := int64(rows) * int64(g.width); cells > int64(len(chunk)) || !g.findStops(chunk, int(cells)) {
		return 0, false
	}
	for first := 0; first < rows*g.width; first += g.width {
		row := chunk[g.starts[first]:g.starts[first+g.width]]
		if row[len(row)-1] != '\n' || g.mayBeBlank(row) {
			return 0, false
		}
	}
	return rows, true
}

func (g *grid) mayBeBlank(row []byte) bool {
	for _, c := range row {
		if c > ' ' && c != g.delimiter {
			return false
		}
	}
	return true
}

// findStops fills starts, and reports whether the chunk has exactly that many fields.
func (g *grid) findStops(chunk []byte, cells int) bool {
	const block = 64
	starts := column.Resize(g.starts, cells+block+1)
	delimiters, n := uint64(g.delimiter)*lowBits, 1
	starts[0] = 0
	for at := 0; at < len(chunk) && n <= cells+1; at += block {
		var stops uint64
		if rest := chunk[at:]; len(rest) >= block {
			stops = stopBits((*[block]byte)(rest), delimiters)
		} else {
			var last [block]byte
			copy(last[:], rest)
			stops = stopBits(&last, delimiters) & (1<<len(rest) - 1)
		}
		for ; stops != 0; stops &= stops - 1 {
			starts[n] = uint32(at + bits.TrailingZeros64(stops) + 1)
			n++
		}
	}
	g.starts = starts
	return n == cells+1
}

// stopBits has bit i set when byte i is a delimiter or a newline.
func stopBits(block *[64]byte, delimiters uint64) (stops uint64) {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081 // gather moves each byte's top bit into the top byte
	for at := 56; at >= 0; at -= 8 {
		word := binary.LittleEndian.Uint64(block[at:])
		a, b := word^delimiters, word^newlines
		zeros := ^((a&low7 + low7 | a) & (b&low7 + low7 | b)) & highBits
		stops = stops<<8 | zeros*gather>>56
	}
	return stops
}

// copyColumn fills t, which is empty, with one field of each row.
func (g *grid) copyColumn(t *texts, chunk []byte, position, rows int) {
	t.ends = column.Resize(t.ends, rows)
	for row := 0; ; row++ {
		if row = g.copyShortFields(t, chunk, position, row); row == rows {
			return
		}
		first := row*g.width + position
		field := chunk[g.starts[first] : g.starts[first+1]-1]
		if position == g.width-1 {
			field = bytes.TrimSuffix(field, []byte("\r"))
		}
		if len(field) == 0 {
			t.nullAt = append(t.nullAt, uint32(row))
		}
		t.data = append(slices.Grow(t.data, len(field)+shortField), field...)
		t.ends[row] = uint32(len(t.data))
	}
}

// copyShortFields returns the first row that needs more care. It calls nothing, so its state stays in registers.
func (g *grid) copyShortFields(t *texts, chunk []byte, position, row int) int {
	data, at := t.data[:cap(t.data)], len(t.data)
	starts, ends, width := g.starts, t.ends, g.width
	for i := row*width + position; row < len(ends); row, i = row+1, i+width {
		from := int(starts[i])
		size := int(starts[i+1]) - from - 1
		if uint(size-1) >= shortField || from+shortField > len(chunk) || at+shortField > len(data) {
			break
		}
		field := (*[shortField]byte)(chunk[from : from+shortField])
		if field[size-1] == '\r' {
			break
		}
		*(*[shortField]byte)(data[at : at+shortField]) = *field
		at += size
		ends[row] = uint32(at)
	}
	t.data = data[:at]
	return row
}
