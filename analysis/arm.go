package analysis

import (
	"math"

	"github.com/ogham/ogham/internal/student"
)

// significance is what the confidence intervals of an experiment leave out.
const significance = 0.05

// arm is the samples of one arm, and what measure found in them.
type arm struct {
	// valued has the users who have a value. Unless the rest count as zero, users is the same.
	valued, users sample
	// values has one for each valued hash.
	values []float64
	// paired says that the two samples differ, and that an id has the same hash in both.
	paired bool

	mean student.Mean
	// matched and strays count the valued hashes, below both limits, that are among the users and that are not.
	matched, strays int
	// used are the values behind the mean, but for the zeros of those who have none.
	used []float64
}

// measure finds the mean over the users.
//
// The hashes below both limits are a random sample of the users, each with their whole sum. So the
// usual mean and variance apply, with the count of those hashes and not the estimate of all users.
func (a *arm) measure(marked members) {
	limit := min(a.valued.limit, a.users.limit)
	marked.mark(a.users, 1)
	var sampled []float64
	for i, id := range a.valued.ids[:a.valued.below(limit)] {
		if marked[id] == 1 {
			sampled = append(sampled, a.values[i])
		}
	}
	marked.mark(a.users, 0)
	a.matched, a.strays = len(sampled), a.valued.below(limit)-len(sampled)
	n := float64(a.users.below(limit))
	mean, squares := moments(sampled, n)
	a.mean, a.used = student.Mean{Value: mean, Variance: squares / (n - 1) / n, Count: n}, sampled
	if a.valued.limit <= a.users.limit || a.strays > 0 {
		return
	}
	// When 1% of a million users buy, the tuple has every buyer, but the users' sample has only 164 of them.
	// Dividing is then more precise. The two variances cross where the values' deviation equals their mean.
	if ratio, spread := a.divide(1 / kept(a.valued.limit)); spread > ratio.Value*ratio.Value {
		a.mean, a.used = ratio, a.values
	}
}

// measureUnpaired is measure for two samples whose hashes have nothing to do with each other.
func (a *arm) measureUnpaired() {
	a.mean, _ = a.divide(1)
	a.used, a.paired = a.values, false
}

// divide returns the estimated total over the estimated users, and the variance of a user's value.
//
// With N users, of whom the samples keep the fractions v and u, the ratio's variance is
// (E[y²]/v − 2·mean²·together + mean²/u) / N, to first order. Together is how much likelier than
// by chance a user is to be in both samples: 1/v when one holds the other, and 1 when they are independent.
func (a *arm) divide(together float64) (ratio student.Mean, spread float64) {
	v, u := kept(a.valued.limit), kept(a.users.limit)
	users := float64(len(a.users.hashes)) / u
	mean, squares := moments(a.values, users*v)
	spread = max(squares, 0) / (users*v - 1)
	return student.Mean{Value: mean, Variance: (spread/v + mean*mean*(1/v-2*together+1/u)) / users, Count: users * min(u, v)}, spread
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

func (a *arm) few() bool {
	nonzero := 0
	for _, value := range a.used {
		if value != 0 {
			nonzero++
		}
	}
	return nonzero < FewHashes
}

// hasOutliers weighs each value by its squared distance from the mean, and asks whether the weights
// are as uneven as if a handful of values had them all.
func (a *arm) hasOutliers() bool {
	const handful = 8
	var weights, squares float64
	for _, value := range a.used {
		weight := (value - a.mean.Value) * (value - a.mean.Value)
		weights, squares = weights+weight, squares+weight*weight
	}
	return !a.few() && weights*weights/squares < handful
}

func (a *arm) describe(name string) Arm {
	reach := student.Critical(significance, a.mean.Count-1) * math.Sqrt(a.mean.Variance)
	mean := Figure{a.mean.Value, a.mean.Value - reach, a.mean.Value + reach, a.few()}
	described := Arm{Name: name, Users: a.users.size(), Mean: mean, Outliers: a.hasOutliers()}
	if a.paired {
		described.Unexposed = new(proportion{a.strays, a.matched + a.strays, min(a.valued.limit, a.users.limit)}.countOf(a.valued.size()))
	}
	return described
}

// versus compares the arm with the control, whose users have so many hashes in common with its own.
func (a *arm) versus(control *arm, shared int) *Comparison {
	p, freedom := student.Welch(a.mean, control.mean)
	t, gap := student.Critical(significance, freedom), a.mean.Value-control.mean.Value
	reach, few := t*math.Sqrt(a.mean.Variance+control.mean.Variance), a.few() || control.few()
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
