package column

import "unsafe"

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

// Reset empties a dictionary that is not Stable, and keeps its memory.
func (d *Dictionary) Reset() { d.data, d.ends = d.data[:0], d.ends[:0] }
