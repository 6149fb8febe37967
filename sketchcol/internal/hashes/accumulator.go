package hashes

import (
	"errors"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

const (
	// groupBytes is a group's ceiling, and its start and count in a pile.
	groupBytes = 8 + 4 + 4
	// firstReview is the length at which a log is first looked at for repeats. Until then it fits in cache.
	firstReview = 1 << 18
	// firstLimitedReview is the same under limits, which leave little to trim.
	firstLimitedReview = 1 << 23
)

// accumulator is a union for each group.
//
// A limit acts as a theta that the group starts with. So under any limits a group's state is a valid
// sketch, and it is that of the full merge once its ceiling has fallen below where it started.
type accumulator struct {
	sketchType column.SketchType
	resources  aggregate.Resources
	share      memory.Share

	// ceilings has each group's theta so far: only hashes below it matter.
	ceilings []uint64
	// lowered is false while every ceiling is where its limit put it.
	lowered bool
	// The entries are in the log or, once settled, in the pile.
	log  entryLog
	pile pile
	// reviewed is the log's length when it was last compacted, or found not to be worth it.
	reviewed int
	ranks    rankBounds
}

func newAccumulator(t column.SketchType, resources aggregate.Resources) *accumulator {
	return &accumulator{
		sketchType: t,
		resources:  resources,
		share:      memory.Share{Budget: resources.Budget},
		log:        entryLog{width: t.Width},
	}
}

// Add implements aggregate.Accumulator.
func (a *accumulator) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.prepare(groups.Count); err != nil {
		return err
	}
	a.sketchType.Spellings |= states.Type.Sketch.Spellings
	if a.skims(groups, states) {
		return a.skim(groups, states)
	}
	s := sievePool.Get().(*sieve)
	defer s.release()
	return s.sift(a, groups, states)
}

// Absorb implements aggregate.Accumulator.
func (a *accumulator) Absorb(from aggregate.Accumulator) error {
	other := from.(*accumulator)
	if other.resources.Limits != a.resources.Limits {
		return errors.New("accumulators under different limits cannot be merged")
	}
	if err := other.reopen(); err != nil {
		return err
	}
	if err := a.prepare(len(other.ceilings)); err != nil {
		return err
	}
	a.sketchType.Spellings |= other.sketchType.Spellings
	if other.lowered {
		for group, ceiling := range other.ceilings {
			a.ceilings[group] = min(a.ceilings[group], ceiling)
		}
		other.resetCeilings(0)
		a.lowered, other.lowered = true, false
	}
	if a.log.entries+other.log.entries > maxEntries {
		return errTooLarge
	}
	// The chunks exist already, so their charge follows them.
	a.log.take(&other.log)
	a.reviewed, other.reviewed = a.reviewed+other.reviewed, 0
	if err := other.charge(0); err != nil {
		return err
	}
	if err := a.charge(0); err != nil {
		return err
	}
	return a.review()
}

// Release implements aggregate.Accumulator.
func (a *accumulator) Release() {
	a.log.clear()
	a.pile.release()
	a.ceilings, a.lowered, a.reviewed, a.ranks = nil, false, 0, rankBounds{}
	a.share.Release()
}

// prepare makes the accumulator ready for entries of this many groups.
func (a *accumulator) prepare(groups int) error {
	if err := a.reopen(); err != nil {
		return err
	}
	had := len(a.ceilings)
	if groups <= had {
		return nil
	}
	if groups > cap(a.ceilings) {
		room := max(groups, 2*had)
		if err := a.share.Add(groupBytes * (room - cap(a.ceilings))); err != nil {
			return err
		}
		a.ceilings = append(make([]uint64, 0, room), a.ceilings...)
	}
	a.ceilings = a.ceilings[:groups]
	a.resetCeilings(had)
	return nil
}

func (a *accumulator) resetCeilings(from int) {
	for group := from; group < len(a.ceilings); group++ {
		a.ceilings[group] = a.firstCeiling(uint32(group))
	}
}

func (a *accumulator) firstCeiling(group uint32) uint64 {
	return ceilingOf(a.resources.Limits.Of(group))
}

// ceiling returns the theta of any group, even one that has not been seen.
func (a *accumulator) ceiling(group uint32) uint64 {
	if int(group) < len(a.ceilings) {
		return a.ceilings[group]
	}
	return a.firstCeiling(group)
}

// charge brings the budget in line with what the accumulator holds, and with room for more entries.
func (a *accumulator) charge(more int) error {
	if a.log.entries+more > maxEntries {
		return errTooLarge
	}
	return a.share.Hold(groupBytes*cap(a.ceilings) + a.logBytes(more) + a.pile.bytes())
}

// logBytes counts each entry twice: in its chunk, and in the pile that it will be scattered to. A
// caller that watches the budget then sees the whole cost in time to spill.
func (a *accumulator) logBytes(more int) int {
	entryBytes := 8 * (1 + a.log.width)
	return a.log.chunksWith(more) * a.log.chunkRoom() * (4 + 2*entryBytes)
}

// review compacts the log if it has grown fourfold since the last look, and would at least halve. When
// memory is short it looks sooner and settles for less.
//
// Compacting before an Absorb changes how sums round. So for tuples the choice rests on this log
// alone, and not on what other workers hold or how many groups they have found.
func (a *accumulator) review() error {
	n := a.log.entries
	worthwhile := n / 2
	switch {
	case n < len(a.ceilings) && a.log.width == 0:
		return nil // settling visits every group
	case a.crowded() && n >= a.reviewed+max(a.reviewed/4, 2*a.log.chunkRoom()):
		worthwhile = n - n/4
	case n < max(4*a.reviewed, firstReview), n < firstLimitedReview && a.resources.Limits != nil:
		return nil
	}
	if a.log.survivors(a.sketchType.Size) <= worthwhile {
		if err := a.settle(1); err != nil {
			return err
		}
		if err := a.reopen(); err != nil {
			return err
		}
	}
	a.reviewed = a.log.entries
	return nil
}

func (a *accumulator) crowded() bool {
	budget := a.resources.Budget
	used := budget.Used()
	if a.log.width > 0 {
		used = 4 * int64(a.logBytes(0))
	}
	return budget.Limit > 0 && used > budget.Limit/2
}
