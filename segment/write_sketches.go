package segment

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
)

func (w *writer) writeSketches(v *column.Vector) error {
	e, t := v.Entries, v.Type.Sketch
	if len(e.Starts) < v.Len || len(e.Ends) < v.Len || e.Gates != nil && len(e.Gates) < v.Len {
		return errInconsistent
	}
	e.Starts, e.Ends = e.Starts[:v.Len], e.Ends[:v.Len]
	offsets, err := layOut(&e, t)
	if err != nil {
		return err
	}
	total := int(offsets[v.Len])
	w.column.values = total
	writeInts(w, roleOffsets, offsets, nil)
	if e.Gates != nil {
		e.Gates = e.Gates[:v.Len]
		w.sink.add(e.Gates)
		w.endSection(roleGates, v.Len)
	}
	switch t.EntryBytes {
	case 8:
		if err := w.writeHashes(&e); err != nil {
			return err
		}
	case 4:
		w.writeCoupons(&e)
	}
	if t.Width > 0 {
		if err := w.writeReals(roleReals, &rowReals{entries: &e, width: t.Width}, total*t.Width, nil); err != nil {
			return err
		}
	}
	return w.writeShortlist(&e, t)
}

// layOut returns the offsets that e's rows have once they lie end to end.
func layOut(e *column.Entries, t column.SketchType) ([]uint32, error) {
	offsets := make([]uint32, len(e.Starts)+1)
	var total, reach int64
	for row, start := range e.Starts {
		if end := e.Ends[row]; start > end {
			return nil, errInconsistent
		} else if start < end {
			total, reach = total+int64(end-start), max(reach, int64(end))
		}
		offsets[row+1] = uint32(total)
	}
	if !storable(t, total) {
		return nil, fmt.Errorf("a segment cannot hold %d entries of %d bytes and %d reals", total, t.EntryBytes, t.Width)
	}
	reals, inMemory := e.Reals.(column.RealSlice)
	if t.EntryBytes == 8 && e.Ranked == nil && reach > int64(len(e.Hashes)) || t.EntryBytes == 4 && reach > int64(len(e.Coupons)) ||
		(inMemory || e.Reals == nil) && reach*int64(t.Width) > int64(len(reals)) {
		return nil, errInconsistent
	}
	return offsets, nil
}

// nextStretch returns the entries of the rows from the given one that already lie end to end, and
// the row after those.
func nextStretch(e *column.Entries, row int) (from, to, next int) {
	for next = row + 1; next < len(e.Starts) && e.Starts[next] == e.Ends[next-1]; {
		next++
	}
	return int(e.Starts[row]), int(e.Ends[next-1]), next
}

// writeHashes writes them as they are or, when enough of them recur, as ranks in a dictionary.
func (w *writer) writeHashes(e *column.Entries) error {
	hashes, err := endToEnd(e, w.column.values)
	if err != nil {
		return err
	}
	ranking := codec.NewRanking(hashes)
	if ranking == nil {
		w.sink.add(codec.Cast[byte](hashes))
		w.endSection(roleEntries, len(hashes))
		return nil
	}
	w.writeSection(roleHashDictionary, ranking.Len(), ranking.AppendDictionary(w.scratch[:0]))
	w.writeSection(roleRanks, len(hashes), ranking.AppendRanks(w.scratch[:0], hashes))
	return nil
}

// endToEnd returns the n hashes of e's rows, without a copy if they already lie so.
func endToEnd(e *column.Entries, n int) ([]uint64, error) {
	var hashes []uint64
	for row := 0; len(hashes) < n; {
		var from, to int
		if from, to, row = nextStretch(e, row); from == to {
			continue
		}
		if to-from == n && e.Ranked == nil {
			return e.Hashes[from:to], nil
		}
		done := len(hashes)
		hashes = slices.Grow(hashes, n-done)[:done+to-from]
		if err := e.ReadHashes(hashes[done:], from); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

func (w *writer) writeCoupons(e *column.Entries) {
	// Short stretches are gathered, since a checksum has a fixed cost for each call.
	gathered := make([]uint32, 0, 4096)
	for row := 0; row < len(e.Starts); {
		var from, to int
		if from, to, row = nextStretch(e, row); from == to {
			continue
		}
		if len(gathered)+to-from > cap(gathered) {
			w.sink.add(codec.Cast[byte](gathered))
			gathered = gathered[:0]
		}
		if to-from > cap(gathered) {
			w.sink.add(codec.Cast[byte](e.Coupons[from:to]))
		} else {
			gathered = append(gathered, e.Coupons[from:to]...)
		}
	}
	w.sink.add(codec.Cast[byte](gathered))
	w.endSection(roleEntries, w.column.values)
}

// rowReals gives the reals of sketch rows as if they lay end to end. It serves only consecutive
// ranges from the first, which is how codec.AppendReals asks.
type rowReals struct {
	entries  *column.Entries
	width    int
	row      int
	from, to int // what is left of the current stretch
}

func (r *rowReals) ReadReals(dst []float64, _ column.Selection) error {
	for len(dst) > 0 {
		if r.from == r.to {
			r.from, r.to, r.row = nextStretch(r.entries, r.row)
			r.from, r.to = r.from*r.width, r.to*r.width
			continue
		}
		n := min(len(dst), r.to-r.from)
		if err := r.entries.Reals.ReadReals(dst[:n], column.Selection{From: r.from, To: r.from + n}); err != nil {
			return err
		}
		dst, r.from = dst[n:], r.from+n
	}
	return nil
}
