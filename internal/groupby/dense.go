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
	// With several keys, books turn the groups of other assigners into cells. Those below caughtUp have been tried.
	books    []codeBook
	caughtUp int

	index, groups      []uint32
	ends, runCells     []uint32
	missed, missedRows []uint32
	missedKeys         []*column.Vector
	buffers            []column.Buffer
}

// fit prepares the cache for these keys, and reports whether it can serve them.
func (d *denseCache) fit(keys []*column.Vector) bool {
	if d.dicts == nil {
		n := len(keys)
		d.dicts, d.sizes, d.constants = make([]*column.Dictionary, n), make([]uint32, n), make([]uint32, n)
		d.copies, d.books = make([]column.Dictionary, n), make([]codeBook, n)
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
	for i := range d.books {
		d.books[i].forget()
	}
}

func (a *Assigner) assignDense(keys []*column.Vector, n int) (groups, ends []uint32, err error) {
	d := &a.dense
	for position, v := range keys {
		if v.Len != 1 {
			continue
		}
		ids, err := a.identify(position, v)
		if err != nil {
			return nil, nil, err
		}
		if ids[0] != d.constants[position] {
			d.constants[position] = ids[0]
			d.forget()
		}
	}
	index := d.cellsOf(keys, n)
	if inRuns(index) {
		d.ends = column.Resize(d.ends, n)
		ends = kernel.RunEnds(d.ends, index)
		d.runCells = column.Resize(d.runCells, len(ends))
		for run, end := range ends {
			d.runCells[run] = index[end-1]
		}
		index = d.runCells
	}
	if d.groups = column.Resize(d.groups, len(index)); len(d.missedRows) > 0 && a.sharesCombinations() {
		a.catchUp()
	}
	d.missedRows = d.missedRows[:0]
	if !gather(d.groups, d.cells, index) {
		err = a.fillDense(keys, index, ends)
	}
	return d.groups, ends, err
}

// inRuns samples whether rows mostly have the cell of their near neighbours, as those sorted by the key do.
func inRuns(cells []uint32) bool {
	const probes, reach = 16, 4
	step, alike := len(cells)/probes, 0
	for i := 0; step > reach && i < probes; i++ {
		if cells[i*step] == cells[i*step+reach] && cells[i*step] == cells[i*step+1] {
			alike++
		}
	}
	return alike >= probes*5/8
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
		kernel.AppendDigits(dst, cells, codes, size)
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

// fillDense looks up one row for each cell that has no group yet, and completes the groups. The index
// has a cell for each row or, unless ends is nil, for each run.
func (a *Assigner) fillDense(keys []*column.Vector, index, ends []uint32) error {
	d := &a.dense
	d.missed, d.missedRows = d.missed[:0], d.missedRows[:0]
	for i, group := range d.groups {
		if group == intern.Missing {
			d.missed = append(d.missed, uint32(i))
		}
	}
	known := len(d.filled)
	for _, row := range d.missed {
		if cell := index[row]; d.cells[cell] == intern.Missing {
			if ends != nil {
				row = ends[row] - 1
			}
			d.cells[cell], d.filled, d.missedRows = pending, append(d.filled, cell), append(d.missedRows, row)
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
	for i, cell := range d.filled[known:] {
		d.cells[cell] = groups[i]
	}
	for position, v := range keys {
		if v.Len != 1 && a.sharesCombinations() {
			d.books[position].learn(a.rowIDs[position], d.missedKeys[position])
		}
	}
	for _, i := range d.missed {
		d.groups[i] = d.cells[index[i]]
	}
	return nil
}
