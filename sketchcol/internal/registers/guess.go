package registers

import (
	"math"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/kernel"
)

const (
	// failureOdds is the chance, at most, that some group's guess is too tight. A guess one step
	// looser would double the scan's work for certain, and a failure only triples it.
	failureOdds = 0.25
	// leastUsefulValue is the loosest guess worth making. It passes one coupon in 16, as a shortlist holds.
	leastUsefulValue = 5
	// A pilot sees about leastSample ids of the smallest group worth a guess, and at most about mostSample entries in all.
	leastSample = 256
	mostSample  = 1 << 15
	// Among more groups than mostSharing, the largest is taken to have that share of the entries still.
	mostSharing = 64
)

// guesser picks for each group a value f such that the coupons from f up will reach every register.
// Those below f can then change nothing.
type guesser struct{ lgK int }

// loadToFill returns how many coupons each of so many registers needs on average, for all to get one at the chosen odds.
func loadToFill(registers int) float64 { return math.Log(float64(registers) / failureOdds) }

// Pilot implements aggregate.Guesser.
func (g guesser) Pilot(entries int64, groups int) byte {
	// One coupon in 2^(f-1) has a value of f or more.
	useful := float64(int(1)<<g.lgK) * loadToFill(1<<g.lgK) * (1 << (leastUsefulValue - 1))
	if float64(entries) < 2*useful*float64(min(groups, mostSharing)) {
		return aggregate.Open
	}
	oneIn := max(useful/leastSample, float64(entries)/mostSample, 1<<(leastUsefulValue+1))
	return gateFor(byte(math.Ilogb(oneIn) + 1))
}

// isPilot reports whether the scan is one that Confirm never accepts. It leaves out dense rows, which
// the next scan must read whatever its limits. Its guesses can then only be looser.
func (a *accumulator) isPilot() bool {
	return a.resources.Limits != nil && leastValueUnder(a.resources.Limits.Others) > 1
}

// Guess implements aggregate.Guesser.
func (guesser) Guess(pilot aggregate.Accumulator) (*aggregate.Limits, error) {
	a := pilot.(*accumulator)
	limits := &aggregate.Limits{ByGroup: make([]byte, len(a.queues)), Others: aggregate.Open}
	for id := range uint32(len(a.queues)) {
		if err := a.settle(id); err != nil {
			return nil, err
		}
		registers, load := a.sampledLoad(id, leastValueUnder(a.resources.Limits.Of(id)))
		limits.ByGroup[id] = aggregate.Open
		if spare := load / loadToFill(registers*len(a.queues)); spare >= 1 {
			limits.ByGroup[id] = limitFor(byte(min(math.Ilogb(spare)+1, MaxValue)))
		}
	}
	return limits, nil
}

// limitFor returns the limit that passes values from least up, or Open if it would skip too little.
func limitFor(least byte) byte {
	if least < leastUsefulValue {
		return aggregate.Open
	}
	return gateFor(least)
}

// sampledLoad returns a settled group's number of registers, and a low estimate of its distinct ids
// for each. The group has seen every coupon from the value least up.
func (a *accumulator) sampledLoad(id uint32, least byte) (registers int, load float64) {
	atLeast := func(seen int) float64 { return max(0, float64(seen)-2*math.Sqrt(float64(seen))) }
	if a.denseAt[id] == 0 {
		seen := 0
		for _, coupon := range a.queues[id] {
			if value, _ := Split(coupon); value >= least {
				seen++
			}
		}
		return 1 << a.lgK(), math.Ldexp(atLeast(seen), int(least)-1-a.lgK())
	}
	d := a.denseOf(id)
	registers = len(d.registers)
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
	again := &aggregate.Limits{ByGroup: make([]byte, max(len(a.queues), len(used.ByGroup))), Others: aggregate.Open}
	// Under a limit for other groups, one may have had all its rows skipped and never been seen.
	sure := leastValueUnder(used.Others) == 1
	for id := range uint32(len(again.ByGroup)) {
		least := leastValueUnder(used.Of(id))
		next, err := a.nextGuess(id, least)
		if err != nil {
			return nil, err
		}
		if again.ByGroup[id] = used.Of(id); next != least {
			sure, again.ByGroup[id] = false, limitFor(next)
		}
	}
	if sure {
		return nil, nil
	}
	return again, nil
}

// nextGuess returns least if a group's state is proof against any coupons below that value, and
// otherwise a lower value to try.
func (a *accumulator) nextGuess(id uint32, least byte) (byte, error) {
	if least == 1 || int(id) >= len(a.queues) {
		return 1, nil
	}
	if err := a.settle(id); err != nil || a.denseAt[id] == 0 || a.denseOf(id).hip != 0 {
		return 1, err
	}
	registers := a.denseOf(id).registers
	if kernel.LeastByte(registers) >= least-1 {
		return least, nil
	}
	// A step down squares the share of registers that fall short.
	counts, short := Histogram(registers), 0
	for _, count := range counts[:least-1] {
		short += count
	}
	if float64(short)*float64(short) < failureOdds*float64(len(registers)) {
		return least - 1, nil
	}
	return 1, nil
}
