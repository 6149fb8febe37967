package quantiles

import (
	"errors"
	"math"
	"unsafe"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

const (
	// A level is thinned when it holds levelSizes × k items, to as few as one in 2^thinningLevels.
	// The first waits for longer, since a heavier sketch is quicker to thin.
	levelSizes      = 16
	firstLevelSizes = 64
	thinningLevels  = 3
)

// accumulator holds a loose sketch for each group: at each level an unsorted heap of items, several
// times larger than the finished sketch's. Adding and merging are then appends, an item is ordered
// about once, and the thinning on the way adds little to the error of the last step, in Emit.
// Items that suit a tally go there, and are not thinned.
//
// The first level holds n mod 2k items plus a multiple of 2k, and the others a multiple of k. That
// stays true for any lower k, so merging sketches of mixed sizes needs no step of its own.
type accumulator struct {
	typ     column.Type
	workers int
	// By group: the items of weight 1, and the rest if it has any.
	items  [][]float64
	uppers []*upperLevels
	pool   pool

	reader  chunkReader
	sorter  sorter
	wholes  []int32
	scratch memory.Share
}

// upperLevels is the part of a group that has more than its items.
type upperLevels struct {
	k        int
	weight   uint64
	min, max int64       // keys; a group's items count only once they are thinned
	levels   [][]float64 // those of levels[i] weigh 2^i; the first is unused
	tally    tally       // not part of weight
}

func newAccumulator(t column.Type, resources aggregate.Resources) *accumulator {
	a := &accumulator{typ: t, workers: resources.Workers}
	a.pool.share.Budget, a.scratch.Budget = resources.Budget, resources.Budget
	return a
}

// full returns the number of items at which a level is thinned.
func (a *accumulator) full(level int) int {
	if level == 0 {
		return firstLevelSizes * a.typ.Sketch.Size
	}
	return levelSizes * a.typ.Sketch.Size
}

func (a *accumulator) extend(count int) (err error) {
	if count <= len(a.items) {
		return nil
	}
	if a.items, err = reserve(&a.pool.share, a.items, count, sliceBytes); err != nil {
		return err
	}
	if a.uppers, err = reserve(&a.pool.share, a.uppers, count, 8); err == nil {
		a.items, a.uppers = a.items[:count], a.uppers[:count]
	}
	return err
}

// holdScratch charges the working space, and more bytes that it is about to grow by.
func (a *accumulator) holdScratch(more int) error {
	return a.scratch.Hold(a.reader.bytes() + a.sorter.bytes() + 4*cap(a.wholes) + more)
}

// Add implements aggregate.Accumulator.
func (a *accumulator) Add(groups aggregate.Groups, states *column.Vector) error {
	if err := a.extend(groups.Count); err != nil || states.Type.Kind == column.Null {
		return err
	}
	e := &states.Entries
	for from := 0; from < states.Len; {
		if err := a.holdScratch(8 * max(0, int(e.Ends[from]-e.Starts[from])-cap(a.reader.entries))); err != nil {
			return err
		}
		entries, to, err := a.reader.read(e, from, states.Len)
		if err != nil {
			return err
		}
		if groups.IDs != nil {
			err = a.scatter(groups.IDs[from:to], e.Starts[from:to], e.Ends[from:to], entries)
		} else {
			err = a.addRows(groups.Only, e.Starts[from:to], e.Ends[from:to], entries)
		}
		if err != nil {
			return err
		}
		from = to
	}
	return a.holdScratch(0)
}

// scatter adds each row of a chunk to its own group. No buffer is larger than a full level, so a row
// that the kernel finds room to spare for cannot fill one. It leaves estimating rows alone.
func (a *accumulator) scatter(ids, starts, ends []uint32, entries []float64) error {
	for i := 0; ; i++ {
		rows, used := kernel.QueueReals(a.items, ids[i:], starts[i:], ends[i:], entries)
		if i += rows; i == len(ids) {
			return nil
		}
		row := entries[used:][:ends[i]-starts[i]]
		if err := a.addRow(ids[i], row); err != nil {
			return err
		}
		entries = entries[used+len(row):]
	}
}

// addRows adds the rows of a chunk to one group, each stretch of exact rows at once.
func (a *accumulator) addRows(id uint32, starts, ends []uint32, entries []float64) error {
	from, at := 0, 0
	for i, start := range starts {
		end := at + int(ends[i]-start)
		if isEstimating(entries[at:end]) {
			if err := a.addItems(id, 0, entries[from:at]); err != nil {
				return err
			}
			if err := a.addRow(id, entries[at:end]); err != nil {
				return err
			}
			from = end
		}
		at = end
	}
	return a.addItems(id, 0, entries[from:at])
}

func (a *accumulator) addRow(id uint32, row []float64) error {
	if !isEstimating(row) {
		return a.addItems(id, 0, row)
	}
	s, err := viewEstimating(row)
	if err != nil {
		return err
	}
	if err := a.widen(id, s.k, toKey(s.min), toKey(s.max)); err != nil {
		return err
	}
	for level, run := range s.runs() {
		if err := a.addItems(id, level, run); err != nil {
			return err
		}
	}
	return nil
}

// widen gives a group upper levels, a k no higher than this one, and a range that covers these keys.
func (a *accumulator) widen(id uint32, k int, low, high int64) error {
	if a.uppers[id] == nil {
		if err := a.pool.share.Add(int(unsafe.Sizeof(upperLevels{}))); err != nil {
			return err
		}
		a.uppers[id] = new(upperLevels)
		a.uppers[id].reset(a.typ.Sketch.Size)
	}
	u := a.uppers[id]
	u.k, u.min, u.max = min(u.k, k), min(u.min, low), max(u.max, high)
	return nil
}

func (u *upperLevels) reset(k int) {
	u.k, u.weight, u.min, u.max = k, 0, math.MaxInt64, math.MinInt64
	u.tally.total, u.tally.counts = 0, u.tally.counts[:0]
	for level := range u.levels {
		u.levels[level] = u.levels[level][:0]
	}
}

var errTooMany = errors.New("a quantiles sketch cannot count more than 2^53 values")

// level returns where a group keeps the items of a level, and counts the weight of n more there.
func (a *accumulator) level(id uint32, level, n int) (items *[]float64, err error) {
	if level == 0 {
		return &a.items[id], nil
	}
	u := a.uppers[id]
	if uint64(n) > (maxCount-u.weight)>>level {
		return nil, errTooMany
	}
	u.weight += uint64(n) << level
	if level >= len(u.levels) {
		if u.levels, err = reserve(&a.pool.share, u.levels, level+1+thinningLevels, sliceBytes); err != nil {
			return nil, err
		}
		u.levels = u.levels[:cap(u.levels)]
	}
	return &u.levels[level], nil
}

// addItems appends to a level, and thins it each time it fills.
func (a *accumulator) addItems(id uint32, level int, more []float64) error {
	for len(more) > 0 {
		n := min(len(more), a.full(level)-len(a.at(id, level)))
		items, err := a.makeRoom(id, level, n)
		if err != nil {
			return err
		}
		more = more[copy(items, more):]
		if err := a.thinIfFull(id, level); err != nil {
			return err
		}
	}
	return nil
}

func (a *accumulator) at(id uint32, level int) []float64 {
	switch {
	case level == 0:
		return a.items[id]
	case a.uppers[id] != nil && level < len(a.uppers[id].levels):
		return a.uppers[id].levels[level]
	}
	return nil
}

func (a *accumulator) upperWeight(id uint32) uint64 {
	if a.uppers[id] == nil {
		return 0
	}
	return a.uppers[id].weight
}

// makeRoom lengthens a level by n items, for the caller to fill.
func (a *accumulator) makeRoom(id uint32, level, n int) ([]float64, error) {
	items, err := a.level(id, level, n)
	if err != nil {
		return nil, err
	}
	have := len(*items)
	grown, err := a.pool.grow(*items, have+n)
	if err != nil {
		return nil, err
	}
	*items = grown[:have+n]
	return (*items)[have:], nil
}

// Absorb implements aggregate.Accumulator.
func (a *accumulator) Absorb(other aggregate.Accumulator) error {
	from := other.(*accumulator)
	if err := a.extend(len(from.items)); err != nil {
		return err
	}
	for id := range uint32(len(from.items)) {
		if u := from.uppers[id]; u != nil && u.weight+u.tally.total > 0 {
			if err := a.absorbUpper(id, u); err != nil {
				return err
			}
			u.reset(a.typ.Sketch.Size)
		}
		if err := a.absorbItems(id, 0, from.items[id]); err != nil {
			return err
		}
		from.items[id] = from.items[id][:0]
	}
	return nil
}

func (a *accumulator) absorbUpper(id uint32, u *upperLevels) error {
	if err := a.widen(id, u.k, u.min, u.max); err != nil {
		return err
	}
	for level, items := range u.levels {
		if err := a.absorbItems(id, level, items); err != nil {
			return err
		}
	}
	return a.absorbTally(id, &u.tally)
}

// Release implements aggregate.Accumulator.
func (a *accumulator) Release() {
	a.pool.release()
	a.scratch.Release()
	*a = *newAccumulator(a.typ, aggregate.Resources{Budget: a.scratch.Budget, Workers: a.workers})
}
