package hashes

import (
	"math"

	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/gate"
)

const (
	// MaxTheta is the theta of a set that is not sampled.
	MaxTheta = math.MaxInt64
	// hashSpace is the number of 63-bit hashes: a theta over it is the fraction of ids that are kept.
	hashSpace = 1 << 63
	// thetaFlag marks the entry that is a row's theta.
	thetaFlag = 1 << 63
)

func rowGate(entries []uint64) byte {
	if len(entries) == 0 {
		return aggregate.Open
	}
	return gate.OfHash(entries[0])
}

// ceilingOf returns the least hash whose gate is above a limit, or MaxTheta if there is none.
func ceilingOf(limit byte) uint64 {
	if limit >= gate.TopHash {
		return MaxTheta
	}
	return gate.HashAbove(limit)
}

// limitFor returns the tightest limit that admits this fraction of all hashes.
func limitFor(fraction float64) byte {
	if fraction >= float64(ceilingOf(gate.TopHash-1))/hashSpace {
		return aggregate.Open
	}
	return gate.OfHash(uint64(fraction * hashSpace))
}
