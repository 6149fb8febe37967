package ogham

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

func everyType() Schema {
	return Schema{
		Partition: query.Day, Rollup: query.Hour,
		Dimensions: []Dimension{
			{Name: "text", Kind: column.String}, {Name: "list", Kind: column.String}, {Name: "long", Kind: column.Long},
			{Name: "float", Kind: column.Float}, {Name: "double", Kind: column.Double}, {Name: "flag", Kind: column.Bool},
		},
		Metrics: []query.Expr{
			query.Count().As("count"), query.DoubleSum("x").As("sum"), query.First("text").Typed(column.String).As("first"),
			query.Theta("uid").Size(16).As("theta"), query.HLL("uid").Size(4).As("hll"), query.Tuple("uid", "x").Size(16).As("tuple"),
			query.Quantiles("x").As("quantiles"), query.HyperUnique("uid").As("unique"),
		},
	}
}

// addEveryType commits a segment to table "all": two small rows, and one whose sketches are past their size.
func addEveryType(t *testing.T, s *Store, day int) {
	tx := ok(s.Begin("all", everyType(), TxOptions{}))
	at := float64(24 * day)
	noError(t, tx.Add(hour(at), Row{}), tx.Add(hour(at+1), Row{"text": "b", "list": "p", "long": -1, "float": 0.25, "flag": false, "uid": "one", "x": 9}))
	for i := range 20 {
		noError(t, tx.Add(hour(at+2), Row{"text": "a", "list": []string{"p", "q"}, "long": day, "float": 1.5, "double": 0.1, "flag": true, "uid": 7*day + i, "x": i}))
	}
	noError(t, tx.Commit(t.Context()))
}

// everyTypeQueries reads every column, as rows, as groups and through the indexes.
func everyTypeQueries() []query.Query {
	all := query.From("all")
	return []query.Query{
		all,
		all.GroupBy("list").Select(query.Sum("count"), query.Sum("sum"), query.First("first"), query.Theta("theta"), query.HLL("hll"),
			query.Tuple("tuple"), query.Quantile(query.Quantiles("quantiles"), 0.5), query.HyperUnique("unique")),
		all.Where(query.Or(query.Eq("text", "a"), query.Eq("list", "q"), query.Gt("long", 5))).Select(query.Count()),
	}
}

// spellExactly writes a result with every byte of its sketches.
func spellExactly(result *Result, err error) (string, error) {
	var text strings.Builder
	for row := 0; err == nil && row < result.Len(); row++ {
		var values []any
		values, err = result.Values(row)
		for i, value := range values {
			if sketch, isSketch := value.(Sketch); isSketch {
				values[i] = fmt.Sprintf("%x", ok(sketch.MarshalBinary()))
			}
		}
		fmt.Fprintln(&text, values...)
	}
	return text.String(), err
}

// eachDamage visits data with each byte flipped, and cut at each length.
func eachDamage(data []byte, visit func(where string, damaged []byte)) {
	stride := 1
	if testing.Short() {
		stride = 41
	}
	for at := 0; at < len(data); at += stride {
		flipped := slices.Clone(data)
		flipped[at] ^= 1 << (at % 8)
		visit(fmt.Sprintf("byte %d flipped", at), flipped)
		visit(fmt.Sprintf("cut to %d bytes", at), data[:at])
	}
}

func TestEveryFlipAndCutOfASegment(t *testing.T) {
	disk := memfs.New()
	s := quiet(t, disk)
	addEveryType(t, s, 0)
	addEveryType(t, s, 1)
	path := ok(s.Inspect(t.Context(), "all")).Segments[0].Path
	seg := ok(segment.Open(disk, path))
	layout := seg.Layout()
	seg.Release()
	var answers []string
	queries, otherDay := everyTypeQueries(), query.From("all").During(hours(24, 48)).Select(query.Theta("theta"))
	for _, q := range queries {
		answers = append(answers, ok(spellExactly(s.Query(t.Context(), q))))
	}
	otherAnswer, sound, named := ask(t, s, otherDay), ok(disk.ReadFile(path)), map[string]bool{}
	noError(t, s.Close())

	s = quiet(t, disk) // one store meets all the damage, and must not remember any
	eachDamage(sound, func(where string, damaged []byte) {
		overwrite(t, disk, path, damaged)
		for i, q := range slices.Backward(queries) {
			got, err := spellExactly(s.Query(t.Context(), q))
			fault, addressed := errors.AsType[*segment.CorruptError](err)
			if err == nil && got != answers[i] || err != nil && (!addressed || fault.Path != path || !strings.Contains(err.Error(), "offset")) {
				t.Fatalf("%s: query %d gave %s, %v", where, i, got, err)
			} else if addressed {
				named[fault.Column] = true
			}
		}
		wantEqual(t, ask(t, s, otherDay), otherAnswer)
		if faults := verifyFile(disk, path); len(faults) == 0 {
			t.Fatalf("%s: verify finds no fault", where)
		}
		s.mappings.close() // damage that no query met would stay mapped
	})
	for _, extent := range layout {
		if !named[extent.Column] && !testing.Short() {
			t.Errorf("no error named column %q", extent.Column)
		}
	}
}

func TestEveryFlipAndCutOfTheManifest(t *testing.T) {
	s, disk := stocked(t)
	noError(t, s.Close())
	path, files := s.dir.Path(manifest.Name), ok(disk.ReadDir(memDir))
	running := quiet(t, disk)
	eachDamage(ok(disk.ReadFile(path)), func(where string, damaged []byte) {
		overwrite(t, disk, path, damaged)
		opening := errorOf(open(disk, memDir, nil))
		for _, err := range []error{opening, ingest(t, running, TxOptions{}, watch{1, "a", 1}), ok(verify(t.Context(), disk, memDir)).Faults[0]} {
			wantIs(t, err, ErrCorrupt)
			wantSays(t, err, path, "offset")
		}
		if got, err := spellResult(running.Query(t.Context(), byHourAndShow)); got != stock && !errors.Is(err, ErrCorrupt) {
			t.Fatalf("%s: %s, %v", where, got, err)
		}
	})
	wantEqual(t, fmt.Sprint(ok(disk.ReadDir(memDir))), fmt.Sprint(files))
}

func TestALostManifestDeletesNothing(t *testing.T) {
	s, disk := stocked(t)
	noError(t, s.Close())
	path, running := s.dir.Path(manifest.Name), quiet(t, disk)
	saved := ok(disk.ReadFile(path))
	noError(t, disk.Remove(path))
	wantSays(t, errorOf(open(disk, memDir, nil)), path, "missing")
	wantIs(t, errorOf(running.CreateTable("views", viewsSchema())), ErrCorrupt)
	v := ok(verify(t.Context(), disk, memDir))
	wantEqual(t, [2]int{v.Segments, len(v.Faults)}, [2]int{2, 1})
	overwrite(t, disk, path, saved)
	wantEqual(t, watched(t, running), stock)
}

func TestAnOldManifestDeletesNothing(t *testing.T) {
	s, disk := stocked(t)
	path := s.dir.Path(manifest.Name)
	old := ok(disk.ReadFile(path))
	noError(t, errorOf(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month})))
	merged := viewsInfo(t, s).Segments[0].Path
	noError(t, s.Close())
	overwrite(t, disk, path, old)
	noError(t, put(t, quiet(t, disk), "other", viewsSchema(), Row{}), errorOf(disk.Stat(merged)))
}

func TestVerifyListsEveryFault(t *testing.T) {
	disk := memfs.New()
	s := quiet(t, disk)
	for day := range 5 {
		addEveryType(t, s, day)
	}
	segments := ok(s.Inspect(t.Context(), "all")).Segments
	seg := ok(segment.Open(disk, segments[0].Path))
	flipped := ok(disk.ReadFile(segments[0].Path))
	for _, name := range []string{"text", "tuple"} {
		flipped[seg.Layout()[slices.IndexFunc(seg.Layout(), func(e segment.Extent) bool { return e.Column == name })].Offset] ^= 1
	}
	seg.Release()
	overwrite(t, disk, segments[0].Path, flipped)
	overwrite(t, disk, segments[1].Path, ok(disk.ReadFile(segments[4].Path)))
	overwrite(t, disk, segments[2].Path, nil)
	noError(t, disk.Remove(segments[3].Path))
	overwrite(t, disk, s.dir.Path(manifest.PendingName(manifest.NewID())), nil)

	v := ok(verify(t.Context(), disk, memDir))
	wantEqual(t, [3]int{v.Segments, len(v.Faults), len(v.Unlisted)}, [3]int{5, 5, 1})
	for i, says := range []string{`"text"`, `"tuple"`, "not the file that was committed", "offset 0", "missing"} {
		wantIs(t, v.Faults[i], ErrCorrupt)
		wantSays(t, v.Faults[i], segments[max(i-1, 0)].Path, says)
	}

	wantIs(t, s.Backup(t.Context(), memDir+"-copy"), ErrCorrupt)
	wantIs(t, errorOf(open(disk, memDir+"-copy", &Options{ReadOnly: true})), ErrNoStore)
	all := ok(s.Table("all"))
	wantIs(t, errorOf(all.Compact(t.Context(), CompactOptions{Intervals: []query.Interval{hours(0, 24)}, Rollup: query.Day})), ErrCorrupt)
	wantEqual(t, ok(all.Drop(t.Context(), hours(0, 96))), 12)
	wantEqual(t, len(ok(verify(t.Context(), disk, memDir)).Faults), 0)
}

func TestABackupRefusesASketchThatMakesNoSense(t *testing.T) {
	s := tableOf(t, metrics(query.Theta("uid").As("s")), each("uid", 1, 2, 3))
	rows := ok(s.Query(t.Context(), fromT)).Batches[0]
	hashes := rows.Column("s").Entries.Hashes
	hashes[1] = hashes[0]
	var data bytes.Buffer
	info := ok(segment.Write(&data, rows, segment.Meta{}))
	noError(t, s.write(func() error {
		next := ok(s.latest()).Next()
		listed := &next.Edit("t").Segments[0]
		listed.ID, listed.Bytes, listed.Checksum = manifest.NewID(), info.Bytes, info.Checksum
		return errors.Join(s.dir.WriteFile(manifest.PendingName(listed.ID), data.Bytes()), s.publish("forgery", next))
	}))
	wantSays(t, s.Backup(t.Context(), memDir+"-copy"), "not sound", "twice")
}

func TestARepairedFileIsSeenWithoutReopening(t *testing.T) {
	s, disk := stocked(t)
	path := viewsInfo(t, s).Segments[0].Path
	sound := ok(disk.ReadFile(path))
	damaged := slices.Clone(sound)
	damaged[20] ^= 1
	overwrite(t, disk, path, damaged)
	wantIs(t, errorOf(s.Query(t.Context(), byHourAndShow)), ErrCorrupt)
	overwrite(t, disk, path, sound)
	wantEqual(t, watched(t, s), stock)
}

func TestANewerManifestIsNotDamage(t *testing.T) {
	s, disk := stocked(t)
	data := ok(disk.ReadFile(s.dir.Path(manifest.Name)))
	data[8] = manifest.Version + 1
	manifest.Seal(data)
	overwrite(t, disk, s.dir.Path(manifest.Name), data)
	if err := errorOf(open(disk, memDir, nil)); !errors.Is(err, ErrNewerFormat) || errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// largeStore returns a store on disk with one segment of n rows, each with its own id, and that segment's path.
func largeStore(t testing.TB, n int, options Options) (*Store, string) {
	s := openAt(t, vfs.OS, t.TempDir(), options)
	schema := Schema{
		Dimensions: []Dimension{{Name: "key", Kind: column.Long}},
		Metrics:    []query.Expr{query.Theta("key").Size(256).As("theta"), query.HLL("key").Size(8).As("hll")},
	}
	times, keys := make([]int64, n), make([]int64, n)
	for i := range keys {
		keys[i] = int64(i)
	}
	tx := ok(s.Begin("large", schema, TxOptions{}))
	noError(t, tx.AddBatch(t.Context(), new(column.Batch).Add(column.TimeName, column.Times(times...)).Add("key", column.Longs(keys...))), tx.Commit(t.Context()))
	return s, tx.Report().Segments[0].Path
}

func TestTruncationUnderAQuery(t *testing.T) {
	s, path := largeStore(t, 150_000, Options{Workers: 2})
	sound, large := ok(os.ReadFile(path)), query.From("large")
	restore := func() {
		noError(t, os.Remove(path), os.WriteFile(path, sound, 0o666))
		s.mappings.close()
	}
	cut := func(length int) {
		if err := os.Truncate(path, int64(length)); err != nil {
			t.Skip("this system does not cut a mapped file: ", err)
		}
	}
	for _, length := range []int{0, len(sound) / 2, len(sound) - 1} {
		// The first run verifies the checksums, so in the second it is the kernels that meet the cut.
		for _, q := range []query.Query{large.Select(query.Theta("theta")), large.Select(query.HLL("hll")), large.Where(query.Ne("key", 5)).Select(query.Sum("key"))} {
			ask(t, s, q)
			cut(length)
			err := errorOf(s.Query(t.Context(), q))
			wantIs(t, err, ErrCorrupt)
			wantSays(t, err, path)
			restore()
		}
	}
	s.options.Workers = 1 // so that the scan has rows left to read
	var last error
	for _, last = range s.Scan(t.Context(), large) {
		cut(4096)
	}
	wantIs(t, last, ErrCorrupt)

	restore()
	ask(t, s, large.Select(query.Count()))
	cut(4096)
	wantIs(t, errorOf(ok(s.Table("large")).Compact(t.Context(), CompactOptions{Rollup: query.Day})), ErrCorrupt)
}
