package query

import (
	"fmt"
	"time"
)

// Granularity divides time into buckets. It is comparable. The zero value leaves times as they are.
type Granularity struct {
	// Period is an ISO 8601 period, such as P1D or PT15M, or "all" for one bucket.
	Period string `json:"period,omitzero"`
	// Zone is an IANA name or an offset such as +05:45. Empty means UTC.
	Zone string `json:"zone,omitzero"`
	// Origin, if HasOrigin, is the start of one bucket, in milliseconds since 1970 UTC.
	Origin    int64 `json:"origin,omitzero"`
	HasOrigin bool  `json:"hasOrigin,omitzero"`
}

// The usual granularities, in UTC. Weeks start on Monday.
var (
	Millisecond = Granularity{Period: "PT0.001S"}
	Second      = Granularity{Period: "PT1S"}
	Minute      = Granularity{Period: "PT1M"}
	Hour        = Granularity{Period: "PT1H"}
	Day         = Granularity{Period: "P1D"}
	Week        = Granularity{Period: "P1W"}
	Month       = Granularity{Period: "P1M"}
	Quarter     = Granularity{Period: "P3M"}
	Year        = Granularity{Period: "P1Y"}
	All         = Granularity{Period: "all"}
)

// Minutes is buckets of n minutes.
func Minutes(n int) Granularity { return Granularity{Period: fmt.Sprintf("PT%dM", n)} }

// Hours is buckets of n hours.
func Hours(n int) Granularity { return Granularity{Period: fmt.Sprintf("PT%dH", n)} }

// IsZero reports whether g leaves times as they are.
func (g Granularity) IsZero() bool { return g.Period == "" }

// In returns g in a time zone.
func (g Granularity) In(zone string) Granularity {
	g.Zone = zone
	return g
}

// From returns g with a bucket that starts at origin, in milliseconds since 1970 UTC.
func (g Granularity) From(origin int64) Granularity {
	g.Origin, g.HasOrigin = origin, true
	return g
}

func (g Granularity) String() string {
	text := g.Period
	if g.IsZero() {
		text = "none"
	}
	if g.Zone != "" {
		text += " in " + g.Zone
	}
	if g.HasOrigin {
		text += " from " + literalText(time.UnixMilli(g.Origin))
	}
	return text
}
