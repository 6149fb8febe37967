package calendar

import (
	"fmt"
	"sort"
	"time"

	"github.com/ogham/ogham/query"
)

// maxOrigin keeps the distance from an origin to any time within an int64.
const maxOrigin = 1 << 60

// Buckets divides time into adjoining buckets. It is immutable.
type Buckets struct {
	zone   *time.Location
	layout layout
	period Period
	// origin is the start of one bucket, and originWall what the zone's clocks read then.
	origin, originWall int64
}

type layout uint8

const (
	whole      layout = iota // one bucket
	even                     // every bucket has the period's length
	onTheClock               // the hours or minutes of a zone's clocks
	fromOrigin               // the origin plus whole periods, by the zone's calendar
	onTheHour                // as fromOrigin, with each edge moved back to a whole local hour
)

// Compile checks a granularity and returns its buckets. The zero one has a bucket for each millisecond.
func Compile(g query.Granularity) (*Buckets, error) {
	zone, err := LoadZone(g.Zone)
	if err != nil {
		return nil, err
	}
	b := &Buckets{zone: zone}
	switch {
	case g.Period == query.All.Period:
		return b, nil
	case g.IsZero():
		b.layout, b.period = even, Period{millis: 1}
		return b, nil
	case g.HasOrigin && (g.Origin < -maxOrigin || g.Origin > maxOrigin):
		return nil, fmt.Errorf("the origin %s is too far from the present", FormatISO(g.Origin, nil))
	}
	if b.period, err = ParsePeriod(g.Period); err != nil {
		return nil, err
	}
	if p := b.period; min(p.months, p.days, p.millis) < 0 || p.length() == 0 {
		return nil, fmt.Errorf("the period of a bucket must be positive, and %.80q is not", g.Period)
	}
	b.align(g)
	return b, nil
}

// align places the edges where Druid does. Without an origin, a week starts on Monday, an hour or
// a minute follows the clock, and any other period counts from the zone's first midnight of 1970.
func (b *Buckets) align(g query.Granularity) {
	p := b.period
	single := !g.HasOrigin && p.length() == p.only
	if single && p.only == week {
		b.originWall = firstMonday(1970)
	}
	b.origin, _ = instantOf(b.originWall, b.zone)
	if g.HasOrigin {
		b.origin, b.originWall = g.Origin, g.Origin+offsetAt(g.Origin, b.zone)
	}
	steady := nextChange(query.AllTime.Start, b.zone) == query.AllTime.End
	switch {
	case p.months != 0 || p.days != 0 && !steady:
		b.layout = fromOrigin
	case !steady && single && (p.only == hour || p.only == minute):
		b.layout = onTheClock
	case !steady && !g.HasOrigin && p.only == hour && b.origin < 0:
		b.layout = onTheHour // Singapore and Nepal, among others, have moved by part of an hour since 1970
	default:
		b.layout = even
	}
}

// Location returns the buckets' zone.
func (b *Buckets) Location() *time.Location { return b.zone }

// Floor returns the start of the bucket that holds an instant.
func (b *Buckets) Floor(ms int64) int64 {
	start, _ := b.around(ms)
	return start
}

// Next returns the start of the bucket after the one that holds an instant.
func (b *Buckets) Next(ms int64) int64 {
	_, end := b.around(ms)
	return end
}

// Ceil returns the first start of a bucket that is not before an instant.
func (b *Buckets) Ceil(ms int64) int64 {
	start, end := b.around(ms)
	if start == ms {
		return start
	}
	return end
}

// FloorAll sets dst[i] to Floor(times[i]). dst may be times. It is fastest when times are in order.
func (b *Buckets) FloorAll(dst, times []int64) {
	dst = dst[:len(times)]
	if b.layout == even && b.period.length() == 1 {
		copy(dst, times)
		return
	}
	var start, end int64
	for i, ms := range times {
		if uint64(ms-start) >= uint64(end-start) {
			start, end = b.around(ms)
		}
		dst[i] = start
	}
}

// around returns the bucket that holds an instant.
func (b *Buckets) around(ms int64) (start, end int64) {
	ms = min(max(ms, query.AllTime.Start), query.AllTime.End)
	switch length := b.period.length(); b.layout {
	case whole:
		return query.AllTime.Start, query.AllTime.End
	case even:
		start = ms - floorMod(ms-b.origin, length)
		return start, start + length
	case onTheClock:
		return b.clockBucket(ms, length)
	default:
		return b.search(ms, floorDiv(ms-b.origin, length))
	}
}

// search finds the bucket from a guess at its number, which the mean length puts within a step or two.
func (b *Buckets) search(ms, n int64) (start, end int64) {
	start, end = b.edge(n), b.edge(n+1)
	for start > ms {
		n--
		start, end = b.edge(n), start
	}
	for end <= ms {
		n++
		start, end = end, b.edge(n+1)
	}
	return start, end
}

// edge returns the start of bucket n. Counting from the origin, never from the bucket before, keeps
// a short month or a skipped midnight from moving the edges after it.
func (b *Buckets) edge(n int64) int64 {
	ms := b.period.after(b.origin, b.originWall, n, b.zone)
	if b.layout == onTheHour {
		ms, _ = b.clockBucket(ms, hour)
	}
	return ms
}

// clockBucket returns the local hour or minute around an instant, cut short where the clocks move
// by part of one.
func (b *Buckets) clockBucket(ms, unit int64) (start, end int64) {
	offset := offsetAt(ms, b.zone)
	inStep := func(at int64) bool { return (offsetAt(at, b.zone)-offset)%unit == 0 }
	start = ms - floorMod(ms+offset, unit)
	end = start + unit
	if !inStep(start) {
		start += int64(sort.Search(int(ms-start), func(i int) bool { return inStep(start + int64(i)) }))
	}
	if !inStep(end - 1) {
		end = ms + int64(sort.Search(int(end-ms), func(i int) bool { return !inStep(ms + int64(i)) }))
	}
	return start, end
}
