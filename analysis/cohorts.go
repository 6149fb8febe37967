package analysis

import (
	"slices"

	"github.com/ogham/ogham/sketchcol/theta"
)

// arrivals follows numbered samples in order of time, and finds the ids that each is the first to have.
//
// An id is known to be new only if its hash is below the limit of every earlier sample. That is why
// history is read period by period: as one sketch its limit would be far lower, and so would the
// number of hashes behind each cohort.
type arrivals struct {
	// cohortOf has, for each id, the label of the cohort that it joined, or 0 before it has.
	cohortOf []uint16
	limit    uint64
	scratch  []uint64
}

func newArrivals(distinct int) *arrivals {
	return &arrivals{cohortOf: make([]uint16, distinct), limit: theta.NoLimit}
}

// cohort is the ids that were first seen in one period.
type cohort struct {
	sample
	// arrived compares it with all the ids of its period.
	arrived proportion
}

// add labels the ids that the next sample is the first to have. The label is not 0. The cohort's
// hashes live until the next call.
func (a *arrivals) add(s sample, label uint16) cohort {
	a.limit = min(a.limit, s.limit)
	known := s.below(a.limit)
	a.scratch = slices.Grow(a.scratch[:0], known)
	fresh, cohortOf, n := a.scratch[:known], a.cohortOf, 0
	for i, id := range s.ids[:known] {
		isNew := uint16((uint32(cohortOf[id]) - 1) >> 31) // without a branch, which would be a coin toss
		cohortOf[id] |= label & -isNew
		fresh[n] = s.hashes[i]
		n += int(isNew)
	}
	return cohort{sample{hashes: fresh[:n], limit: a.limit}, proportion{n, known, a.limit}}
}
