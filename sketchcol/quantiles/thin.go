package quantiles

import "math/bits"

// thinIfFull replaces a full level with a few of its items at a higher one.
func (a *accumulator) thinIfFull(g *group, level int) error {
	items := g.at(level)
	if len(items) < a.full {
		return nil
	}
	if err := a.holdScratch(max(0, 16*len(items)-a.sorter.bytes())); err != nil {
		return err
	}
	s := &a.sorter
	s.load(items)
	if err := a.widen(g, MaxK, s.low, s.high); err != nil {
		return err
	}
	u := g.upper
	dice := newDice(s.sum, u.weight, level)
	if level == 0 {
		g.items = items[:0]
	} else {
		u.levels[level], u.weight = items[:0], u.weight-uint64(len(items))<<level
	}
	// The survivors overwrite the level's own buffer, which nothing uses until they have moved up.
	rise := min(samplingLevel(a.typ.Sketch.Size, u.weight)-level, thinningLevels)
	if rise > 0 {
		items = sample(items, s.keys, rise, dice)
	} else {
		s.roughly()
		rise = thinningLevels
		items = items[:len(items)>>rise]
		for i, at := 0, int(dice.roll(rise)); i < len(items); i, at = i+1, at+1<<rise {
			items[i] = fromKey(s.keys[at])
		}
	}
	return a.addItems(g, level+rise, items)
}

// samplingLevel returns the highest level that items may reach by chance alone, unsorted, in a
// sketch of this weight. It leaves at least 2k² samples, whose rank error has a standard deviation
// below 0.36 / k: under a quarter of the sketch's bound.
func samplingLevel(k int, weight uint64) int {
	const leastSamples = 1 << 10 // sorting a tiny sketch's few items costs nothing
	return bits.Len64(weight/max(2*uint64(k)*uint64(k), leastSamples)) - 1
}

// sample writes to dst one key at random of each 2^rise.
func sample(dst []float64, keys []int64, rise int, dice dice) []float64 {
	dst = dst[:len(keys)>>rise]
	for i := range dst {
		dst[i] = fromKey(keys[i<<rise+int(dice.roll(rise))])
	}
	return dst
}

// dice is the SplitMix64 generator. It is seeded from the items at hand, so that the same input
// repeats exactly and yet different sketches do not all lean the same way.
type dice uint64

func newDice(sum, weight uint64, level int) dice {
	d := dice(sum)
	return dice(d.roll(64) + weight<<6 + uint64(level))
}

// roll returns n random bits.
func (d *dice) roll(n int) uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return (z ^ z>>31) >> (uint(64-n) % 64)
}
