package ogham

import (
	"encoding"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// sent returns a value as another process would get it.
func sent[T any, P interface {
	*T
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}](t testing.TB, value P) P {
	t.Helper()
	received := P(new(T))
	noError(t, received.UnmarshalBinary(ok(value.MarshalBinary())))
	return received
}

// task prepares events for a job, through a store of its own that it then closes.
func task(t *testing.T, disk *memfs.FS, id string, options TxOptions, events ...watch) *Prepared {
	s := quiet(t, disk)
	defer s.Close()
	tx := ok(ok(s.Job(id)).Begin("views", viewsSchema(), options))
	for _, e := range events {
		noError(t, tx.Add(hour(e.hour), Row{"show": e.show, "uid": e.uid}))
	}
	noError(t, tx.SetCheckpoint("job", id)) // the tasks of one commit do not replay one another
	wantSays(t, tx.Commit(t.Context()), "Prepare")
	return sent(t, ok(tx.Prepare(t.Context())))
}

func TestWritingApartFromCommitting(t *testing.T) {
	s, _ := stocked(t)
	prepare := func(events ...watch) *Prepared {
		return ok(ok(beginWatches(s, TxOptions{}, events...)).Prepare(t.Context()))
	}
	a, b, unwanted := prepare(watch{50, "x", 1}), prepare(watch{51, "y", 1}), prepare(watch{52, "z", 1})
	wantEqual(t, watched(t, s), stock)
	noError(t, s.Discard(unwanted))
	for _, bad := range []Change{{Add: []*Prepared{a, a}}, {Add: []*Prepared{a, unwanted}}, {Add: []*Prepared{a}, Remove: []SegmentInfo{{Table: "views", ID: "gone"}}}} {
		wantIs(t, errorOf(s.Commit(t.Context(), bad)), ErrConflict)
	}
	report := ok(s.Commit(t.Context(), Change{Add: []*Prepared{a, b}, Remove: viewsInfo(t, s).Segments[:1]}))
	wantEqual(t, [2]int64{report.Events, report.RemovedRows}, [2]int64{2, 2})
	wantIs(t, errorOf(s.Commit(t.Context(), Change{Add: []*Prepared{a}})), ErrConflict)
	noError(t, s.Discard(a))
	wantEqual(t, watched(t, s), "25h a 1 1; 50h x 1 1; 51h y 1 1")
	wantTidy(t, s)
}

func TestAJobCommitsOnce(t *testing.T) {
	writer, disk := stocked(t) // which holds the lock
	job := ok(quiet(t, disk).StartJob(time.Hour))
	first := task(t, disk, job.ID(), within(Replace), watch{3, "x", 1})
	second := task(t, disk, job.ID(), within(Replace), watch{4, "y", 1})
	retried := task(t, disk, job.ID(), within(Replace), watch{4, "y", 1})
	noError(t, writer.Close())

	disk = disk.PowerCut(nothingSurvives)
	writer = quiet(t, disk)
	noError(t, ingest(t, writer, TxOptions{}, watch{25, "a", 9})) // clears leftovers first
	noError(t, errorOf(disk.Stat(filepath.Join(memDir, retried.Files()[0]))))
	commit := func(prepared ...*Prepared) (Report, error) { return writer.Commit(t.Context(), Change{Add: prepared}) }
	wantEqual(t, ok(commit(first, second)).Repeated, false)
	noError(t, errorOf(viewsTable(writer).Compact(t.Context(), CompactOptions{})), writer.Close())

	writer = quiet(t, disk)
	wantEqual(t, ok(commit(second, first)).Repeated, true)
	wantIs(t, errorOf(commit(first, retried)), ErrConflict)
	wantIs(t, errorOf(commit(retried)), ErrConflict)
	noError(t, ok(writer.Job(job.ID())).End())
	wantEqual(t, ok(commit(first, second)).Repeated, true)
	wantEqual(t, watched(t, writer), "3h x 1 1; 4h y 1 1; 25h a 2 2")
	wantIs(t, errorOf(writer.Job(job.ID())), ErrNoJob)
	wantIs(t, errorOf(writer.Job("../store")), ErrNoJob)
	wantTidy(t, writer)
}

func TestAJobsCommitCanBeRepeatedAfterAnyFault(t *testing.T) {
	onlyInFull(t)
	s, start := stocked(t)
	job := ok(s.StartJob(time.Hour))
	change := Change{Add: []*Prepared{task(t, start, job.ID(), TxOptions{}, watch{50, "x", 1}), task(t, start, job.ID(), TxOptions{}, watch{51, "y", 1})}}
	random := rand.New(rand.NewPCG(7, 8))
	for failing := 1; ; failing++ {
		disk := start.Kill()
		s, images, steps := quiet(t, disk), []*memfs.FS{disk}, 0
		disk.SetHook(func(string, string) error {
			if steps++; steps != failing {
				return nil
			}
			images = append(images, append(powerCuts(disk, random)[:4], disk.Kill())...)
			return syscall.EIO
		})
		if err := errorOf(s.Commit(t.Context(), change)); err != nil {
			wantIs(t, err, syscall.EIO)
		}
		disk.SetHook(nil)
		noError(t, s.Close())
		for _, image := range images {
			s := quiet(t, image)
			noError(t, errorOf(s.Commit(t.Context(), change)), ok(s.Job(job.ID())).End())
			wantEqual(t, watched(t, s), stock+"; 50h x 1 1; 51h y 1 1")
			wantTidy(t, s)
		}
		if steps < failing {
			wantEqual(t, steps > 10, true)
			return
		}
	}
}

func TestAJobHoldsItsTablesUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer, disk := stocked(t)
		wantIs(t, errorOf(writer.StartJob(time.Hour, "none")), ErrNoTable)
		id := ok(quiet(t, disk).StartJob(time.Hour, "views")).ID()
		late := task(t, disk, id, TxOptions{}, watch{50, "x", 1})
		noError(t, writer.DropTable(t.Context(), "views"), writer.Close())
		writer = quiet(t, disk)
		noError(t, put(t, writer, "other", viewsSchema(), Row{}), writer.Close())

		s := quiet(t, disk)
		wantEqual(t, ok(s.Jobs())[0].ID(), id)
		wantEqual(t, watched(t, ok(ok(s.Job(id)).Snapshot())), stock)
		time.Sleep(time.Hour)
		wantSays(t, errorOf(s.Job(id)), "expired")
		wantIs(t, errorOf(s.Commit(t.Context(), Change{Add: []*Prepared{late}})), ErrNoJob)
		wantTidy(t, s)
	})
}

func TestOldJobsLeaveTheManifest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := memfs.New()
		s := quiet(t, disk)
		for range 3 {
			prepared := task(t, disk, ok(s.StartJob(time.Hour)).ID(), TxOptions{}, watch{1, "x", 1})
			noError(t, errorOf(s.Commit(t.Context(), Change{Add: []*Prepared{prepared}})))
			wantEqual(t, len(ok(s.latest()).Jobs), 1)
			time.Sleep(time.Hour)
		}
		wantEqual(t, ask(t, s, allEvents), "3")
	})
}

// scanApart returns a partial result for each segment, and one for none.
func scanApart(t *testing.T, snapshot *Snapshot, q query.Query) (partials []*Partial) {
	for _, mine := range append(ok(snapshot.Segments(t.Context(), q)), SegmentInfo{}) {
		partials = append(partials, sent(t, ok(snapshot.ScanPartial(t.Context(), q, func(s SegmentInfo) bool { return s.ID == mine.ID }))))
	}
	return partials
}

func TestScanningApartFromFinishing(t *testing.T) {
	s := quiet(t, memfs.New())
	for day := range 3 {
		addEveryType(t, s, day)
	}
	snapshot := ok(s.Snapshot())
	defer snapshot.Close()
	all := query.From("all")
	for _, q := range append(everyTypeQueries(),
		all.GroupBy("text").Select(query.CountDistinct("long"), query.Lit(nil).As("none")).OrderBy(query.Desc("text")).Limit(2),
		all.GroupBy(query.Lit(nil).As("none"), query.IsNull("text").As("blank")).Select(query.Count()),
		all.Where(query.Eq("text", "absent")).Select(query.Count(), query.Theta("theta")),
		all.During(hours(900, 901)).Select(query.Count()),
		all.Select(query.Time(), "list").OrderBy(query.Desc(query.Time())).Offset(1).Limit(5),
		query.FromQuery(all.GroupBy("list").Select(query.Theta("theta").As("s"))).Select(query.Count(), query.Theta("s")),
	) {
		partials := scanApart(t, snapshot, q)
		slices.Reverse(partials)
		wantEqual(t, ok(spellExactly(snapshot.Finish(t.Context(), q, partials...))), ok(spellExactly(s.Query(t.Context(), q))))
	}
}

func TestPartialsMustAddUpToTheQuery(t *testing.T) {
	s, _ := stocked(t)
	snapshot := ok(s.Snapshot())
	partials := scanApart(t, snapshot, allEvents)
	finish := func(partials ...*Partial) error { return errorOf(snapshot.Finish(t.Context(), allEvents, partials...)) }
	wantSays(t, finish(partials[0]), "no partial result read")
	wantSays(t, finish(partials[0], partials[1], partials[0]), "1 and 3 both")
	wantSays(t, finish(partials[0], scanApart(t, snapshot, allEvents.Where(query.Eq("show", "b")))[1]), "2 is not of this query")
	wantSays(t, finish(partials[0], new(Partial)), "2 is not of this query")
	noError(t, ingest(t, s, TxOptions{}, watch{50, "a", 1}))
	wantSays(t, finish(scanApart(t, ok(s.Snapshot()), allEvents)...), "not of this snapshot")
}

func TestADamagedPartialIsRefused(t *testing.T) {
	s, _ := stocked(t)
	data := ok(ok(ok(s.Snapshot()).ScanPartial(t.Context(), byHourAndShow, nil)).MarshalBinary())
	eachDamage(data, func(where string, damaged []byte) {
		if err := new(Partial).UnmarshalBinary(damaged); !errors.Is(err, ErrCorrupt) {
			t.Fatalf("%s: %v", where, err)
		}
	})
}
