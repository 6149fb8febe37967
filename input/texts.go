package input

import "github.com/ogham/ogham/column"

// texts builds a String vector in reused memory. Its dictionary has an item for each value, repeats
// and all: whoever groups the rows hashes each of them anyway.
type texts struct {
	data    []byte
	ends    []uint32
	nullAt  []uint32
	offsets []uint32 // has only its 0 unless rows were added as lists

	codes  []uint32
	nulls  []bool
	dict   column.Dictionary
	vector column.Vector
}

func (t *texts) reset() {
	t.data, t.ends, t.nullAt, t.offsets = t.data[:0], t.ends[:0], t.nullAt[:0], append(t.offsets[:0], 0)
}

// endValue makes a value of what has been appended to data since the last one.
func (t *texts) endValue() { t.ends = append(t.ends, uint32(len(t.data))) }

// markNull makes the last value null.
func (t *texts) markNull() { t.nullAt = append(t.nullAt, uint32(len(t.ends)-1)) }

// endList makes a row of the values since the last one. It is called for all rows or for none.
func (t *texts) endList() { t.offsets = append(t.offsets, uint32(len(t.ends))) }

func (t *texts) finish() *column.Vector {
	t.flatten()
	n := len(t.ends)
	if len(t.codes) < n {
		t.codes = column.Sequence(t.codes, n+n/8)
	}
	t.dict = *column.ViewDictionary(t.data, t.ends)
	t.vector = column.Vector{Type: column.Type{Kind: column.String}, Len: n, Codes: t.codes[:n], Dict: &t.dict}
	if rows := len(t.offsets) - 1; rows > 0 {
		t.vector.Len, t.vector.Offsets = rows, t.offsets
	}
	if len(t.nullAt) > 0 {
		t.nulls = column.Resize(t.nulls, n)
		clear(t.nulls)
		for _, at := range t.nullAt {
			t.nulls[at] = true
		}
		t.vector.Nulls = t.nulls
	}
	return &t.vector
}

// flatten turns lists into plain values and nulls when none has several values. A null inside a list
// must stay there, as some sketches count it.
func (t *texts) flatten() {
	rows := len(t.offsets) - 1
	if rows == 0 || len(t.nullAt) > 0 {
		return
	}
	for row := range rows {
		if t.offsets[row+1]-t.offsets[row] > 1 {
			return
		}
	}
	t.ends = append(t.ends, make([]uint32, rows-len(t.ends))...)
	for row := rows - 1; row >= 0; row-- {
		end := uint32(0)
		if values := t.offsets[row+1]; values > 0 {
			end = t.ends[values-1]
		}
		if t.ends[row] = end; t.offsets[row] == t.offsets[row+1] {
			t.nullAt = append(t.nullAt, uint32(row))
		}
	}
	t.offsets = t.offsets[:1]
}
