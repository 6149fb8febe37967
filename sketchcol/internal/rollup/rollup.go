// Package rollup speeds up an accumulator where events are spread over very many groups, as in a
// table of fine dimensions. A buffer for each group would then cost several cache misses an event.
// So events are only logged as they come, and are sorted by group once, when a state is asked for.
package rollup

import (
	"slices"
	"unsafe"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

// mostPerGroup is the average number of events up to which the log is about as small as the groups' buffers.
const mostPerGroup = 8

// ShortRun is the most entries that an insertion sort orders faster than a family's accumulator does.
const ShortRun = 24

// Entry is what an event adds to a sketch.
type Entry interface{ uint32 | float64 }

// Layout is how a family keeps its entries.
type Layout[T Entry] struct {
	// NewAccumulator returns the family's own, whose states are the ones to give.
	NewAccumulator func(aggregate.Resources) aggregate.Accumulator
	// Entries returns a vector's, or nil if they are not in memory.
	Entries func(*column.Vector) []T
	// Vector returns the rows that start at the offsets.
	Vector func(entries []T, offsets []uint32) *column.Vector
	// Tidy turns up to MostTidied entries into their finished row, in place. It may shorten them.
	Tidy       func(entries []T) []T
	MostTidied int
}

// Accumulator returns one that emits what the family's own would.
func (l *Layout[T]) Accumulator(resources aggregate.Resources) aggregate.Accumulator {
	return &accumulator[T]{layout: l, resources: resources, share: memory.Share{Budget: resources.Budget}}
}

// accumulator has its content in one of three places: the log, then own or sorted.
type accumulator[T Entry] struct {
	layout    *Layout[T]
	resources aggregate.Resources
	share     memory.Share

	log            []events[T]
	logged, groups int

	// own takes over for good from the first batch that is not worth logging.
	own aggregate.Accumulator

	// Group g has sorted[offsets[g]:offsets[g+1]], in the order that they came.
	sorted  []T
	offsets []uint32
}

type events[T Entry] struct {
	groups  []uint32
	entries []T
}

func entryBytes[T Entry]() int { return int(unsafe.Sizeof(T(0))) }

// Add implements aggregate.Accumulator.
func (a *accumulator[T]) Add(groups aggregate.Groups, states *column.Vector) error {
	if states.Len == 0 {
		return nil
	}
	a.groups = max(a.groups, groups.Count)
	if a.own == nil && groups.IDs != nil && a.fits(states.Len) && holdsEvents(states) {
		if entries := a.layout.Entries(states); entries != nil {
			return a.record(groups.IDs[:states.Len], &states.Entries, entries)
		}
	}
	if err := a.handOver(); err != nil {
		return err
	}
	return a.own.Add(groups, states)
}

func (a *accumulator[T]) fits(more int) bool {
	return a.logged+more <= min(mostPerGroup*a.groups, 1<<30)
}

// holdsEvents reports whether no row has more than one entry.
func holdsEvents(states *column.Vector) bool {
	var lengths uint32
	ends := states.Entries.Ends[:states.Len]
	for row, start := range states.Entries.Starts[:len(ends)] {
		lengths |= ends[row] - start
	}
	return states.Entries.Adjacent && lengths <= 1
}

func (a *accumulator[T]) record(ids []uint32, e *column.Entries, entries []T) error {
	entries = entries[e.Starts[0]:e.Ends[len(ids)-1]]
	if len(entries) == 0 {
		return nil
	}
	if err := a.share.Add(4*len(ids) + entryBytes[T]()*len(entries) + int(2*unsafe.Sizeof(events[T]{}))); err != nil {
		return err
	}
	groups := slices.Clone(ids)
	if len(entries) < len(ids) {
		groups = groups[:0]
		for row, id := range ids {
			if e.Starts[row] < e.Ends[row] {
				groups = append(groups, id)
			}
		}
	}
	a.log, a.logged = append(a.log, events[T]{groups, slices.Clone(entries)}), a.logged+len(entries)
	return nil
}

// handOver moves the log into the family's own accumulator.
func (a *accumulator[T]) handOver() error {
	if a.own == nil {
		a.own = a.layout.NewAccumulator(a.resources)
	}
	for ; len(a.log) > 0; a.log = a.log[1:] {
		if err := a.own.Add(aggregate.Groups{IDs: a.log[0].groups, Count: a.groups}, a.rowsOf(a.log[0].entries)); err != nil {
			return err
		}
		a.log[0] = events[T]{}
	}
	a.share.Release()
	a.log, a.logged = nil, 0
	return nil
}

// rowsOf returns a row for each entry.
func (a *accumulator[T]) rowsOf(entries []T) *column.Vector {
	return a.layout.Vector(entries, column.Sequence(nil, len(entries)+1))
}

// Absorb implements aggregate.Accumulator. A family's merge may differ from its additions, as that
// of quantiles does, so it is left to the family whatever form the two are in.
func (a *accumulator[T]) Absorb(other aggregate.Accumulator) error {
	from := other.(*accumulator[T])
	a.groups = max(a.groups, from.groups)
	if err := a.handOver(); err != nil {
		return err
	}
	if err := from.handOver(); err != nil {
		return err
	}
	return a.own.Absorb(from.own)
}

// Release implements aggregate.Accumulator.
func (a *accumulator[T]) Release() {
	if a.own != nil {
		a.own.Release()
	}
	a.share.Release()
	*a = accumulator[T]{layout: a.layout, resources: a.resources, share: a.share}
}
