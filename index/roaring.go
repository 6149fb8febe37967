package index

import (
	"encoding/binary"
	"math/bits"
)

// Constants of the portable format: https://github.com/RoaringBitmap/RoaringFormatSpec.
const (
	cookieNoRuns     = 12346
	cookieRuns       = 12347
	fewestWithPlaces = 4 // a bitmap with runs and fewer containers has no table of their places
	longestArray     = 4096
	containerRows    = 1 << 16
)

// inlineTag starts a plain list of rows. Neither cookie starts with it.
const inlineTag = 0

// inlineRows returns the bytes of the rows, if the bitmap is a plain list.
func inlineRows(bitmap []byte) ([]byte, bool) {
	if len(bitmap)%4 != 1 || bitmap[0] != inlineTag {
		return nil, false
	}
	return bitmap[1:], true
}

func u16(data []byte, i int) int    { return int(binary.LittleEndian.Uint16(data[2*i:])) }
func u32(data []byte, i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }

// portable is a serialised roaring bitmap whose header is known to fit.
type portable struct {
	data       []byte
	containers int
	runFlags   []byte // a bit per container, or nil
	keys       []byte // per container, its key and its row count less one, as u16s
	places     []byte // a u32 per container, or nil
	body       int    // where the first container starts
}

func (p *portable) parse(data []byte) error {
	if len(data) < 8 {
		return errMalformed
	}
	flagsAt, keysAt := 8, 8
	switch {
	case u32(data, 0) == cookieNoRuns && u32(data, 1) <= containerRows:
		p.containers = int(u32(data, 1))
	case u16(data, 0) == cookieRuns:
		p.containers = u16(data, 1) + 1
		flagsAt, keysAt = 4, 4+(p.containers+7)/8
	default:
		return errMalformed
	}
	placesAt := keysAt + 4*p.containers
	if p.body = placesAt; flagsAt == keysAt || p.containers >= fewestWithPlaces {
		p.body += 4 * p.containers
	}
	if p.body > len(data) {
		return errMalformed
	}
	p.data, p.runFlags, p.keys, p.places = data, data[flagsAt:keysAt], data[keysAt:placesAt], data[placesAt:p.body]
	return nil
}

func (p *portable) key(i int) int { return u16(p.keys, 2*i) }

type containerKind uint8

const (
	arrayContainer  containerKind = iota // a u16 per row
	bitsetContainer                      // 1,024 u64s
	runContainer                         // per run, its first row and its length less one, as u16s
)

// container is the rows that share their upper 16 bits.
type container struct {
	kind containerKind
	rows int
	data []byte
}

func (p *portable) container(i int) (container, error) {
	if len(p.places) > 0 {
		c, _, err := p.containerAt(i, int64(u32(p.places, i)))
		return c, err
	}
	for j, at := 0, int64(p.body); ; j++ {
		c, end, err := p.containerAt(j, at)
		if j == i || err != nil {
			return c, err
		}
		at = end
	}
}

func (p *portable) containerAt(i int, at int64) (c container, end int64, err error) {
	if at+2 > int64(len(p.data)) {
		return c, 0, errMalformed
	}
	c.rows = u16(p.keys, 2*i+1) + 1
	switch {
	case len(p.runFlags) > 0 && p.runFlags[i/8]>>(i%8)&1 != 0:
		c.kind, at, end = runContainer, at+2, at+2+4*int64(u16(p.data[at:], 0))
	case c.rows > longestArray:
		c.kind, end = bitsetContainer, at+containerRows/8
	default:
		c.kind, end = arrayContainer, at+2*int64(c.rows)
	}
	if end > int64(len(p.data)) {
		return c, 0, errMalformed
	}
	c.data = p.data[at:end]
	return c, end, nil
}

// run returns a run's first row and the row after its last.
func (c container) run(i int) (from, to int) {
	from = u16(c.data, 2*i)
	return from, from + u16(c.data, 2*i+1) + 1
}

// appendRows appends a bitmap's rows as they are stored. It gives up soon after passing limit.
func appendRows(dst []uint32, bitmap []byte, limit int) ([]uint32, error) {
	if rows, ok := inlineRows(bitmap); ok {
		for i := range len(rows) / 4 {
			dst = append(dst, u32(rows, i))
		}
		return dst, nil
	}
	var p portable
	if err := p.parse(bitmap); err != nil {
		return nil, err
	}
	for i := 0; i < p.containers && len(dst) <= limit; i++ {
		c, err := p.container(i)
		if err != nil {
			return nil, err
		}
		before := len(dst)
		if dst = c.appendRows(dst, uint32(p.key(i))<<16); len(dst)-before != c.rows || i > 0 && p.key(i) <= p.key(i-1) {
			return nil, errMalformed
		}
	}
	return dst, nil
}

func (c container) appendRows(dst []uint32, base uint32) []uint32 {
	switch c.kind {
	case arrayContainer:
		for i := range c.rows {
			dst = append(dst, base+uint32(u16(c.data, i)))
		}
	case bitsetContainer:
		for i := range containerRows / 64 {
			for word := binary.LittleEndian.Uint64(c.data[8*i:]); word != 0; word &= word - 1 {
				dst = append(dst, base+uint32(64*i+bits.TrailingZeros64(word)))
			}
		}
	case runContainer:
		for i, limit := 0, len(dst)+c.rows; i < len(c.data)/4 && len(dst) <= limit; i++ {
			for row, to := c.run(i); row < min(to, containerRows); row++ {
				dst = append(dst, base+uint32(row))
			}
		}
	}
	return dst
}
