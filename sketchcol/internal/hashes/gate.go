package hashes

import (
	"math"
	"math/bits"

	"github.com/ogham/ogham/internal/aggregate"
)

const (
	// MaxTheta is the theta of a set that is not sampled.
	MaxTheta = math.MaxInt64
	// hashSpace is the number of 63-bit hashes: a theta over it is the fraction of ids that are kept.
	hashSpace = 1 << 63
	// thetaFlag marks the entry that is a row's theta.
	thetaFlag = 1 << 63

	topGate = 254
	// gateBias brings 8 × (a hash's length in bits) + (its next 3 bits) down to topGate at most.
	gateBias = 8*63 + 7 - topGate
)

// gateOf returns the gate of a hash or a theta.
func gateOf(entry uint64) byte {
	entry &^= thetaFlag
	length := bits.Len64(entry)
	step := int(entry<<(64-length)>>60) & 7
	return byte(max(8*length+step-gateBias, 0))
}

func rowGate(entries []uint64) byte {
	if len(entries) == 0 {
		return aggregate.Open
	}
	return gateOf(entries[0])
}

// ceilingOf returns the least hash whose gate is above a limit, or MaxTheta if there is none.
func ceilingOf(limit byte) uint64 {
	if limit >= topGate {
		return MaxTheta
	}
	code := uint(limit) + 1 + gateBias
	return uint64(8+code%8) << (code/8 - 4)
}

// limitFor returns the tightest limit that admits this fraction of all hashes.
func limitFor(fraction float64) byte {
	if fraction >= float64(ceilingOf(topGate-1))/hashSpace {
		return aggregate.Open
	}
	return gateOf(uint64(fraction * hashSpace))
}
