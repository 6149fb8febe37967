package segment

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/gate"
	"github.com/ogham/ogham/internal/kernel"
)

const (
	// leastShortlisted is the fewest entries of a column that make a shortlist worth its sections.
	leastShortlisted = 1 << 14
	// A list with more than one in so many of the entries is not short. Rows that are samples make it so.
	shortestShare = 8
	// listedRows is how many rows are taken between looks at the list's length.
	listedRows = 1 << 10
)

// shortlisted is a shortlist in memory.
type shortlisted struct {
	rows, unlisted []uint32
	gates          []byte
	hashes         []uint64
	coupons        []uint32
	reals          []float64
	next           [1]uint64 // working space
}

// add lists the leading entries of each row for as long as their gates are within the limit.
func (s *shortlisted) add(e *column.Entries, t column.SketchType, firstRow int) error {
	limit := shortlistLimit(t.EntryBytes)
	passing := make([]uint64, (len(e.Starts)+63)/64)
	kernel.Fill(passing, ^uint64(0))
	kernel.KeepAtMost(passing, e.Gates[:len(e.Starts)], limit)
	var rows [1024]uint32
	var positions []uint32 // of the reals
	for done := 0; done < len(passing); {
		n, used := kernel.Positions(rows[:], passing[done:], uint32(64*done))
		done, positions = done+used, positions[:0]
		for _, row := range rows[:n] {
			if t.EntryBytes == 4 && e.Gates[row] == 0 {
				s.unlisted = append(s.unlisted, uint32(firstRow)+row)
				continue
			}
			for at := e.Starts[row]; at < e.Ends[row]; at++ {
				if listed, err := s.addEntry(e, at, t.EntryBytes, limit); err != nil {
					return err
				} else if !listed {
					break
				}
				s.rows = append(s.rows, uint32(firstRow)+row)
				for i := range uint32(t.Width) {
					positions = append(positions, at*uint32(t.Width)+i)
				}
			}
		}
		if err := s.addReals(e.Reals, positions); err != nil {
			return err
		}
	}
	return nil
}

func (s *shortlisted) addEntry(e *column.Entries, at uint32, entryBytes int, limit byte) (listed bool, err error) {
	if entryBytes == 4 {
		if own := gate.OfCoupon(e.Coupons[at]); own <= limit {
			s.coupons, s.gates, listed = append(s.coupons, e.Coupons[at]), append(s.gates, own), true
		}
		return listed, nil
	}
	if err := e.ReadHashes(s.next[:], int(at)); err != nil {
		return false, err
	}
	if own := gate.OfHash(s.next[0]); own <= limit {
		s.hashes, s.gates, listed = append(s.hashes, s.next[0]), append(s.gates, own), true
	}
	return listed, nil
}

// addReals reads each ascending stretch of positions with one call.
func (s *shortlisted) addReals(reals column.Reals, positions []uint32) error {
	for len(positions) > 0 {
		n := kernel.Descent(positions)
		if n < 0 {
			n = len(positions)
		}
		had := len(s.reals)
		s.reals = slices.Grow(s.reals, n)[:had+n]
		at := column.Selection{From: int(positions[0]), To: int(positions[n-1]) + 1, Picked: positions[:n]}
		if err := reals.ReadReals(s.reals[had:], at); err != nil {
			return err
		}
		positions = positions[n:]
	}
	return nil
}

// entryBytes returns the hashes or the coupons, of which only one is in use.
func (s *shortlisted) entryBytes() []byte {
	if len(s.hashes) > 0 {
		return codec.Cast[byte](s.hashes)
	}
	return codec.Cast[byte](s.coupons)
}

func (w *writer) writeShortlist(e *column.Entries, t column.SketchType) error {
	if w.column.values < leastShortlisted || e.Gates == nil || t.EntryBytes == 0 {
		return nil
	}
	var list shortlisted
	most := w.column.values / shortestShare
	for from := 0; from < len(e.Starts) && len(list.rows) <= most; from += listedRows {
		part, to := *e, min(from+listedRows, len(e.Starts))
		part.Starts, part.Ends, part.Gates = e.Starts[from:to], e.Ends[from:to], e.Gates[from:to]
		if err := list.add(&part, t, from); err != nil {
			return err
		}
	}
	n := len(list.rows)
	if n == 0 || n > most {
		return nil
	}
	writeInts(w, roleShortlistRows, list.rows, nil)
	w.sink.add(list.gates)
	w.endSection(roleShortlistGates, n)
	w.sink.add(list.entryBytes())
	w.endSection(roleShortlistEntries, n)
	if len(list.unlisted) > 0 {
		writeInts(w, roleUnlistedRows, list.unlisted, nil)
	}
	if t.Width == 0 {
		return nil
	}
	return w.writeReals(roleShortlistReals, column.RealSlice(list.reals), n*t.Width, nil)
}
