package quantiles

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// chunkEntries is about how many entries a chunkReader reads at once: few enough to stay in cache.
const chunkEntries = 4096

// chunkReader reads the entries of many rows in one call, as a segment keeps them packed.
type chunkReader struct {
	entries   []float64
	positions []uint32
}

// read returns the entries of the rows from one up to another, end to end, with room for
// kernel.ShortRow more behind them.
func (r *chunkReader) read(e *column.Entries, from, rows int) (entries []float64, to int, err error) {
	at := column.Selection{From: int(e.Starts[from]), To: int(e.Ends[from])}
	switch to = from + 1; {
	case at.Len() >= chunkEntries:
	case e.Adjacent:
		for step := 1 << 12; step > 0; step /= 2 {
			if to+step <= rows && int(e.Ends[to+step-1])-at.From <= chunkEntries {
				to += step
			}
		}
		at.To = int(e.Ends[to-1])
	default:
		at, to = r.pick(e, from, rows)
	}
	r.entries = column.Resize(r.entries, at.Len()+kernel.ShortRow)
	if at.Len() > 0 {
		err = e.Reals.ReadReals(r.entries[:at.Len()], at)
	}
	return r.entries, to, err
}

// pick selects the entries of rows for as long as they ascend.
func (r *chunkReader) pick(e *column.Entries, from, rows int) (at column.Selection, to int) {
	positions, end := r.positions[:0], uint32(0)
	for to = from; to < rows && len(positions) < chunkEntries; to++ {
		if e.Starts[to] == e.Ends[to] {
			continue
		}
		if e.Starts[to] < end || e.Ends[to]-e.Starts[to] >= chunkEntries {
			break
		}
		end = e.Ends[to]
		for position := e.Starts[to]; position < end; position++ {
			positions = append(positions, position)
		}
	}
	if r.positions = positions; len(positions) == 0 {
		return column.Selection{}, to
	}
	return column.Selection{From: int(positions[0]), To: int(end), Picked: positions}, to
}

func (r *chunkReader) bytes() int { return 8*cap(r.entries) + 4*cap(r.positions) }
