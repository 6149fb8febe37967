package index

import (
	"bytes"
	"encoding/binary"

	"github.com/RoaringBitmap/roaring/v2"
)

// Postings is the rows of each code, in memory.
type Postings struct {
	starts, ends []uint32 // of each code's rows
	rows         []uint32
}

// Invert sorts rows by their codes, which are below cardinality. Row i holds codes[i] or, if there
// are offsets, those from offsets[i] to offsets[i+1]. A row with none is listed under code 0.
func Invert(codes, offsets []uint32, cardinality int) *Postings {
	next := make([]uint32, cardinality)
	for _, code := range codes {
		next[code]++
	}
	for row := 1; row < len(offsets); row++ {
		if offsets[row-1] == offsets[row] {
			next[0]++
		}
	}
	p := &Postings{starts: make([]uint32, cardinality), ends: next}
	var total uint32
	for code, count := range next {
		p.starts[code], next[code] = total, total
		total += count
	}
	p.rows = make([]uint32, total)
	if offsets != nil {
		p.addLists(codes, offsets)
		return p
	}
	for row, code := range codes {
		p.rows[next[code]] = uint32(row)
		next[code]++
	}
	return p
}

func (p *Postings) addLists(codes, offsets []uint32) {
	for row := range uint32(len(offsets) - 1) {
		list := codes[offsets[row]:offsets[row+1]]
		if len(list) == 0 {
			list = []uint32{0}
		}
		for _, code := range list {
			if end := p.ends[code]; end == p.starts[code] || p.rows[end-1] != row {
				p.rows[end] = row
				p.ends[code]++
			}
		}
	}
}

func (p *Postings) of(code int) []uint32 { return p.rows[p.starts[code]:p.ends[code]] }

// Append appends every code's bitmap. It also returns where each starts, and where the last ends.
func (p *Postings) Append(dst []byte) (bitmaps []byte, offsets []int64, err error) {
	out, bitmap := bytes.NewBuffer(dst), roaring.New()
	offsets = make([]int64, 1, len(p.starts)+1)
	for code := range p.starts {
		if rows := p.of(code); smallerInline(rows) {
			out.Grow(1 + 4*len(rows))
			out.Write(appendInline(out.AvailableBuffer(), rows))
		} else {
			bitmap.Clear()
			bitmap.AddMany(rows)
			bitmap.RunOptimize()
			if _, err := bitmap.WriteTo(out); err != nil {
				return nil, nil, err
			}
		}
		offsets = append(offsets, int64(out.Len()-len(dst)))
	}
	return out.Bytes(), offsets, nil
}

// smallerInline weighs 4 bytes a row against roaring's 2 a row, 8 a container and 8 of header.
func smallerInline(rows []uint32) bool {
	if len(rows) <= 8 {
		return true
	}
	if reach := int(rows[len(rows)-1]>>16-rows[0]>>16) + 1; len(rows) > 4*reach+4 {
		return false
	}
	containers := 1
	for i := 1; i < len(rows); i++ {
		if rows[i]>>16 != rows[i-1]>>16 {
			containers++
		}
	}
	return len(rows) <= 4*containers+4
}

func appendInline(dst []byte, rows []uint32) []byte {
	dst = append(dst, inlineTag)
	for _, row := range rows {
		dst = binary.LittleEndian.AppendUint32(dst, row)
	}
	return dst
}
