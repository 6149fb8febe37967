package reader_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

func TestRoundingAndSamplingRepeatOnOneLayout(t *testing.T) {
	dir := fill(t, viewsSchema(), scaled(300_000))
	q := views.GroupBy("show").Select(query.Sum("amount"), query.Quantile(query.Quantiles("quantiles"), 0.3),
		query.Quantile(query.Quantiles("amount"), 0.6), query.Call("to_base64", query.Tuple("tuple")))
	want := ask(t, open(t, dir, ogham.Options{Workers: 1}), q)
	for _, workers := range []int{2, 3, 7} {
		if got := ask(t, open(t, dir, ogham.Options{Workers: workers}), q); !slices.Equal(got, want) {
			t.Errorf("%d workers give other digits than one does", workers)
		}
	}
}

// cancelAfter is cancelled once it has been asked some number of times.
type cancelAfter struct {
	context.Context
	checks int
}

func (c *cancelAfter) Err() error {
	if c.checks--; c.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsAQueryAtEveryStep(t *testing.T) {
	store := open(t, fill(t, viewsSchema(), 20_000), ogham.Options{Workers: 1})
	grouped := views.GroupBy("show").Select(uniques(query.Theta("theta")))
	for _, q := range []query.Query{grouped, query.FromQuery(grouped).Select(query.Max("uniques")), views.OrderBy(query.Desc("amount")).Limit(5)} {
		checks := 0
		for ; ; checks++ {
			_, err := store.Query(&cancelAfter{t.Context(), checks}, q)
			if err == nil {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks: %v", checks, err)
			}
		}
		if checks < 6 {
			t.Errorf("a scan of three segments looked at its context only %d times", checks)
		}
	}
}

func TestWorkPastTheBudgetIsATypedError(t *testing.T) {
	store := open(t, fill(t, viewsSchema(), 50_000), ogham.Options{QueryBudget: 1 << 20})
	for _, q := range []query.Query{
		views.GroupBy("serial").Select(query.Theta("theta")).Limit(1),
		views.Select(query.CountDistinct("amount")),
		views.OrderBy(query.Asc("amount")).Offset(49_999),
	} {
		if _, err := store.Query(t.Context(), q); !errors.Is(err, ogham.ErrMemoryBudget) {
			t.Errorf("%v: got %v", q.Outputs, err)
		}
	}
	if got := ask(t, store, views.Select(query.Count())); got[0] != "50000\n" {
		t.Errorf("a small query then gives %q", got)
	}
}

func TestRefusals(t *testing.T) {
	store := open(t, fill(t, viewsSchema(), 1000), ogham.Options{})
	filled, nested := views.GroupBy(query.Bucket(query.Second)), views
	filled.FillBuckets = true
	for range 40 {
		nested = query.FromQuery(nested)
	}
	for want, q := range map[string]query.Query{
		"limit of 1000000":      filled,
		"nested more than 32":   nested,
		`"country"`:             views.Select("contry"),
		"must be a key":         views.GroupBy("show").Select("country"),
		"cannot group by":       views.GroupBy("theta"),
		"cannot be used in":     views.Where(query.Gt(query.Count(), 1)),
		"must be true or false": views.Where(query.Col("show")),
		"cannot be negative":    views.Limit(-1),
		"rollup":                views.GroupBy(query.Bucket(query.Day.In("Asia/Kolkata"))),
		"count an id twice":     views.Select(query.Intersect(query.Theta("theta"), query.Theta("serial").Hashing("typed"))),
	} {
		if _, err := store.Query(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}
