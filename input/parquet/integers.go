package parquet

import (
	"encoding/binary"
)

var errShortPage = damaged("a page has fewer values than it claims")

// bitsAt returns the number of up to 64 bits that starts at a bit of data. Bits past the end are zero.
func bitsAt(data []byte, bit, width uint) uint64 {
	rest := data[min(bit/8, uint(len(data))):]
	if len(rest) < 9 {
		var padded [9]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return (binary.LittleEndian.Uint64(rest)>>(bit%8) | uint64(rest[8])<<(64-bit%8)) & (1<<width - 1)
}

// runs decodes the hybrid of runs and packed bits that levels and dictionary positions are written in.
type runs struct {
	data  []byte
	width uint
	// left is the number of values that remain in this run, which are packed from bit on or else all value.
	left   int
	packed []byte
	bit    uint
	value  uint32
}

func (r *runs) read(dst []uint32) error {
	for len(dst) > 0 {
		if r.left == 0 {
			if err := r.nextRun(); err != nil {
				return err
			}
		}
		part := dst[:min(len(dst), r.left)]
		if r.packed == nil {
			for i := range part {
				part[i] = r.value
			}
		} else {
			for i := range part {
				part[i] = uint32(bitsAt(r.packed, r.bit, r.width))
				r.bit += r.width
			}
		}
		dst, r.left = dst[len(part):], r.left-len(part)
	}
	return nil
}

func (r *runs) nextRun() error {
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header >= 1<<32 || r.width > 32 {
		return errShortPage
	}
	count, rest := header>>1, r.data[n:]
	if header&1 == 0 {
		size := int(r.width+7) / 8
		if size > len(rest) {
			return errShortPage
		}
		r.left, r.packed, r.value, r.data = int(count), nil, uint32(bitsAt(rest, 0, uint(8*size))), rest[size:]
		return nil
	}
	size, values := min(count*uint64(r.width), uint64(len(rest))), count*8
	if r.width > 0 {
		values = size * 8 / uint64(r.width) // some writers cut the last group of eight short
	}
	r.left, r.packed, r.bit, r.data = int(min(values, 1<<31-1)), rest, 0, rest[size:]
	return nil
}

// deltas decodes DELTA_BINARY_PACKED.
type deltas struct {
	data                 []byte
	miniblocks, perBlock uint64 // perBlock is the number of values in a miniblock
	left                 uint64 // values after last
	last, least          int64
	pending              bool // last has not been returned

	widths     []byte // of this block's remaining miniblocks
	packed     []byte
	inBlock    uint64
	bit, width uint
}

func newDeltas(data []byte) (*deltas, error) {
	var header [3]uint64
	for i := range header {
		value, n := binary.Uvarint(data)
		if n <= 0 || value >= 1<<31 {
			return nil, errShortPage
		}
		header[i], data = value, data[n:]
	}
	first, n := binary.Varint(data)
	if n <= 0 || header[1] == 0 || header[0] == 0 || header[0]%(8*header[1]) != 0 {
		return nil, errShortPage
	}
	return &deltas{data: data[n:], miniblocks: header[1], perBlock: header[0] / header[1], left: max(header[2], 1) - 1, last: first, pending: header[2] > 0}, nil
}

func (d *deltas) next() (int64, error) {
	if d.pending {
		d.pending = false
		return d.last, nil
	}
	if d.left == 0 || d.inBlock == 0 && !d.nextMiniblock() {
		return 0, errShortPage
	}
	d.last += d.least + int64(bitsAt(d.packed, d.bit, d.width))
	d.left, d.inBlock, d.bit = d.left-1, d.inBlock-1, d.bit+d.width
	return d.last, nil
}

func (d *deltas) nextMiniblock() bool {
	if len(d.widths) == 0 {
		least, n := binary.Varint(d.data)
		if n <= 0 || d.miniblocks > uint64(len(d.data)-n) {
			return false
		}
		d.least, d.widths, d.data = least, d.data[n:][:d.miniblocks], d.data[n:][d.miniblocks:]
	}
	width, have := uint64(d.widths[0]), uint64(len(d.data))
	if width > 64 || min(d.perBlock, d.left)*width > 8*have {
		return false
	}
	d.packed, d.width, d.bit, d.inBlock = d.data, uint(width), 0, d.perBlock
	d.widths, d.data = d.widths[1:], d.data[min(d.perBlock*width/8, have):]
	return true
}

// cutDeltas returns a decoder for the integers that data starts with, and the bytes after them.
func cutDeltas(data []byte) (*deltas, []byte, error) {
	d, err := newDeltas(data)
	if err != nil {
		return nil, nil, err
	}
	ahead := *d
	for ahead.left > 0 {
		if !ahead.nextMiniblock() {
			return nil, nil, errShortPage
		}
		ahead.left -= min(ahead.left, ahead.perBlock)
	}
	return d, ahead.data, nil
}
