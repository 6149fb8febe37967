package calendar

import (
	"fmt"
	"math"
	"time"
)

const maxPeriodYears = 100_000

// Period is a length of time. Its months and days follow a calendar, and the rest is elapsed time.
type Period struct {
	months, days, millis int64
	// only is the length of the one unit that the period was written in, or 0 if there were several.
	// Druid aligns P1W unlike P7D, and PT1H unlike PT60M.
	only int64
}

type periodUnit struct {
	letter string
	length int64
}

var (
	dateUnits  = []periodUnit{{"Y", meanYear}, {"M", meanMonth}, {"W", week}, {"D", day}}
	clockUnits = []periodUnit{{"H", hour}, {"M", minute}, {"S", second}}
)

// ParsePeriod reads an ISO 8601 period, such as P1M, PT0.5S or P1DT-1H.
func ParsePeriod(text string) (Period, error) {
	var p periodParser
	p.text = text
	p.require(p.skipWord("P"))
	p.readParts(dateUnits)
	if p.skipWord("T") {
		p.readParts(clockUnits)
	}
	switch {
	case p.tooLong:
		return Period{}, fmt.Errorf("the period %.80q is longer than %d years", text, maxPeriodYears)
	case !p.finished() || p.parts == 0:
		return Period{}, fmt.Errorf("%.80q is not an ISO 8601 period, such as P1D or PT15M", text)
	}
	return p.period, nil
}

type periodParser struct {
	cursor
	period  Period
	parts   int
	tooLong bool
}

func (p *periodParser) readParts(units []periodUnit) {
	for _, unit := range units {
		c := p.cursor
		sign, count, millis := c.sign(), c.number(1, 18), int64(0)
		if unit.length == second && (c.skip('.') || c.skip(',')) {
			millis = c.fraction(second, 3)
		}
		if c.failed || !c.skipWord(unit.letter) {
			continue
		}
		p.cursor = c
		p.parts++
		if count > maxPeriodYears*meanYear/unit.length {
			p.tooLong = true
		} else if count != 0 || millis != 0 {
			p.period.add(unit.length, sign*count, sign*millis)
		}
	}
}

func (p *Period) add(unit, count, millis int64) {
	if *p == (Period{}) {
		p.only = unit
	} else {
		p.only = 0
	}
	switch {
	case unit >= meanMonth:
		p.months += count * (unit / meanMonth)
	case unit >= day:
		p.days += count * (unit / day)
	default:
		p.millis += count*unit + millis
	}
}

// length is the period's mean length.
func (p Period) length() int64 { return p.months*meanMonth + p.days*day + p.millis }

// Shift returns an instant plus some periods, and whether that is a time that a row can have.
func (p Period) Shift(ms, steps int64, zone *time.Location) (int64, bool) {
	reach := math.Abs(float64(p.months))*meanMonth + math.Abs(float64(p.days))*day + math.Abs(float64(p.millis))
	if !InRange(ms) || reach*math.Abs(float64(steps)) >= 1<<61 {
		return 0, false
	}
	ms = p.after(ms, ms+offsetAt(ms, zone), steps, zone)
	return ms, InRange(ms)
}

// after adds some periods to an instant, at which the zone's clocks read wall.
func (p Period) after(ms, wall, steps int64, zone *time.Location) int64 {
	if steps != 0 && (p.months != 0 || p.days != 0) {
		ms, _ = instantOf(addMonths(wall, steps*p.months)+steps*p.days*day, zone)
	}
	return ms + steps*p.millis
}
