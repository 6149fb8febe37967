// Package calendar divides time into buckets, and reads and writes periods, zones, intervals and
// timestamps as Druid does.
//
// An instant is milliseconds since 1970 UTC. A wall time is what a zone's clocks read, counted as
// if the zone were UTC. Wherever a zone is asked for, nil means UTC.
package calendar

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones must work on a host that has no database of them

	"github.com/ogham/ogham/query"
)

// Lengths of time, in milliseconds.
const (
	second    = 1000
	minute    = 60 * second
	hour      = 60 * minute
	day       = 24 * hour
	week      = 7 * day
	meanMonth = 146097 * day / (400 * 12) // over the Gregorian cycle
	meanYear  = 12 * meanMonth
)

// namedZones keeps the zones read so far, since a timestamp can name one on every row.
var namedZones sync.Map

// LoadZone returns the zone with an IANA name, or at an offset such as +05:45. Empty means UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	if zone, ok := namedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	c := cursor{text: name}
	if offset := c.offset(); c.finished() {
		if offset == 0 {
			return time.UTC, nil
		}
		return time.FixedZone(string(appendOffset(nil, offset, true)), int(offset/second)), nil
	}
	// "Local" and "localtime" would give answers that depend on the host.
	if name != "Local" && name[0] >= 'A' && name[0] <= 'Z' && !strings.Contains(name, "//") && !strings.Contains(name, ".") {
		name := strings.Clone(name)
		if zone, err := time.LoadLocation(name); err == nil {
			namedZones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %.80q: use an IANA name such as Europe/Paris, or an offset such as +05:30", name)
}

// InRange reports whether a row can have this time.
func InRange(ms int64) bool { return ms >= query.AllTime.Start && ms < query.AllTime.End }

// offsetAt returns how far the zone's clocks are ahead of UTC at an instant.
func offsetAt(ms int64, zone *time.Location) int64 {
	if zone == nil || zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMilli(ms).In(zone).Zone()
	return int64(seconds) * second
}

// instantOf returns the first instant at which the zone's clocks read wall. If they skip that
// reading, it is the instant at which they would have reached it, and exists is false.
// time.Date leaves both choices unspecified.
func instantOf(wall int64, zone *time.Location) (ms int64, exists bool) {
	before := offsetAt(wall-day, zone)
	after := offsetAt(wall-before, zone)
	if after == before {
		return wall - before, true
	}
	if offsetAt(wall-after, zone) == after {
		return wall - after, true
	}
	return wall - before, false
}

// nextChange returns a later instant, up to which the zone keeps the offset that it has at ms.
func nextChange(ms int64, zone *time.Location) int64 {
	_, end := time.UnixMilli(ms).In(zone).ZoneBounds()
	switch {
	case end.IsZero():
		return query.AllTime.End
	case end.UnixMilli() <= ms:
		return ms + day // past a zone's listed changes, ZoneBounds takes every year to have 365 days
	}
	return end.UnixMilli()
}

// floorDiv divides by a positive number, rounding down.
func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }
