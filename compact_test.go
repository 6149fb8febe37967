package ogham

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/theta"
)

func TestCompactionGivesUpOnlyWhatItIsAsked(t *testing.T) {
	for name, c := range map[string]struct {
		options  CompactOptions
		want     string
		segments int
	}{
		"nothing":          {CompactOptions{}, "1h a 3 2; 2h b 1 1; 25h a 2 2", 2},
		"one day":          {CompactOptions{Intervals: []query.Interval{hours(0, 24)}}, "1h a 3 2; 2h b 1 1; 25h a 2 2", 3},
		"longer segments":  {CompactOptions{Partition: query.Month}, "1h a 3 2; 2h b 1 1; 25h a 2 2", 1},
		"shorter segments": {CompactOptions{Partition: query.Hour}, "1h a 3 2; 2h b 1 1; 25h a 2 2", 3},
		"coarser time":     {CompactOptions{Rollup: query.Day}, "0h a 3 2; 0h b 1 1; 24h a 2 2", 2},
		"finer time":       {CompactOptions{Rollup: query.Minute}, "1h a 3 2; 2h b 1 1; 25h a 2 2", 2},
		"past a partition": {CompactOptions{Rollup: query.Month}, "0h a 5 4; 0h b 1 1", 1},
		"fewer dimensions": {CompactOptions{Rollup: query.Day, DropDimensions: []string{"show"}}, "0h <nil> 4 2; 24h <nil> 2 2", 2},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := stocked(t)
			noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{25, "a", 4}))
			noError(t, errorOf(viewsTable(s).Compact(t.Context(), c.options)))
			wantEqual(t, watched(t, s), c.want)
			wantEqual(t, len(viewsInfo(t, s).Segments), c.segments)
			wantEqual(t, viewsInfo(t, s).Events, 6)
			wantEqual(t, ok(viewsTable(s).Compact(t.Context(), c.options)), Compaction{})
			wantTidy(t, s)
		})
	}
}

func TestCompactionKeepsADefaultPartition(t *testing.T) {
	for _, partition := range []query.Granularity{query.Day, {}} {
		s, schema := quiet(t, memfs.New()), viewsSchema()
		schema.Partition = partition
		tx := ok(s.Begin("views", schema, TxOptions{}))
		noError(t, tx.Add(hour(1), Row{"show": "a", "uid": 1}), tx.Add(hour(25), Row{"show": "a", "uid": 2}), tx.Commit(t.Context()))
		noError(t, errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Rollup: query.All})))
		wantEqual(t, watched(t, s), "0h a 1 1; 24h a 1 1")
		wantEqual(t, ok(viewsTable(s).DropBefore(t.Context(), hour(24))), 1)
	}
}

func TestCompactionRefusesWhatWouldMislead(t *testing.T) {
	s, _ := stocked(t)
	for says, options := range map[string]CompactOptions{
		"cut through":      {Rollup: query.Day.In("Asia/Kathmandu")},
		"no dimension":     {DropDimensions: []string{"events"}},
		"no sketch column": {Sizes: map[string]int{"events": 16}},
		"cannot grow":      {Sizes: map[string]int{"viewers": 1 << 20}},
		"1000":             {Sizes: map[string]int{"viewers": 1000}},
	} {
		wantSays(t, errorOf(viewsTable(s).Compact(t.Context(), options)), says)
	}
	wantEqual(t, watched(t, s), stock)
	wantTidy(t, s)
}

func TestCompactionShrinksSketchesAsIfBuiltSmall(t *testing.T) {
	s := quiet(t, memfs.New())
	sized := func(k, lgK int) Schema {
		return Schema{Metrics: []query.Expr{query.Theta("uid").Size(k).As("theta"), query.HLL("uid").Size(lgK).As("hll")}}
	}
	noError(t, put(t, s, "large", sized(4096, 12), ids(0, 3000)...), put(t, s, "large", sized(4096, 12), ids(2000, 5000)...))
	noError(t, put(t, s, "small", sized(64, 8), ids(0, 5000)...))
	did := ok(ok(s.Table("large")).Compact(t.Context(), CompactOptions{Sizes: map[string]int{"theta": 64, "hll": 8}}))
	if did.After.Bytes*10 > did.Before.Bytes {
		t.Errorf("got %+v", did)
	}
	merged := func(table string) query.Query {
		return query.From(table).Select(query.Theta("theta"), query.HLL("hll"))
	}
	wantEqual(t, ask(t, s, merged("large")), ask(t, s, merged("small")))
	cells := ok(ok(s.Query(t.Context(), merged("large"))).Values(0))
	wantEqual(t, [2]int{cells[0].(theta.Sketch).Retained(), cells[1].(hll.Sketch).LgK()}, [2]int{64, 8})
	wantTidy(t, s)
}

// ids returns a row for each uid in a range.
func ids(from, to int) (rows []Row) {
	for id := from; id < to; id++ {
		rows = append(rows, Row{"uid": id})
	}
	return rows
}

func TestCompactionKeepsRowsThatWereKept(t *testing.T) {
	s, schema := quiet(t, memfs.New()), viewsSchema()
	noError(t, put(t, s, "views", schema, Row{}, Row{}))
	schema.KeepRows = true
	noError(t, put(t, s, "views", schema, Row{}, Row{}), put(t, s, "views", schema, Row{}))
	wantEqual(t, ok(viewsTable(s).Compact(t.Context(), CompactOptions{})).After.Segments, 1)
	wantEqual(t, ask(t, s, query.From("views").Select(query.Count(), query.Sum("events"))), "4 5")
}

// A commit that lands while a rewrite is under way must be neither lost nor spared.
func TestRewritesCatchUpWithOtherWriters(t *testing.T) {
	for name, c := range map[string]struct {
		slow, meanwhile func(*Store) error
		want            string
	}{
		"an append during a delete": {
			func(s *Store) error { return errorOf(viewsTable(s).Delete(t.Context(), query.Eq("show", "a"))) },
			func(s *Store) error { return ingest(t, s, TxOptions{}, watch{3, "a", 1}, watch{3, "c", 1}) },
			"2h b 1 1; 3h c 1 1",
		},
		"a delete during a compaction": {
			func(s *Store) error {
				return errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month}))
			},
			func(s *Store) error { return errorOf(viewsTable(s).Delete(t.Context(), query.Eq("show", "b"))) },
			"1h a 2 2; 25h a 1 1",
		},
		"a compaction during an erasure": {
			func(s *Store) error { return errorOf(viewsTable(s).Erase(t.Context(), 2)) },
			func(s *Store) error {
				return errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month}))
			},
			"1h a 2 1; 2h b 1 0; 25h a 1 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, disk := stocked(t)
			disk.SetHook(func(op, _ string) error {
				if op == "create" {
					disk.SetHook(nil)
					return c.meanwhile(s)
				}
				return nil
			})
			noError(t, c.slow(s))
			wantEqual(t, watched(t, s), c.want)
			wantTidy(t, s)
		})
	}
}

func TestSmallCommitsAreCompactedUnasked(t *testing.T) {
	commits := scaled(1000)
	s := openAt(t, memfs.New(), memDir, Options{})
	var written int64
	for i := range commits {
		events := make([]watch, 20)
		for j := range events {
			events[j] = watch{float64(j), "a", i*20 + j}
		}
		tx := ok(beginWatches(s, TxOptions{}, events...))
		noError(t, tx.Commit(t.Context()))
		written += tx.Report().Bytes
		s.WaitForCompaction()
		if n := len(viewsInfo(t, s).Segments); n > 3*tierFull {
			t.Fatalf("%d segments after %d commits", n, i+1)
		}
	}
	if stats := s.Stats(); stats.BytesAdded > 4*written || stats.CompactionErrors > 0 {
		t.Errorf("commits wrote %d bytes, and the store %+v", written, stats)
	}
	info := viewsInfo(t, s)
	wantEqual(t, info.Events, int64(20*commits))
	wantEqual(t, ok(ok(s.Query(t.Context(), allEvents)).Value(0, 0)), any(info.Events))
	wantTidy(t, s)
}

func TestPartitionsThatWritesHaveLeftAreMerged(t *testing.T) {
	const days, perDay = 20, tierFull - 1
	s := openAt(t, memfs.New(), memDir, Options{})
	for i := range days * perDay {
		noError(t, ingest(t, s, TxOptions{}, watch{float64(i / perDay * 24), "a", i}))
		s.WaitForCompaction()
	}
	if n := len(viewsInfo(t, s).Segments); n > days+2*tierFull {
		t.Errorf("%d segments for %d days", n, days)
	}
	wantEqual(t, ask(t, s, allEvents.Select(query.Theta("viewers"))), "140 140")
}

func TestAProgramThatCommitsAndExitsStillCompacts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // so that no load on the machine uses up Close's grace
		disk := memfs.New()
		for i := range 5 * tierFull {
			s := openAt(t, disk, memDir, Options{})
			noError(t, ingest(t, s, TxOptions{}, watch{1, "a", i}), s.Close())
		}
		s := quiet(t, disk)
		if n := len(viewsInfo(t, s).Segments); n > 2*tierFull {
			t.Errorf("%d segments", n)
		}
		wantEqual(t, watched(t, s), "1h a 40 40")
	})
}

func TestSegmentsThatMetALimitAreLeftAlone(t *testing.T) {
	s := openAt(t, memfs.New(), memDir, Options{})
	events := make([]watch, 3*tierFull)
	for i := range events {
		events[i] = watch{1, i, i}
	}
	noError(t, ingest(t, s, TxOptions{MaxSegmentRows: 1}, events...))
	s.WaitForCompaction()
	wantEqual(t, len(viewsInfo(t, s).Segments), len(events))
	wantEqual(t, ok(viewsTable(s).Compact(t.Context(), CompactOptions{})).After.Segments, 1)
}

func TestBackgroundCompactionStepsAroundDamage(t *testing.T) {
	s, disk := stocked(t)
	overwrite(t, disk, viewsInfo(t, s).Segments[0].Path, []byte("not a segment"))
	noError(t, s.Close())
	s = openAt(t, disk, memDir, Options{})
	for i := range 5 * tierFull {
		noError(t, ingest(t, s, TxOptions{}, watch{1, "a", i}, watch{2, "b", i}))
		s.WaitForCompaction()
	}
	if stats := s.Stats(); stats.CompactionErrors != 1 || stats.Compactions == 0 {
		t.Errorf("got %+v", stats)
	}
	if err := errorOf(s.Query(t.Context(), allEvents)); !errors.Is(err, ErrCorrupt) {
		t.Errorf("the damaged segment was passed over: %v", err)
	}
}
