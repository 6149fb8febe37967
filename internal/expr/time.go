package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/query"
)

var timeFunctions = definitions{
	"time_floor":   define(2, 2, bindTimeFloor),
	"time_ceil":    define(2, 2, bindTimeCeil),
	"time_shift":   define(3, 4, bindTimeShift),
	"time_extract": define(2, 3, bindTimeExtract),
	"time_diff":    define(3, 4, bindTimeDiff),
	"time_format":  define(1, 3, bindTimeFormat),
	"time_parse":   define(1, 3, bindTimeParse),
}

var errTimeRange = errors.New("the result is too far from the present to be a time")

func (c *call) zone(i int) *time.Location {
	zone, err := calendar.LoadZone(optional(c, i, "the name of a time zone", ""))
	c.check(err)
	return zone
}

func (c *call) buckets(i int) *calendar.Buckets {
	buckets, err := calendar.Compile(required[query.Granularity](c, i, "a granularity"))
	c.check(err)
	return buckets
}

func unitOf[T any](c *call, i int, units map[string]T) T {
	name := required[string](c, i, "the name of a unit")
	unit, ok := units[strings.ToLower(name)]
	if !ok {
		c.check(fmt.Errorf("unknown unit %.80q: use one of %s", name, strings.Join(slices.Sorted(maps.Keys(units)), ", ")))
	}
	return unit
}

func bindTimeFloor(c *call) *function.Bound {
	buckets := c.buckets(1)
	return c.bind(column.Time, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := makeResult(out, column.Time, in, n)
		buckets.FloorAll(v.Longs, in[0].Longs[:n])
		return v, nil
	}, column.Time)
}

func bindTimeCeil(c *call) *function.Bound {
	buckets := c.buckets(1)
	return c.giveLongs(column.Time, func(in vectors, i int) (int64, error) { return buckets.Ceil(in[0].Longs[i]), nil }, column.Time)
}

func bindTimeShift(c *call) *function.Bound {
	period, err := calendar.ParsePeriod(required[string](c, 1, "a period, such as 'P1D'"))
	c.check(err)
	zone := c.zone(3)
	bound := c.giveLongs(column.Time, func(in vectors, i int) (int64, error) {
		ms, ok := period.Shift(in[0].Longs[i], in[1].Longs[i], zone)
		if !ok {
			return 0, errTimeRange
		}
		return ms, nil
	})
	bound.Inputs = []function.Input{{Arg: 0, Kind: column.Time}, {Arg: 2, Kind: column.Long}}
	return bound
}

var timeFields = map[string]func(time.Time) int64{
	"epoch":       time.Time.Unix,
	"millisecond": func(t time.Time) int64 { return int64(t.Nanosecond() / 1e6) },
	"second":      func(t time.Time) int64 { return int64(t.Second()) },
	"minute":      func(t time.Time) int64 { return int64(t.Minute()) },
	"hour":        func(t time.Time) int64 { return int64(t.Hour()) },
	"day":         func(t time.Time) int64 { return int64(t.Day()) },
	"dow":         isoWeekday,
	"isodow":      isoWeekday,
	"doy":         func(t time.Time) int64 { return int64(t.YearDay()) },
	"week":        func(t time.Time) int64 { _, week := t.ISOWeek(); return int64(week) },
	"month":       func(t time.Time) int64 { return int64(t.Month()) },
	"quarter":     func(t time.Time) int64 { return int64(t.Month()+2) / 3 },
	"year":        func(t time.Time) int64 { return int64(t.Year()) },
	"isoyear":     func(t time.Time) int64 { year, _ := t.ISOWeek(); return int64(year) },
	"decade":      func(t time.Time) int64 { return int64(math.Floor(float64(t.Year()) / 10)) },
	"century":     func(t time.Time) int64 { return int64(math.Ceil(float64(t.Year()) / 100)) },
	"millennium":  func(t time.Time) int64 { return int64(math.Ceil(float64(t.Year()) / 1000)) },
}

func isoWeekday(t time.Time) int64 { return int64(t.Weekday()+6)%7 + 1 }

func bindTimeExtract(c *call) *function.Bound {
	field, zone := unitOf(c, 1, timeFields), c.zone(2)
	return c.giveLongs(column.Long, func(in vectors, i int) (int64, error) {
		return field(time.UnixMilli(in[0].Longs[i]).In(zone)), nil
	}, column.Time)
}

// timeUnit is a number of months, or else a length.
type timeUnit struct {
	months int64
	length time.Duration
}

var timeUnits = map[string]timeUnit{
	"millisecond": {length: time.Millisecond},
	"second":      {length: time.Second},
	"minute":      {length: time.Minute},
	"hour":        {length: time.Hour},
	"day":         {length: 24 * time.Hour},
	"week":        {length: 7 * 24 * time.Hour},
	"month":       {months: 1},
	"quarter":     {months: 3},
	"year":        {months: 12},
}

func bindTimeDiff(c *call) *function.Bound {
	unit, zone := unitOf(c, 0, timeUnits), c.zone(3)
	onClocks := func(millis int64) int64 {
		_, offset := time.UnixMilli(millis).In(zone).Zone()
		return millis + int64(offset)*1000
	}
	bound := c.giveLongs(column.Long, func(in vectors, i int) (int64, error) {
		from, to := in[0].Longs[i], in[1].Longs[i]
		if unit.months > 0 {
			return calendar.MonthsBetween(onClocks(from), onClocks(to)) / unit.months, nil
		}
		elapsed, err := subtract(to, from)
		return elapsed / unit.length.Milliseconds(), err
	})
	bound.Inputs = []function.Input{{Arg: 1, Kind: column.Time}, {Arg: 2, Kind: column.Time}}
	return bound
}

func bindTimeFormat(c *call) *function.Bound {
	write, zone := calendar.AppendISO, c.zone(2)
	if c.constant(1) != nil {
		pattern, err := calendar.CompilePattern(optional(c, 1, "a pattern", ""))
		c.check(err)
		write = pattern.Append
	}
	return c.giveText(func(dst []byte, in vectors, i int) ([]byte, error) { return write(dst, in[0].Longs[i], zone), nil }, column.Time)
}

func bindTimeParse(c *call) *function.Bound {
	format := optional(c, 1, "a format", "iso")
	parser, err := calendar.NewParser(format, c.zone(2))
	c.check(err)
	return c.bind(column.Time, func(out *column.Buffer, in vectors, _ int) (*column.Vector, error) {
		return parser.Column(out, in[0], false)
	}, asIs)
}
