package analysis

import (
	"encoding/json"
	"math"

	"github.com/ogham/ogham/sketchcol/theta"
)

const (
	// deviations gives bounds that hold about 95% of the time, as a sketch's usual ones do.
	deviations = 2
	// FewHashes is the sample below which a figure is marked. Its standard error there is 18%.
	FewHashes = 30
)

// Figure is a count, a share or a mean. A number that is not defined, such as a share of nobody, is
// NaN, and a bound that does not exist is infinite. JSON has null for both.
type Figure struct {
	// Value is the estimate. Lower and Upper hold the truth about 95% of the time.
	Value, Lower, Upper float64
	// Few says that it rests on so few hashes that only its bounds should be quoted.
	Few bool
}

var undefined = Figure{Value: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}

func exactly(value float64) Figure { return Figure{Value: value, Lower: value, Upper: value} }

// IsExact reports whether the bounds leave no doubt.
func (f Figure) IsExact() bool { return f.Lower == f.Upper }

// MarshalJSON writes value, lower, upper and, if it is true, few.
func (f Figure) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Value *float64 `json:"value"`
		Lower *float64 `json:"lower"`
		Upper *float64 `json:"upper"`
		Few   bool     `json:"few,omitzero"`
	}{finite(f.Value), finite(f.Lower), finite(f.Upper), f.Few})
}

func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// atLeast raises a count to another that it is known to include, which sampling alone may not respect.
func (f Figure) atLeast(included Figure) Figure {
	if !f.IsExact() {
		f.Value, f.Upper = max(f.Value, included.Value), max(f.Upper, included.Value)
	}
	return f
}

// kept returns the fraction of ids whose hashes are below a limit.
func kept(limit uint64) float64 { return float64(limit) / (1 << 63) }

// few discounts the rule by what was kept: 20 ids of which 99% were seen are well known.
func few(hashes int, limit uint64) bool { return float64(hashes) < FewHashes*(1-kept(limit)) }

// count returns the size of a set that has so many hashes below a limit.
func count(hashes int, limit uint64) Figure {
	value, lower, upper, _ := theta.Count(hashes, limit, deviations) // only other deviations fail
	return Figure{value, lower, upper, few(hashes, limit)}
}

// proportion is a part of a set, as seen among the hashes that are below a limit. Since both are
// counted in one sample, the part is never more than the whole.
type proportion struct {
	part, whole int
	limit       uint64
}

// share has Wilson's score interval, narrowed by the fraction of the set that was seen.
func (p proportion) share() Figure {
	value := float64(p.part) / float64(p.whole)
	switch {
	case p.limit == theta.NoLimit:
		return exactly(value)
	case p.whole == 0:
		return Figure{Value: value, Upper: 1, Few: true}
	}
	pull := deviations * deviations * (1 - kept(p.limit)) / float64(p.whole)
	centre, reach := (value+pull/2)/(1+pull), math.Sqrt(pull*value*(1-value)+pull*pull/4)/(1+pull)
	return Figure{value, min(max(centre-reach, 0), value), max(min(centre+reach, 1), value), few(p.part, p.limit)}
}

// shareOf is share for a set whose size is known, and may be known to be zero.
func (p proportion) shareOf(size Figure) Figure {
	if size.Upper == 0 {
		return undefined
	}
	return p.share()
}

// countOf returns the size of the part, given that of the whole, which may come from a larger sample.
// Scaling the whole is then closer than scaling the part's hashes, and cannot exceed the whole.
func (p proportion) countOf(size Figure) Figure {
	if p.limit == theta.NoLimit || size.Upper == 0 {
		return exactly(float64(p.part))
	}
	share := p.share()
	if p.part == 0 {
		return Figure{Upper: min(share.Upper*size.Upper, count(0, p.limit).Upper), Few: true}
	}
	// The two errors are independent, so they add as squares.
	value := share.Value * size.Value
	below := math.Hypot(size.Value*(share.Value-share.Lower), share.Value*(size.Value-size.Lower))
	above := math.Hypot(size.Value*(share.Upper-share.Value), share.Value*(size.Upper-size.Value))
	return Figure{value, min(max(value-below, float64(p.part)), value), min(value+above, size.Upper), share.Few}
}
