package inspect_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/inspect"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

func TestEverySketchThatDataSketchesWrote(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "datasketches"), "*", "*.sk"))
	if len(paths) == 0 {
		t.Fatal("there are no files")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		s, err := inspect.ReadSketch(data)
		if strings.Contains(name, "v0.3.0") || strings.Contains(name, "v0.6.0") {
			if err == nil || !strings.Contains(err.Error(), "version") {
				t.Errorf("%s: %v", name, err)
			}
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
		} else {
			checkSketch(t, name, data, s)
		}
	}
}

func checkSketch(t *testing.T, name string, data []byte, s *inspect.Sketch) {
	family := map[string]string{"the": "theta", "hll": "hll", "aod": "tuple", "qua": "quantiles", "Qk1": "quantiles"}[name[:3]]
	n, sampled := 0.0, strings.Contains(name, "no_entries")
	if found := regexp.MustCompile(`_n(\d+)_`).FindStringSubmatch(name); found != nil {
		n, _ = strconv.ParseFloat(found[1], 64)
	} else if strings.Contains(name, "estimation") {
		n = 8192
	}
	if s.Family != family || math.Abs(s.Estimate-n) > 0.03*n || (s.Mode == "empty") != (n == 0 && !sampled) {
		t.Errorf("%s: %+v", name, s)
	}
	if family != "quantiles" && (s.Bounds[2].Lower > n || s.Bounds[2].Upper < n) {
		t.Errorf("%s: the bounds are %v", name, s.Bounds)
	}
	for _, q := range s.Quantiles { // of the values from 1 to n
		if want := inspect.Real(max(math.Ceil(q.Fraction*n), 1)); want < q.Lower || want > q.Upper {
			t.Errorf("%s: %+v leaves out %v", name, q, want)
		}
	}
	fromText, err := inspect.ReadSketch([]byte("\ufeff" + base64.StdEncoding.EncodeToString(data) + "\r\n"))
	want, wantErr := json.Marshal(s)
	if got, _ := json.Marshal(fromText); err != nil || wantErr != nil || !bytes.Equal(got, want) {
		t.Errorf("%s in base64: %s (%v, %v)", name, got, err, wantErr)
	}
}

func TestRealsThatJSONLacks(t *testing.T) {
	got, err := json.Marshal([]inspect.Real{1.5, inspect.Real(math.NaN()), inspect.Real(math.Inf(1)), inspect.Real(math.Inf(-1))})
	if string(got) != `[1.5,"NaN","Infinity","-Infinity"]` {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestValuesAreCountedAcrossBatches(t *testing.T) {
	const rows = inspect.MaxNumbers + 1000
	texts, unique, few := make([]any, rows), make([]int64, rows), make([]float64, rows)
	for row := range rows {
		texts[row], unique[row], few[row] = []any{"g", "f", "e", "d", "c", "b", "a", "a", "g", nil}[row%10], int64(row), float64(row%4/3)-0.5
	}
	text, _ := column.Of(texts...)
	batch := new(column.Batch).Add("text", text).Add("unique", column.Longs(unique...)).Add("few", column.Doubles(few...))
	path := filepath.Join(t.TempDir(), "a.seg")
	if err := os.WriteFile(path, segtest.Write(t, batch, segment.Meta{}), 0o666); err != nil {
		t.Fatal(err)
	}
	s, err := inspect.ReadSegment(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		`{"nulls":10100,"cardinality":7,"top":[{"value":"a","count":20200},{"value":"g","count":20200},` +
			`{"value":"b","count":10100},{"value":"c","count":10100},{"value":"d","count":10100}]}`,
		`{"nulls":0,"min":"0","max":"100999"}`,
		`{"nulls":0,"cardinality":2,"top":[{"value":"-0.5","count":75750},{"value":"0.5","count":25250}],"min":"-0.5","max":"0.5"}`,
	} {
		if got, _ := json.Marshal(s.Columns[i].Values); string(got) != want {
			t.Errorf("%s: got %s", s.Columns[i].Name, got)
		}
	}
}

func TestTimeline(t *testing.T) {
	const day = 24 * 60 * 60 * 1000
	var segments []ogham.SegmentInfo
	for i := range int64(40) {
		segments = append(segments, ogham.SegmentInfo{Partition: query.Interval{Start: i * day, End: (i + 1) * day}, Rows: 1, Events: 2, Bytes: 3})
	}
	segments = append(segments, ogham.SegmentInfo{Partition: query.Interval{Start: day, End: 3 * day}, Rows: 1})
	if got := inspect.Timeline(segments, 39); len(got) != 39 || got[1].Segments != 3 {
		t.Errorf("by partition: %v", got)
	}
	want := []inspect.Period{
		{Interval: query.Interval{End: 31 * day}, Segments: 32, Rows: 32, Bytes: 93},
		{Interval: query.Interval{Start: 31 * day, End: 40 * day}, Segments: 9, Rows: 9, Events: 18, Bytes: 27},
	}
	if got := inspect.Timeline(segments, 38); !slices.Equal(got, want) {
		t.Errorf("by month: %v", got)
	}
}
