package analysis_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/ogham/ogham/analysis"
)

// This file answers each question from raw events, with maps and package time.

type idSet map[string]bool

func idsOf(events []event, keep func(event) bool) idSet {
	ids := idSet{}
	for _, e := range events {
		if e.id != "" && keep(e) {
			ids[e.id] = true
		}
	}
	return ids
}

func (s idSet) size() float64 { return float64(len(s)) }

func (s idSet) shared(other idSet) (n float64) {
	for id := range s {
		if other[id] {
			n++
		}
	}
	return n
}

func all(event) bool { return true }

func checkMatrix(m *analysis.Matrix, sets []idSet, check judge) {
	for a := range sets {
		for b := range sets {
			both, pair := sets[a].shared(sets[b]), m.Cells[a][b]
			check("shared", pair.Shared, both)
			check("share", pair.Share, both/sets[a].size())
			check("jaccard", pair.Jaccard, both/(sets[a].size()+sets[b].size()-both))
		}
	}
}

// calendar has n periods, each so many months and days long, and reports on the time from start to end.
type calendar struct {
	first           time.Time
	n, months, days int
	start, end      time.Time
}

func (c calendar) edge(i int) time.Time { return c.first.AddDate(0, i*c.months, i*c.days) }

// between returns the ids from one time up to another, or to the end. The events are in order of time.
func (c calendar) between(events []event, from, to time.Time, keep func(event) bool) idSet {
	find := func(at time.Time) int {
		if !c.end.IsZero() && at.After(c.end) {
			at = c.end
		}
		i, _ := slices.BinarySearchFunc(events, at, func(e event, at time.Time) int { return e.at.Compare(at) })
		return i
	}
	return idsOf(events[find(from):find(to)], keep)
}

func (c calendar) startOf(i int) time.Time {
	if c.start.After(c.edge(i)) {
		return c.start
	}
	return c.edge(i)
}

func (c calendar) cohorts(events []event, entry func(event) bool) (cohorts []idSet) {
	seen := c.between(events, time.Time{}, c.startOf(0), entry)
	for i := range c.n {
		cohort := idSet{}
		for id := range c.between(events, c.startOf(i), c.edge(i+1), entry) {
			if !seen[id] {
				cohort[id], seen[id] = true, true
			}
		}
		cohorts = append(cohorts, cohort)
	}
	return cohorts
}

func (c calendar) checkTriangle(t *testing.T, got *analysis.Triangle, events []event, entry, back func(event) bool, check judge) {
	t.Helper()
	if len(got.Cohorts) != c.n {
		t.Fatalf("got %d cohorts, want %d", len(got.Cohorts), c.n)
	}
	cohorts := c.cohorts(events, entry)
	for j := range c.n {
		if cohort := got.Cohorts[j]; !cohort.Start.Equal(c.edge(j)) || !cohort.End.Equal(c.edge(j+1)) || len(cohort.Returns) != c.n-j {
			t.Fatalf("cohort %d is of %+v, with %d returns", j, cohort.Period, len(cohort.Returns))
		}
		check("size", got.Cohorts[j].Size, cohorts[j].size())
		returned := c.between(events, c.startOf(j), c.edge(j+1), back)
		for i, cohort := range cohorts[:j+1] {
			cell := got.Cohorts[i].Returns[j-i]
			check("returned", cell.IDs, cohort.shared(returned))
			check("share", cell.Share, cohort.shared(returned)/cohort.size())
			if cell.IDs.Value > got.Cohorts[i].Size.Value {
				t.Errorf("%+v of %+v came back", cell.IDs, got.Cohorts[i].Size)
			}
		}
	}
}

func (c calendar) checkTrend(t *testing.T, got *analysis.Trend, events []event, window int, keep func(event) bool, check judge) {
	t.Helper()
	if len(got.Points) != c.n {
		t.Fatalf("got %d points, want %d", len(got.Points), c.n)
	}
	cohorts, cumulative := c.cohorts(events, keep), idSet{}
	for i, p := range got.Points {
		if !p.Start.Equal(c.edge(i)) {
			t.Fatalf("point %d starts at %v, want %v", i, p.Start, c.edge(i))
		}
		ids := c.between(events, c.startOf(i), c.edge(i+1), keep)
		for id := range ids {
			cumulative[id] = true
		}
		check("ids", p.IDs, ids.size())
		check("cumulative", p.Cumulative, cumulative.size())
		check("window", *p.Window, c.between(events, c.edge(i+1-window), c.edge(i+1), keep).size())
		if p.New != nil {
			check("new", *p.New, cohorts[i].size())
			check("returning", *p.Returning, ids.size()-cohorts[i].size())
		}
		if p.Window.Value < p.IDs.Value || i > 0 && p.Cumulative.Value < got.Points[i-1].Cumulative.Value {
			t.Errorf("a union is less than its part at %+v", p)
		}
	}
}

// spending returns each user's sum in an arm. With zeros, it has those who have no value too.
func spending(events []event, arm string, zeros bool) map[string]float64 {
	sums := map[string]float64{}
	for _, e := range events {
		switch {
		case e.id == "" || e.kind != arm:
		case !math.IsNaN(e.value):
			sums[e.id] += e.value
		case zeros:
			sums[e.id] += 0
		}
	}
	return sums
}

// meanOf also returns the variance of the mean.
func meanOf(sums map[string]float64) (n, mean, variance float64) {
	n = float64(len(sums))
	for _, sum := range sums {
		mean += sum / n
	}
	for _, sum := range sums {
		variance += (sum - mean) * (sum - mean) / (n - 1) / n
	}
	return n, mean, variance
}

// twoSidedP integrates Student's density by Simpson's rule.
func twoSidedP(t, freedom float64) float64 {
	upper, _ := math.Lgamma((freedom + 1) / 2)
	lower, _ := math.Lgamma(freedom / 2)
	density := func(x float64) float64 {
		return math.Exp(upper-lower-(freedom+1)/2*math.Log1p(x*x/freedom)) / math.Sqrt(freedom*math.Pi)
	}
	inside, step := 0.0, math.Abs(t)/2000
	for i := range 2000 {
		x := float64(i) * step
		inside += step / 6 * (density(x) + 4*density(x+step/2) + density(x+step))
	}
	return 1 - 2*inside
}

func checkExperiment(t *testing.T, got *analysis.Experiment, control, treated map[string]float64) {
	t.Helper()
	nA, meanA, varA := meanOf(control)
	nB, meanB, varB := meanOf(treated)
	freedom := (varA + varB) * (varA + varB) / (varA*varA/(nA-1) + varB*varB/(nB-1))
	pOf := func(gap, variance float64) float64 { return twoSidedP(gap/math.Sqrt(variance), freedom) }
	pOfLift := func(lift float64) float64 { return pOf(meanB-(1+lift)*meanA, varB+(1+lift)*(1+lift)*varA) }
	both := 0.0
	for id := range control {
		if _, ok := treated[id]; ok {
			both++
		}
	}
	a, b, v := got.Arms[0], got.Arms[1], got.Arms[1].Versus
	for what, pair := range map[string][2]float64{
		"control's users": {a.Users.Value, nA}, "users": {b.Users.Value, nB}, "in both": {v.InBoth.Value, both},
		"control's mean": {a.Mean.Value, meanA}, "mean": {b.Mean.Value, meanB},
		"difference": {v.Difference.Value, meanB - meanA}, "lift": {v.Lift.Value, meanB/meanA - 1},
		"p":                        {*v.P, pOf(meanB-meanA, varA+varB)},
		"p at the mean's bound":    {twoSidedP((b.Mean.Upper-meanB)/math.Sqrt(varB), nB-1), 0.05},
		"p at the least gap":       {pOf(v.Difference.Lower-(meanB-meanA), varA+varB), 0.05},
		"p at the least lift":      {pOfLift(v.Lift.Lower), 0.05},
		"p at the greatest lift":   {pOfLift(v.Lift.Upper), 0.05},
		"whether the lifts ascend": {math.Copysign(1, v.Lift.Upper-v.Lift.Lower), 1},
	} {
		if !(math.Abs(pair[0]-pair[1]) <= 1e-8*max(1, math.Abs(pair[1]))) {
			t.Errorf("%s: got %v, want %v", what, pair[0], pair[1])
		}
	}
}
