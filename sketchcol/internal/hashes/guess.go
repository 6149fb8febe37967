package hashes

import (
	"math"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/gate"
)

const (
	// pilotEntries is the sample that the pilot of a single union aims for.
	pilotEntries = 4096
	// pilotPerGroup is its sample of a group that is just full.
	pilotPerGroup = 64
	// widestPilot is the largest share of the entries that a pilot is worth.
	widestPilot = 1.0 / 8
	// scansPerMiss is about how many scans there are for each that must run again.
	scansPerMiss = 500
)

// guesser implements aggregate.Guesser for unions of one size.
type guesser struct {
	size int
}

func (g guesser) Pilot(entries int64, groups int) byte {
	if entries < 4*int64(g.size) {
		return aggregate.Open
	}
	fraction := pilotEntries / float64(entries)
	if groups > 1 {
		fraction = pilotPerGroup / float64(g.size)
	}
	if fraction > widestPilot {
		return aggregate.Open
	}
	return limitFor(fraction)
}

func (g guesser) Guess(pilot aggregate.Accumulator) (*aggregate.Limits, error) {
	a := pilot.(*accumulator)
	if err := a.settle(a.resources.Workers); err != nil {
		return nil, err
	}
	limits := &aggregate.Limits{ByGroup: make([]byte, len(a.ceilings)), Others: aggregate.Open}
	seen := 0
	for _, count := range a.pile.counts {
		seen += int(min(count, 1))
	}
	// The margin, in standard deviations, that any of the groups passes only that rarely.
	margin := math.Sqrt2 * math.Erfcinv(2.0/scansPerMiss/float64(max(seen, 1)))
	for group := range uint32(len(a.ceilings)) {
		if limit, proven := a.provenLimit(group); proven {
			limits.ByGroup[group] = limit
		} else {
			limits.ByGroup[group] = g.limitFrom(int(a.pile.counts[group]), a.ceilings[group], margin)
		}
	}
	return limits, nil
}

// limitFrom returns a limit that should hold size+1 distinct hashes, given that there are count
// below a ceiling.
func (g guesser) limitFrom(count int, ceiling uint64, margin float64) byte {
	if count == 0 {
		return aggregate.Open
	}
	// Both counts are Poisson, and the square root of such a count has a deviation of 1/2.
	seen, needed := float64(count), float64(g.size+1)
	trust := 1 - margin/2*math.Sqrt(1/seen+1/needed)
	if trust <= 0 {
		return aggregate.Open
	}
	return limitFor(float64(ceiling) / hashSpace * needed / (seen * trust * trust))
}

func (g guesser) Confirm(scanned aggregate.Accumulator) (*aggregate.Limits, error) {
	a := scanned.(*accumulator)
	used := a.resources.Limits
	if used == nil {
		return nil, nil
	}
	if err := a.settle(a.resources.Workers); err != nil {
		return nil, err
	}
	// A group whose rows were all skipped is in doubt too, though the accumulator never heard of it.
	doubt := ceilingOf(used.Others) < MaxTheta
	again := &aggregate.Limits{ByGroup: make([]byte, max(len(a.ceilings), len(used.ByGroup))), Others: aggregate.Open}
	for group := range again.ByGroup {
		limit, proven := a.provenLimit(uint32(group))
		// Limits only widen, so that the scans end even if a damaged row's gate disagrees with its entries.
		again.ByGroup[group], doubt = max(limit, used.Of(uint32(group))), doubt || !proven
	}
	if !doubt {
		return nil, nil
	}
	return again, nil
}

// provenLimit reports whether a settled group is as the full merge would leave it. If so it returns
// the tightest limit that proves that again, and otherwise Open.
func (a *accumulator) provenLimit(group uint32) (limit byte, proven bool) {
	ceiling := a.ceiling(group)
	if ceiling < a.firstCeiling(group) {
		return gate.OfHash(ceiling), true
	}
	return aggregate.Open, ceiling == MaxTheta
}
