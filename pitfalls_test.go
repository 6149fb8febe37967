package ogham

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// These files hold faults that users have reported against other engines, each cut down to a small input.

var fromT = query.From("t")

func metrics(exprs ...query.Expr) Schema { return Schema{Metrics: exprs} }

func dimensions(names ...string) Schema { return Schema{KeepRows: true, Dimensions: Strings(names...)} }

// tableOf returns a store whose table "t" has a segment for each list of rows.
func tableOf(t *testing.T, schema Schema, segments ...[]Row) *Store {
	t.Helper()
	s := quiet(t, memfs.New())
	for _, rows := range segments {
		noError(t, put(t, s, "t", schema, rows...))
	}
	return s
}

func each(name string, values ...any) (rows []Row) {
	for _, value := range values {
		rows = append(rows, Row{name: value})
	}
	return rows
}

func TestPitfallsOfSmallTables(t *testing.T) {
	threeSketches := metrics(query.Theta("uid").As("theta"), query.HLL("uid").As("hll"), query.Tuple("uid", query.Lit(1)).As("tuple"))
	threeUnions := fromT.Select(query.Theta("theta"), query.HLL("hll"), query.Tuple("tuple"))
	blank := []Row{{}, {"uid": nil}, {}, {"uid": nil}, {}}
	none := query.Eq("d", "none")
	a, b := query.Theta("theta"), query.Theta("theta").Where(none)
	withD := threeSketches
	withD.Dimensions = Strings("d")
	latency := query.Quantiles("q")
	counted := Schema{Dimensions: Strings("d"), Metrics: []query.Expr{query.Count().As("count")}}
	byD := fromT.GroupBy("d").Select(query.Count().As("n"))
	for name, c := range map[string]struct {
		schema   Schema
		segments [][]Row
		q        query.Query
		want     string
	}{
		"null ids":            {threeSketches, [][]Row{blank, blank, blank, blank}, threeUnions, "0 0 0"},
		"an empty id":         {threeSketches, [][]Row{blank, each("uid", "", "a")}, threeUnions, "1 1 1"},
		"a null among ids":    {threeSketches, [][]Row{each("uid", []any{"a", nil, "b"})}, threeUnions, "2 2 2"},
		"a null among values": {metrics(query.Quantiles("x").As("q")), [][]Row{each("x", 10, nil, 30)}, fromT.Select(latency, query.Quantile(latency, 0)), "2 10"},
		"a null key":          {dimensions("d"), [][]Row{{{}, {}, {}}}, byD, "<nil> 3"},
		"an empty operand": {withD, [][]Row{each("uid", 1, 2)},
			fromT.Select(query.Intersect(a, b), query.Intersect(b, a), query.Difference(a, b), query.Difference(b, a)), "0 0 2 0"},
		"a null sketch":        {withD, [][]Row{{{"d": "x", "uid": 1}, {"d": "y"}}}, fromT.Select(query.Union(a, query.Lit(nil))), "1"},
		"an empty tuple":       {withD, [][]Row{each("uid", 1)}, fromT.Select(query.Estimate(query.Tuple("tuple").Where(none))), "0"},
		"quantiles of nothing": {metrics(query.Quantiles("x").As("q")), [][]Row{{{}}}, fromT.Select(query.Quantile(latency, 0.5), query.Quantile(latency, 0.99)), "NaN NaN"},
		"spellings of an id":   {threeSketches, [][]Row{each("uid", int32(42), int64(42)), each("uid", 42.0), each("uid", "42")}, threeUnions, "1 1 1"},
		"a filtered metric": {metrics(query.Quantiles("ms").Where(query.Eq("status", 200)).As("q")), [][]Row{{{"status": 200, "ms": 10}, {"status": 500, "ms": 99}}},
			fromT.Select(latency, query.Quantile(latency, 0.5)), "1 10"},
		"a filter on a list":     {dimensions("d"), [][]Row{each("d", []string{"a", "b"})}, byD.Where(query.Eq("d", "a")), "a 1; b 1"},
		"a pattern on a list":    {dimensions("d"), [][]Row{each("d", []string{"a", "b"})}, byD.Where(query.Regex("d", "^a")), "a 1; b 1"},
		"empty lists":            {dimensions("d"), [][]Row{each("d", []string{}, []string{}, []string{"x"})}, byD, "<nil> 2; x 1"},
		"the top of empty lists": {dimensions("d"), [][]Row{each("d", []string{}, []string{}, []string{"x"})}, byD.OrderBy(query.Desc("n")).Limit(2), "<nil> 2; x 1"},
		"lists of ids":           {threeSketches, [][]Row{each("uid", []string{"a", "b"}, []any{"b", "c"})}, threeUnions, "3 3 3"},
		"rows and events":        {counted, [][]Row{each("d", "x", "x", "x")}, fromT.Select(query.Count(), query.Sum("count")), "1 3"},
		"lists that roll up":     {counted, [][]Row{each("d", []int{1, 2, 4}, []int{1, 2, 3, 5}), each("d", []int{1, 2, 4})}, fromT.GroupBy("d").Select(query.Sum("count")), "1 3; 2 3; 3 1; 4 2; 5 1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := tableOf(t, c.schema, c.segments...)
			wantEqual(t, ask(t, s, c.q), c.want)
			noError(t, errorOf(ok(s.Table("t")).Compact(t.Context(), CompactOptions{})))
			wantEqual(t, ask(t, s, c.q), c.want)
		})
	}
}

func TestPitfallAnAbsentColumnIsNull(t *testing.T) {
	for _, second := range []Schema{dimensions("other"), dimensions("c")} {
		s := tableOf(t, dimensions("c"), each("c", "x", "y"))
		noError(t, put(t, s, "t", second, Row{}))
		wantEqual(t, ask(t, s, fromT.Where(query.Ne("c", "x")).Select("c")), "y")
	}
}

func TestPitfallListsRollUpAsWholes(t *testing.T) {
	schema := Schema{Dimensions: Strings("d"), Metrics: []query.Expr{query.Count().As("count")}}
	s := tableOf(t, schema, each("d", []int{1, 2, 4}, []int{1, 2, 3, 5}), each("d", []int{1, 2, 4}))
	noError(t, errorOf(ok(s.Table("t")).Compact(t.Context(), CompactOptions{})))
	wantEqual(t, ask(t, s, fromT.Select("d", "count")), "[1 2 3 5] 1; [1 2 4] 2")
	info := ok(s.Inspect(t.Context(), "t"))
	wantEqual(t, [2]int64{info.Rows, info.Events}, [2]int64{2, 3})
}

// timesTable returns a store whose table "t" has a row at each time.
func timesTable(t *testing.T, times ...int64) *Store {
	s := quiet(t, memfs.New())
	tx := ok(s.Begin("t", Schema{Partition: query.Year, KeepRows: true}, TxOptions{}))
	noError(t, tx.AddBatch(t.Context(), new(column.Batch).Add(column.TimeName, column.Times(times...))), tx.Commit(t.Context()))
	return s
}

func instant(text string) int64 { return ok(time.Parse("2006-01-02T15:04Z07:00", text)).UnixMilli() }

func TestPitfallsOfTimeZones(t *testing.T) {
	for _, c := range []struct {
		buckets      query.Granularity
		rows, starts string
	}{
		{query.Day.In("America/Sao_Paulo"), "2017-10-15T12:00Z 2017-10-16T01:59Z 2017-10-16T02:00Z", "2017-10-15T03:00Z 2017-10-16T02:00Z"},
		{query.Granularity{Period: "P7D"}.In("America/Denver").From(instant("2022-03-27T02:35-06:00")), "2022-03-06T09:40Z", "2022-03-06T09:35Z"},
		{query.Hour.In("America/New_York"), "2024-11-03T05:30Z 2024-11-03T06:30Z", "2024-11-03T01:00-04:00 2024-11-03T01:00-05:00"},
	} {
		instants := func(texts string) (times []int64) {
			for text := range strings.FieldsSeq(texts) {
				times = append(times, instant(text))
			}
			return times
		}
		result := ok(timesTable(t, instants(c.rows)...).Query(t.Context(), fromT.GroupBy(query.Bucket(c.buckets))))
		wantEqual(t, fmt.Sprint(result.Batches[0].Vectors[0].Longs), fmt.Sprint(instants(c.starts)))
	}
}

func TestPitfallAnOddPeriodFarFromItsOrigin(t *testing.T) {
	times := make([]int64, 1000)
	for i := range times {
		times[i] = instant("2026-01-01T00:00Z") + int64(i)*31_234_567
	}
	q := fromT.Select(query.Time(), query.Bucket(query.Granularity{Period: "PT1M1S", Zone: "America/New_York"}).As("start"))
	rows := ok(Rows[struct{ Time, Start time.Time }](ok(timesTable(t, times...).Query(t.Context(), q))))
	wantEqual(t, len(rows), len(times))
	for _, row := range rows {
		if into := row.Time.Sub(row.Start); into < 0 || into >= 61*time.Second {
			t.Fatalf("%+v", row)
		}
	}
}

func TestPitfallFillingDecadesOfSeconds(t *testing.T) {
	s := timesTable(t, 0, instant("2026-01-01T00:00Z"))
	q := fromT.GroupBy(query.Bucket(query.Second)).Select(query.Count())
	wantEqual(t, ok(s.Query(t.Context(), q)).Len(), 2)
	q.FillBuckets = true
	wantSays(t, errorOf(s.Query(t.Context(), q)), "limit of 1000000")
}

func TestPitfallTheTopIsNotTrimmedBySegment(t *testing.T) {
	segments := [][]Row{{{"d": "S", "score": 0}}, {{"d": "S", "score": 100}}}
	for i := range 12_000 {
		segments[i%2] = append(segments[i%2], Row{"d": i / 2, "score": 50})
	}
	s := tableOf(t, Schema{Dimensions: Strings("d"), Metrics: []query.Expr{query.LongSum("score").As("score")}}, segments...)
	wantEqual(t, ask(t, s, fromT.GroupBy("d").Select(query.Min("score").As("least")).OrderBy(query.Desc("least")).Limit(1)), "0 50")
}

func TestPitfallASegmentPastItsLimitSplits(t *testing.T) {
	onlyInFull(t)
	const rows, limit = 150_000, 1 << 20
	s, _ := largeStore(t, rows, Options{MaxSegmentBytes: limit})
	info := ok(s.Inspect(t.Context(), "large"))
	if info.Bytes < 1.5*limit || slices.ContainsFunc(info.Segments, func(seg SegmentInfo) bool { return seg.Bytes > limit }) {
		t.Errorf("got %+v", info.Segments)
	}
	wantEqual(t, ask(t, s, query.From("large").Select(query.Count(), query.Sum("key"))), fmt.Sprint(rows, rows*(rows-1)/2))
	wantEqual(t, ok(ok(s.Table("large")).Compact(t.Context(), CompactOptions{})), Compaction{})
}

func wantWithin(t *testing.T, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Fatalf("got %v, want %v within %v%%", got, want, 100*share)
	}
}
