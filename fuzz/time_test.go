package fuzz

import (
	"testing"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// FuzzTimestamp reads any text in any format. A time that it gives must survive being written and read again.
func FuzzTimestamp(f *testing.F) {
	f.Add("2024-03-01T12:30:45.123+05:30", "iso", "UTC")
	f.Add("2020-W53-7/P1M", "auto", "America/Sao_Paulo")
	f.Add("1709296245.5", "posix", "+05:45")
	f.Add("Fri, 1 March 24 3:05 PM PST", "EEE, d MMMM yy h:mm a z", "Pacific/Apia")
	f.Fuzz(func(t *testing.T, text, format, zoneName string) {
		zone, _ := calendar.LoadZone(zoneName)
		if interval, err := calendar.ParseInterval(text, zone); err == nil && interval.End < interval.Start {
			t.Fatalf("the interval %v runs backward", interval)
		}
		parser, err := calendar.NewParser(format, zone)
		if err != nil {
			return
		}
		ms, ok := parser.Parse(text)
		if !ok {
			return
		}
		written := calendar.FormatISO(ms, zone)
		if back, err := calendar.ParseISO(written, nil); err != nil || back != ms {
			t.Fatalf("%d is written %s, and read as %d, %v", ms, written, back, err)
		}
		if pattern, err := calendar.CompilePattern(format); err == nil {
			pattern.Append(nil, ms, zone)
		}
	})
}

// FuzzBuckets checks that the buckets of any granularity hold their times, and adjoin.
func FuzzBuckets(f *testing.F) {
	f.Add("P1D", "America/Sao_Paulo", int64(0), int64(1508036400000))
	f.Add("PT1H", "Australia/Lord_Howe", int64(0), int64(1712415600000))
	f.Add("PT2H", "Asia/Kathmandu", int64(0), int64(504901800000))
	f.Add("P1M1DT1H", "Pacific/Apia", int64(1325239200000), int64(-1))
	f.Fuzz(func(t *testing.T, period, zone string, origin, ms int64) {
		buckets, err := calendar.Compile(query.Granularity{Period: period, Zone: zone, Origin: origin, HasOrigin: origin != 0})
		if err != nil || !calendar.InRange(ms) {
			return
		}
		start, end := buckets.Floor(ms), buckets.Next(ms)
		if start > ms || end <= ms {
			t.Fatalf("%d is not in its bucket, %d to %d", ms, start, end)
		}
		if calendar.InRange(start) && calendar.InRange(end) && (buckets.Next(start) != end || buckets.Floor(end-1) != start || buckets.Floor(end) != end) {
			t.Fatalf("the bucket %d to %d does not adjoin its neighbours", start, end)
		}
	})
}
