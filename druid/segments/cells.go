package segments

import "math"

// lengths turns ascending ends into lengths, and can look ahead to see how many rows a batch can take.
type lengths struct {
	ends    *ints
	unit    uint64 // that ends count in multiples of
	reached uint64
	queue   []int64
}

func lengthsFrom(ends *ints, unit int) *lengths { return &lengths{ends: ends, unit: uint64(unit)} }

func (l *lengths) ahead(n int) []int64 {
	if missing := n - len(l.queue); missing > 0 {
		for _, end := range l.ends.read(missing) {
			if end < l.reached || end-l.reached > math.MaxInt32 || end%l.unit != 0 {
				l.ends.damaged("offset %d cannot follow %d", end, l.reached)
				end = l.reached
			}
			l.queue, l.reached = append(l.queue, int64((end-l.reached)/l.unit)), end
		}
	}
	return l.queue[:n]
}

func (l *lengths) next() int64 {
	length := l.ahead(1)[0]
	l.queue = l.queue[1:]
	return length
}

// fit returns how many of the next n have lengths that sum to no more than a limit, but at least one.
func (l *lengths) fit(n int, limit int64) int {
	for i, length := range l.ahead(n) {
		if limit -= length; limit < 0 {
			return max(i, 1)
		}
	}
	return n
}

// cells reads values of varying length in order.
type cells struct {
	*lengths
	data *stream
	// marked cells start with four bytes that are all ones for a null.
	marked bool
}

// next returns a value, which lives until the next call.
func (c *cells) next() (value []byte, null bool) {
	value = c.data.take(c.lengths.next())
	if !c.marked {
		return value, false
	}
	if len(value) < 4 {
		c.data.damaged("a value has no room for its marker")
		return nil, false
	}
	return value[4:], len(value) == 4 && be.Uint32(value) == math.MaxUint32
}

// list reads a GenericIndexed, which Druid uses for every list of values.
//
//	| 1 | sorted u8 | size of the rest i32 | count i32 | each value's end i32 | marked values |
func (s *span) list() *cells {
	if s.peek() == 2 {
		s.refuse("over 2 GiB, and so split among several files")
	}
	s.version("a list", 1)
	s.u8()
	body := s.cutSized(be)
	ends := body.cut(4 * int64(body.count(be)))
	return &cells{lengths: lengthsFrom(ends.int32s(be), 1), data: body.stream(), marked: true}
}
