package analysis

import (
	"math"

	"github.com/ogham/ogham/internal/student"
)

// significance is what the confidence intervals of an experiment leave out.
const significance = 0.05

// arm is the samples of one arm, and what measure found in them.
type arm struct {
	// valued has the users who have a value. Unless the arm is zeroFilled, users is the same.
	valued, users sample
	zeroFilled    bool

	mean student.Mean
	// matched and strays count the valued hashes, below both limits, that are among the users and that are not.
	matched, strays int
	// nonzero counts the values behind the mean that are not zero.
	nonzero int
}

// measure finds the mean over the users, given a value for each valued hash.
//
// The hashes below both limits are a random sample of the users, each with their whole sum. So the
// usual mean and variance apply, with the count of those hashes and not the estimate of all users.
func (a *arm) measure(values []float64, marked members) {
	limit := min(a.valued.limit, a.users.limit)
	marked.mark(a.users, 1)
	var sampled []float64
	for i, id := range a.valued.ids[:a.valued.below(limit)] {
		if marked[id] == 1 {
			sampled = append(sampled, values[i])
		}
	}
	marked.mark(a.users, 0)
	a.matched, a.strays = len(sampled), a.valued.below(limit)-len(sampled)
	n := float64(a.users.below(limit))
	mean, squares := moments(sampled, n)
	a.mean, a.nonzero = student.Mean{Value: mean, Variance: squares / (n - 1) / n, Count: n}, countNonzero(sampled)
	if a.valued.limit > a.users.limit && a.strays == 0 {
		a.useEveryValue(values)
	}
}

// useEveryValue divides the estimated total by the estimated users, where that is more precise. When
// 1% of a million users buy, the tuple has every buyer, but the users' sample has only 164 of them.
//
// With N users, of whom the two sketches keep the nested fractions v and u, the ratio's variance is
// (E[y²]/v − 2·mean²/v + mean²/u) / N, to first order. It is the lesser of the two when E[y²] > 2·mean².
func (a *arm) useEveryValue(values []float64) {
	v, u := kept(a.valued.limit), kept(a.users.limit)
	users := a.mean.Count / u
	mean, squares := moments(values, users*v)
	if variance := squares / (users * v); variance > mean*mean {
		a.mean.Value, a.mean.Variance = mean, ((variance-mean*mean)/v+mean*mean/u)/users
		a.nonzero = countNonzero(values)
	}
}

// moments returns the mean of n values, of which those not given are zero, and their squared distances from it.
func moments(values []float64, n float64) (mean, squares float64) {
	for _, value := range values {
		mean += value
	}
	mean /= n
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return mean, squares + (n-float64(len(values)))*mean*mean
}

func countNonzero(values []float64) (n int) {
	for _, value := range values {
		if value != 0 {
			n++
		}
	}
	return n
}

func (a *arm) describe(name string) Arm {
	reach := student.Critical(significance, a.mean.Count-1) * math.Sqrt(a.mean.Variance)
	described := Arm{Name: name, Users: a.users.size(), Mean: Figure{a.mean.Value, a.mean.Value - reach, a.mean.Value + reach, a.nonzero < FewHashes}}
	if a.zeroFilled {
		described.Unexposed = new(proportion{a.strays, a.matched + a.strays, min(a.valued.limit, a.users.limit)}.countOf(a.valued.size()))
	}
	return described
}

// versus compares the arm with the control, whose users have so many hashes in common with its own.
func (a *arm) versus(control *arm, shared int) *Comparison {
	p, freedom := student.Welch(a.mean, control.mean)
	t, gap := student.Critical(significance, freedom), a.mean.Value-control.mean.Value
	reach, few := t*math.Sqrt(a.mean.Variance+control.mean.Variance), min(a.nonzero, control.nonzero) < FewHashes
	lower, upper := liftBounds(a.mean, control.mean, t)
	lift := Figure{gap / math.Abs(control.mean.Value), lower, upper, few}
	if control.mean.Value == 0 {
		lift.Value = math.NaN()
	}
	return &Comparison{Figure{gap, gap - reach, gap + reach, few}, lift, finite(p), intersection(a.users, control.users, shared)}
}

// liftBounds is Fieller's interval: the ratios r for which a − r·control is within t standard errors
// of zero. So it leaves out a lift of zero exactly when Welch's test rejects.
func liftBounds(a, control student.Mean, t float64) (lower, upper float64) {
	ratio, scale := a.Value/control.Value, t*t/(control.Value*control.Value)
	doubt := control.Variance * scale
	if doubt >= 1 {
		return math.Inf(-1), math.Inf(1)
	}
	reach := math.Sqrt(doubt*ratio*ratio + (1-doubt)*a.Variance*scale)
	lower, upper = (ratio-reach)/(1-doubt)-1, (ratio+reach)/(1-doubt)-1
	if control.Value < 0 { // a rise is still a positive lift
		return -upper, -lower
	}
	return lower, upper
}
