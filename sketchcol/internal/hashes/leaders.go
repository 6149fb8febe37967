package hashes

import (
	"math"
	"slices"

	"github.com/ogham/ogham/internal/aggregate"
)

// cutMargin is in standard deviations of the nth group's sample. The nth largest of many noisy counts
// is already on the high side, and a miss costs a scan of everything.
const cutMargin = 3.5

// Cut implements aggregate.Ranker.
func (g guesser) Cut(pilot aggregate.Accumulator, guessed *aggregate.Limits, n int) *aggregate.Limits {
	a := pilot.(*accumulator)
	if n > len(a.ceilings) {
		return nil
	}
	var limits []byte
	for group, ceiling := range a.ceilings {
		// So few can give only Open, and most groups have no more.
		if count := int(a.pile.counts[group]); count > 3 {
			limits = append(limits, g.limitFrom(count, ceiling, cutMargin))
		}
	}
	if slices.Sort(limits); n > len(limits) || limits[n-1] == aggregate.Open {
		return nil
	}
	cut := &aggregate.Limits{ByGroup: make([]byte, len(guessed.ByGroup)), Others: limits[n-1]}
	for group, limit := range guessed.ByGroup {
		cut.ByGroup[group] = min(limit, cut.Others)
	}
	return cut
}

// Leaders implements aggregate.Ranker. A group that has at most size hashes below its limit either
// is exact, or keeps size hashes under a theta above the limit, or keeps fewer under a row's theta
// above the limit. Each way its estimate is at most size over the limit's fraction.
func (g guesser) Leaders(scanned aggregate.Accumulator, n int) ([]uint32, error) {
	a := scanned.(*accumulator)
	if err := a.dropUnfilled(); err != nil {
		return nil, err
	}
	if err := a.settle(a.resources.Workers); err != nil {
		return nil, err
	}
	estimate := func(count int, theta uint64) float64 { return float64(count) / (float64(theta) / hashSpace) }
	var leaders []uint32
	var estimates []float64
	bound := estimate(g.size, ceilingOf(a.resources.Limits.Others))
	for group := range uint32(max(len(a.ceilings), len(a.resources.Limits.ByGroup))) {
		if ceiling, first := a.ceiling(group), a.firstCeiling(group); ceiling < first {
			leaders, estimates = append(leaders, group), append(estimates, estimate(int(a.pile.counts[group]), max(ceiling, 1)))
		} else {
			bound = max(bound, estimate(g.size, first))
		}
	}
	if slices.Sort(estimates); n > len(leaders) || estimates[len(estimates)-n] <= math.Ceil(bound)+2 {
		return nil, nil
	}
	return leaders, nil
}

// dropUnfilled takes out of the log the groups that have too few entries to lower their ceilings,
// which spares sorting them.
func (a *accumulator) dropUnfilled() error {
	if err := a.reopen(); err != nil {
		return err
	}
	groups, parts := len(a.ceilings), a.log.partsFor(a.resources.Workers, len(a.ceilings))
	memory := countPool.Get(groups * parts)
	defer countPool.Put(memory)
	clear(*memory)
	a.log.eachChunk(parts, func(part int, c *chunk) { c.count((*memory)[part*groups:]) })
	keep := (*memory)[:groups]
	for group := range keep {
		count := 0
		for part := range parts {
			count += int((*memory)[part*groups+group])
		}
		if keep[group] = 0; count > a.sketchType.Size || a.ceilings[group] < a.firstCeiling(uint32(group)) {
			keep[group] = 1
		}
	}
	a.log.retain(parts, keep)
	return nil
}
