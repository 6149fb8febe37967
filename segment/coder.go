package segment

import (
	"encoding/binary"
	"math"

	"github.com/ogham/ogham/query"
)

// maxCount is the most rows, list items or sketch entries that a column can have. It leaves room
// to round a count up in a 32-bit int.
const maxCount = math.MaxInt32 - 1<<16

// coder appends fields to data or, when reading, takes them from it. After a field that is cut
// short or out of range it is failed, and reads no more.
type coder struct {
	reading bool
	failed  bool
	data    []byte
}

// take returns the next n bytes, or nil.
func (c *coder) take(n int) []byte {
	if c.failed = c.failed || n > len(c.data); c.failed {
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *coder) u64(field *uint64) {
	if !c.reading {
		c.data = binary.LittleEndian.AppendUint64(c.data, *field)
	} else if taken := c.take(8); taken != nil {
		*field = binary.LittleEndian.Uint64(taken)
	}
}

func (c *coder) i64(field *int64) {
	bits := uint64(*field)
	c.u64(&bits)
	*field = int64(bits)
}

func (c *coder) interval(field *query.Interval) {
	c.i64(&field.Start)
	c.i64(&field.End)
}

// count codes a number from 0 to maxCount as a u32.
func (c *coder) count(field *int) {
	if !c.reading {
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(*field))
	} else if taken := c.take(4); taken != nil {
		*field = int(binary.LittleEndian.Uint32(taken))
	}
	c.failed = c.failed || *field < 0 || *field > maxCount
}

func (c *coder) below(field *uint8, limit int) {
	if !c.reading {
		c.data = append(c.data, *field)
	} else if taken := c.take(1); taken != nil {
		*field = taken[0]
	}
	c.failed = c.failed || int(*field) >= limit
}

func (c *coder) flag(field *bool) {
	var bit uint8
	if *field {
		bit = 1
	}
	c.below(&bit, 2)
	*field = bit == 1
}

func (c *coder) text(field *string) {
	length := len(*field)
	if c.count(&length); c.reading {
		*field = string(c.take(length))
	} else {
		c.data = append(c.data, *field...)
	}
}

// codeList codes a count and then each item. Reading grows the list item by item, so a false count
// allocates no more than the bytes that are there.
func codeList[T any](c *coder, list *[]T, item func(*T)) {
	n := len(*list)
	c.count(&n)
	for i := 0; i < n && !c.failed; i++ {
		if c.reading {
			*list = append(*list, *new(T))
		}
		item(&(*list)[i])
	}
}
