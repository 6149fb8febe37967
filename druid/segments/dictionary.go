package segments

import (
	"iter"
	"math"

	"github.com/ogham/ogham/column"
)

// dictionary is a string column's distinct values, not yet read.
type dictionary struct {
	encoding string
	size     int
	// values gives each, and whether it is null.
	values iter.Seq2[[]byte, bool]
}

// newEncoding starts a structure that is not the list that older releases of Druid expect there.
const newEncoding = 0x7f

func (s *span) dictionary() dictionary {
	if s.peek() == newEncoding {
		s.u8()
		if id := s.u8(); id == 1 {
			return s.frontCoded()
		} else if id != 0 {
			s.refuse("a dictionary in encoding number %d", id)
		}
	}
	list := s.list()
	size := list.ends.left
	return dictionary{"dictionary", size, func(yield func([]byte, bool) bool) {
		for i := 0; i < size && yield(list.next()); {
			i++
		}
	}}
}

// frontCoded reads a FrontCodedIndexed, whose lengths are vbytes.
//
//	| version u8 | values per bucket u8 | has null u8 | count | size of the rest | later buckets' starts i32 | buckets |
//
// A bucket's first value is a length and bytes. Each other starts with the length of a prefix that it
// shares: with the first value in version 0, and with the one before in version 1.
func (s *span) frontCoded() dictionary {
	version, perBucket, hasNull := s.u8(), int64(s.u8()), s.u8() == 1
	count, size := s.vbyte(s.u8), s.vbyte(s.u8)
	if version > 1 {
		s.refuse("a front-coded dictionary of version %d", version)
	} else if perBucket == 0 || count > min(size, math.MaxInt32-1) {
		s.damaged("%d bytes cannot hold %d values in buckets of %d", size, count, perBucket)
		return dictionary{}
	}
	body := s.cut(size)
	body.cut(4 * (max(count-1, 0) / max(perBucket, 1)))
	d, data := dictionary{encoding: "front-coded dictionary", size: int(count)}, body.stream()
	if hasNull {
		d.size++
	}
	d.values = func(yield func([]byte, bool) bool) {
		var model, value []byte
		for i, more := int64(0), !hasNull || yield(nil, true); i < count && more; i++ {
			var shared int64
			if i%perBucket != 0 {
				shared = body.vbyte(data.u8)
			}
			if shared > int64(len(model)) {
				body.damaged("value %d shares %d of %d bytes", i, shared, len(model))
				return
			}
			value = append(append(value[:0], model[:shared]...), data.take(body.vbyte(data.u8))...)
			if version == 1 || i%perBucket == 0 {
				model = append(model[:0], value...)
			}
			more = yield(value, false)
		}
	}
	return d
}

// load returns the values, and whether the first stands for null. They are charged to room.
func (d dictionary) load(s span, room *int64) (values *column.Dictionary, hasNull bool) {
	values = &column.Dictionary{Stable: true}
	for value, null := range d.values {
		if *room -= int64(len(value)) + 4; *room < 0 || values.Bytes() > math.MaxInt32-maxValueBytes {
			s.refuse("a dictionary of over 2 GiB, or of over %d times the segment's size", maxExpansion)
		} else if null && values.Len() > 0 {
			s.damaged("value %d of the dictionary is null", values.Len())
		}
		if s.err != nil {
			break
		}
		hasNull = hasNull || null
		values.AppendBytes(value)
	}
	return values, hasNull
}
