package registers

import (
	"math"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

const (
	// failureOdds is the chance that a group's guess is too tight, and costs another scan.
	failureOdds = 1e-4
	// leastUsefulValue is the loosest guess worth making. It passes an eighth of the coupons, and
	// picking out more rows than that is slower than running over them all.
	leastUsefulValue = 4
	// A pilot sees about leastSample ids of the smallest group worth a guess, and at most about mostSample entries in all.
	leastSample = 256
	mostSample  = 1 << 15
	// groupedMargin is how many more entries a scan needs when groups share them.
	groupedMargin = 8
)

// guesser picks for each group a value f such that every register will reach f-1, since coupons
// below f can then change nothing.
type guesser struct{ lgK int }

// loadToFill returns how many coupons each register needs on average, for all to get one at the chosen odds.
func loadToFill(registers int) float64 { return math.Log(float64(registers) / failureOdds) }

// Pilot implements aggregate.Guesser.
func (g guesser) Pilot(entries int64, grouped bool) byte {
	// One coupon in 2^(f-2) has a value of f-1 or more.
	useful := float64(int(1)<<g.lgK) * loadToFill(1<<g.lgK) * (1 << (leastUsefulValue - 2))
	needed := 2 * useful
	if grouped {
		needed *= groupedMargin
	}
	if float64(entries) < needed {
		return aggregate.Open
	}
	oneIn := max(useful/leastSample, float64(entries)/mostSample, 1<<(leastUsefulValue+1))
	return gateFor(byte(math.Ilogb(oneIn) + 1))
}

// Guess implements aggregate.Guesser.
func (guesser) Guess(pilot aggregate.Accumulator) (*aggregate.Limits, error) {
	a := pilot.(*accumulator)
	limits := &aggregate.Limits{ByGroup: make([]byte, len(a.groups)), Others: aggregate.Open}
	for id := range a.groups {
		g := &a.groups[id]
		if err := a.settle(g); err != nil {
			return nil, err
		}
		registers, load := a.sampledLoad(g, leastValueUnder(a.resources.Limits.Of(uint32(id))))
		limits.ByGroup[id] = aggregate.Open
		if spare := load / loadToFill(registers); spare >= 1<<(leastUsefulValue-2) {
			limits.ByGroup[id] = gateFor(byte(min(math.Ilogb(spare)+2, MaxValue)))
		}
	}
	return limits, nil
}

// sampledLoad returns a settled group's number of registers, and a low estimate of its distinct ids
// for each. The group has seen every coupon from the value least up.
func (a *accumulator) sampledLoad(g *group, least byte) (registers int, load float64) {
	atLeast := func(seen int) float64 { return max(0, float64(seen)-2*math.Sqrt(float64(seen))) }
	if g.dense == 0 {
		seen := 0
		for _, coupon := range g.queue {
			if value, _ := Split(coupon); value >= least {
				seen++
			}
		}
		return 1 << a.lgK(), math.Ldexp(atLeast(seen), int(least)-1-a.lgK())
	}
	d := a.denseOf(g)
	registers = len(d.registers)
	if d.hip != 0 {
		return registers, 0 // only a full scan can tell whether it is the only input
	}
	// Count the registers that reach a value, as linear counting does, at one where they are not crowded.
	counts, reached, value := Histogram(d.registers), 0, MaxValue+1
	for value > int(least) && reached+counts[value-1] <= registers*7/8 {
		value--
		reached += counts[value]
	}
	return registers, math.Ldexp(-math.Log1p(-atLeast(reached)/float64(registers)), value-1)
}

// Confirm implements aggregate.Guesser.
func (guesser) Confirm(scanned aggregate.Accumulator) (*aggregate.Limits, error) {
	a := scanned.(*accumulator)
	used := a.resources.Limits
	if used == nil {
		return nil, nil
	}
	again := &aggregate.Limits{ByGroup: make([]byte, max(len(a.groups), len(used.ByGroup))), Others: aggregate.Open}
	// Under a limit for other groups, one may have had all its rows skipped and never been seen.
	sure := leastValueUnder(used.Others) == 1
	for id := range again.ByGroup {
		limit := used.Of(uint32(id))
		complete, err := a.missedNothing(id, leastValueUnder(limit))
		if err != nil {
			return nil, err
		}
		if !complete {
			sure, limit = false, aggregate.Open
		}
		again.ByGroup[id] = limit
	}
	if sure {
		return nil, nil
	}
	return again, nil
}

// missedNothing reports whether a group's state is proof against any coupons below the value least.
func (a *accumulator) missedNothing(id int, least byte) (bool, error) {
	if least == 1 || id >= len(a.groups) {
		return least == 1, nil
	}
	g := &a.groups[id]
	if err := a.settle(g); err != nil || g.dense == 0 {
		return false, err
	}
	d := a.denseOf(g)
	return d.hip == 0 && kernel.LeastByte(d.registers) >= least-1, nil
}
