package sql

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

func timeRules() map[string]rule {
	now := func(c *call) term { return literal(time.UnixMilli(c.settings.now)) }
	return map[string]rule{
		"CURRENT_TIMESTAMP":   plain("", now),
		"CURRENT_DATE":        plain("", func(c *call) term { return c.asDate(now(c)) }),
		"MILLIS_TO_TIMESTAMP": plain("millis", func(c *call) term { return c.cast(c.cast(c.number(0), column.Long), column.Time) }),
		"TIMESTAMP_TO_MILLIS": plain("t", func(c *call) term { return c.cast(c.time(0), column.Long) }),
		"TIME_FLOOR":          plain("t, period[, origin[, zone]]", toBucket("time_floor")),
		"TIME_CEIL":           plain("t, period[, origin[, zone]]", toBucket("time_ceil")),
		"TIME_IN_INTERVAL":    plain("t, interval", inInterval),
		"DATE_TRUNC": plain("unit, t", func(c *call) term {
			return c.bucket("time_floor", c.args[1], oneOf(c, 0, "unit", unitPeriods))
		}),
		"TIME_SHIFT": plain("t, period, steps[, zone]", func(c *call) term {
			return c.apply("time_shift", c.time(0), c.args[1], c.number(2), c.zone(3))
		}),
		"TIME_EXTRACT": plain("t, unit[, zone]", func(c *call) term { return c.apply("time_extract", c.time(0), c.args[1], c.zone(2)) }),
		"EXTRACT":      plain("unit FROM t", func(c *call) term { return c.apply("time_extract", c.time(1), c.args[0], c.zone(2)) }),
		"TIME_FORMAT": plain("t[, pattern[, zone]]", func(c *call) term {
			return c.apply("time_format", c.time(0), constant(c, 1, "yyyy-MM-dd'T'HH:mm:ss.SSSZZ", "a pattern"), c.zone(2))
		}),
		"TIME_PARSE": plain("x[, pattern[, zone]]", func(c *call) term { return c.apply("time_parse", c.args[0], c.arg(1), c.zone(2)) }),
		"TIMESTAMPADD": plain("unit, n, t", func(c *call) term {
			return c.shift(c.time(2), c.interval(c.cast(c.number(1), column.Long), oneOf(c, 0, "unit", unitLengths)))
		}),
		"TIMESTAMPDIFF": plain("unit, from, to", func(c *call) term {
			return c.apply("time_diff", strings.ToLower(c.textConstant(0, "a unit")), c.time(1), c.time(2), c.settings.zoneName)
		}),
	}
}

func (c *call) time(i int) term {
	return builder{c.planner, c.tree.Args[i].At, c.name}.asTime(c.args[i])
}

// parsed returns any term as a time, and null for text that is none.
func (b builder) parsed(t term) term {
	if t.is(column.String) || t.is(column.Mixed) && b.settings.zoneName != "" {
		return b.apply("time_parse", t, nil, b.settings.zoneName)
	}
	return b.cast(t, column.Time)
}

// asTime is parsed, but refuses a constant that is no time.
func (b builder) asTime(t term) term {
	parsed := b.parsed(t)
	if parsed.isNull() && !t.isNull() {
		b.fail(b.at, "%.80s is not a time such as '2024-03-01 18:30:00'", t.expr)
	}
	return parsed
}

func (b builder) asDate(t term) term { return b.bucket("time_floor", t, query.Day).as(dateForm) }

// zone returns the zone that an optional argument names, or else the statement's.
func (c *call) zone(i int) string {
	name := zoneName(cmp.Or(c.textConstant(i, "a time zone"), c.settings.zoneName))
	if _, err := calendar.LoadZone(name); err != nil {
		c.check(c.tree.Args[i].At, err)
	}
	return name
}

var unitPeriods = map[string]query.Granularity{
	"MILLISECOND": query.Millisecond, "MILLISECONDS": query.Millisecond, "SECOND": query.Second, "MINUTE": query.Minute, "HOUR": query.Hour,
	"DAY": query.Day, "WEEK": query.Week, "MONTH": query.Month, "QUARTER": query.Quarter, "YEAR": query.Year,
	"DECADE": {Period: "P10Y"}, "CENTURY": {Period: "P100Y"}, "MILLENNIUM": {Period: "P1000Y"},
}

func (b builder) bucket(op string, t term, g query.Granularity) term {
	return b.apply(op, b.asTime(t), g.In(b.settings.zoneName))
}

func toBucket(op string) func(*call) term {
	return func(c *call) term {
		g := query.Granularity{Period: c.textConstant(1, "a period"), Zone: c.zone(3)}
		_, err := calendar.ParsePeriod(g.Period)
		if c.check(c.tree.Args[1].At, err); !c.arg(2).isNull() {
			c.args[2] = c.time(2)
			g = g.From(constant(c, 2, time.Time{}, "an origin").UnixMilli())
		}
		return c.apply(op, c.time(0), g)
	}
}

func inInterval(c *call) term {
	span, err := calendar.ParseInterval(c.textConstant(1, "an interval"), c.settings.zone)
	c.check(c.tree.Args[1].At, err)
	return c.apply("range", c.time(0), time.UnixMilli(span.Start), time.UnixMilli(span.End), false, true)
}

func timestampLiteral(c *call) term {
	t := c.time(0)
	if c.name == "TIMESTAMP" {
		return t
	}
	date := c.asDate(t)
	if !sameExpr(date.expr, t.expr) {
		c.fail(c.at, "a DATE has no time of day: write TIMESTAMP")
	}
	return date
}

// length is a unit of an interval. As in Druid, a day is 24 hours.
type length struct {
	form  form
	count int64
}

var unitLengths = map[string]length{
	"YEAR": {monthsForm, 12}, "QUARTER": {monthsForm, 3}, "MONTH": {monthsForm, 1},
	"WEEK": {millisForm, 7 * 86_400_000}, "DAY": {millisForm, 86_400_000}, "HOUR": {millisForm, 3_600_000},
	"MINUTE": {millisForm, 60_000}, "SECOND": {millisForm, 1000}, "MILLISECOND": {millisForm, 1},
}

func (b builder) interval(n term, unit length) term {
	return b.apply("mul", n, unit.count).as(unit.form)
}

func (b builder) shift(t, interval term) term {
	if interval.form == monthsForm {
		return b.apply("time_shift", t, "P1M", interval, b.settings.zoneName).as(t.form)
	}
	shifted := b.apply("time_shift", t, query.Millisecond.Period, interval)
	if millis, ok := interval.value().(int64); ok && millis%unitLengths["DAY"].count == 0 && b.settings.zoneName == "" {
		shifted.form = t.form
	}
	return shifted
}

// unitRuns lists the units that an interval may run through, as in DAY TO SECOND.
var unitRuns = [][]string{{"YEAR", "MONTH"}, {"DAY", "HOUR", "MINUTE", "SECOND"}}

var intervalText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*([-+]?)(\d{1,15}(?:[- :]\d{1,2}){0,3})(\.\d{1,3})?\s*$`)
})

// intervalLiteral reads an amount, a first unit and a last unit.
func intervalLiteral(c *call) term {
	for i := 1; i <= 2; i++ {
		c.args[i] = literal(strings.TrimSuffix(c.textConstant(i, "a unit"), "S"))
		oneOf(c, i, "unit", unitLengths)
	}
	units := unitsBetween(c.args[1].value().(string), c.args[2].value().(string))
	text := ""
	if amount := c.args[0].value(); amount != nil {
		text = string(column.AppendText(nil, amount))
	}
	parts := intervalText().FindStringSubmatch(text)
	var fields []string
	if parts != nil && units != nil && (parts[3] == "" || units[len(units)-1] == "SECOND") {
		fields = strings.FieldsFunc(parts[2], func(r rune) bool { return r < '0' || r > '9' })
	}
	if c.err != nil || fields == nil || len(fields) != len(units) {
		c.fail(c.at, "this is not an interval such as INTERVAL '2' DAY, '1.5' SECOND, '1-6' YEAR TO MONTH or '1 12:30' DAY TO MINUTE")
		return literal(nil)
	}
	fraction, _ := strconv.ParseFloat("0"+parts[3], 64)
	total := literal(int64(math.Round(fraction * 1000)))
	for i, field := range fields {
		total = c.apply("add", total, c.interval(c.apply("parse_long", field), unitLengths[units[i]]))
	}
	if parts[1] == "-" {
		total = c.apply("neg", total)
	}
	return total.as(unitLengths[units[0]].form)
}

func unitsBetween(first, last string) []string {
	if first == last {
		return []string{first}
	}
	for _, run := range unitRuns {
		if from, to := slices.Index(run, first), slices.Index(run, last); from >= 0 && to > from {
			return run[from : to+1]
		}
	}
	return nil
}
