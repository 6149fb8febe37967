package quantiles

import (
	"math"
	"math/bits"
	"sync"

	"github.com/ogham/ogham/internal/kernel"
)

// Thinning sorts a level's items in sets, and keeps evenly spaced ones of each set, from a random
// start. The larger the sets, the smaller the error and the slower the sort. So a light sketch sorts
// the whole level, and a heavy one, in which these items count for little, sorts sets as small as 8.
const (
	lgSmallestSet = thinningLevels
	lgLargestSet  = 6
)

var networks = sync.OnceValue(func() []*kernel.Network {
	return []*kernel.Network{3: kernel.NewNetwork(8), 4: kernel.NewNetwork(16), 5: kernel.NewNetwork(32), 6: kernel.NewNetwork(64)}
})

// thinning keeps one item in 2^rise, from sets of 2^lgSet. The zero value sorts all the items as one set.
type thinning struct{ lgSet, rise int }

// plan returns the quickest way to thin n items of a level, in a sketch of this weight.
//
// Thinning all of a sketch gives its ranks a variance of at most 2^level × 4^rise / (4 × set × weight).
// The plan keeps that under 1/8k², a standard deviation of a fifth of the sketch's bound. The upper
// levels get a quarter as much: they are many, their errors add up, and their items are few.
func plan(k int, weight uint64, level, n int) thinning {
	const leastSamples = 1 << 10 // sorting a tiny sketch's few items costs nothing
	lgSamples := bits.Len64(max(2*uint64(k)*uint64(k), leastSamples)) - 1
	if level > 0 {
		lgSamples += 2
	}
	for rise := thinningLevels; rise > 0; rise-- {
		lgSet := max(lgSamples+level+2*rise-(bits.Len64(weight)-1), lgSmallestSet)
		if lgSet <= lgLargestSet && n%(kernel.NetworkColumns<<lgSet) == 0 {
			return thinning{lgSet, rise}
		}
	}
	return thinning{}
}

// thinIfFull replaces a full level with a few of its items at a higher one.
func (a *accumulator) thinIfFull(id uint32, level int) error {
	items := a.at(id, level)
	if len(items) < a.full(level) {
		return nil
	}
	if level == 0 {
		a.items[id] = items[:0]
		if done, err := a.tallyItems(id, items); done || err != nil {
			return err
		}
	} else {
		u := a.uppers[id]
		u.levels[level], u.weight = items[:0], u.weight-uint64(len(items))<<level
	}
	// The survivors overwrite the level's own buffer, which nothing uses until they have moved up.
	return a.thin(id, level, items, plan(a.typ.Sketch.Size, a.upperWeight(id)+uint64(len(items))<<level, level, len(items)))
}

// absorbItems is addItems for items that may be overwritten. Where that is quick it thins most of
// them where they lie, and saves copying them.
func (a *accumulator) absorbItems(id uint32, level int, items []float64) error {
	k := a.typ.Sketch.Size
	if n := len(items) &^ (2*k - 1); level == 0 {
		if done, err := a.tallyItems(id, items[:n]); err != nil {
			return err
		} else if done {
			items = items[n:]
		}
	}
	n := len(items) &^ (k<<thinningLevels - 1)
	if how := plan(k, a.upperWeight(id)+uint64(len(a.items[id]))+uint64(n)<<level, level, n); n > 0 && how.rise == thinningLevels {
		if err := a.thin(id, level, items[:n], how); err != nil {
			return err
		}
		items = items[n:]
	}
	return a.addItems(id, level, items)
}

// thin adds the survivors of some items of a level to a group. It overwrites the items.
func (a *accumulator) thin(id uint32, level int, items []float64, how thinning) error {
	var low, high int64
	if how.rise > 0 {
		low, high = thinSets(items, how, newDice(0, a.upperWeight(id), level))
	} else {
		if err := a.holdScratch(max(0, 16*len(items)-a.sorter.bytes())); err != nil {
			return err
		}
		s := &a.sorter
		s.load(items)
		s.roughly()
		low, high, how.rise = s.low, s.high, thinningLevels
		dice := newDice(s.sum, a.upperWeight(id), level)
		for i, at := 0, int(dice.roll(how.rise)); at < len(items); i, at = i+1, at+1<<how.rise {
			items[i] = fromKey(s.keys[at])
		}
	}
	if err := a.widen(id, MaxK, low, high); err != nil {
		return err
	}
	return a.addItems(id, level+how.rise, items[:len(items)>>how.rise])
}

// thinSets moves the survivors to the front of items, and returns the least and greatest keys of all.
func thinSets(items []float64, how thinning, dice dice) (low, high int64) {
	const columns = kernel.NetworkColumns
	low, high = math.MaxInt64, math.MinInt64
	network := networks()[how.lgSet]
	size, step, kept := columns<<how.lgSet, columns<<how.rise, 0
	for from := 0; from < len(items); from += size {
		table := items[from : from+size]
		network.SortColumns(table)
		for column, middle := range table[size/2:][:columns] {
			dice.stir(middle)
			low, high = min(low, toKey(table[column])), max(high, toKey(table[size-columns+column]))
		}
		if fromKey(low) == 0 || fromKey(high) == 0 {
			low, high = coverZeros(table, low, high)
		}
		// Neighbouring columns take every start once, so that what one gains another loses.
		var starts [columns]int
		for column, rolled := 0, dice.roll(64); column < columns; column++ {
			starts[column] = (column^int(rolled>>(column>>how.rise*thinningLevels)))&(1<<how.rise-1)*columns + column
		}
		// Each survivor lands in a row that has been read, and in its own column.
		for ; len(table) > 0; table, kept = table[step:], kept+columns {
			survivors := (*[columns]float64)(items[kept:])
			for column, start := range &starts {
				survivors[column] = table[start]
			}
		}
	}
	return low, high
}

// coverZeros widens a range that ends at a zero, whose sign a network leaves to chance.
func coverZeros(items []float64, low, high int64) (int64, int64) {
	some, all := uint64(0), ^uint64(0)
	for _, item := range items {
		some, all = some|math.Float64bits(item), all&math.Float64bits(item)
	}
	if low == toKey(0) && int64(some) < 0 {
		low--
	}
	if high == toKey(0)-1 && int64(all) >= 0 {
		high++
	}
	return low, high
}

// dice is the SplitMix64 generator. It is seeded from the items at hand, so that the same input
// repeats exactly and yet different sketches do not all lean the same way.
type dice uint64

func newDice(sum, weight uint64, level int) dice {
	d := dice(sum)
	return dice(d.roll(64) + weight<<6 + uint64(level))
}

// stir makes the rolls to come depend on an item.
func (d *dice) stir(item float64) {
	*d = dice(bits.RotateLeft64(uint64(*d), 7) + math.Float64bits(item))
}

// roll returns n random bits.
func (d *dice) roll(n int) uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return (z ^ z>>31) >> (uint(64-n) % 64)
}
