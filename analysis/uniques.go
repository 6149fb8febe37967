package analysis

import (
	"context"
	"slices"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

// MaxPeriods is the most periods in a Uniques, and in its window.
const MaxPeriods = 10_000

// Uniques asks how many ids each period has: alone, with the periods before it, and for the first time.
type Uniques struct {
	Scope
	// Period divides time, in its own zone.
	Period query.Granularity
	// Window, unless zero, is the length of a rolling window in periods, counting those without rows.
	Window int
	// Since, unless zero, is where history starts, for new ids and for the first windows.
	Since time.Time
}

// Trend answers a Uniques.
type Trend struct {
	Points []Point `json:"points"`
}

// Point counts the distinct ids up to the end of one period.
type Point struct {
	Period
	// IDs are those of the period.
	IDs Figure `json:"ids"`
	// New ones are in no earlier row, and the rest are Returning. HLL and hyperUnique columns have neither.
	New       *Figure `json:"new,omitzero"`
	Returning *Figure `json:"returning,omitzero"`
	// Window, if one was asked for, ends with the period. It reaches back before the interval if it must.
	Window *Figure `json:"window,omitzero"`
	// PartialWindow says that the window starts before the table or its history does, or that the period is unfinished.
	PartialWindow bool `json:"partialWindow,omitzero"`
	// Cumulative starts with the interval.
	Cumulative Figure `json:"cumulative"`
}

// uniter counts the ids in each span of a series. Neither end of the spans moves backwards.
type uniter func(ctx context.Context, spans []span) ([]Figure, error)

// Run answers the question. A fault in it is an *Error.
func (u Uniques) Run(ctx context.Context, store ogham.Querier) (*Trend, error) {
	if u.Window < 0 || u.Window > MaxPeriods {
		return nil, refuse("a window has from 1 to %d periods", MaxPeriods)
	}
	src, err := u.open(ctx, store)
	if err != nil {
		return nil, err
	}
	ids, err := src.column(u.IDs)
	if err != nil {
		return nil, err
	}
	t, err := src.timeline(u.Period, u.Since, MaxPeriods)
	if err != nil {
		return nil, err
	}
	b := &trendBuilder{timeline: t, points: make([]Point, t.len())}
	for i, period := range t.periods() {
		b.points[i].Period = period
	}
	if err := b.placeWindows(u.Window); err != nil {
		return nil, err
	}
	if isRegisters(ids) {
		err = b.readRegisters(ctx, ids)
	} else {
		err = b.readSamples(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Trend{b.points}, nil
}

type trendBuilder struct {
	*timeline
	points []Point
	// windows has the start of each period's window, if there are windows.
	windows []int64
}

func (b *trendBuilder) placeWindows(length int) error {
	if length == 0 || b.len() == 0 {
		return nil
	}
	first, starts := max(b.since, b.table.Span.Start), make([]int64, length-1, length+b.len())
	for i, start := length-2, b.edges[0]; i >= 0; i-- {
		if start >= first { // further back nothing changes, and time could run out
			start = b.buckets.Floor(start - 1)
		}
		starts[i] = start
	}
	b.windows = append(starts, b.edges...)[:b.len()]
	whole := query.Interval{Start: first, End: b.finished()}
	for i, start := range b.windows {
		b.points[i].PartialWindow = !whole.Covers(query.Interval{Start: start, End: b.edges[i+1]})
	}
	return b.checkEdges(slices.DeleteFunc(slices.Clone(b.windows), func(start int64) bool { return start < b.since }))
}

// count fills in what needs only unions.
func (b *trendBuilder) count(ctx context.Context, rows *series, unite uniter) error {
	var own, cumulative, windows []span
	for i := range b.points {
		own = append(own, rows.inside(b.timeline, i))
		cumulative = append(cumulative, span{rows.history, own[i].to})
		if b.windows != nil {
			windows = append(windows, rows.between(b.windows[i], b.edges[i+1]))
		}
	}
	var figures [3][]Figure
	for i, spans := range [][]span{own, cumulative, windows} {
		var err error
		if figures[i], err = unite(ctx, spans); err != nil {
			return err
		}
	}
	var before Figure
	for i := range b.points {
		p := &b.points[i]
		p.IDs, p.Cumulative = figures[0][i], figures[1][i].atLeast(figures[0][i]).atLeast(before)
		if before = p.Cumulative; windows != nil {
			p.Window = new(figures[2][i].atLeast(p.IDs))
		}
	}
	return nil
}

func (b *trendBuilder) readSamples(ctx context.Context) error {
	ids, err := b.sets(b.IDs)
	if err != nil {
		return err
	}
	rows, err := b.read(ctx, b.since, ids)
	if err != nil {
		return err
	}
	samples, err := samplesOf(rows.Result, 0)
	if err != nil {
		return err
	}
	distinct, err := b.numberWithin(ctx, rows.Result, samples)
	if err != nil {
		return err
	}
	b.splitNew(rows, samples, newArrivals(distinct))
	return b.count(ctx, rows, func(ctx context.Context, spans []span) ([]Figure, error) {
		return uniteSamples(ctx, samples, distinct, spans)
	})
}

func (b *trendBuilder) splitNew(rows *series, samples []sample, seen *arrivals) {
	for _, s := range samples[:rows.history] {
		seen.add(s, historyLabel)
	}
	for i := range b.points {
		var fresh, returning Figure
		if own := rows.inside(b.timeline, i); own.from < own.to {
			s := samples[own.from]
			p := seen.add(s, firstLabel).arrived
			fresh, returning = p.countOf(s.size()), proportion{p.whole - p.part, p.whole, p.limit}.countOf(s.size())
			if own.from == 0 { // with no earlier row, it takes no sample to know
				fresh, returning = s.size(), exactly(0)
			}
		}
		b.points[i].New, b.points[i].Returning = &fresh, &returning
	}
}
