package analysis_test

import (
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/query"
)

// readRetail returns a year of a shop's invoice lines. The group is the country, the kind is one of
// two arms, and the value is what was spent on bags, or none for anything else. Customers change arms
// for the last nine days, so some are in both.
func readRetail(t *testing.T) (events []event) {
	file := must(os.Open(testenv.Shared(t, "conformance", "tables", "retail.csv.gz")))(t)
	defer file.Close()
	for _, line := range must(csv.NewReader(must(gzip.NewReader(file))(t)).ReadAll())(t)[1:] {
		e := event{at: must(time.Parse(time.DateTime, line[0]))(t), id: line[1], group: line[2], value: noValue}
		if strings.Contains(line[3], "BAG") {
			e.value = must(strconv.ParseFloat(line[4], 64))(t) * must(strconv.ParseFloat(line[5], 64))(t)
		}
		if number, err := strconv.Atoi(e.id); err == nil {
			e.kind = []string{"a", "b"}[(number+e.at.Year()*int(e.at.Month())/(2011*12))%2]
		}
		events = append(events, e)
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	return events
}

func TestRetailEqualsAnExactComputation(t *testing.T) {
	if testing.Short() {
		t.Skip("half a million events")
	}
	events := readRetail(t)
	store, ctx := load(t, schema(query.Hour), events), t.Context()
	inGroup := func(group string) func(event) bool { return func(e event) bool { return e.group == group } }

	t.Run("overlap", func(t *testing.T) {
		got := must(analysis.Overlap{Scope: scope, By: "group", Top: 50}.Run(ctx, store))(t)
		byCountry := map[string]idSet{}
		for _, e := range events {
			if byCountry[e.group] == nil {
				byCountry[e.group] = idsOf(events, inGroup(e.group))
			}
		}
		names := slices.SortedFunc(maps.Keys(byCountry), func(a, b string) int {
			return cmp.Or(len(byCountry[b])-len(byCountry[a]), strings.Compare(a, b))
		})
		if !slices.Equal(got.Names, names) || got.More {
			t.Fatalf("got %q, want %q", got.Names, names)
		}
		var sets []idSet
		for _, name := range names {
			sets = append(sets, byCountry[name])
		}
		checkMatrix(got, sets, wantExact(t))

		summer := query.Span(time.Date(2011, 6, 1, 0, 0, 0, 0, time.UTC), time.Date(2011, 9, 1, 0, 0, 0, 0, time.UTC))
		got = must(analysis.Overlap{Scope: scope, Sets: []analysis.Set{
			{Name: "summer", Filter: query.During(summer)}, {Name: "France", Filter: query.Eq("group", "France")}, {Name: "everyone"},
		}}.Run(ctx, store))(t)
		inSummer := func(e event) bool { return e.at.Month() >= time.June && e.at.Month() <= time.August }
		checkMatrix(got, []idSet{idsOf(events, inSummer), byCountry["France"], idsOf(events, all)}, wantExact(t))
	})

	t.Run("retention", func(t *testing.T) {
		got := must(analysis.Retention{Scope: scope, Period: query.Month}.Run(ctx, store))(t)
		calendar{first: time.Date(2010, 12, 1, 0, 0, 0, 0, time.UTC), n: 13, months: 1}.checkTriangle(t, got, events, all, all, wantExact(t))
		if first := got.Cohorts[0]; first.Size.Value != 948 || first.Returns[11].Partial || !first.Returns[12].Partial {
			t.Errorf("December 2010 is %+v", first)
		}

		// The interval cuts a week at each end, and the clocks change within it.
		sydney := must(time.LoadLocation("Australia/Sydney"))(t)
		c := calendar{first: time.Date(2011, 2, 28, 0, 0, 0, 0, sydney), n: 10, days: 7,
			start: time.Date(2011, 3, 2, 0, 0, 0, 0, sydney), end: time.Date(2011, 5, 5, 0, 0, 0, 0, sydney)}
		question := analysis.Retention{Scope: scope, Period: query.Week.In(sydney.String()), Entry: query.Eq("kind", "a"), Return: query.Eq("group", "United Kingdom")}
		question.Interval = query.Span(c.start, c.end)
		c.checkTriangle(t, must(question.Run(ctx, store))(t), events, func(e event) bool { return e.kind == "a" }, inGroup("United Kingdom"), wantExact(t))
	})

	t.Run("uniques", func(t *testing.T) { // the shop is shut on Saturdays, and for eleven days at Christmas
		got := must(analysis.Uniques{Scope: scope, Period: query.Day.In("America/Los_Angeles"), Window: 7}.Run(ctx, store))(t)
		first := time.Date(2010, 12, 1, 0, 0, 0, 0, must(time.LoadLocation("America/Los_Angeles"))(t))
		calendar{first: first, n: 374, days: 1}.checkTrend(t, got, events, 7, all, wantExact(t))
	})

	t.Run("abtest", func(t *testing.T) {
		for _, exposed := range []string{"", "users"} {
			got := must(analysis.ABTest{Scope: analysis.Scope{Table: "events", IDs: "spend"}, By: "kind", Exposed: exposed}.Run(ctx, store))(t)
			checkExperiment(t, got, spending(events, "a", exposed != ""), spending(events, "b", exposed != ""))
		}
	})

	t.Run("A/A", func(t *testing.T) {
		totals := spending(events, "a", true)
		var values []float64
		for _, id := range slices.Sorted(maps.Keys(totals)) {
			values = append(values, totals[id])
		}
		// A few wholesalers outweigh the rest. Left as they are, they bunch the p-values, and the answer says so.
		splits := splitAtRandom(t, values, 200, column.HashText)
		checkUniform(t, splits, 200, analysis.ABTest{Exposed: "users", Cap: 1000})
		for limit, want := range map[float64]bool{0: true, 1000: false} {
			arms := must(analysis.ABTest{Scope: spendScope, By: "0", Exposed: "users", Cap: limit}.Run(ctx, splits))(t).Arms
			if got := arms[0].Outliers || arms[1].Outliers; got != want {
				t.Errorf("with a cap of %v, outliers is %v", limit, got)
			}
		}
	})
}
