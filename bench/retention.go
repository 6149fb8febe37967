package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/query"
)

// measureRetention sets the analyses of every day beside the plain query that they start from.
func measureRetention(ctx context.Context, r *results) (_ string, _ grid, err error) {
	e, err := r.openStore("ogham", nil)
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	e.reuse = true
	if _, err := e.load(ctx, tables[0]); err != nil {
		return "", nil, err
	}
	scope := analysis.Scope{Table: tables[0].name, IDs: "theta"}
	triangle := timedCall(func(ctx context.Context) error {
		t, err := analysis.Retention{Scope: scope, Period: query.Day}.Run(ctx, e.store)
		if err == nil && len(t.Cohorts) != days {
			err = fmt.Errorf("the triangle has %d cohorts", len(t.Cohorts))
		}
		return err
	})
	rolling := timedCall(func(ctx context.Context) error {
		_, err := analysis.Uniques{Scope: scope, Period: query.Day, Window: 30}.Run(ctx, e.store)
		return err
	})
	g, plain := grid{{"Question", "Time", "÷ plain"}}, 0.0
	for _, row := range []struct {
		name  string
		forms []form
	}{
		{"Theta by day, the plain query", e.forms(question{table: scope.Table, measure: theta, by: []string{byDay}})},
		{"Retention, a triangle of 90 days", triangle},
		{"Uniques, with a window of 30 days", rolling},
	} {
		took, err := fastest(ctx, row.forms, r.spend)
		if err != nil {
			return "", nil, err
		}
		plain = cmp.Or(plain, took.Millis)
		g = append(g, []string{row.name, figure(took.Millis), times(took.Millis / plain)})
	}
	return "Analyses against the plain query, in milliseconds", g, nil
}

func timedCall(call func(context.Context) error) []form {
	return []form{func(ctx context.Context) (answer, time.Duration, error) {
		start := time.Now()
		err := call(ctx)
		return nil, time.Since(start), err
	}}
}
