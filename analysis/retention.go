package analysis

import (
	"context"
	"slices"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/theta"
)

// MaxCohorts is the most periods in a Retention.
const MaxCohorts = 1000

// Retention asks how many of the ids that were first seen in each period came back in each later one.
type Retention struct {
	Scope
	// Period divides time, in its own zone.
	Period query.Granularity
	// Since, unless zero, is where history starts. Otherwise an id that the table has before the
	// interval is in no cohort.
	Since time.Time
	// Entry and Return, unless zero, are the rows that put an id in a cohort, and those that count as coming back.
	Entry, Return query.Expr
}

// Triangle answers a Retention.
type Triangle struct {
	Cohorts []Cohort `json:"cohorts"`
}

// Cohort is the ids that were first seen in a period.
type Cohort struct {
	Period
	Size Figure `json:"size"`
	// Returns[n] is for the period that is n later, starting with the cohort's own.
	Returns []Return `json:"returns"`
}

// Return is how much of a cohort came back in one period.
type Return struct {
	IDs   Figure `json:"ids"`
	Share Figure `json:"share"`
	// Partial is that of the period in which they came back.
	Partial bool `json:"partial,omitzero"`
}

// Run answers the question. A fault in it is an *Error.
func (r Retention) Run(ctx context.Context, store ogham.Querier) (*Triangle, error) {
	src, err := r.open(ctx, store)
	if err != nil {
		return nil, err
	}
	ids, err := src.sets(r.IDs)
	if err != nil {
		return nil, err
	}
	t, err := src.timeline(r.Period, r.Since, MaxCohorts)
	if err != nil {
		return nil, err
	}
	outputs := []any{ids.Where(r.Entry).As("entry")}
	if r.Entry.String() != r.Return.String() {
		outputs = append(outputs, ids.Where(query.And(r.Return, query.During(t.Interval))).As("return"))
	}
	rows, err := t.read(ctx, t.since, outputs...)
	if err != nil {
		return nil, err
	}
	var samples []sample
	for field := range outputs {
		more, err := samplesOf(rows.Result, field)
		if err != nil {
			return nil, err
		}
		samples = append(samples, more...)
	}
	distinct, err := src.numberWithin(ctx, rows.Result, samples)
	if err != nil {
		return nil, err
	}
	b := triangleBuilder{arrivals: newArrivals(distinct), sameRows: len(outputs) == 1}
	return b.build(t, rows, samples[:rows.Len()], samples[len(samples)-rows.Len():]), nil
}

// triangleBuilder fills a column of the triangle with one pass over a period's ids.
type triangleBuilder struct {
	*arrivals
	// sameRows says that entering is returning, so that all of a cohort is in its own period.
	sameRows bool
	cohorts  []Cohort
	samples  []sample
}

// The labels of cohorts. Those of the interval follow from firstLabel.
const (
	historyLabel = 1
	firstLabel   = 2
)

func (b *triangleBuilder) build(t *timeline, rows *series, entries, returns []sample) *Triangle {
	for _, s := range entries[:rows.history] {
		b.add(s, historyLabel)
	}
	b.cohorts = make([]Cohort, 0, t.len())
	for i, period := range t.periods() {
		entered, returned := sample{limit: theta.NoLimit}, sample{limit: theta.NoLimit}
		if own := rows.inside(t, i); own.from < own.to {
			entered, returned = entries[own.from], returns[own.from]
		}
		c := b.add(entered, uint16(firstLabel+i))
		c.hashes = slices.Clone(c.hashes)
		b.samples = append(b.samples, c.sample)
		b.cohorts = append(b.cohorts, Cohort{period, c.arrived.countOf(entered.size()), make([]Return, 0, t.len()-i)})
		b.addReturns(returned, period.Partial)
	}
	return &Triangle{b.cohorts}
}

func (b *triangleBuilder) addReturns(returned sample, partial bool) {
	counts := make([]int, firstLabel+len(b.cohorts))
	for _, id := range returned.ids {
		counts[b.cohortOf[id]]++
	}
	for i, s := range b.samples {
		c := &b.cohorts[i]
		back := proportion{counts[firstLabel+i], s.below(returned.limit), min(s.limit, returned.limit)}
		cell := Return{back.countOf(c.Size), back.shareOf(c.Size), partial}
		switch {
		case c.Size.Upper == 0:
		case returned.isEmpty():
			cell.IDs, cell.Share = exactly(0), exactly(0)
		case b.sameRows && len(c.Returns) == 0:
			cell.IDs, cell.Share = c.Size, exactly(1)
		}
		c.Returns = append(c.Returns, cell)
	}
}
