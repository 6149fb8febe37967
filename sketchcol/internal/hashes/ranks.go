package hashes

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/gate"
)

// rankBounds turns ceilings into bounds on the ranks of one dictionary. It rounds them up to gates,
// so that however many groups there are, it searches the dictionary a few times at most.
type rankBounds struct {
	ranked column.Ranked
	// thetas says that some row is a sample.
	thetas bool
	// byGate has one more than the number of hashes that each gate admits, or 0 until that is needed.
	byGate *[256]uint32
}

func (r *rankBounds) use(ranked column.Ranked) error {
	if ranked == r.ranked {
		return nil
	}
	hashes, err := ranked.Rank(thetaFlag)
	if err != nil {
		return err
	}
	if r.byGate == nil {
		r.byGate = new([256]uint32)
	}
	r.ranked, r.thetas = ranked, int(hashes) < ranked.Distinct()
	clear(r.byGate[:])
	return nil
}

// fill gives each group a bound that admits every hash below its ceiling, and returns the highest.
func (r *rankBounds) fill(bounds []uint32, ceilings []uint64, groups []uint32) (highest uint32, err error) {
	bounds, byGate := bounds[:len(groups)], r.byGate
	for row, group := range groups {
		gate := gate.OfHash(ceilings[group] - 1)
		if byGate[gate] == 0 {
			rank, err := r.ranked.Rank(ceilingOf(gate))
			if err != nil {
				return 0, err
			}
			byGate[gate] = rank + 1
		}
		bounds[row] = byGate[gate] - 1
		highest = max(highest, bounds[row])
	}
	return highest, nil
}
