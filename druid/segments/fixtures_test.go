package segments_test

import (
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/smooshtest"
	"github.com/ogham/ogham/query"
)

// Druid 33 wrote the segments in testdata, from the events of testdata/make.py.

const start, day = 1704067200000, 86400000

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) string { return "testdata/" + name + ".zip" }

func open(t *testing.T, path string) *segments.Segment {
	t.Helper()
	s, err := segments.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func unless(null bool, value any) any {
	if null {
		return nil
	}
	return value
}

// event is that of make.py, with values as cell gives them.
func event(i int) map[string]any {
	e := map[string]any{
		column.TimeName: int64(start + i/4*1000),
		"text":          fmt.Sprintf("page/%03d", i%490),
		"tags":          []any{nil, "a", []any{"a", "b"}, []any{"a", "b", "c"}}[i%4],
		"few":           unless(i%5 == 0 || 40 <= i%1000 && i%1000 < 140, int64(i%3-1)<<60),
		"near":          int64(i%1000 - 7),
		"double":        unless(i%6 == 0, float64(i%100)/8),
		"float":         unless(i%9 == 0, float32(i%50)/4),
	}
	if i%7 < 3 {
		e["text"] = []any{nil, "", "é"}[i%7]
	}
	return e
}

type stamped struct {
	At    int64
	Value any
}

// cell returns a value, with a time as its milliseconds and a sketch as its rounded estimate.
func cell(v *column.Vector, row int) any {
	value := must(catalog.Value(v, row))
	if sketch, ok := value.(family.Sketch); ok {
		return int(math.Round(sketch.Estimate()))
	} else if v.Type.Stamped {
		return stamped{v.Stamps[row] - start, value}
	} else if v.Type.Kind == column.Time {
		return v.Longs[row]
	}
	return value
}

func spelt(cells ...any) string { return fmt.Sprintf("%#v", cells) }

func appendRows(rows []string, batch *column.Batch) []string {
	for row := range batch.Len {
		var cells []any
		for _, v := range batch.Vectors {
			cells = append(cells, cell(v, row))
		}
		rows = append(rows, spelt(cells...))
	}
	return rows
}

func readRows(s *segments.Segment, names ...string) (rows []string, err error) {
	for batch, err := range s.Batches(names...) {
		if err != nil {
			return nil, err
		}
		rows = appendRows(rows, batch)
	}
	return rows, nil
}

func readFolder(folder fs.FS, names ...string) ([]string, error) {
	s, err := segments.OpenFS(folder, "test")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return readRows(s, names...)
}

func eventRows(n int, names ...string) (rows []string) {
	for i := range n {
		e, cells := event(i), []any{}
		for _, name := range names {
			cells = append(cells, e[name])
		}
		rows = append(rows, spelt(cells...))
	}
	return rows
}

// sameRows ignores order.
func sameRows(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("got  %s\nwant %s", got[i], want[i])
		}
	}
}

var plainNames = []string{column.TimeName, "text", "tags", "absent", "few", "near", "double", "float"}

func TestEveryEncodingGivesTheEvents(t *testing.T) {
	for name, test := range map[string]struct {
		rows      int
		encodings string
	}{
		"lz4":          {34000, "lz4; dictionary, lz4; dictionary, lz4; all null; lz4; lz4; lz4; lz4"},
		"zstd":         {34000, "delta, zstd; front-coded dictionary, zstd; front-coded dictionary, zstd; all null; table, zstd; delta, zstd; zstd; zstd"},
		"lzf":          {301, "lzf; dictionary, lzf; dictionary, lzf; all null; lzf; lzf; lzf; lzf"},
		"none":         {301, "table, none; dictionary, uncompressed; dictionary, uncompressed; all null; table, none; delta, none; none; none"},
		"uncompressed": {301, "uncompressed; dictionary, uncompressed; dictionary, uncompressed; all null; uncompressed; uncompressed; uncompressed; uncompressed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, fixture(name))
			var encodings []string
			for _, c := range s.Columns {
				encodings = append(encodings, c.Encoding)
			}
			if got := strings.Join(encodings, "; "); got != test.encodings {
				t.Errorf("the encodings are %s", got)
			}
			sameRows(t, must(readRows(s)), eventRows(test.rows, plainNames...))
		})
	}
}

func TestDiscoveredColumns(t *testing.T) {
	s, scalars := open(t, fixture("auto")), []string{column.TimeName, "text", "few", "near", "double"}
	sameRows(t, must(readRows(s, scalars...)), eventRows(301, scalars...))
	_, err := readRows(s)
	wantError(t, err, errUnsupported, `column "tags" (type "ARRAY<STRING>")`)
	_, err = readRows(s, "txet")
	wantError(t, err, nil, `no column "txet"`)
}

func TestFilesInSeveralChunks(t *testing.T) {
	sameRows(t, must(readFolder(smooshtest.Unpack(t, fixture("lzf")).Pack(3))), eventRows(301, plainNames...))
}

func TestDescription(t *testing.T) {
	s := open(t, fixture("rollup"))
	if s.Rows != 12 || !s.RolledUp || s.Rollup != query.Minute || s.Interval != (query.Interval{Start: start, End: start + day}) {
		t.Errorf("got %+v", s.Description)
	}
	files, got := smooshtest.Unpack(t, fixture("rollup")), ""
	for _, c := range s.Columns {
		k := c.Type.Sketch
		got += strings.Join(strings.Fields(fmt.Sprintln(c.Name, c.DruidType, c.Aggregator, c.Dimension, c.Cardinality, k.Size, k.Width, k.Format, k.Hashing)), " ") + "\n"
		if c.Bytes != int64(len(files[c.Name])) || c.MultiValue != (c.Name == "tags") {
			t.Errorf("got %+v", c)
		}
	}
	const want = `__time LONG false 0 0 0
tags STRING true 4 0 0
events LONG longSum false 0 0 0
firstDouble COMPLEX<serializablePairLongDouble> doubleFirst false 0 0 0
firstText COMPLEX<serializablePairLongString> stringFirst false 0 0 0
hll COMPLEX<HLLSketch> HLLSketchMerge false 0 6 0 HLL_8 typed
lastFloat COMPLEX<serializablePairLongFloat> floatLast false 0 0 0
lastLong COMPLEX<serializablePairLongLong> longLast false 0 0 0
most FLOAT floatMax false 0 0 0
quantiles COMPLEX<quantilesDoublesSketch> quantilesDoublesSketchMerge false 0 64 1
theta COMPLEX<thetaSketch> thetaSketch false 0 1024 0 typed
tuple COMPLEX<arrayOfDoublesSketch> arrayOfDoublesSketch false 0 512 2 typed
unique COMPLEX<hyperUnique> hyperUnique false 0 11 0 typed
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

var metricNames = []string{"tags", "events", "most", "theta", "tuple", "quantiles", "lastLong", "lastFloat", "firstDouble"}

// rolledUp returns the metricNames of the fixtures' 700 events, in buckets of so many.
func rolledUp(bucket int) (rows []string) {
	for from := 0; from < 700; from += bucket {
		for first := from; first < from+4; first++ {
			var events int64
			var most float32
			texts, doubles, last := map[any]bool{}, 0, first
			for i := first; i < min(from+bucket, 700); i += 4 {
				e := event(i)
				if events, last = events+1, i; e["text"] != nil && e["text"] != "" {
					texts[e["text"]] = true
				}
				if e["double"] != nil {
					doubles++
				}
				if x, ok := e["float"].(float32); ok {
					most = max(most, x)
				}
			}
			at := int64(last / 4 * 1000)
			rows = append(rows, spelt(event(first)["tags"], events, most, len(texts), len(texts), doubles,
				stamped{at, event(last)["few"]}, stamped{at, event(last)["float"]}, stamped{int64(first + first/240<<33), event(first)["double"]}))
		}
	}
	return rows
}

func TestMetricsComeAsStates(t *testing.T) {
	sameRows(t, must(readRows(open(t, fixture("rollup")), metricNames...)), rolledUp(240))
	sameRows(t, must(readRows(open(t, fixture("rollup-zstd")), metricNames...)), rolledUp(700))
	// These are Druid's own answers: it skips a null, and reads empty text back as null.
	sameRows(t, must(readRows(open(t, fixture("rollup-zstd")), "firstText")),
		[]string{spelt(stamped{1000, "page/004"}), spelt(stamped{0, nil}), spelt(stamped{0, "é"}), spelt(stamped{0, "page/003"})})
}

func TestSketchSizesWithoutMetadata(t *testing.T) {
	folder := smooshtest.Unpack(t, fixture("rollup")).With("metadata.drd", nil).Pack(1)
	s := must(segments.OpenFS(folder, "test"))
	defer s.Close()
	byName := map[string]segments.Column{}
	for _, c := range s.Columns {
		byName[c.Name] = c
	}
	hll, tuple, quantiles := byName["hll"].Type.Sketch, byName["tuple"].Type.Sketch, byName["quantiles"].Type.Sketch
	if hll.Size != 6 || hll.Format != "HLL_8" || hll.Hashing != column.HashUnknown || tuple.Width != 2 || quantiles.Size != 64 {
		t.Errorf("got %+v, %+v and %+v", hll, tuple, quantiles)
	}
	sketches := []string{"theta", "hll", "tuple", "quantiles", "unique"}
	sameRows(t, must(readRows(s, sketches...)), must(readRows(open(t, fixture("rollup")), sketches...)))
	_, err := readRows(s, "lastLong")
	wantError(t, err, errUnsupported, "no metadata to tell first from last")
}
