package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ogham/ogham/column"
)

// values holds stored values, none of them null: numbers as their bits, or else byte strings.
type values struct {
	words []int64
	bytes column.Dictionary
	// charge is told of each byte string before it is copied.
	charge func(bytes int) error
}

func (v *values) addBytes(value []byte) error {
	err := v.charge(len(value) + 4)
	if err == nil {
		v.bytes.AppendBytes(value)
	}
	return err
}

// addFixed adds a value of a type that has a width, from its plain bytes.
func (v *values) addFixed(t valueType, value []byte) error {
	switch {
	case t.isBytes():
		return v.addBytes(value)
	case t.width == 4:
		v.words = append(v.words, int64(int32(binary.LittleEndian.Uint32(value))))
	default:
		v.words = append(v.words, int64(binary.LittleEndian.Uint64(value)))
	}
	return nil
}

// decoder adds a page's next value.
type decoder func(*values) error

func (next decoder) read(v *values, n int) error {
	for range n {
		if err := next(v); err != nil {
			return err
		}
	}
	return nil
}

func newDecoder(t valueType, encoding format.Encoding, data []byte) (decoder, error) {
	switch {
	case t.physical == format.Boolean && encoding == format.Plain:
		return booleans(&runs{width: 1, packed: data, left: 8 * len(data)}), nil
	case t.physical == format.Boolean && encoding == format.RLE:
		bits, _, err := cutPrefixed(data)
		return booleans(&runs{width: 1, data: bits}), err
	case encoding == format.Plain:
		return plain(t, data), nil
	case encoding == format.ByteStreamSplit && t.width > 0 && len(data)%t.width == 0:
		return plain(t, interleave(data, t.width)), nil
	case encoding == format.DeltaBinaryPacked && t.isInteger():
		return deltaIntegers(t, data)
	case encoding == format.DeltaLengthByteArray && t.physical == format.ByteArray:
		return deltaBytes(t, nil, data)
	case encoding == format.DeltaByteArray && t.isBytes():
		prefixes, rest, err := cutDeltas(data)
		if err != nil {
			return nil, err
		}
		return deltaBytes(t, prefixes, rest)
	}
	return nil, fmt.Errorf("the encoding %s of %s is not supported", encoding, t.physical)
}

// cutPrefixed splits off the bytes whose length data starts with.
func cutPrefixed(data []byte) (head, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func booleans(bits *runs) decoder {
	return func(v *values) error {
		var bit [1]uint32
		err := bits.read(bit[:])
		v.words = append(v.words, int64(bit[0]&1))
		return err
	}
}

func plain(t valueType, data []byte) decoder {
	return func(v *values) (err error) {
		var value []byte
		if t.width == 0 {
			if value, data, err = cutPrefixed(data); err != nil {
				return err
			}
			return v.addBytes(value)
		}
		if len(data) < t.width {
			return errShortPage
		}
		value, data = data[:t.width], data[t.width:]
		return v.addFixed(t, value)
	}
}

// interleave undoes BYTE_STREAM_SPLIT, in place.
func interleave(data []byte, width int) []byte {
	streams, count := append([]byte(nil), data...), len(data)/width
	for i, b := range streams {
		data[i%count*width+i/count] = b
	}
	return data
}

func deltaIntegers(t valueType, data []byte) (decoder, error) {
	d, err := newDeltas(data)
	return func(v *values) error {
		n, err := d.next()
		if t.width == 4 {
			n = int64(int32(n))
		}
		v.words = append(v.words, n)
		return err
	}, err
}

// deltaBytes reads lengths and then bytes. With prefixes, each value starts with so much of the one before.
func deltaBytes(t valueType, prefixes *deltas, data []byte) (decoder, error) {
	lengths, data, err := cutDeltas(data)
	var value []byte
	return func(v *values) (err error) {
		var prefix int64
		if prefixes != nil {
			if prefix, err = prefixes.next(); err != nil {
				return err
			}
		}
		length, err := lengths.next()
		if err != nil || uint64(uint32(prefix)) > uint64(len(value)) || uint64(uint32(length)) > uint64(len(data)) {
			return errShortPage
		}
		value, data = append(value[:uint32(prefix)], data[:uint32(length)]...), data[uint32(length):]
		if t.width > 0 && len(value) != t.width {
			return errShortPage
		}
		return v.addBytes(value)
	}, err
}
