package ogham

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

// stocked returns a store in memory with two days of views.
func stocked(t testing.TB) (*Store, *memfs.FS) {
	t.Helper()
	disk := memfs.New()
	s := quiet(t, disk)
	noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{1.5, "a", 2}, watch{2, "b", 2}, watch{25, "a", 3}))
	return s, disk
}

const stock = "1h a 2 2; 2h b 1 1; 25h a 1 1"

func TestNothingIsMadeUntilACommit(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "new", "store")
	wantIs(t, errorOf(Open(dir, &Options{ReadOnly: true})), ErrNoStore)
	s := openAt(t, vfs.OS, dir, Options{})
	wantIs(t, errorOf(s.Query(t.Context(), allEvents)), ErrNoTable)
	ok(beginWatches(s, TxOptions{}, watch{1, "a", 1})).Rollback()
	wantEqual(t, len(ok(os.ReadDir(parent))), 0)

	noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}))
	reader := openAt(t, vfs.OS, dir, Options{ReadOnly: true})
	wantEqual(t, watched(t, reader), "1h a 1 1")
	wantIs(t, ingest(t, reader, TxOptions{}, watch{1, "a", 1}), ErrReadOnly)
	wantIs(t, errorOf(reader.StartJob(time.Hour)), ErrReadOnly)
}

func TestRowsAreSeenOnlyOnceCommitted(t *testing.T) {
	s, _ := stocked(t)
	kept, dropped := ok(beginWatches(s, TxOptions{}, watch{3, "c", 1})), ok(beginWatches(s, TxOptions{}, watch{4, "d", 1}))
	wantEqual(t, watched(t, s), stock)
	dropped.Rollback()
	noError(t, kept.Commit(t.Context()))
	wantEqual(t, watched(t, s), "1h a 2 2; 2h b 1 1; 3h c 1 1; 25h a 1 1")
	wantIs(t, kept.Commit(t.Context()), ErrClosed)
	wantIs(t, dropped.Add(hour(1), Row{}), ErrClosed)
	wantTidy(t, s)
}

func TestCancelledCallsChangeNothing(t *testing.T) {
	s, _ := stocked(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	views := viewsTable(s)
	for _, err := range []error{
		ok(beginWatches(s, TxOptions{}, watch{3, "c", 1})).Commit(ctx), errorOf(s.Query(ctx, allEvents)), s.DropTable(ctx, "views"),
		errorOf(views.Drop(ctx, query.AllTime)), errorOf(views.Compact(ctx, CompactOptions{Rollup: query.Day})), s.Backup(ctx, memDir+"-copy"),
	} {
		wantIs(t, err, context.Canceled)
	}
	wantEqual(t, watched(t, s), stock)
	wantTidy(t, s)
}

func TestARefusedRowLeavesNoTrace(t *testing.T) {
	s, _ := stocked(t)
	tx := viewsTable(s).Begin()
	wantSays(t, tx.Add(hour(3), Row{"shw": "x", "uid": 1}), `"shw"`, `"show"`)
	wantSays(t, tx.Add(hour(3), Row{"show": "x", "uid": struct{}{}}), `"uid"`, "struct")
	wantSays(t, tx.Add(time.Time{}, Row{"show": "x"}), "not set")
	wantSays(t, tx.Add(time.Unix(1<<61, 0), Row{"show": "x"}), "out of range")
	noError(t, tx.Add(hour(30), Row{"uid": 1}), tx.Commit(t.Context()))
	wantEqual(t, watched(t, s), stock+"; 30h <nil> 1 1")
}

func TestABadValueEndsTheTransactionAndNamesItsRow(t *testing.T) {
	s := quiet(t, memfs.New())
	rows := make([]Row, bufferedRows+10)
	rows[bufferedRows+7] = Row{"price": "n/a"}
	err := put(t, s, "sales", Schema{Metrics: []query.Expr{query.DoubleSum("price").As("total")}}, rows...)
	bad, isRowError := errors.AsType[*column.RowError](err)
	if !isRowError || bad.Row != bufferedRows+7 || bad.Column != "price" {
		t.Fatalf("got %v", err)
	}
	wantEqual(t, len(ok(s.Tables())), 0)
}

func TestColumnsAddedInLaterSegments(t *testing.T) {
	s, disk := stocked(t)
	wider := viewsSchema()
	wider.Dimensions = Strings("country")
	wider.Metrics = append(wider.Metrics, query.LongSum("seconds").As("seconds"), query.HLL("device").As("devices"))
	noError(t, put(t, s, "views", wider, Row{"country": "ie", "seconds": 5, "uid": 9, "device": "tv"}), s.Close())

	s = quiet(t, disk)
	q := query.From("views").GroupBy("show", "country").Select(query.Sum("events"), query.Sum("seconds"), query.HLL("devices"))
	before := ask(t, s, q)
	wantSays(t, errors.New(before), "<nil> ie 1 5 1", "; a <nil> 3 <nil> 0; b <nil> 1 <nil> 0")
	noError(t, errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{})))
	wantEqual(t, ask(t, s, q), before)

	tx := viewsTable(s).Begin() // the table's own schema has every column
	noError(t, tx.Add(hour(0), Row{"show": "a", "country": "ie", "seconds": 2}), tx.Commit(t.Context()))
	wantEqual(t, ask(t, s, query.From("views").Select(query.Sum("seconds"))), "7")
}

func TestAColumnCannotChange(t *testing.T) {
	s, _ := stocked(t)
	for says, schema := range map[string]Schema{
		"dimension":  {Dimensions: []Dimension{{Name: "show", Kind: column.Long}}},
		"long max":   {Metrics: []query.Expr{query.Max("x").Typed(column.Long).As("events")}},
		"hll":        {Metrics: []query.Expr{query.HLL("uid").As("viewers")}},
		"size 16384": {Metrics: []query.Expr{query.Theta("uid").Size(64).As("viewers")}},
		"typed":      {Hashing: column.HashTyped, Dimensions: Strings("show")},
	} {
		err := errorOf(s.CreateTable("views", schema))
		wantIs(t, err, ErrSchema)
		wantSays(t, err, says)
	}
	commits := s.Stats().Commits
	noError(t, errorOf(s.CreateTable("views", viewsSchema())))
	wantEqual(t, s.Stats().Commits, commits)
}

func TestTypedIdsKeepOneSpelling(t *testing.T) {
	s, schema := quiet(t, memfs.New()), viewsSchema()
	schema.Hashing = column.HashTyped
	noError(t, put(t, s, "views", schema, Row{"uid": 42}), put(t, s, "views", schema, Row{"uid": "ann"}))
	err := put(t, s, "views", schema, Row{"uid": "42"})
	wantIs(t, err, ErrSchema)
	wantSays(t, err, `integers (42) and as text ("42")`, "cast")
	wantTidy(t, s)
}

func TestATablesNameIsNeverAPath(t *testing.T) {
	parent := t.TempDir()
	s := openAt(t, vfs.OS, filepath.Join(parent, "store"), Options{})
	for _, name := range []string{"../up", "a/b", "MANIFEST", "nul\x00", strings.Repeat("é", 300)} {
		noError(t, put(t, s, name, viewsSchema(), Row{}))
		wantEqual(t, ask(t, s, query.From(name).Select(query.Count())), "1")
	}
	wantEqual(t, len(ok(os.ReadDir(parent))), 1)
	wantSays(t, errorOf(s.CreateTable("\xff", viewsSchema())), "UTF-8")
	wantSays(t, errorOf(s.Table("a/c")), `"a/b"`)
}

func TestSnapshotOutlastsEveryChange(t *testing.T) {
	writer, disk := stocked(t)
	for _, s := range []*Store{writer, quiet(t, disk)} {
		want, snapshot := watched(t, s), ok(s.Snapshot())
		noError(t, ingest(t, writer, TxOptions{}, watch{1, "z", 9}), errorOf(viewsTable(writer).Compact(t.Context(), CompactOptions{})))
		noError(t, writer.DropTable(t.Context(), "views"))
		wantIs(t, errorOf(s.Query(t.Context(), allEvents)), ErrNoTable)
		wantEqual(t, watched(t, snapshot), want)
		snapshot.Close()
		wantIs(t, errorOf(snapshot.Query(t.Context(), allEvents)), ErrClosed)
		wantEqual(t, s.Stats().MappedSegments, 0)
		noError(t, ingest(t, writer, TxOptions{}, watch{2, "y", 9}))
	}
}

func TestScanCanBeLeftEarly(t *testing.T) {
	s, disk := stocked(t)
	for batch, err := range s.Scan(t.Context(), query.From("views").OrderBy(query.Asc(query.Time()))) {
		noError(t, err)
		wantEqual(t, batch.Column("show").Text(0), "a")
		break
	}
	noError(t, s.Close())
	wantEqual(t, disk.Handles(), 0)
}

func TestRowsIntoStructs(t *testing.T) {
	s, _ := stocked(t)
	result := ok(s.Query(t.Context(), query.From("views").Select(query.Time(), "show", "events", "viewers", query.Lit(nil).As("none"), query.Lit(0.5).As("half"))))
	type row struct {
		Time    time.Time
		Shows   []string `ogham:"show"`
		Events  uint8
		Viewers Sketch
		None    *int
		Skipped int `ogham:"-"`
	}
	first := ok(Rows[row](result))[0]
	if !first.Time.Equal(hour(1)) || first.Shows[0] != "a" || first.Events != 2 || first.Viewers.Estimate() != 2 || first.None != nil {
		t.Errorf("got %+v", first)
	}
	wantSays(t, errorOf(Rows[struct{ Half int }](result)), "half", "cannot hold")
	wantSays(t, errorOf(Rows[struct{ Event int }](result)), `"events"`)
}

func TestCountersAndLog(t *testing.T) {
	var log bytes.Buffer
	disk := memfs.New()
	s := openAt(t, disk, memDir, Options{NoAutoCompaction: true, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 1}, watch{1, "a", 2}), ingest(t, s, TxOptions{}, watch{2, "a", 1}))
	did := ok(viewsTable(s).Compact(t.Context(), CompactOptions{}))
	watched(t, s)
	wantIs(t, errorOf(s.Query(t.Context(), query.From("none"))), ErrNoTable)
	wantEqual(t, s.Stats(), Stats{
		Queries: 2, QueryErrors: 1, RowsScanned: 2, Commits: 3, Events: 3, SegmentsAdded: 3, SegmentsRemoved: 2,
		BytesAdded: did.Before.Bytes + did.After.Bytes, Compactions: 1, MappedSegments: 1,
	})
	wantSays(t, errors.New(log.String()), "change=ingest generation=2 added=1", "change=compact generation=3 added=1 removed=2")
}

// Opening and asking must not grow with the store's history: no listing, no lock, no other partition.
func TestAQueryTouchesOnlyWhatItReads(t *testing.T) {
	_, disk := stocked(t)
	var steps []string
	disk.SetHook(func(op, _ string) error {
		steps = append(steps, op)
		return nil
	})
	s := quiet(t, disk)
	for range 2 {
		wantEqual(t, ask(t, s, allEvents.During(hours(24, 48))), "1")
	}
	wantEqual(t, strings.Join(steps, " "), "readfile readstart map readstart")
}

func TestBackupOfALiveStore(t *testing.T) {
	s, disk := stocked(t)
	noError(t, ingest(t, s, TxOptions{}, watch{1, "a", 7}))
	to, compacted := memDir+"-copy", false
	disk.SetHook(func(op, path string) error {
		if op == "create" && filepath.Dir(path) == to && !compacted { // takes away segments that are yet to be copied
			compacted = true
			noError(t, errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month})))
		}
		return nil
	})
	noError(t, s.Backup(t.Context(), to))
	wantEqual(t, compacted, true)
	restored := openAt(t, disk.PowerCut(nothingSurvives), to, Options{})
	wantEqual(t, watched(t, restored), watched(t, s))
	noError(t, ingest(t, restored, TxOptions{}, watch{1, "a", 8}))
	wantTidy(t, restored)
	wantTidy(t, openAt(t, disk, to, Options{}))
	wantIs(t, s.Backup(t.Context(), to), fs.ErrExist)
	wantIs(t, s.Backup(t.Context(), memDir), fs.ErrExist)
}
