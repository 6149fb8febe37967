package hyperunique

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Druid's bytes, big-endian. The count is of nibbles that are not zero.
//
//	version 1  | 1 | offset | count u16 | overflow value | overflow bucket u16 | payload |
//	version 0      | offset | count u16 | payload |
//
// A dense payload is a nibble for each bucket, the even one first. A sparse payload has an entry
// | position u16 | byte | for each byte that is not zero, at its position in the dense form, and
// then entries of zeros until there is one for each counted nibble.
const (
	headerBytes    = 7
	oldHeaderBytes = 3
	payloadBytes   = buckets / 2
	entryBytes     = 3
	leastDense     = 128 // nibbles
)

// MarshalBinary returns the sketch as Druid serialises it. It never fails.
func (s Sketch) MarshalBinary() ([]byte, error) {
	var values [buckets]byte
	expand(&values, s.row)
	counts := registers.Histogram(values[:])
	p := pack(&values, &counts)

	var payload [payloadBytes]byte
	count := 0
	for bucket, value := range values {
		nibble := p.nibble(value)
		payload[bucket/2] |= nibble << nibbleShift(bucket)
		count += int(min(nibble, 1))
	}
	data := binary.BigEndian.AppendUint16([]byte{1, p.offset}, uint16(count))
	data = binary.BigEndian.AppendUint16(append(data, p.overflow), uint16(p.overflowBucket))
	if count >= leastDense || p.offset > 0 {
		return append(data, payload[:]...), nil
	}
	for i, pair := range payload {
		if pair != 0 {
			data = append(binary.BigEndian.AppendUint16(data, uint16(headerBytes+i)), pair)
		}
	}
	return append(data, make([]byte, headerBytes+entryBytes*count-len(data))...), nil
}

func nibbleShift(bucket int) int { return 4 - bucket%2*4 }

// Decode reads Druid's bytes of version 0 or 1, sparse or dense. No bytes at all are an empty sketch.
// The result shares no memory with data.
func Decode(data []byte) (Sketch, error) {
	if len(data) == 0 {
		return Sketch{}, nil
	}
	values, err := decodeValues(data)
	if err == nil {
		return Sketch{rowOf(values)}, nil
	}
	// These bytes have no magic number, so only those that fail are tried as another family's.
	if other := registers.DataSketchesFamily(data); other != "" && len(data) != headerBytes+payloadBytes {
		return Sketch{}, fmt.Errorf("these bytes look like a %s sketch, not a hyperUnique sketch", other)
	}
	return Sketch{}, fmt.Errorf("these bytes are cut short or not a hyperUnique sketch: %w", err)
}

type header struct {
	packed
	length, count int
}

// readHeader tells the version by length, as Druid does, since its merges can overwrite the version byte with 0.
func readHeader(data []byte) (h header, err error) {
	switch n := len(data); {
	case n%entryBytes == 0 || n == oldHeaderBytes+payloadBytes:
		return header{packed{offset: data[0]}, oldHeaderBytes, int(binary.BigEndian.Uint16(data[1:]))}, nil
	case n < headerBytes || n != headerBytes+payloadBytes && (n-headerBytes)%entryBytes != 0:
		return h, fmt.Errorf("none is %d bytes long", n)
	case data[0] > 1:
		return h, fmt.Errorf("their version is %d", data[0])
	}
	h = header{packed{offset: data[1], overflow: data[4]}, headerBytes, int(binary.BigEndian.Uint16(data[2:]))}
	h.overflowBucket = int(binary.BigEndian.Uint16(data[5:]))
	if h.overflowBucket >= buckets {
		return h, fmt.Errorf("they overflow in bucket %d", h.overflowBucket)
	}
	return h, nil
}

// decodeValues returns each bucket's value.
func decodeValues(data []byte) ([]byte, error) {
	h, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	payload := data[h.length:]
	if len(payload) != payloadBytes {
		if payload, err = expandEntries(payload, h); err != nil {
			return nil, err
		}
	}
	values, count, highest := make([]byte, buckets), 0, int(h.overflow)
	for bucket := range values {
		nibble := payload[bucket/2] >> nibbleShift(bucket) & highestNibble
		count, highest = count+int(min(nibble, 1)), max(highest, int(h.offset)+int(nibble))
		values[bucket] = min(h.offset+nibble, registers.MaxValue)
	}
	values[h.overflowBucket] = max(values[h.overflowBucket], min(h.overflow, registers.MaxValue))
	if highest > zeroHashValue {
		return nil, fmt.Errorf("a bucket holds %d", highest)
	}
	// Druid has written dense sketches whose count is off. Any other length may be a longer sketch, cut.
	if count != h.count && len(data) != headerBytes+payloadBytes {
		return nil, fmt.Errorf("they claim %d buckets in use, but hold %d", h.count, count)
	}
	return values, nil
}

func expandEntries(entries []byte, h header) ([]byte, error) {
	if h.offset != 0 {
		return nil, fmt.Errorf("they are too few for the offset %d", h.offset)
	}
	payload := make([]byte, payloadBytes)
	for entry := range slices.Chunk(entries, entryBytes) {
		position, pair := int(binary.BigEndian.Uint16(entry)), entry[2]
		if position == 0 && pair == 0 {
			continue
		}
		i := position - h.length
		if i < 0 || i >= payloadBytes || payload[i] != 0 {
			return nil, fmt.Errorf("the position %d repeats or is out of range", position)
		}
		payload[i] = pair
	}
	return payload, nil
}

// rowOf returns the row for the buckets' values: sparse if so few are in use.
func rowOf(values []byte) registers.Row {
	var coupons []uint32
	for bucket, value := range values {
		if value == 0 {
			continue
		}
		if len(coupons) == registers.SparseLimit(lgBuckets) {
			return registers.Row{Registers: values}
		}
		coupons = append(coupons, registers.Coupon(value, uint32(bucket)))
	}
	return registers.FromCoupons(coupons, lgBuckets)
}
