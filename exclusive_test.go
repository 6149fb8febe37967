package ogham

import (
	"testing"

	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

var rewrite = TxOptions{Mode: ReplaceIntervals, Intervals: []query.Interval{hours(0, 24)}, Exclusive: true}

func TestAnExclusiveTransactionUndoesNoOtherCommit(t *testing.T) {
	for name, meanwhile := range map[string]func(*Store) error{
		"append": func(s *Store) error { return ingest(t, s, TxOptions{}, watch{2, "b", 3}) },
		"delete": func(s *Store) error { return errorOf(viewsTable(s).Delete(t.Context(), query.Eq("show", "b"))) },
	} {
		t.Run(name, func(t *testing.T) {
			s := quiet(t, memfs.New())
			noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{1, "b", 2}))
			tx := ok(beginWatches(s, rewrite, watch{1, "c", 1}))
			wantSays(t, errorOf(tx.Prepare(t.Context())), "ends with Commit")
			noError(t, meanwhile(s))
			want := watched(t, s)
			wantIs(t, tx.Commit(t.Context()), ErrConflict)
			wantEqual(t, watched(t, s), want)
			wantTidy(t, s)
		})
	}
}

func TestAnExclusiveTransactionOutlastsMergesAndOtherTimes(t *testing.T) {
	s := quiet(t, memfs.New())
	for i := range tierFull {
		noError(t, ingest(t, s, TxOptions{}, watch{1, "a", i}))
	}
	tx := ok(beginWatches(s, rewrite, watch{1, "c", 1}))
	wantEqual(t, ok(s.compactor.merge("views", nil)), true)
	wantEqual(t, len(viewsInfo(t, s).Segments), 1)
	noError(t, ingest(t, s, TxOptions{}, watch{30, "a", 1}), tx.Commit(t.Context()))
	wantEqual(t, viewsInfo(t, s).Events, 2)
}
