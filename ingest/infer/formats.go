package infer

import (
	"strings"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
)

// The times that are believed, in milliseconds since 1970. A count is believed from 1973 to 2286, so
// that no number is a time in two units.
const (
	year1900, year2200        = -2208988800e3, 7258118400e3
	firstCounted, lastCounted = 1e11, 1e13
)

// reading is a format that the time field may be in.
type reading struct {
	format  string
	parser  *calendar.Parser
	counted bool
	// reads says that it read the last value.
	reads bool
}

func (r *reading) isLikely(ms int64) bool {
	if r.counted {
		return ms >= firstCounted && ms < lastCounted
	}
	return ms >= year1900 && ms < year2200
}

// readingsOf returns the usual formats in which a text is a likely time.
func readingsOf(text string) (readings []*reading) {
	if _, isNumber := column.ParseDouble(text); isNumber {
		return fitting(numberReadings(), text)
	}
	if len(text) < len("1/1/24") || len(text) > 64 || !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	if _, err := calendar.ParseISO(text, nil); err == nil && strings.Count(text, "-") >= 2 || err == nil && len(text) == len("2024-03") {
		return []*reading{{format: "iso", parser: parserOf("iso")}}
	}
	readings = fitting(patternReadings(), text)
	for _, r := range readings {
		// yyyy is what people expect to be told, where it fits.
		format := strings.Replace(r.format, "yy", "yyyy", 1)
		if long := fitting([]reading{{format: format, parser: parserOf(format)}}, text); long != nil {
			*r = *long[0]
		}
	}
	return readings
}

func startsWithDate(text string) bool {
	return len(text) >= len("1/1/2024") && text[0]-'0' <= 9 && len(readingsOf(text)) > 0
}

func fitting(all []reading, text string) (readings []*reading) {
	for _, r := range all {
		if ms, ok := r.parser.Parse(text); ok && r.isLikely(ms) {
			readings = append(readings, &r)
		}
	}
	return readings
}

func parserOf(format string) *calendar.Parser {
	parser, _ := calendar.NewParser(format, nil) // this file's formats are valid
	return parser
}

var numberReadings = sync.OnceValue(func() (all []reading) {
	for i, format := range []string{"posix", "millis", "micro", "nano", "yyyyMMdd", "yyyyMMddHH", "yyyyMMddHHmm", "yyyyMMddHHmmss"} {
		all = append(all, reading{format: format, parser: parserOf(format), counted: i < 4})
	}
	return all
})

// patternReadings pairs each usual date with each usual time of day. The year yy reads four digits too.
var patternReadings = sync.OnceValue(func() (all []reading) {
	dates := []string{"d MMM yy", "d-MMM-yy", "d/MMM/yy", "MMM d, yy", "MMM d yy", "EEE, d MMM yy", "EEE MMM d yy", "EEE, MMM d, yy"}
	for _, order := range []string{"d/M/yy", "M/d/yy", "yy/M/d"} {
		dates = append(dates, order, strings.ReplaceAll(order, "/", "."))
	}
	dates = append(dates, "d-M-yy", "M-d-yy", "yy-M-d")
	clocks := []string{""}
	for _, joint := range []string{" ", ", ", "'T'", ":"} {
		for _, clock := range []string{"H:mm", "H:mm:ss", "H:mm:ss.SSSSSSSSS", "h:mm a", "h:mm:ss a", "h:mma"} {
			clocks = append(clocks, joint+clock, joint+clock+"Z", joint+clock+" z")
		}
	}
	for _, date := range dates {
		for _, clock := range clocks {
			all = append(all, reading{format: date + clock, parser: parserOf(date + clock)})
		}
	}
	return all
})
