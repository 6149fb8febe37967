package lower

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// NamedGranularities holds the granularities that Druid has names for, in lower case.
var NamedGranularities = map[string]query.Granularity{
	"all": query.All, "none": {}, "second": query.Second, "minute": query.Minute,
	"five_minute": query.Minutes(5), "ten_minute": query.Minutes(10), "fifteen_minute": query.Minutes(15), "thirty_minute": query.Minutes(30),
	"hour": query.Hour, "six_hour": query.Hours(6), "eight_hour": query.Hours(8),
	"day": query.Day, "week": query.Week, "month": query.Month, "quarter": query.Quarter, "year": query.Year,
}

// GranularityName returns Druid's name for a granularity, in lower case, if it has one.
func GranularityName(g query.Granularity) (string, bool) {
	for name, named := range NamedGranularities {
		if named == g {
			return name, true
		}
	}
	return "", false
}

// Granularity reads a granularity, which must be set: a name, or an object of type period or
// duration. Druid's "none" is the zero Granularity.
func Granularity(v *jsondoc.Value) (g query.Granularity) {
	name := v
	if v.Kind() == jsondoc.Object {
		name = v.Get("type")
	}
	switch kind := strings.ToLower(name.Text()); {
	case kind == "period" && name != v:
		g = periodGranularity(v)
	case kind == "duration" && name != v:
		millis := v.Get("duration").Int()
		if millis < 1 {
			v.Get("duration").Failf("must be at least 1 millisecond")
		}
		g = query.Granularity{Period: fmt.Sprintf("PT%d.%03dS", millis/1000, millis%1000)}.From(Instant(v.Get("origin")))
	default:
		var ok bool
		if g, ok = NamedGranularities[kind]; !ok {
			name.Unknown("granularity", slices.Sorted(maps.Keys(NamedGranularities)))
		}
	}
	if _, err := calendar.Compile(g); !v.Check(err) {
		return query.All
	}
	return g
}

func periodGranularity(v *jsondoc.Value) query.Granularity {
	period := v.Get("period")
	if _, err := calendar.ParsePeriod(period.Text()); !period.Check(err) {
		return query.All
	}
	g := query.Granularity{Period: period.Text(), Zone: zoneName(v.Get("timeZone"))}
	if origin := v.Get("origin"); origin.IsSet() {
		return g.From(Instant(origin))
	}
	return g
}

// zoneName reads an optional time zone, and gives "" for UTC.
func zoneName(v *jsondoc.Value) string {
	name := v.TextOr("")
	if _, err := calendar.LoadZone(name); !v.Check(err) || name == "UTC" {
		return ""
	}
	return name
}

// Instant reads an optional time: milliseconds, or ISO 8601 text, in UTC unless it has an offset.
func Instant(v *jsondoc.Value) int64 {
	if v.Kind() != jsondoc.String {
		return v.IntOr(0)
	}
	millis, err := calendar.ParseISO(v.Text(), nil)
	v.Check(err)
	return millis
}

// Intervals reads intervals, which must be set: one, an array, or {"type": "intervals", "intervals": [...]}.
func Intervals(v *jsondoc.Value) []query.Interval {
	if v.Kind() == jsondoc.Object {
		v.Get("type").Choice("intervals", "LegacySegmentSpec")
		v = v.Get("intervals")
	}
	v.Require()
	var intervals []query.Interval
	for _, item := range v.OneOrMany() {
		for text := range strings.SplitSeq(item.Text(), ",") {
			interval, err := calendar.ParseInterval(text, nil)
			item.Check(err)
			intervals = append(intervals, interval)
		}
	}
	return intervals
}
