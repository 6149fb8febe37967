package quantiles

import (
	"math"
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// tally counts the values of a group that are whole and close together, as durations, scores and
// quantities are. That is quicker than thinning them, and loses nothing until the group is finished.
type tally struct {
	// counts[i] is for the value low+i. The first and the last are above zero.
	low    int64
	counts []uint32
	// total is a multiple of 2k.
	total uint64
}

// span returns the range of a tally that also had these values.
func (t *tally) span(low, high int64) (from, to int64) {
	if t.total == 0 {
		return low, high + 1
	}
	return min(low, t.low), max(high+1, t.low+int64(len(t.counts)))
}

// makeTallyRoom readies a group's tally for n more values in a range, and returns nil if it should not take
// them. A tally never has more bytes than its values would, or than a full first level.
func (a *accumulator) makeTallyRoom(id uint32, low, high int64, n uint64) (*tally, error) {
	t := &tally{}
	if u := a.uppers[id]; u != nil {
		t = &u.tally
	}
	from, to := t.span(low, high)
	if seen := t.total + n + uint64(len(a.items[id])); uint64(to-from) > 2*min(seen, uint64(a.full(0))) || t.total+n > math.MaxUint32 {
		return nil, nil
	}
	if err := a.widen(id, MaxK, toKey(float64(low)), toKey(float64(high))); err != nil {
		return nil, err
	}
	t = &a.uppers[id].tally
	if had := len(t.counts); int(to-from) > had {
		counts, err := reserve(&a.pool.share, t.counts, int(to-from), 4)
		if err != nil {
			return nil, err
		}
		shift := 0
		if had > 0 {
			shift = int(t.low - from)
		}
		t.low, t.counts = from, counts[:to-from]
		copy(t.counts[shift:], t.counts[:had])
		clear(t.counts[:shift])
		clear(t.counts[shift+had:])
	}
	t.total += n
	return t, nil
}

// tallyItems counts a multiple of 2k items of weight 1, unless they do not suit.
func (a *accumulator) tallyItems(id uint32, items []float64) (done bool, err error) {
	if len(items) == 0 || items[0] != math.Trunc(items[0]) {
		return false, nil
	}
	if err := a.holdScratch(4 * max(0, len(items)-cap(a.wholes))); err != nil {
		return false, err
	}
	a.wholes = column.Resize(a.wholes, len(items))
	low, high, ok := kernel.Wholes(a.wholes, items)
	if !ok {
		return false, nil
	}
	t, err := a.makeTallyRoom(id, int64(low), int64(high), uint64(len(items)))
	if t != nil {
		countWholes(t.counts, a.wholes, int32(t.low))
	}
	return t != nil, err
}

func countWholes(counts []uint32, wholes []int32, low int32) {
	for ; len(wholes) >= 4; wholes = wholes[4:] {
		counts[uint32(wholes[0]-low)]++
		counts[uint32(wholes[1]-low)]++
		counts[uint32(wholes[2]-low)]++
		counts[uint32(wholes[3]-low)]++
	}
	for _, whole := range wholes {
		counts[whole-low]++
	}
}

// absorbTally adds another accumulator's tally to a group that has its range already.
func (a *accumulator) absorbTally(id uint32, other *tally) error {
	if other.total == 0 {
		return nil
	}
	t, err := a.makeTallyRoom(id, other.low, other.low+int64(len(other.counts))-1, other.total)
	if err != nil {
		return err
	} else if t == nil {
		return a.sampleTally(id, other)
	}
	counts := t.counts[other.low-t.low:][:len(other.counts)]
	for i, count := range other.counts {
		counts[i] += count
	}
	return nil
}

// closeTally moves a group's tally to its levels, along with as much of the first as it can take.
func (a *accumulator) closeTally(id uint32) error {
	if int(id) >= len(a.uppers) || a.uppers[id] == nil || a.uppers[id].tally.total == 0 {
		return nil
	}
	kept := len(a.items[id]) % (2 * a.typ.Sketch.Size)
	if done, err := a.tallyItems(id, a.items[id][kept:]); err != nil {
		return err
	} else if done {
		a.items[id] = a.items[id][:kept]
	}
	t := &a.uppers[id].tally
	closed := *t
	t.total, t.counts = 0, t.counts[:0]
	return a.sampleTally(id, &closed)
}

// sampleTally adds to a group's levels evenly spaced values of a tally, from a random start. Most
// are of one level, which gets from 4k to 8k. The weight that those cannot make up goes to lighter ones at both ends.
func (a *accumulator) sampleTally(id uint32, t *tally) error {
	k := a.typ.Sketch.Size
	parts := t.total / uint64(k)
	top := max(bits.Len64(parts)-3, 1)
	dice := newDice(uint64(t.low)+uint64(t.counts[len(t.counts)/2]), t.total, top)
	s := tallySampler{tally: t, start: dice.roll(top), reached: uint64(t.counts[0])}
	for step := 1 - top; step < top; step++ {
		level, n := top-max(step, -step), int(parts>>top)*k
		if level < top {
			n = int(parts>>level&1) * k / 2
		}
		for n > 0 {
			var room [256]float64
			samples := room[:min(n, len(room))]
			s.next(samples, level)
			if err := a.addItems(id, level, samples); err != nil {
				return err
			}
			n -= len(samples)
		}
	}
	return nil
}

// tallySampler walks up a tally's ranks.
type tallySampler struct {
	*tally
	start uint64
	// rank is the weight that has been sampled, and reached that of the values up to and at place.
	rank, reached uint64
	place         int
}

// next takes one value from each of the following stretches of 2^level.
func (s *tallySampler) next(samples []float64, level int) {
	weight := uint64(1) << level
	counts, place, reached, rank := s.counts, s.place, s.reached, s.rank+s.start&(weight-1)
	for i := range samples {
		for ; reached <= rank; reached += uint64(counts[place]) {
			place++
		}
		samples[i], rank = float64(s.low+int64(place)), rank+weight
	}
	s.place, s.reached, s.rank = place, reached, s.rank+weight*uint64(len(samples))
}
