package ogham

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

func within(mode Mode, intervals ...query.Interval) TxOptions {
	return TxOptions{Mode: mode, Intervals: intervals}
}

func TestModesAndIntervals(t *testing.T) {
	for name, c := range map[string]struct {
		options          TxOptions
		want             string
		skipped, removed int64
	}{
		"append":                {within(Append), "1h a 2 2; 2h b 1 1; 2h n 1 1; 5h n 1 1; 25h a 1 1", 0, 0},
		"append within":         {within(Append, hours(5, 6)), "1h a 2 2; 2h b 1 1; 5h n 1 1; 25h a 1 1", 1, 0},
		"replace":               {within(Replace), "2h n 1 1; 5h n 1 1; 25h a 1 1", 0, 2},
		"replace within":        {within(Replace, hours(2, 4), hours(24, 48)), "1h a 2 2; 2h n 1 1; 25h a 1 1", 1, 1},
		"replace intervals":     {within(ReplaceIntervals, hours(2, 48)), "1h a 2 2; 2h n 1 1; 5h n 1 1", 0, 2},
		"replace with nothing":  {within(ReplaceIntervals, hours(24, 48)), "1h a 2 2; 2h b 1 1", 2, 1},
		"fill what was vacant":  {within(RefuseOccupied, hours(3, 24)), "1h a 2 2; 2h b 1 1; 5h n 1 1; 25h a 1 1", 1, 0},
		"replace a whole table": {within(ReplaceIntervals, query.AllTime), "2h n 1 1; 5h n 1 1", 0, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := stocked(t)
			tx := ok(beginWatches(s, c.options, watch{2, "n", 1}, watch{5, "n", 1}))
			noError(t, tx.Commit(t.Context()))
			wantEqual(t, watched(t, s), c.want)
			r := tx.Report()
			wantEqual(t, [3]int64{r.Events, r.Skipped, r.RemovedRows}, [3]int64{2 - c.skipped, c.skipped, c.removed})
			wantTidy(t, s)
		})
	}
}

func TestOccupiedPartitionsAreRefused(t *testing.T) {
	s, _ := stocked(t)
	occupied, refused := errors.AsType[*OccupiedError](ingest(t, s, within(RefuseOccupied), watch{30, "n", 1}, watch{50, "n", 1}))
	wantEqual(t, refused, true)
	wantEqual(t, *occupied, OccupiedError{"views", hours(24, 48)})
	wantEqual(t, watched(t, s), stock)
	wantTidy(t, s)
}

func TestOverlapIsReported(t *testing.T) {
	s, _ := stocked(t)
	for _, c := range []struct {
		events []watch
		want   []query.Interval
	}{
		{[]watch{{10, "a", 1}, {50, "a", 1}}, nil},
		{[]watch{{0, "a", 1}, {3, "a", 1}}, []query.Interval{{Start: hour(1).UnixMilli(), End: hour(2).UnixMilli() + 1}}},
	} {
		tx := ok(beginWatches(s, TxOptions{}, c.events...))
		noError(t, tx.Commit(t.Context()))
		wantEqual(t, fmt.Sprint(tx.Report().Overlap), fmt.Sprint(c.want))
	}
}

func TestAnIntervalCannotCutARolledUpRow(t *testing.T) {
	s, _ := stocked(t)
	wantSays(t, errorOf(viewsTable(s).Drop(t.Context(), hours(0, 1.25))), "cuts through")
	wantSays(t, ingest(t, s, within(ReplaceIntervals, hours(1.25, 9)), watch{3, "n", 1}), "cuts through")
	wantSays(t, errorOf(viewsTable(s).Drop(t.Context(), hours(5, 5))), "holds no time")
	wantSays(t, errorOf(viewsTable(s).Drop(t.Context())), "no intervals")
	wantEqual(t, watched(t, s), stock)
	wantTidy(t, s)
}

func TestDropByIntervalAgeAndTable(t *testing.T) {
	s, _ := stocked(t)
	views := viewsTable(s)
	wantEqual(t, ok(views.DropBefore(t.Context(), hour(1.75))), 0)
	wantEqual(t, ok(views.DropBefore(t.Context(), hour(2.5))), 1)
	wantEqual(t, watched(t, s), "2h b 1 1; 25h a 1 1")
	wantEqual(t, viewsInfo(t, s).Events, 2)
	wantEqual(t, ok(views.Drop(t.Context(), hours(24, 48))), 1)
	wantEqual(t, watched(t, s), "2h b 1 1")
	noError(t, s.DropTable(t.Context(), "views"))
	wantIs(t, errorOf(views.Drop(t.Context(), query.AllTime)), ErrNoTable)
	wantIs(t, views.Begin().Commit(t.Context()), ErrNoTable)
	wantTidy(t, s)
}

func TestDeleteByFilter(t *testing.T) {
	s, _ := stocked(t)
	noError(t, ingest(t, s, TxOptions{}, watch{3, nil, 1}, watch{3, "c", 1}))
	views := viewsTable(s)
	wantSays(t, errorOf(views.Delete(t.Context(), query.And())), "needs a filter")
	wantSays(t, errorOf(views.Delete(t.Context(), query.Eq("shw", "a"))), `"show"`)
	wantEqual(t, ok(views.Delete(t.Context(), query.Ne("show", "b"))), 3)
	wantEqual(t, watched(t, s), "2h b 1 1; 3h <nil> 1 1")
	wantTidy(t, s)
}

func TestDeletedValuesLeaveTheFiles(t *testing.T) {
	s, disk := stocked(t)
	noError(t, ingest(t, s, TxOptions{}, watch{3, "leaver", 1}, watch{3, "stayer", 1}))
	holds := func(text string) (found bool) {
		for _, name := range ok(disk.ReadDir(memDir)) {
			found = found || bytes.Contains(ok(disk.ReadFile(s.dir.Path(name))), []byte(text))
		}
		return found
	}
	wantEqual(t, holds("leaver"), true)
	wantEqual(t, ok(viewsTable(s).Delete(t.Context(), query.Eq("show", "leaver"))), 1)
	wantEqual(t, [2]bool{holds("leaver"), holds("stayer")}, [2]bool{false, true})
}

func TestEraseOneId(t *testing.T) {
	for _, hashing := range []column.Hashing{column.HashText, column.HashTyped} {
		s := quiet(t, memfs.New())
		schema := Schema{Hashing: hashing, Dimensions: Strings("show", "friend"), Metrics: []query.Expr{
			query.Count().As("events"), query.Theta("uid").As("theta"), query.Tuple("uid", "spend").As("tuple"), query.HLL("uid").As("hll"),
		}}
		noError(t, put(t, s, "views", schema, Row{"show": "a", "uid": 7, "spend": 1}, Row{"show": "a", "uid": 8, "spend": 2}, Row{"show": "b", "uid": 7, "spend": 4}))
		noError(t, put(t, s, "views", schema, Row{"show": "c", "friend": "7", "uid": 9, "spend": 8}))
		untouched := viewsInfo(t, s).Segments[1].ID

		erasure := ok(viewsTable(s).Erase(t.Context(), "7"))
		wantEqual(t, fmt.Sprint(erasure.Erased), "map[theta:2 tuple:2]")
		wantEqual(t, len(erasure.Remains), 2)
		wantSays(t, errors.New(fmt.Sprint(erasure.Remains)), "friend:it is not a sketch", "cannot forget")
		q := query.From("views").GroupBy("show").Select(query.Sum("events"), query.Theta("theta"), query.Tuple("tuple"))
		wantEqual(t, ask(t, s, q), "a 2 1 1; b 1 0 0; c 1 1 1")
		wantEqual(t, viewsInfo(t, s).Segments[0].ID, untouched)
		wantEqual(t, viewsInfo(t, s).Events, 4)
		wantEqual(t, fmt.Sprint(ok(viewsTable(s).Erase(t.Context(), 7, "theta")).Erased), "map[theta:0]")
		wantSays(t, errorOf(viewsTable(s).Erase(t.Context(), 7, "thet")), `"theta"`)
		wantTidy(t, s)
	}
}

func TestEraseFindsAFloatByItsText(t *testing.T) {
	schema := Schema{Hashing: column.HashTyped, Metrics: []query.Expr{query.Theta("uid").As("theta")}}
	s := tableOf(t, schema, each("uid", 1.5, 2.0, 3.5))
	for id, rows := range map[string]int64{"1.5": 1, "2.0": 1, "03.5": 0} {
		wantEqual(t, ok(ok(s.Table("t")).Erase(t.Context(), id)).Erased["theta"], rows)
	}
	wantEqual(t, ask(t, s, fromT.Select(query.Theta("theta"))), "1")
}

func TestCheckpointsCommitWithTheirRows(t *testing.T) {
	s, disk := stocked(t)
	consume := func(s *Store, options TxOptions, position string, events ...watch) error {
		tx := ok(beginWatches(s, options, events...))
		noError(t, tx.SetCheckpoint("log", position))
		return tx.Commit(t.Context())
	}
	noError(t, consume(s, TxOptions{}, "10", watch{50, "a", 1}))
	noError(t, ok(beginWatches(s, TxOptions{}, watch{50, "a", 2})).SetCheckpoint("log", "20"))

	s = quiet(t, disk.PowerCut(nothingSurvives))
	wantEqual(t, ok(viewsTable(s).Checkpoint("log")), "10")
	wantEqual(t, ok(viewsTable(s).Checkpoint("other")), "")
	wantRepeat(t, consume(s, TxOptions{}, "10", watch{50, "a", 1}))
	noError(t, consume(s, TxOptions{}, "10"), consume(s, within(Replace), "10", watch{50, "a", 1}), consume(s, TxOptions{}, "11"))
	wantEqual(t, ok(viewsTable(s).Checkpoint("log")), "11")
	wantEqual(t, ask(t, s, allEvents), "5")
}

func wantRepeat(t *testing.T, err error) {
	t.Helper()
	if _, repeat := errors.AsType[*RepeatError](err); !repeat {
		t.Fatalf("got error %v, want a RepeatError", err)
	}
}

func TestTheSameContentIsRefused(t *testing.T) {
	s := quiet(t, memfs.New())
	load := func(options TxOptions, names ...string) error {
		tx := ok(beginWatches(s, options, watch{1, "a", 1}, watch{25, "a", 1}))
		for _, name := range names {
			noError(t, tx.RecordContent(name, []byte("digest")))
		}
		return tx.Commit(t.Context())
	}
	wantRepeat(t, load(TxOptions{}, "a.csv", "copy.csv"))
	noError(t, load(within(Append, hours(0, 24)), "a.csv"), load(within(Append, hours(24, 48)), "a.csv"))
	noError(t, errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month})))
	wantSays(t, load(TxOptions{}, "copy.csv"), `"copy.csv"`, `"a.csv"`, "twice")
	noError(t, load(within(Replace), "a.csv"))
	wantEqual(t, ok(viewsTable(s).Drop(t.Context(), hours(0, 24))), 1)
	wantRepeat(t, load(TxOptions{}, "a.csv"))
	noError(t, load(within(Append, hours(0, 24)), "a.csv"))
	wantEqual(t, ask(t, s, allEvents), "2")
	noError(t, load(TxOptions{AllowRepeats: true}, "a.csv"))
	wantEqual(t, ask(t, s, allEvents), "4")
	wantTidy(t, s)
}
