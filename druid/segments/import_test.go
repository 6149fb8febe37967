package segments_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/smooshtest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

type options = segments.ImportOptions

type testStore struct {
	*ogham.Store
	t   *testing.T
	dir string
}

func newStore(t *testing.T) testStore {
	dir := t.TempDir()
	store := must(ogham.Open(dir, &ogham.Options{NoAutoCompaction: true}))
	t.Cleanup(func() { store.Close() })
	return testStore{store, t, dir}
}

func (s testStore) load(o options, paths ...string) (segments.Report, error) {
	return segments.Import(s.t.Context(), s.Store, "t", paths, o)
}

func (s testStore) answer(q query.Query) (rows []string) {
	for _, batch := range must(s.Query(s.t.Context(), q)).Batches {
		rows = appendRows(rows, batch)
	}
	return rows
}

func (s testStore) rows(names ...string) []string {
	var columns []any
	for _, name := range names {
		columns = append(columns, query.Col(name))
	}
	return s.answer(query.From("t").Select(columns...))
}

func folderOf(t *testing.T, files smooshtest.Files) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, files.Pack(1)))
	return dir
}

// during gives a fixture another interval.
func during(files smooshtest.Files, from, to int64) smooshtest.Files {
	spell := func(from, to int64) []byte { return must(binary.Append(nil, binary.BigEndian, []int64{from, to})) }
	return files.With("index.drd", bytes.Replace(files["index.drd"], spell(start, start+day), spell(from, to), 1))
}

func TestImportKeepsEveryRow(t *testing.T) {
	s := newStore(t)
	r := must(s.load(options{}, fixture("lzf"), fixture("none")))
	if r.Events != 602 || r.Rows != 602 || r.Unmerged != nil {
		t.Errorf("got %+v", r)
	}
	sameRows(t, s.rows(plainNames...), slices.Repeat(eventRows(301, plainNames...), 2))
}

func TestImportKeepsStates(t *testing.T) {
	s := newStore(t)
	must(s.load(options{}, fixture("rollup")))
	sameRows(t, s.answer(query.From("t").Select(query.LongSum("events"), query.Max("most"), query.Theta("theta"), query.Quantiles("quantiles"))),
		[]string{spelt(int64(700), float32(12.25), 281, 583)})
	sameRows(t, s.rows(metricNames[:6]...), must(readRows(open(t, fixture("rollup")), metricNames[:6]...)))
	// The latest of the first values lies 2^34 ms after its row's time.
	sameRows(t, s.answer(query.From("t").Where(query.Eq("tags", "c")).Select(query.Cast(query.Last("firstDouble"), column.Double))),
		[]string{spelt(event(483)["double"])})
}

func TestImportedSketchesMeetNewEvents(t *testing.T) {
	s := newStore(t)
	must(s.load(options{}, fixture("rollup")))
	schema := ogham.Schema{Metrics: []query.Expr{query.Theta("id").As("theta")}}
	tx := must(s.Begin("t", schema, ogham.TxOptions{}))
	events := new(column.Batch).Add(column.TimeName, column.Times(0, 0)).Add("id", column.Strings("page/004", "new"))
	must(0, errors.Join(tx.AddBatch(t.Context(), events), tx.Commit(t.Context())))
	sameRows(t, s.answer(query.From("t").Select(query.Theta("theta"))), []string{spelt(281 + 1)})
}

// One fixture has as a single row what the other has as three, and Druid's running estimate differs between the two.
func TestImportedHLLEstimateIgnoresMerging(t *testing.T) {
	s := newStore(t)
	must(s.load(options{}, fixture("rollup")))
	merged := s.answer(query.From("t").Where(query.IsNull("tags")).Select(query.HLL("hll")))
	sameRows(t, must(readRows(open(t, fixture("rollup-zstd")), "hll"))[:1], merged)
}

func TestImportLeavesTimesAsTheyAre(t *testing.T) {
	files := smooshtest.Unpack(t, fixture("rollup-zstd"))
	rolledTo := func(granularity string) smooshtest.Files {
		return files.With("metadata.drd", bytes.Replace(files["metadata.drd"], []byte(`{"type":"all"}`), []byte(granularity), 1))
	}
	const thursdays = `{"type":"period","period":"P1W","origin":"1970-01-01T00:00:00Z"}`
	for name, changed := range map[string]smooshtest.Files{
		"all":                       files,
		"all, in an odd interval":   during(files, start, start+3*day),
		"weeks cut by a day":        rolledTo(thursdays),
		"weeks cut by odd interval": during(rolledTo(thursdays), start, start+10*day),
		"hours, in all of time":     during(rolledTo(`"HOUR"`), -1<<62, 1<<62-1),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			must(s.load(options{}, folderOf(t, changed)))
			sameRows(t, s.rows(column.TimeName, "events"), slices.Repeat([]string{spelt(int64(start), int64(175))}, 4))
		})
	}
}

func TestMetricsOfUnknownAggregatorsAreNotMerged(t *testing.T) {
	files := smooshtest.Unpack(t, fixture("rollup"))
	path := folderOf(t, files.With("metadata.drd", bytes.Replace(files["metadata.drd"], []byte("longSum"), []byte("javascript"), 1)))
	s := newStore(t)
	if r := must(s.load(options{AllowRepeats: true}, path, path)); !slices.Equal(r.Unmerged, []string{"events"}) {
		t.Errorf("got %+v", r)
	}
	sameRows(t, s.answer(query.From("t").Select(query.LongSum("events"))), []string{spelt(int64(1400))})
}

func TestImportIsAllOrNothing(t *testing.T) {
	s := newStore(t)
	must(s.load(options{}, fixture("lzf")))
	files := smooshtest.Unpack(t, fixture("none"))
	wider, damaged := folderOf(t, during(files, start, start+7*day)), folderOf(t, during(files, start+1, start+day))
	before := must(filepath.Glob(filepath.Join(s.dir, "*")))
	for _, test := range []struct {
		options options
		paths   []string
		kind    error
		text    string
	}{
		{options{}, []string{fixture("none")}, nil, "already holds rows in 2024-01-01"},
		{options{Append: true}, []string{wider, fixture("lzf")}, nil, "counted twice"},
		{options{Replace: true}, []string{wider, wider}, nil, "counted twice"},
		{options{Replace: true}, []string{wider, damaged}, segment.ErrCorrupt, damaged},
		{options{Replace: true}, []string{wider, fixture("none"), fixture("auto")}, errUnsupported, `column "tags"`},
		{options{Replace: true}, []string{wider, "absent"}, os.ErrNotExist, "absent"},
		{options{Replace: true, Exclude: []string{"tag"}}, []string{wider}, nil, `no segment has a column "tag"`},
		{options{Replace: true, Exclude: []string{"__time"}}, []string{wider}, nil, "cannot be left out"},
		{options{Replace: true, Append: true}, []string{wider}, nil, "both"},
	} {
		_, err := s.load(test.options, test.paths...)
		wantError(t, err, test.kind, test.text)
		if after := must(filepath.Glob(filepath.Join(s.dir, "*"))); !slices.Equal(after, before) {
			t.Fatalf("after %v, the store has %q", err, after)
		}
	}
	if r := must(s.load(options{Replace: true, Exclude: []string{"tags"}}, fixture("auto"))); r.RemovedRows != 301 {
		t.Errorf("got %+v", r)
	}
	sameRows(t, s.rows("text", "absent", "few"), eventRows(301, "text", "absent", "few"))
}

func TestReplacedVersionsAreRefused(t *testing.T) {
	root := t.TempDir()
	stored := func(sample, interval, version, partition string) string {
		dir := filepath.Join(root, "t", interval, version, partition)
		must(0, os.CopyFS(dir, smooshtest.Unpack(t, fixture(sample)).Pack(1)))
		return dir
	}
	const first, month = "2024-01-01T00:00:00.000Z_2024-01-02T00:00:00.000Z", "2024-01-01T00:00:00.000Z_2024-02-01T00:00:00.000Z"
	old, sibling := stored("lzf", first, "2024-03-01T10:00:00.000Z", "0"), stored("none", first, "2024-03-01T10:00:00.000Z", "1")
	compacted := stored("uncompressed", month, "2024-04-01T10:00:00.000Z", "0")
	onHDFS := func(version string) string {
		return "/t/20240101T000000.000Z_20240102T000000.000Z/" + version + "/0_index.zip"
	}
	for _, paths := range [][]string{{compacted, old}, {onHDFS("2024-04-01T10_00_00.000Z"), onHDFS("2024-03-01T10_00_00.000Z")}} {
		_, err := newStore(t).load(options{}, paths...)
		wantError(t, err, nil, paths[1]+" is an older version")
	}
	if r := must(newStore(t).load(options{}, old, sibling)); r.Rows != 602 {
		t.Errorf("got %+v", r)
	}
}
