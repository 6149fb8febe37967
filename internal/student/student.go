// Package student compares means with Student's t distribution.
package student

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Mean is the mean of Count observations. Variance is that of the mean itself: its standard error, squared.
type Mean struct{ Value, Variance, Count float64 }

// Welch returns the two-sided p-value of Welch's test that two independent means are the same, and
// its degrees of freedom. Both are NaN when neither side varies.
func Welch(a, b Mean) (p, freedom float64) {
	spread := a.Variance + b.Variance
	t := (a.Value - b.Value) / math.Sqrt(spread)
	// The Welch-Satterthwaite degrees of freedom, from shares of the spread, whose squares cannot overflow.
	shareA, shareB := a.Variance/spread, b.Variance/spread
	freedom = 1 / (float64(shareA*shareA)/(a.Count-1) + float64(shareB*shareB)/(b.Count-1))
	x := freedom / (freedom + float64(t*t)) // the conversions stop fused multiply-adds
	if math.IsNaN(x) {
		return math.NaN(), math.NaN()
	}
	return mathext.RegIncBeta(freedom/2, 0.5, x), freedom
}

// Critical returns the t whose two-sided p-value is p, or NaN without degrees of freedom.
func Critical(p, freedom float64) float64 {
	if !(freedom > 0) {
		return math.NaN()
	}
	x := mathext.InvRegIncBeta(freedom/2, 0.5, p)
	return math.Sqrt(freedom * (1 - x) / x)
}
