package calendar

import (
	"fmt"

	"github.com/ogham/ogham/query"
)

// usualRollups are those that CheckFit suggests, coarsest first.
var usualRollups = []query.Granularity{query.Day, query.Hour, query.Minutes(30), query.Minutes(15), query.Minute, query.Second}

// CheckFit refuses buckets that would misdate rolled-up rows. A stored row stands
// for its whole rollup bucket, so no edge may fall inside one. The rows' stored times lie in span.
// Buckets finer than the rollup pass: they show each row at its stored time.
func CheckFit(buckets, rollup query.Granularity, span query.Interval) error {
	asked, err := Compile(buckets)
	if err != nil {
		return err
	}
	stored, err := Compile(rollup)
	if err != nil {
		return err
	}
	span = span.Intersect(query.AllTime)
	if span.IsEmpty() || asked.layout == whole || stored.layout == whole || asked.period.length() < stored.period.length() {
		return nil
	}
	span.End = stored.Next(span.End - 1) // the last row's events run on to there
	edge, cuts := firstCut(asked, stored, span)
	if !cuts {
		return nil
	}
	return fmt.Errorf("a bucket of %s starts at %s, inside a bucket of the table's rollup (%s), so rows would be misdated: a rollup of %s would fit",
		buckets, FormatISO(edge, asked.zone), rollup, fittingRollup(buckets, asked, span))
}

// Nests reports whether each coarse bucket that meets a span is made of whole fine buckets. It is
// false for a granularity that is not valid.
func Nests(fine, coarse query.Granularity, span query.Interval) bool {
	small, err := Compile(fine)
	if err != nil {
		return false
	}
	large, err := Compile(coarse)
	if err != nil || large.layout == whole {
		return err == nil
	}
	// The ends of all time are no edges.
	edges := query.Interval{Start: max(large.Floor(span.Start), query.AllTime.Start+1), End: min(large.Next(span.End-1)+1, query.AllTime.End)}
	_, cuts := firstCut(large, small, edges)
	return !cuts
}

func fittingRollup(buckets query.Granularity, asked *Buckets, span query.Interval) query.Granularity {
	for _, rollup := range usualRollups {
		stored, _ := Compile(rollup) // these are all valid
		if _, cuts := firstCut(asked, stored, span); !cuts {
			return rollup
		}
	}
	return buckets
}

// firstCut finds an edge of asked, within span, that is no edge of stored.
//
// While neither zone changes its offset both sets of edges repeat, so a few that fit vouch for the
// rest, and the walk jumps to the next change. Changes repeat too, once the listed ones have run out.
func firstCut(asked, stored *Buckets, span query.Interval) (edge int64, cuts bool) {
	enough := 4
	if asked.period.months != 0 || stored.period.months != 0 {
		enough = 400 // of yearly edges, a whole cycle of leap years
	}
	horizon := max(span.Start, midnight(2100, 1, 1)) + 28*meanYear
	change, streak, checked := span.Start, 0, 0
	for edge = asked.Ceil(span.Start); edge < span.End && (edge < horizon || checked < enough); checked++ {
		if stored.Floor(edge) != edge {
			return edge, true
		}
		if edge >= change {
			change, streak = min(nextChange(edge, asked.zone), nextChange(edge, stored.zone)), 0
		}
		edge = asked.Next(edge)
		if streak++; streak >= enough {
			edge = max(edge, asked.Floor(change))
		}
	}
	return 0, false
}
