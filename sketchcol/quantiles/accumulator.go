package quantiles

import (
	"errors"
	"math"
	"unsafe"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
)

const (
	// smallRow is the number of entries that Add copies whatever a row's length, to save a branch.
	smallRow = 4
	// A level is thinned when it holds levelSizes × k items, to one in 2^thinningLevels.
	levelSizes     = 16
	thinningLevels = 3
)

// accumulator holds a loose sketch for each group: at each level an unsorted heap of items, several
// times larger than the finished sketch's. Adding and merging are then appends, an item is ordered
// about once, and the thinning on the way adds little to the error of the last step, in Emit.
//
// The first level holds n mod 2k items plus a multiple of 2k, and the others a multiple of k. That
// stays true for any lower k, so merging sketches of mixed sizes needs no step of its own.
type accumulator struct {
	typ     column.Type
	full    int // the number of items at which a level is thinned
	workers int
	groups  []group
	pool    pool

	reader  chunkReader
	sorter  sorter
	scratch memory.Share
}

type group struct {
	items []float64 // of weight 1
	upper *upperLevels
}

// upperLevels is the part of a group that has more than its items.
type upperLevels struct {
	k        int
	weight   uint64
	min, max int64       // keys; a group's items count only once they are thinned
	levels   [][]float64 // those of levels[i] weigh 2^i; the first is unused
}

func newAccumulator(t column.Type, resources aggregate.Resources) *accumulator {
	a := &accumulator{typ: t, full: levelSizes * t.Sketch.Size, workers: resources.Workers}
	a.pool.share.Budget, a.scratch.Budget = resources.Budget, resources.Budget
	return a
}

func (a *accumulator) extend(count int) (err error) {
	if count > len(a.groups) {
		if a.groups, err = reserve(&a.pool.share, a.groups, count, int(unsafe.Sizeof(group{}))); err == nil {
			a.groups = a.groups[:count]
		}
	}
	return err
}

// holdScratch charges the working space, and more bytes that it is about to grow by.
func (a *accumulator) holdScratch(more int) error {
	return a.scratch.Hold(a.reader.bytes() + a.sorter.bytes() + more)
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
			err = a.addRows(&a.groups[groups.Only], e.Starts[from:to], e.Ends[from:to], entries)
		}
		if err != nil {
			return err
		}
		from = to
	}
	return a.holdScratch(0)
}

// scatter adds each row of a chunk to its own group.
func (a *accumulator) scatter(ids, starts, ends []uint32, entries []float64) error {
	groups, at := a.groups, 0
	starts, ends = starts[:len(ids)], ends[:len(ids)]
	for i, id := range ids {
		g, length := &groups[id], int(ends[i]-starts[i])
		// No buffer is larger than a full level, so a row that leaves room in one cannot fill the level.
		switch row, have := *(*[smallRow]float64)(entries[at:]), len(g.items); {
		case have+max(length, smallRow) >= cap(g.items) || math.IsNaN(row[0]):
			if err := a.addRow(g, entries[at:at+length]); err != nil {
				return err
			}
		case length <= smallRow:
			*(*[smallRow]float64)(g.items[have : have+smallRow]) = row
			g.items = g.items[:have+length]
		default:
			g.items = append(g.items, entries[at:at+length]...)
		}
		at += length
	}
	return nil
}

// addRows adds the rows of a chunk to one group, each stretch of exact rows at once.
func (a *accumulator) addRows(g *group, starts, ends []uint32, entries []float64) error {
	from, at := 0, 0
	for i, start := range starts {
		end := at + int(ends[i]-start)
		if math.IsNaN(entries[at]) && end > at {
			if err := a.addItems(g, 0, entries[from:at]); err != nil {
				return err
			}
			if err := a.addRow(g, entries[at:end]); err != nil {
				return err
			}
			from = end
		}
		at = end
	}
	return a.addItems(g, 0, entries[from:at])
}

func (a *accumulator) addRow(g *group, row []float64) error {
	if !isEstimating(row) {
		return a.addItems(g, 0, row)
	}
	s, err := viewEstimating(row)
	if err != nil {
		return err
	}
	if err := a.widen(g, s.k, toKey(s.min), toKey(s.max)); err != nil {
		return err
	}
	for level, run := range s.runs() {
		if err := a.addItems(g, level, run); err != nil {
			return err
		}
	}
	return nil
}

// widen gives a group upper levels, a k no higher than this one, and a range that covers these keys.
func (a *accumulator) widen(g *group, k int, low, high int64) error {
	if g.upper == nil {
		if err := a.pool.share.Add(int(unsafe.Sizeof(upperLevels{}))); err != nil {
			return err
		}
		g.upper = new(upperLevels)
		g.upper.reset(a.typ.Sketch.Size)
	}
	u := g.upper
	u.k, u.min, u.max = min(u.k, k), min(u.min, low), max(u.max, high)
	return nil
}

func (u *upperLevels) reset(k int) {
	u.k, u.weight, u.min, u.max = k, 0, math.MaxInt64, math.MinInt64
	for level := range u.levels {
		u.levels[level] = u.levels[level][:0]
	}
}

var errTooMany = errors.New("a quantiles sketch cannot count more than 2^53 values")

// level returns where a group keeps the items of a level, and counts the weight of n more there.
func (a *accumulator) level(g *group, level, n int) (items *[]float64, err error) {
	if level == 0 {
		return &g.items, nil
	}
	u := g.upper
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
func (a *accumulator) addItems(g *group, level int, more []float64) error {
	for len(more) > 0 {
		n := min(len(more), a.full-len(g.at(level)))
		items, err := a.makeRoom(g, level, n)
		if err != nil {
			return err
		}
		more = more[copy(items, more):]
		if err := a.thinIfFull(g, level); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) at(level int) []float64 {
	switch {
	case level == 0:
		return g.items
	case g.upper != nil && level < len(g.upper.levels):
		return g.upper.levels[level]
	}
	return nil
}

// makeRoom lengthens a level by n items, for the caller to fill.
func (a *accumulator) makeRoom(g *group, level, n int) ([]float64, error) {
	items, err := a.level(g, level, n)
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
	from := other.(*accumulator).groups
	if err := a.extend(len(from)); err != nil {
		return err
	}
	for id := range from {
		g, src := &a.groups[id], &from[id]
		if u := src.upper; u != nil && u.weight > 0 {
			if err := a.absorbUpper(g, u); err != nil {
				return err
			}
			u.reset(a.typ.Sketch.Size)
		}
		if err := a.addItems(g, 0, src.items); err != nil {
			return err
		}
		src.items = src.items[:0]
	}
	return nil
}

func (a *accumulator) absorbUpper(g *group, u *upperLevels) error {
	if err := a.widen(g, u.k, u.min, u.max); err != nil {
		return err
	}
	for level, items := range u.levels {
		if err := a.addItems(g, level, items); err != nil {
			return err
		}
	}
	return nil
}

// Release implements aggregate.Accumulator.
func (a *accumulator) Release() {
	a.pool.share.Release()
	a.scratch.Release()
	*a = *newAccumulator(a.typ, aggregate.Resources{Budget: a.scratch.Budget, Workers: a.workers})
}
