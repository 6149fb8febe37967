package hashes

import (
	"errors"
	"math"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

// blockRows is how many rows' bounds are worked out at a time.
const blockRows = 512

// sieve picks out the entries that are below their group's ceiling, and logs them in their order.
// It reads each row only that far.
type sieve struct {
	passed  kernel.Sieve
	into    *accumulator
	groups  aggregate.Groups
	entries *column.Entries
	// rankBound is above every rank that has passed.
	rankBound uint32

	only, rankBounds [blockRows]uint32
	bounds           [blockRows]uint64
	picked           []uint32
}

var sievePool = sync.Pool{New: func() any { return new(sieve) }}

func (s *sieve) release() {
	s.into, s.groups, s.entries = nil, aggregate.Groups{}, nil
	sievePool.Put(s)
}

func (s *sieve) sift(into *accumulator, groups aggregate.Groups, states *column.Vector) error {
	s.into, s.groups, s.entries = into, groups, &states.Entries
	s.passed.N, s.passed.Taken, s.passed.Marked, s.rankBound = 0, 0, false, 0
	siftRows := s.siftHashes
	if s.entries.Ranked != nil {
		if err := into.ranks.use(s.entries.Ranked); err != nil {
			return err
		}
		siftRows = s.siftRanks
	}
	if groups.IDs == nil {
		kernel.Fill(s.only[:min(states.Len, blockRows)], groups.Only)
	}
	for from := 0; from < states.Len; {
		to := min(from+blockRows, states.Len)
		rows := kernel.SieveRows{Starts: s.entries.Starts[from:to], Ends: s.entries.Ends[from:to], Groups: s.only[:to-from]}
		if groups.IDs != nil {
			rows.Groups = groups.IDs[from:to]
		}
		done, err := siftRows(rows)
		if from += done; err == nil && s.passed.N >= kernel.SieveRoom {
			err = s.flush()
		}
		if err != nil {
			return err
		}
	}
	return s.flush()
}

// siftHashes takes rows until the sieve is full, and returns how many it finished.
func (s *sieve) siftHashes(rows kernel.SieveRows) (int, error) {
	a, hashes, bounds := s.into, s.entries.Hashes, s.bounds[:len(rows.Groups)]
	if s.groups.IDs == nil || !a.lowered && a.resources.Limits == nil {
		kernel.Fill(bounds, a.ceilings[rows.Groups[0]])
	} else {
		for row, group := range rows.Groups {
			bounds[row] = a.ceilings[group]
		}
	}
	done := s.passed.SiftHashes(rows, bounds, hashes)
	// A theta that matters is above all its row's hashes, so the row stopped there.
	for row := 0; s.passed.Marked && row < done; row++ {
		if end := rows.Ends[row]; end > rows.Starts[row] {
			a.lowerTo(rows.Groups[row], hashes[end-1])
		}
	}
	s.passed.Marked = false
	return done, nil
}

// siftRanks is siftHashes for ranks. Their bounds are as coarse as gates, so a few too many may pass.
func (s *sieve) siftRanks(rows kernel.SieveRows) (int, error) {
	a, ranked, bounds := s.into, s.entries.Ranked, s.rankBounds[:len(rows.Groups)]
	distinctGroups := rows.Groups
	if s.groups.IDs == nil {
		distinctGroups = rows.Groups[:1]
	}
	highest, err := a.ranks.fill(bounds, a.ceilings, distinctGroups)
	if err != nil {
		return 0, err
	}
	kernel.Fill(bounds[len(distinctGroups):], highest)
	s.rankBound = max(s.rankBound, highest)
	packed, width := ranked.Ranks()
	done := s.passed.SiftRanks(rows, bounds, packed, width)
	for row := 0; a.ranks.thetas && row < done; row++ {
		if end := rows.Ends[row]; end > rows.Starts[row] {
			if err := ranked.ReadHashes(s.bounds[:1], int(end-1)); err != nil {
				return 0, err
			}
			a.lowerTo(rows.Groups[row], s.bounds[0])
		}
	}
	return done, nil
}

// lowerTo brings a group's ceiling down to a row's last entry, if that is a theta.
func (a *accumulator) lowerTo(group uint32, entry uint64) {
	if theta := entry ^ thetaFlag; theta < a.ceilings[group] {
		a.ceilings[group], a.lowered = theta, true
	}
}

// flush logs the entries that have passed. It may lower ceilings.
func (s *sieve) flush() error {
	a, passed, n := s.into, &s.passed, s.passed.N
	if passed.N = 0; n == 0 {
		return nil
	}
	if n > a.log.free() {
		if err := a.charge(n); err != nil {
			return err
		}
	}
	if ranked := s.entries.Ranked; ranked != nil {
		if err := ranked.Lookup(passed.Hashes[:n], passed.Ranks[:n], s.rankBound); err != nil {
			return err
		}
	}
	for done, groups := 0, s.groups; done < n; {
		if groups.IDs != nil {
			groups.IDs = passed.Groups[done:]
		}
		room := a.log.extend(groups, n-done)
		if err := s.fill(room, done, done+len(room.hashes)); err != nil {
			return err
		}
		done += len(room.hashes)
	}
	return a.review()
}

// fill gives room in the log the hashes and values of some entries that have passed.
func (s *sieve) fill(room span, from, to int) error {
	copy(room.hashes, s.passed.Hashes[from:to])
	if len(room.values) == 0 {
		return nil
	}
	return s.fetch(room.values, s.passed.Positions[from:to])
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
