package groupby

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/intern"
	"github.com/ogham/ogham/internal/kernel"
)

// maxDenseCells bounds the dense cache at 4 MiB a worker.
const maxDenseCells = 1 << 20

// maxCopiedBytes bounds a dictionary that is kept to be compared with the next.
const maxCopiedBytes = 1 << 20

// pending marks a cell whose group is being looked up. Like intern.Missing, it has the top bit set.
const pending = intern.Missing - 1

// denseCache maps each combination of dictionary codes straight to its group, so that a row costs
// one load and a combination is hashed once. It lasts while the dictionaries and constant keys do.
type denseCache struct {
	dicts     []*column.Dictionary // nil for a constant key
	copies    []column.Dictionary  // of dicts, which may lie in a segment that is no longer guarded
	sizes     []uint32             // codes in each dictionary, and one more for null
	constants []uint32
	cells     []uint32
	filled    []uint32 // cells to forget, so that many small segments do not each pay for clearing all

	index      []uint32
	groups     []uint32
	missedRows []uint32
	missedKeys []*column.Vector
	buffers    []column.Buffer
}

// fit prepares the cache for these keys, and reports whether it can serve them.
func (d *denseCache) fit(keys []*column.Vector) bool {
	if d.dicts == nil {
		n := len(keys)
		d.dicts, d.sizes, d.constants = make([]*column.Dictionary, n), make([]uint32, n), make([]uint32, n)
		d.copies = make([]column.Dictionary, n)
		d.missedKeys, d.buffers = make([]*column.Vector, n), make([]column.Buffer, n)
	}
	cells := 1
	for _, v := range keys {
		if v.Len == 1 {
			continue
		}
		if v.Dict == nil || !v.Dict.Stable || v.Offsets != nil {
			return false
		}
		if cells *= v.Dict.Len() + 1; cells > maxDenseCells {
			return false
		}
	}
	for position, v := range keys {
		dict, size := v.Dict, uint32(1)
		if v.Len == 1 {
			dict = nil
		} else {
			size += uint32(dict.Len())
		}
		if dict == d.dicts[position] && size == d.sizes[position] {
			continue
		}
		// One segment's dictionary is often the same as the next's.
		if dict == nil || d.dicts[position] == nil || size != d.sizes[position] || !d.copies[position].Equal(dict) {
			d.forget()
			d.copies[position].Reset()
			if dict != nil && dict.Bytes() <= maxCopiedBytes {
				d.copies[position].CopyFrom(dict)
			}
		}
		d.dicts[position], d.sizes[position] = dict, size
	}
	if known := len(d.cells); cells > known {
		d.cells = slices.Grow(d.cells, cells-known)[:cells]
		intern.Forget(d.cells[known:])
	}
	return true
}

func (d *denseCache) forget() {
	for _, cell := range d.filled {
		d.cells[cell] = intern.Missing
	}
	d.filled = d.filled[:0]
}

func (a *Assigner) assignDense(keys []*column.Vector, n int) ([]uint32, error) {
	d := &a.dense
	for position, v := range keys {
		if v.Len != 1 {
			continue
		}
		ids, err := a.identify(position, v)
		if err != nil {
			return nil, err
		}
		if ids[0] != d.constants[position] {
			d.constants[position] = ids[0]
			d.forget()
		}
	}
	index := d.cellsOf(keys, n)
	d.groups = column.Resize(d.groups, n)
	if gather(d.groups, d.cells, index) {
		return d.groups, nil
	}
	if err := a.fillDense(keys, index); err != nil {
		return nil, err
	}
	gather(d.groups, d.cells, index)
	return d.groups, nil
}

// cellsOf returns each row's cell: its codes, read as the digits of one number.
func (d *denseCache) cellsOf(keys []*column.Vector, n int) []uint32 {
	var cells []uint32
	d.index = column.Resize(d.index, n)
	for position, v := range keys {
		if v.Len == 1 {
			continue
		}
		if cells == nil && v.Nulls == nil {
			cells = v.Codes[:n]
			continue
		}
		if cells == nil {
			clear(d.index)
			cells = d.index
		}
		appendDigit(d.index, cells, v, d.sizes[position])
		cells = d.index
	}
	return cells
}

func appendDigit(dst, cells []uint32, v *column.Vector, size uint32) {
	codes := v.Codes[:len(dst)]
	cells = cells[:len(dst)]
	if v.Nulls == nil {
		for i, code := range codes {
			dst[i] = cells[i]*size + code
		}
		return
	}
	for i, null := range v.Nulls[:len(dst)] {
		code := codes[i]
		if null {
			code = size - 1
		}
		dst[i] = cells[i]*size + code
	}
}

// gather copies the indexed cells, and reports whether all hold a group.
func gather(dst, cells, index []uint32) bool { return kernel.Gather(dst, cells, index)>>31 == 0 }

// fillDense looks up one row for each cell that has no group yet.
func (a *Assigner) fillDense(keys []*column.Vector, index []uint32) error {
	d := &a.dense
	d.missedRows = d.missedRows[:0]
	for row, cell := range index {
		if d.cells[cell] == intern.Missing {
			d.cells[cell] = pending
			d.filled, d.missedRows = append(d.filled, cell), append(d.missedRows, uint32(row))
		}
	}
	for position, v := range keys {
		if v.Len != 1 {
			v = d.buffers[position].Gather(v, d.missedRows)
		}
		d.missedKeys[position] = v
	}
	groups, err := a.lookUp(d.missedKeys, len(d.missedRows))
	if err != nil {
		d.forget()
		return err
	}
	for i, row := range d.missedRows {
		d.cells[index[row]] = groups[i]
	}
	return nil
}
