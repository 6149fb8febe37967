package calendar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/query"
)

// at reads a time with the standard library, so that expected values owe nothing to this package.
func at(t testing.TB, text string) int64 {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMilli()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// awkwardDays are days on or just before which a zone's clocks moved.
var awkwardDays = map[string][]string{
	"UTC":                 {"1970-01-01", "2024-02-29"},
	"America/Los_Angeles": {"2024-03-10", "2024-11-03", "2095-03-13"},
	"America/Sao_Paulo":   {"2017-10-15", "2018-02-18"}, // no midnight; 23:00 twice
	"America/Havana":      {"2023-03-12", "2023-11-05"}, // no midnight; midnight twice
	"America/Asuncion":    {"2023-10-01"},               // no midnight to start a quarter
	"Australia/Lord_Howe": {"2024-04-07", "2024-10-06"}, // by half an hour
	"Asia/Kathmandu":      {"1986-01-01"},               // by a quarter of an hour
	"Pacific/Apia":        {"2011-12-30"},               // a day skipped
	"Asia/Kolkata":        {"2024-01-01"},
}

// The twin: a bucket is a run of instants whose clock readings have one label.
var labels = map[query.Granularity]func(time.Time) string{
	query.Hour:    func(t time.Time) string { return t.Format("2006-01-02 15 -07:00") },
	query.Day:     func(t time.Time) string { return t.Format(time.DateOnly) },
	query.Week:    func(t time.Time) string { return fmt.Sprint(t.ISOWeek()) },
	query.Month:   func(t time.Time) string { return t.Format("2006-01") },
	query.Quarter: func(t time.Time) string { return fmt.Sprint(t.Year(), (t.Month()-1)/3) },
	query.Year:    func(t time.Time) string { return t.Format("2006") },
}

func TestBucketsFollowTheClocks(t *testing.T) {
	const step = 15 * minute
	for name, days := range awkwardDays {
		zone := must(time.LoadLocation(name))
		for g, label := range labels {
			buckets := must(Compile(g.In(name)))
			same := func(a, b int64) bool { return label(time.UnixMilli(a).In(zone)) == label(time.UnixMilli(b).In(zone)) }
			for _, date := range days {
				from := at(t, date+"T00:00:00Z") - 2*day
				for ms := from; ms < from+4*day; ms += step {
					start, end := buckets.Floor(ms), buckets.Next(ms)
					if start > ms || end <= ms || !same(start, ms) || !same(end-1, ms) || same(start-1, ms) || same(end, ms) {
						t.Fatalf("%s in %s: %s lies in %s to %s", g, name, FormatISO(ms, zone), FormatISO(start, zone), FormatISO(end, zone))
					}
				}
			}
		}
	}
}

func TestBucketEdges(t *testing.T) {
	period := func(text string) query.Granularity { return query.Granularity{Period: text} }
	for _, c := range []struct {
		g              query.Granularity
		at, start, end string
	}{
		{query.Granularity{}, "2024-03-01T00:00:00.007Z", "2024-03-01T00:00:00.007Z", "2024-03-01T00:00:00.008Z"},
		{query.Second, "1969-12-31T23:59:59.999Z", "1969-12-31T23:59:59Z", "1970-01-01T00:00:00Z"},
		{query.Minutes(7), "1970-01-01T01:00:00Z", "1970-01-01T00:56:00Z", "1970-01-01T01:03:00Z"},
		{query.Week, "2024-03-03T12:00:00Z", "2024-02-26T00:00:00Z", "2024-03-04T00:00:00Z"},
		{period("P7D"), "2024-03-03T12:00:00Z", "2024-02-29T00:00:00Z", "2024-03-07T00:00:00Z"},
		{period("P2Y"), "1969-06-01T00:00:00Z", "1968-01-01T00:00:00Z", "1970-01-01T00:00:00Z"},
		{query.Day.In("+05:45"), "2024-03-01T00:00:00Z", "2024-03-01T00:00:00+05:45", "2024-03-02T00:00:00+05:45"},
		{query.Hours(6).In("America/Los_Angeles"), "2024-07-01T08:00:00-07:00", "2024-07-01T07:00:00-07:00", "2024-07-01T13:00:00-07:00"},
		{query.Day.In("America/Sao_Paulo"), "2017-10-15T12:00:00-02:00", "2017-10-15T01:00:00-02:00", "2017-10-16T00:00:00-02:00"},
		{query.Day.In("Pacific/Apia"), "2011-12-29T12:00:00-10:00", "2011-12-29T00:00:00-10:00", "2011-12-31T00:00:00+14:00"},
		{query.Hour.From(at(t, "2030-01-01T00:20:00Z")), "2024-03-01T05:00:00Z", "2024-03-01T04:20:00Z", "2024-03-01T05:20:00Z"},
		{query.Month.From(at(t, "2024-01-31T00:00:00Z")), "2024-03-15T00:00:00Z", "2024-02-29T00:00:00Z", "2024-03-31T00:00:00Z"},
		{query.Day.In("Europe/Paris").From(at(t, "2024-01-01T06:00:00+01:00")), "2024-03-31T00:00:00Z", "2024-03-30T06:00:00+01:00", "2024-03-31T06:00:00+02:00"},
	} {
		buckets, ms := must(Compile(c.g)), at(t, c.at)
		if start, end := buckets.Floor(ms), buckets.Next(ms); start != at(t, c.start) || end != at(t, c.end) {
			t.Errorf("%s: %s lies in %s to %s, want %s to %s", c.g, c.at, FormatISO(start, nil), FormatISO(end, nil), c.start, c.end)
		}
	}
}

func TestBucketsAdjoin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, days := range awkwardDays {
		for _, period := range []string{"PT0.007S", "PT1M", "PT45M", "PT1H", "PT2H", "PT24H", "P1D", "P3D", "P1DT1H", "P2W", "P1M", "P1M1D", "P10Y"} {
			g := query.Granularity{Period: period, Zone: name}
			near := func() int64 {
				return at(t, days[random.IntN(len(days))]+"T00:00:00Z") + (random.Int64N(200)-100)*15*minute - random.Int64N(2)
			}
			times := []int64{-1 << 61, 1 << 61, -1, 0}
			for range 60 {
				times = append(times, near())
			}
			slices.Sort(times[30:])
			for _, g := range []query.Granularity{g, g.From(near())} {
				buckets, floors := must(Compile(g)), make([]int64, len(times))
				buckets.FloorAll(floors, times)
				for i, ms := range times {
					start, end := floors[i], buckets.Next(ms)
					if start > ms || end <= ms || buckets.Floor(ms) != start || buckets.Ceil(start) != start || buckets.Floor(end-1) != start ||
						buckets.Next(start-1) != start || buckets.Floor(end) != end || buckets.Ceil(start+1) != end {
						t.Fatalf("%s: %s lies in %s to %s, which its neighbours dispute", g, FormatISO(ms, nil), FormatISO(start, nil), FormatISO(end, nil))
					}
				}
				if g.HasOrigin && buckets.Floor(g.Origin) != g.Origin {
					t.Errorf("%s: the origin starts no bucket", g)
				}
			}
		}
	}
}

func checkError(t *testing.T, subject any, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("%v: got %v, want %q", subject, err, want)
	}
}

func TestBadGranularities(t *testing.T) {
	for g, want := range map[query.Granularity]string{
		{Period: "day"}:           "not an ISO 8601 period",
		{Period: "P"}:             "not an ISO 8601 period",
		{Period: "P1.5D"}:         "not an ISO 8601 period",
		{Period: "PT0S"}:          "must be positive",
		{Period: "P1DT-1H"}:       "must be positive",
		{Period: "P100001Y"}:      "longer than",
		query.Day.In("Local"):     "unknown time zone",
		query.Day.In("../Berlin"): "unknown time zone",
		query.Day.In("+24:00"):    "unknown time zone",
		query.Day.From(1 << 61):   "too far from the present",
	} {
		_, err := Compile(g)
		checkError(t, g, err, want)
	}
}

func TestCheckFit(t *testing.T) {
	year := query.Interval{Start: at(t, "2024-01-01T00:00:00Z"), End: at(t, "2025-01-01T00:00:00Z")}
	winter := query.Interval{Start: year.Start, End: at(t, "2024-03-01T00:00:00Z")}
	for _, c := range []struct {
		buckets, rollup query.Granularity
		span            query.Interval
		want            string
	}{
		{query.Month, query.Week, year, "a rollup of P1D would fit"},
		{query.Minutes(20), query.Minutes(15), year, "a rollup of PT1M would fit"},
		{query.Month, query.Day, year, ""},
		{query.Hour.In("Asia/Kolkata"), query.Day, year, ""},
		{query.Day.In("America/Los_Angeles"), query.Hour, query.AllTime, "would fit"}, // local mean time, before 1883
		{query.Day.In("America/Los_Angeles"), query.Hour, year, ""},
		{query.Day.In("America/Los_Angeles"), query.Day, year, "a rollup of PT1H would fit"},
		{query.Day.In("Asia/Kolkata"), query.Hour, year, "a rollup of PT30M would fit"},
		{query.Day.In("Asia/Kathmandu"), query.Hour, year, "a rollup of PT15M would fit"},
		{query.Day.In("Europe/London"), query.Day, winter, ""},
		{query.Day.In("Europe/London"), query.Day, year, "starts at 2024-04-01T00:00:00.000+01:00"},
		{query.Month.In("Europe/Paris"), query.Day.In("Europe/Paris"), query.AllTime, ""},
		{query.Day.From(10 * minute), query.Hour, year, "a rollup of PT1M would fit"},
	} {
		checkError(t, c, CheckFit(c.buckets, c.rollup, c.span), c.want)
	}
}

func TestShift(t *testing.T) {
	paris := must(LoadZone("Europe/Paris"))
	for _, c := range []struct {
		from, period string
		steps        int64
		want         string
	}{
		{"2024-01-31T00:00:00+01:00", "P1M", 2, "2024-03-31T00:00:00+01:00"},
		{"2024-02-29T00:00:00+01:00", "P1Y", -1, "2023-02-28T00:00:00+01:00"},
		{"2024-03-30T12:00:00+01:00", "P1D", 1, "2024-03-31T12:00:00+02:00"},
		{"2024-03-30T12:00:00+01:00", "PT24H", 1, "2024-03-31T13:00:00+02:00"},
		{"2024-03-30T02:30:00+01:00", "P1D", 1, "2024-03-31T03:30:00+02:00"},
		{"2024-10-26T02:30:00+02:00", "P1D", 1, "2024-10-27T02:30:00+02:00"},
		{"2024-10-27T02:30:00+01:00", "P1D", 0, "2024-10-27T02:30:00+01:00"},
		{"2024-01-01T00:00:00+01:00", "p1wt-0,5s", 1, "2024-01-07T23:59:59.5+01:00"},
	} {
		if got, ok := must(ParsePeriod(c.period)).Shift(at(t, c.from), c.steps, paris); !ok || got != at(t, c.want) {
			t.Errorf("%v: got %s, %v", c, FormatISO(got, paris), ok)
		}
	}
}
