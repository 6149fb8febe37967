package analysis_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/query"
)

// visits returns events over some days, of which a few have none, by users who drift in and out.
func visits(seed uint64, days, perDay int) (events []event) {
	random := rand.New(rand.NewPCG(seed, 0))
	for d := range days {
		if d%7 == 3 && d < days-1 {
			continue
		}
		n := perDay / (1 + d%3)
		for i := range n {
			user := d*perDay/8 + random.IntN(perDay)
			events = append(events, event{
				at: day(d).Add(24 * time.Hour / time.Duration(n) * time.Duration(i)), id: fmt.Sprint(seed, "-", user),
				group: []string{"x", "y", "z"}[min(random.IntN(3), user%4)], kind: []string{"view", "buy"}[random.IntN(2)], value: 1,
			})
		}
	}
	return events
}

func isBuy(e event) bool { return e.kind == "buy" }

func groupSets(events []event, names []string) (sets []idSet) {
	for _, name := range names {
		sets = append(sets, idsOf(events, func(e event) bool { return e.group == name }))
	}
	return sets
}

func TestSmallSetsAreExact(t *testing.T) {
	events, s := visits(1, 100, 60), schema(query.Minutes(15))
	s.Dimensions = ogham.Strings("group", "kind", "id")
	store, ctx, newYork := load(t, s, events), t.Context(), must(time.LoadLocation("America/New_York"))(t)
	nepal := time.FixedZone("", 345*60)
	for name, c := range map[string]struct {
		period query.Granularity
		calendar
	}{
		"days":           {query.Day, calendar{first: day0, n: 100, days: 1}},
		"months":         {query.Month.In("+05:45"), calendar{first: time.Date(2024, 1, 1, 0, 0, 0, 0, nepal), n: 4, months: 1}},
		"summer time":    {query.Day.In("America/New_York"), calendar{time.Date(2024, 3, 5, 0, 0, 0, 0, newYork), 10, 0, 1, time.Date(2024, 3, 5, 0, 0, 0, 0, newYork), time.Date(2024, 3, 15, 0, 0, 0, 0, newYork)}},
		"cut weeks":      {query.Week, calendar{day(14), 4, 0, 7, day(16), day(39)}},
		"an empty first": {query.Day, calendar{day(10), 3, 0, 1, day(10), day(13)}},
	} {
		for _, ids := range []string{"users", "spend", "id"} {
			t.Run(name+" of "+ids, func(t *testing.T) {
				scope := analysis.Scope{Table: "events", IDs: ids}
				if !c.start.IsZero() {
					scope.Interval = query.Span(c.start, c.end)
				}
				buy := query.Eq("kind", "buy")
				c.checkTriangle(t, must(analysis.Retention{Scope: scope, Period: c.period}.Run(ctx, store))(t), events, all, all, wantExact(t))
				c.checkTriangle(t, must(analysis.Retention{Scope: scope, Period: c.period, Entry: buy}.Run(ctx, store))(t), events, isBuy, all, wantExact(t))
				c.checkTriangle(t, must(analysis.Retention{Scope: scope, Period: c.period, Return: buy}.Run(ctx, store))(t), events, all, isBuy, wantExact(t))
				scope.Filter = buy
				for _, window := range []int{1, 3, 200} {
					c.checkTrend(t, must(analysis.Uniques{Scope: scope, Period: c.period, Window: window}.Run(ctx, store))(t), events, window, isBuy, wantExact(t))
				}
			})
		}
	}
	got := must(analysis.Overlap{Scope: scope, By: "group"}.Run(ctx, store))(t)
	checkMatrix(got, groupSets(events, []string{"x", "y", "z"}), wantExact(t))
}

func TestSinceLimitsHistory(t *testing.T) {
	events := visits(2, 20, 60)
	store, c := load(t, schema(query.Day), events), calendar{day(12), 8, 0, 1, day(12), day(20)}
	recent := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.at.Before(day(11)) })
	later := scope
	later.Interval = query.Span(c.start, c.end)
	c.checkTriangle(t, must(analysis.Retention{Scope: later, Period: query.Day, Since: day(11)}.Run(t.Context(), store))(t), recent, all, all, wantExact(t))
	trend := must(analysis.Uniques{Scope: later, Period: query.Day, Since: day(11), Window: 3}.Run(t.Context(), store))(t)
	if c.checkTrend(t, trend, recent, 3, all, wantExact(t)); !trend.Points[0].PartialWindow || trend.Points[1].PartialWindow {
		t.Errorf("got %+v", trend.Points[:2])
	}
}

func TestBoundsHoldNineteenTimesInTwenty(t *testing.T) {
	if testing.Short() {
		t.Skip("a sweep")
	}
	overlap, retention, uniques, c := newCoverage(t), newCoverage(t), newCoverage(t), calendar{first: day0, n: 8, days: 1}
	const trials = 150
	var events []event
	byTrial := make([][]event, trials)
	for trial := range trials {
		byTrial[trial] = visits(uint64(trial), c.n, 800)
		for _, e := range byTrial[trial] {
			e.kind = fmt.Sprint(trial)
			events = append(events, e)
		}
	}
	s := schema(query.Day)
	s.Metrics = []query.Expr{query.Theta("id").Size(128).As("users")}
	store := load(t, s, events)
	for trial, events := range byTrial {
		view := store.View(query.Eq("kind", fmt.Sprint(trial)))
		matrix := must(analysis.Overlap{Scope: scope, By: "group"}.Run(t.Context(), view))(t)
		checkMatrix(matrix, groupSets(events, matrix.Names), overlap.judge)
		c.checkTriangle(t, must(analysis.Retention{Scope: scope, Period: query.Day}.Run(t.Context(), view))(t), events, all, all, retention.judge)
		c.checkTrend(t, must(analysis.Uniques{Scope: scope, Period: query.Day, Window: 3}.Run(t.Context(), view))(t), events, 3, all, uniques.judge)
	}
	overlap.check("shared", "share", "jaccard")
	retention.check("size", "returned", "share")
	uniques.check("ids", "new", "returning", "window", "cumulative")
}

// Dividing one estimate by another would put about half of such shares above 100%.
func TestASmallSetInsideALargeOne(t *testing.T) {
	s := schema(query.Day)
	s.Metrics = []query.Expr{query.Theta("id").Size(1024).As("users")}
	store := load(t, s, slices.Concat(users(day0, "small", 0, 900), users(day(1), "large", 0, 60_000), users(day(2), "large", 0, 60_000), users(day(2), "", 0, 70_000)))
	m := must(analysis.Overlap{Scope: scope, By: "group", Top: 2}.Run(t.Context(), store))(t)
	if pair := m.Cells[1][0]; m.More || pair.Share.Value != 1 || pair.Share.Upper != 1 || pair.Share.Lower > 0.9 || !pair.Share.Few || pair.Shared.Value != 900 || pair.Shared.Upper != 900 {
		t.Errorf("got %+v of %q", pair, m.Names)
	}
	if m := must(analysis.Overlap{Scope: scope, By: "group", Top: 1}.Run(t.Context(), store))(t); !m.More || m.Names[0] != "large" || m.Cells[0][0].Shared.Few {
		t.Errorf("got %+v", m)
	}
	back := must(analysis.Retention{Scope: scope, Period: query.Day}.Run(t.Context(), store))(t).Cohorts[0].Returns[1]
	if back.Share.Value != 1 || back.IDs.Value != 900 || !back.IDs.Few {
		t.Errorf("got %+v", back)
	}
}

func TestSizeCanExceedTheColumns(t *testing.T) {
	events, s := visits(3, 9, 100), schema(query.Minute)
	s.Metrics = []query.Expr{query.Theta("id").Size(16).As("users"), query.Tuple("id", "value").Size(16).As("spend")}
	store := load(t, s, events)
	for _, ids := range []string{"users", "spend"} {
		got := must(analysis.Overlap{Scope: analysis.Scope{Table: "events", IDs: ids, Size: analysis.Exact}, By: "group"}.Run(t.Context(), store))(t)
		checkMatrix(got, groupSets(events, got.Names), wantExact(t))
	}
}

func TestUnionsOfRegistersEqualTheEngines(t *testing.T) {
	store := load(t, schema(query.Day), visits(4, 30, 900))
	for ids, sketch := range map[string]query.Expr{"hll": query.HLL("hll"), "hyper": query.HyperUnique("hyper")} {
		question := analysis.Uniques{Scope: analysis.Scope{Table: "events", IDs: ids, Interval: query.Span(day(3), day(30))}, Period: query.Day, Window: 6}
		points := must(question.Run(t.Context(), store))(t).Points
		if len(points) != 27 {
			t.Fatalf("got %d points", len(points))
		}
		for _, p := range points {
			for start, got := range map[time.Time]analysis.Figure{p.Start: p.IDs, p.End.AddDate(0, 0, -6): *p.Window, day(3): p.Cumulative} {
				q := query.From("events").During(query.Span(start, p.End)).Select(query.Estimate(sketch))
				want := must(must(store.Query(t.Context(), q))(t).Value(0, 0))(t).(float64)
				if !near(got.Value, want) || want > 0 && !(got.Lower < want && want < got.Upper && got.Upper < 1.06*want) || p.New != nil {
					t.Errorf("%s from %v to %v: got %+v, want %v", ids, start, p.End, got, want)
				}
			}
		}
	}
}

func TestPartialPeriods(t *testing.T) {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	for want, c := range map[string]struct {
		days     []time.Time
		period   query.Granularity
		interval query.Interval
	}{
		"..*":   {[]time.Time{day(0), day(20)}, query.Week, query.Interval{}},
		"*.*":   {[]time.Time{day(1), day(14)}, query.Week, query.Span(day(-50), day(50))},
		"..":    {[]time.Time{day(0), day(21)}, query.Week, query.Span(day(7), day(21))},
		"*..*":  {[]time.Time{day(0), day(40)}, query.Week, query.Span(day(6), day(22))},
		".****": {[]time.Time{today.AddDate(0, 0, -1), today.AddDate(0, 0, 3)}, query.Day, query.Interval{}},
		"":      {[]time.Time{day(0), day(1)}, query.Day, query.Span(day(5), day(9))},
	} {
		store := load(t, schema(query.Day), slices.Concat(users(c.days[0], "", 0, 2), users(c.days[1], "", 0, 2)))
		for _, ids := range []string{"users", "hll"} {
			got := ""
			for _, p := range must(analysis.Uniques{Scope: analysis.Scope{Table: "events", IDs: ids, Interval: c.interval}, Period: c.period, Window: 2}.Run(t.Context(), store))(t).Points {
				got += map[bool]string{false: ".", true: "*"}[p.Partial]
			}
			if got != want && time.Since(today) < 24*time.Hour {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAViewShowsNoOtherTenant(t *testing.T) {
	store := load(t, schema(query.Day), slices.Concat(users(day0, "acme", 0, 50), users(day(5), "bolt", 0, 7), users(day(6), "bolt", 5, 9), users(day(30), "acme", 0, 9)))
	view, before := store.View(query.Eq("group", "bolt")), store.Stats().Queries
	cohorts := must(analysis.Retention{Scope: scope, Period: query.Day}.Run(t.Context(), view))(t).Cohorts
	if len(cohorts) != 2 || cohorts[0].Size.Value != 7 || cohorts[0].Returns[1].IDs.Value != 2 {
		t.Errorf("got %+v", cohorts)
	}
	if names := must(analysis.Overlap{Scope: scope, By: "group"}.Run(t.Context(), view))(t).Names; !slices.Equal(names, []string{"bolt"}) {
		t.Errorf("got %q", names)
	}
	if queries := store.Stats().Queries - before; queries != 2 {
		t.Errorf("two questions took %d queries", queries)
	}
}

func TestAnEmptySetHasNoShare(t *testing.T) {
	store := load(t, schema(query.Day), users(day0, "x", 0, 100))
	m := must(analysis.Overlap{Scope: analysis.Scope{Table: "events", IDs: "users", Size: 16}, Sets: []analysis.Set{{Name: "all"}, {Name: "none", Filter: query.Eq("group", "y")}}}.Run(t.Context(), store))(t)
	wantExact(t)("shared", m.Cells[0][1].Shared, 0)
	wantExact(t)("share of none", m.Cells[1][0].Share, math.NaN())
	wantExact(t)("share of all", m.Cells[0][1].Share, 0)
	wantExact(t)("jaccard", m.Cells[0][1].Jaccard, 0)
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if _, refused := errors.AsType[*analysis.Error](err); !refused || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal with %q", err, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	events := slices.Concat(users(day0, "x", 0, 2), users(day(8), "x", 0, 2), users(day(1500), "x", 0, 2))
	weeks := schema(query.Week)
	weeks.Partition = query.Week
	store, weekly, ctx := load(t, schema(query.Day), events), load(t, weeks, users(day(30), "x", 0, 2)), t.Context()
	of := func(ids string) analysis.Scope { return analysis.Scope{Table: "events", IDs: ids} }
	during := func(start, end time.Time) analysis.Scope {
		return analysis.Scope{Table: "events", IDs: "users", Interval: query.Span(start, end)}
	}
	for want, err := range map[string]error{
		`column "hll" holds hll sketches, which cannot be intersected`: errOf(analysis.Overlap{Scope: of("hll"), By: "group"}.Run(ctx, store)),
		`column "hyper" holds hyperunique sketches`:                    errOf(analysis.Retention{Scope: of("hyper"), Period: query.Month}.Run(ctx, store)),
		`column "hll" holds hll`:                                       errOf(analysis.ABTest{Scope: spendScope, By: "group", Exposed: "hll"}.Run(ctx, store)),
		`column "users" is a theta sketch, which has no value`:         errOf(analysis.ABTest{Scope: scope, By: "group"}.Run(ctx, store)),
		`column "count" is a long that holds no ids`:                   errOf(analysis.Uniques{Scope: of("count"), Period: query.Month}.Run(ctx, store)),
		`no column "user"; did you mean "users"?`:                      errOf(analysis.Uniques{Scope: of("user"), Period: query.Month}.Run(ctx, store)),
		`column "users" is a theta sketch, not a dimension`:            errOf(analysis.Overlap{Scope: scope, By: "users"}.Run(ctx, store)),
		`a dimension or named sets`:                                    errOf(analysis.Overlap{Scope: scope}.Run(ctx, store)),
		`from 1 to 200 sets`:                                           errOf(analysis.Overlap{Scope: scope, By: "group", Top: 201}.Run(ctx, store)),
		`two sets are named "a"`:                                       errOf(analysis.Overlap{Scope: scope, Sets: []analysis.Set{{Name: "a"}, {Name: "a"}}}.Run(ctx, store)),
		`"grop"`:                                                       errOf(analysis.Retention{Scope: during(day(-9), day(-1)), Period: query.Day, Entry: query.Eq("grop", 1)}.Run(ctx, store)),
		`needs a period`:                                               errOf(analysis.Retention{Scope: scope}.Run(ctx, store)),
		`more than 1000 periods`:                                       errOf(analysis.Retention{Scope: scope, Period: query.Day}.Run(ctx, store)),
		`more than 10000 periods`:                                      errOf(analysis.Uniques{Scope: scope, Period: query.Millisecond}.Run(ctx, store)),
		`a window has`:                                                 errOf(analysis.Uniques{Scope: scope, Period: query.Day, Window: -1}.Run(ctx, store)),
		`holds no time`:                                                errOf(analysis.Overlap{Scope: during(day(2), day(1)), By: "group"}.Run(ctx, store)),
		`history must start`:                                           errOf(analysis.Uniques{Scope: during(day(1), day(5)), Period: query.Day, Since: day(2)}.Run(ctx, store)),
		`cannot be parted at 2024-01-01T15:00`:                         errOf(analysis.Uniques{Scope: scope, Period: query.Day.In("Asia/Tokyo")}.Run(ctx, store)),
		`cannot be parted at 2024-01-09T01:00`:                         errOf(analysis.Overlap{Scope: during(day0, day(8).Add(time.Hour)), By: "group"}.Run(ctx, store)),
		`cannot be parted at 2024-02-01`:                               errOf(analysis.Retention{Scope: scope, Period: query.Month}.Run(ctx, weekly)),
		`cannot be parted at 2024-01-30`:                               errOf(analysis.Uniques{Scope: scope, Period: query.Day}.Run(ctx, weekly)),
		`needs two arms`:                                               errOf(analysis.ABTest{Scope: spendScope, By: "group"}.Run(ctx, store)),
		`has no value 2`:                                               errOf(analysis.ABTest{Scope: spendScope, By: "group", Value: 2}.Run(ctx, store)),
	} {
		wantRefusal(t, err, want)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if err := errOf(analysis.Retention{Scope: scope, Period: query.Month}.Run(cancelled, store)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancellation", err)
	}
	if err := errOf(analysis.Overlap{Scope: analysis.Scope{Table: "evens", IDs: "users"}, By: "group"}.Run(ctx, store)); !errors.Is(err, ogham.ErrNoTable) {
		t.Errorf("got %v for a missing table", err)
	}
}

func TestThePassAfterTheScanIsWithinTheBudget(t *testing.T) {
	var events []event
	for n := range 40 {
		events = append(events, users(day(n), strconv.Itoa(n), 1000*n, 1000*(n+1))...)
	}
	segment := must(load(t, schema(query.Day), events).Inspect(t.Context(), "events"))(t).Segments[0]
	store := must(ogham.Open(filepath.Dir(segment.Path), &ogham.Options{QueryBudget: 1280 << 10, Workers: 1}))(t)
	defer store.Close()
	must(store.Query(t.Context(), query.From("events").GroupBy(query.Bucket(query.Day)).Select(query.Theta("users"))))(t)
	_, retention := analysis.Retention{Scope: scope, Period: query.Day}.Run(t.Context(), store)
	_, uniques := analysis.Uniques{Scope: scope, Period: query.Day}.Run(t.Context(), store)
	_, overlap := analysis.Overlap{Scope: scope, By: "group", Top: 40}.Run(t.Context(), store)
	for i, err := range []error{retention, uniques, overlap} {
		if !errors.Is(err, ogham.ErrMemoryBudget) {
			t.Errorf("question %d: got %v", i, err)
		}
	}
}
