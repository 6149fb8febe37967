package main

import (
	"context"
	"errors"
	"slices"
	"time"
)

// engine is one contestant. Only one is open at a time.
type engine interface {
	// load ingests a table, and returns the time that took and the bytes stored.
	load(ctx context.Context, t table) (loaded, error)
	// forms returns the ways in which it can ask a question, of which the fastest counts.
	forms(q question) []form
	close() error
}

type loaded struct {
	Seconds float64
	Bytes   int64
}

// form asks a question once, and returns the time that the engine took.
type form func(ctx context.Context) (answer, time.Duration, error)

// cutOff ends a run, which then counts as having taken that long.
const cutOff = 60 * time.Second

type timed struct {
	Millis float64
	answer answer
}

// fastest returns the best of the forms' median times, and the first form's answer: Druid's topN may
// be the quicker, but it is approximate.
func fastest(ctx context.Context, forms []form, spend time.Duration) (best timed, err error) {
	for i, ask := range forms {
		// The first round only warms caches and compilers up, unless its one run is too slow to repeat.
		result, err := medianOf(ctx, ask, spend, 1)
		if err == nil && result.Millis < 10_000 {
			result, err = medianOf(ctx, ask, spend, 5)
		}
		if err != nil {
			return best, err
		}
		if i == 0 {
			best = result
		}
		best.Millis = min(best.Millis, result.Millis)
	}
	return best, nil
}

func medianOf(ctx context.Context, ask form, spend time.Duration, leastRuns int) (result timed, err error) {
	var times []time.Duration
	for start := time.Now(); len(times) < leastRuns || time.Since(start) < spend; {
		limited, cancel := context.WithTimeout(ctx, cutOff)
		found, took, err := ask(limited)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			took, err = cutOff, nil
		}
		if err != nil {
			return result, err
		}
		times, result.answer = append(times, min(took, cutOff)), found
	}
	slices.Sort(times)
	result.Millis = times[len(times)/2].Seconds() * 1000
	return result, nil
}
