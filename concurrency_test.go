package ogham

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// addPair commits two events to two partitions, so a query that sees half a commit counts an odd number.
func addPair(t testing.TB, s *Store, id int) error {
	return ingest(t, s, TxOptions{}, watch{1, "a", id}, watch{25, "b", id})
}

// countPairs fails unless a store shows whole commits, and at least as many as were acknowledged.
func countPairs(t testing.TB, from Querier, least int64) (pairs int64, err error) {
	result, err := from.Query(t.Context(), query.From("views").GroupBy("show").Select(query.Sum("events").As("n"), query.Estimate(query.Theta("viewers")).As("ids")))
	if err != nil {
		return 0, err
	}
	rows := ok(Rows[struct{ N, IDs int64 }](result))
	if len(rows) != 2 || rows[0] != rows[1] || rows[0].N != rows[0].IDs || rows[0].N < least {
		t.Errorf("after %d commits the store holds %v", least, rows)
		return 0, errors.New("wrong answer")
	}
	return rows[0].N, nil
}

func TestEverythingAtOnceUntilClose(t *testing.T) {
	for round := range scaled(10) {
		disk := memfs.New()
		s, other := openAt(t, disk, memDir, Options{Workers: 2}), quiet(t, disk)
		noError(t, addPair(t, s, 0))
		var ids, acknowledged atomic.Int64
		acknowledged.Store(1)
		enough, stop := context.WithCancel(t.Context())
		write := func() error {
			err := addPair(t, s, int(ids.Add(1)))
			if err == nil && acknowledged.Add(1) == int64(20+3*round) {
				stop()
			}
			return err
		}
		var group sync.WaitGroup
		for _, step := range []func() error{
			write, write, write,
			func() error { return errorOf(countPairs(t, s, acknowledged.Load())) },
			func() error { return errorOf(countPairs(t, other, acknowledged.Load())) },
			func() error { return errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{})) },
			func() error { return errorOf(viewsTable(s).Erase(t.Context(), "absent")) },
			func() error {
				snapshot, err := other.Snapshot()
				if err != nil {
					return err
				}
				defer snapshot.Close()
				runtime.Gosched()
				return errorOf(countPairs(t, snapshot, 1))
			},
		} {
			group.Go(func() {
				err := step()
				for ; err == nil; err = step() {
					runtime.Gosched()
				}
				if !errors.Is(err, ErrClosed) {
					t.Error(err)
					stop()
				}
			})
		}
		<-enough.Done()
		group.Go(func() { _ = s.Close() })
		noError(t, s.Close(), other.Close())
		group.Wait()
		wantEqual(t, disk.Handles(), 0)
		wantEqual(t, s.Stats().CompactionErrors, 0)
		s = quiet(t, disk)
		wantEqual(t, ok(countPairs(t, s, 0)), acknowledged.Load())
		wantTidy(t, s)
	}
}

func TestAQueryWhoseSegmentGoesStartsAgain(t *testing.T) {
	writer, disk := stocked(t)
	noError(t, ingest(t, writer, TxOptions{}, watch{26, "b", 1}))
	reader, maps := quiet(t, disk), 0
	disk.SetHook(func(op, _ string) error {
		if op == "map" {
			if maps++; maps == 2 {
				return errorOf(viewsTable(writer).Compact(t.Context(), CompactOptions{}))
			}
		}
		return nil
	})
	wantEqual(t, watched(t, reader), stock+"; 26h b 1 1")
	wantEqual(t, reader.Stats().MappedSegments, 2)
}

func TestASecondWriterIsRefused(t *testing.T) {
	dir := t.TempDir()
	first, second := openAt(t, vfs.OS, dir, Options{}), openAt(t, vfs.OS, dir, Options{})
	noError(t, addPair(t, first, 1))
	err := addPair(t, second, 2)
	wantIs(t, err, ErrLocked)
	wantSays(t, err, dir, "another writer")
	wantEqual(t, ok(countPairs(t, second, 0)), 1)
	noError(t, first.Close(), addPair(t, second, 2))
	wantEqual(t, ok(countPairs(t, second, 0)), 2)
}

func TestResultsOutliveTheStore(t *testing.T) {
	s := openAt(t, vfs.OS, t.TempDir(), Options{})
	addEveryType(t, s, 0)
	var results []*Result
	var answers []string
	for _, q := range everyTypeQueries() {
		results, answers = append(results, ok(s.Query(t.Context(), q))), append(answers, ok(spellExactly(s.Query(t.Context(), q))))
	}
	snapshot, tx := ok(s.Snapshot()), ok(beginWatches(s, TxOptions{}, watch{1, "a", 1}))
	noError(t, s.Close())
	runtime.GC()
	for i, result := range results {
		wantEqual(t, ok(spellExactly(result, nil)), answers[i])
	}
	for _, err := range []error{errorOf(s.Tables()), errorOf(snapshot.Tables()), tx.Commit(t.Context()), addPair(t, s, 1)} {
		wantIs(t, err, ErrClosed)
	}
	snapshot.Close()
	wantEqual(t, s.Stats().MappedSegments, 0)
}
