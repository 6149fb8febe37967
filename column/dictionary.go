package column

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"
)

// Dictionary is a list of strings held in one block of bytes, at most 4 GiB. The zero value is empty.
type Dictionary struct {
	// Stable promises that the values at existing positions never change, so that work done for one
	// can be remembered under the dictionary's address from batch to batch.
	Stable bool

	data []byte
	ends []uint32
}

// ViewDictionary returns the dictionary whose value i ends at data[ends[i]], without copying.
// The caller has checked that ends ascend and stay within data.
func ViewDictionary(data []byte, ends []uint32) *Dictionary {
	return &Dictionary{data: data[:len(data):len(data)], ends: ends[:len(ends):len(ends)]}
}

// Len returns the number of values.
func (d *Dictionary) Len() int { return len(d.ends) }

// Bytes returns the memory that the values take.
func (d *Dictionary) Bytes() int { return len(d.data) + 4*len(d.ends) }

// At returns value i without copying it, so the string lives only as long as the dictionary's bytes.
func (d *Dictionary) At(i int) string {
	var from uint32
	if i > 0 {
		from = d.ends[i-1]
	}
	value := d.data[from:d.ends[i]]
	return unsafe.String(unsafe.SliceData(value), len(value))
}

// Head returns the first 8 bytes of value i, big-endian and padded with zeros, and the value's length.
// Heads that differ compare as their values do.
func (d *Dictionary) Head(i int) (head uint64, length int) {
	var from uint32
	if i > 0 {
		from = d.ends[i-1]
	}
	rest, length := d.data[from:], int(d.ends[i]-from)
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		rest = padded[:]
	}
	return binary.BigEndian.Uint64(rest) &^ (^uint64(0) >> (8 * uint(length))), length
}

// Append copies a value in and returns its position.
func (d *Dictionary) Append(value string) uint32 {
	d.data = append(d.data, value...)
	d.ends = append(d.ends, uint32(len(d.data)))
	return uint32(len(d.ends) - 1)
}

// AppendBytes is Append for bytes.
func (d *Dictionary) AppendBytes(value []byte) uint32 {
	return d.Append(unsafe.String(unsafe.SliceData(value), len(value)))
}

// Equal reports whether two dictionaries hold the same values in the same order.
func (d *Dictionary) Equal(other *Dictionary) bool {
	return slices.Equal(d.ends, other.ends) && bytes.Equal(d.data, other.data)
}

// CopyFrom gives a dictionary that is not Stable the values of another.
func (d *Dictionary) CopyFrom(other *Dictionary) {
	d.data, d.ends = append(d.data[:0], other.data...), append(d.ends[:0], other.ends...)
}

// Reset empties a dictionary that is not Stable, and keeps its memory.
func (d *Dictionary) Reset() { d.data, d.ends = d.data[:0], d.ends[:0] }
