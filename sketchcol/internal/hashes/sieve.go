package hashes

import (
	"errors"
	"math"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

const (
	blockRows = 256
	// sieveRoom is a power of two, so that a mask can stand in for a bounds check.
	sieveRoom = 8 * blockRows
	sieveMask = sieveRoom - 1
	// ownerRun is how many entries of a row are labelled without asking how long it is.
	ownerRun = 8
)

// sieve picks out the entries that are below their group's ceiling, and logs them in their order.
// Rows are short and of uneven length, and whether a hash passes is chance, so its loops store first
// and count afterwards instead of branching.
type sieve struct {
	into    *accumulator
	entries *column.Entries
	picked  []uint32

	// The n entries that have passed and are not yet logged.
	n         int
	hashes    [sieveRoom]uint64
	groups    [sieveRoom]uint32
	positions [sieveRoom]uint32

	owners [sieveRoom + ownerRun]uint32
	live   [blockRows]uint8
	only   [blockRows]uint32
}

var sievePool = sync.Pool{New: func() any { return new(sieve) }}

func (s *sieve) release() {
	s.into, s.entries, s.n = nil, nil, 0
	sievePool.Put(s)
}

func (s *sieve) sift(into *accumulator, groups aggregate.Groups, states *column.Vector) error {
	s.into, s.entries = into, &states.Entries
	if groups.IDs == nil {
		fill(s.only[:min(states.Len, blockRows)], groups.Only)
	}
	for from := 0; from < states.Len; from += blockRows {
		to := min(from+blockRows, states.Len)
		starts, ends, ids := s.entries.Starts[from:to], s.entries.Ends[from:to], s.only[:to-from]
		if groups.IDs != nil {
			ids = groups.IDs[from:to]
		}
		first, end := starts[0], ends[len(ends)-1]
		switch {
		case !s.entries.Adjacent || end-first > sieveRoom:
			if err := s.walk(starts, ends, ids); err != nil {
				return err
			}
		case groups.IDs == nil:
			s.sweepOne(first, end, groups.Only)
		default:
			s.label(starts, ends, ids)
			s.sweep(first, end)
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

// sweepOne tests every entry of some short adjacent rows of one group.
func (s *sieve) sweepOne(first, end, group uint32) {
	ceiling, n := s.into.ceilings[group], 0
	for i, entry := range s.entries.Hashes[first:end] {
		s.hashes[n&sieveMask], s.positions[n&sieveMask] = entry, first+uint32(i)
		n += below(entry, ceiling)
		if entry^thetaFlag < ceiling {
			ceiling = entry ^ thetaFlag
			s.into.ceilings[group], s.into.lowered = ceiling, true
		}
	}
	fill(s.groups[:n], group)
	s.n = n
}

// label gives each entry of some adjacent rows its group. A row overwrites the excess of the one before.
func (s *sieve) label(starts, ends, ids []uint32) {
	first := starts[0]
	ends, ids = ends[:len(starts)], ids[:len(starts)]
	for row, start := range starts {
		g := ids[row]
		for at, end := start-first, ends[row]-first; ; {
			run := (*[ownerRun]uint32)(s.owners[at:])
			run[0], run[1], run[2], run[3], run[4], run[5], run[6], run[7] = g, g, g, g, g, g, g, g
			if at += ownerRun; at >= end {
				break
			}
		}
	}
}

// sweep tests every entry of the rows that were labelled.
func (s *sieve) sweep(first, end uint32) {
	ceilings, n := s.into.ceilings, 0
	for i, entry := range s.entries.Hashes[first:end] {
		group := s.owners[i&sieveMask]
		ceiling := ceilings[group]
		s.hashes[n&sieveMask], s.groups[n&sieveMask], s.positions[n&sieveMask] = entry, group, first+uint32(i)
		n += below(entry, ceiling)
		if entry^thetaFlag < ceiling {
			ceilings[group], s.into.lowered = entry^thetaFlag, true
		}
	}
	s.n = n
}

// walk reads each row only as far as its group's ceiling.
func (s *sieve) walk(starts, ends, ids []uint32) error {
	hashes, ceilings, n := s.entries.Hashes, s.into.ceilings, 0
	for _, row := range s.liveRows(starts, ends, ids) {
		at, last, group := starts[row], ends[row]-1, ids[row]
		ceiling, entry := ceilings[group], hashes[at]
		for entry < ceiling {
			s.hashes[n&sieveMask], s.groups[n&sieveMask], s.positions[n&sieveMask] = entry, group, at
			if n++; n == sieveRoom {
				s.n, n = n, 0
				if err := s.flush(); err != nil {
					return err
				}
				ceiling = ceilings[group]
			}
			// Past its end a row reads as all ones, the theta of an exact set, so one branch serves
			// for both ways to stop.
			more := below(uint64(at), uint64(last))
			at += uint32(more)
			entry = hashes[at] | uint64(more-1)
		}
		if entry^thetaFlag < ceiling {
			ceilings[group], s.into.lowered = entry^thetaFlag, true
		}
	}
	s.n = n
	return nil
}

// liveRows returns the rows whose first entry matters. As it never branches on an entry, the cache
// misses of scattered rows overlap.
func (s *sieve) liveRows(starts, ends, ids []uint32) []uint8 {
	hashes, ceilings, n := s.entries.Hashes, s.into.ceilings, 0
	ends, ids = ends[:len(starts)], ids[:len(starts)]
	for row, start := range starts {
		if start < ends[row] {
			s.live[uint8(n)] = uint8(row)
			n += below(hashes[start]&^thetaFlag, ceilings[ids[row]])
		}
	}
	return s.live[:n]
}

// flush logs the entries that have passed. It may lower ceilings.
func (s *sieve) flush() error {
	a, n := s.into, s.n
	if s.n = 0; n == 0 {
		return nil
	}
	if n > a.log.free() {
		if err := a.charge(n); err != nil {
			return err
		}
	}
	for done := 0; done < n; {
		room := a.log.extend(n - done)
		copy(room.groups, s.groups[done:])
		end := done + copy(room.hashes, s.hashes[done:])
		if len(room.values) > 0 {
			if err := s.fetch(room.values, s.positions[done:end]); err != nil {
				return err
			}
		}
		done = end
	}
	return a.review()
}

// fetch reads the values of the entries at these positions, with one call for each ascending stretch.
func (s *sieve) fetch(dst []float64, positions []uint32) error {
	width := s.into.log.width
	for len(positions) > 0 {
		n := 1
		for n < len(positions) && positions[n] > positions[n-1] {
			n++
		}
		at, err := s.selection(positions[:n], width)
		if err != nil {
			return err
		}
		if err := s.entries.Reals.ReadReals(dst[:n*width], at); err != nil {
			return err
		}
		dst, positions = dst[n*width:], positions[n:]
	}
	return nil
}

// selection names the reals of the entries at ascending positions.
func (s *sieve) selection(positions []uint32, width int) (column.Selection, error) {
	first, end := int(positions[0]), int(positions[len(positions)-1])+1
	at := column.Selection{From: first * width, To: end * width}
	switch {
	case end-first == len(positions):
	case uint64(end)*uint64(width) > math.MaxUint32:
		return at, errors.New("a tuple column holds more than 2^32 values")
	case width == 1:
		at.Picked = positions
	default:
		s.picked = s.picked[:0]
		for _, position := range positions {
			for i := range uint32(width) {
				s.picked = append(s.picked, position*uint32(width)+i)
			}
		}
		at.Picked = s.picked
	}
	return at, nil
}
