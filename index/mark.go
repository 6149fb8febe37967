package index

import (
	"encoding/binary"
	"sort"

	"github.com/ogham/ogham/internal/kernel"
)

// window is a dense bitmap of some rows. It checks only the parts of a bitmap that reach it, and
// whatever those hold it sets no bit outside itself.
type window struct {
	words    []uint64
	from, to int // from is a multiple of 64
	rows     int // where the segment ends, at or after to
}

func (w window) mark(bitmap []byte) error {
	if w.from >= w.to {
		return nil
	}
	if rows, ok := inlineRows(bitmap); ok {
		return w.markInline(rows)
	}
	var p portable
	if err := p.parse(bitmap); err != nil {
		return err
	}
	if p.containers > 0 && p.key(p.containers-1) > (w.rows-1)/containerRows {
		return errPastEnd
	}
	previous := w.from/containerRows - 1
	for i := sort.Search(p.containers, func(i int) bool { return p.key(i) > previous }); i < p.containers; i++ {
		switch key := p.key(i); {
		case key <= previous:
			return errDisorder
		case key > (w.to-1)/containerRows:
			return nil
		}
		c, err := p.container(i)
		if err != nil {
			return err
		}
		if err := w.within(p.key(i) * containerRows).markContainer(c); err != nil {
			return err
		}
		previous = p.key(i)
	}
	return nil
}

// within returns the part of w that one container covers, with rows counted from the container's first.
func (w window) within(base int) window {
	from := max(w.from, base)
	return window{
		words: w.words[(from-w.from)/64:],
		from:  from - base,
		to:    min(w.to-base, containerRows),
		rows:  min(w.rows-base, containerRows),
	}
}

func (w window) markContainer(c container) error {
	switch c.kind {
	case arrayContainer:
		return w.markArray(c.data)
	case bitsetContainer:
		return w.markBitset(c.data)
	}
	return w.markRuns(c)
}

func (w window) markInline(rows []byte) error {
	n, next := len(rows)/4, int64(w.from)
	for i := sort.Search(n, func(i int) bool { return int64(u32(rows, i)) >= next }); i < n; i++ {
		switch row := int64(u32(rows, i)); {
		case row < next:
			return errDisorder
		case row >= int64(w.rows):
			return errPastEnd
		case row >= int64(w.to):
			return nil
		default:
			w.words[(int(row)-w.from)/64] |= 1 << (row % 64)
			next = row + 1
		}
	}
	return nil
}

func (w window) markArray(rows []byte) error {
	if u16(rows, len(rows)/2-1) >= w.rows {
		return errPastEnd
	}
	if w.from > 0 {
		rows = rows[2*sort.Search(len(rows)/2, func(i int) bool { return u16(rows, i) >= w.from }):]
	}
	words, from, to := w.words, uint(w.from), uint(w.to)
	for next := from; len(rows) >= 2; rows = rows[2:] {
		row := uint(binary.LittleEndian.Uint16(rows))
		if row < next {
			return errDisorder
		}
		if row >= to {
			break
		}
		words[(row-from)/64] |= 1 << (row % 64)
		next = row + 1
	}
	return nil
}

func (w window) markBitset(data []byte) error {
	words, whole := w.words[:(w.to-w.from)/64], data[w.from/8:]
	for i := range words {
		words[i] |= binary.LittleEndian.Uint64(whole[8*i : 8*i+8])
	}
	if partial := w.to % 64; partial > 0 { // the segment's last word
		last := binary.LittleEndian.Uint64(whole[8*len(words):])
		if last>>partial != 0 {
			return errPastEnd
		}
		w.words[len(words)] |= last
	}
	return nil
}

func (w window) markRuns(c container) error {
	n, next := len(c.data)/4, 0
	first := sort.Search(n, func(i int) bool {
		_, to := c.run(i)
		return to > w.from
	})
	for i := first; i < n && next < w.to; i++ {
		from, to := c.run(i)
		switch {
		case from < next:
			return errDisorder
		case to > w.rows:
			return errPastEnd
		}
		if next = to; from >= w.from && to <= w.to && from/64 == (to-1)/64 {
			w.words[uint(from-w.from)/64] |= ^uint64(0) >> (uint(from-to) % 64) << (uint(from) % 64)
		} else {
			setRange(w.words, max(from, w.from)-w.from, min(to, w.to)-w.from)
		}
	}
	return nil
}

func setRange(words []uint64, from, to int) {
	if from >= to {
		return
	}
	const all = ^uint64(0)
	first, last := uint(from)/64, uint(to-1)/64
	head, tail := all<<(uint(from)%64), all>>(63-uint(to-1)%64)
	if first == last {
		words[first] |= head & tail
		return
	}
	words[first] |= head
	kernel.Fill(words[first+1:last], all)
	words[last] |= tail
}
