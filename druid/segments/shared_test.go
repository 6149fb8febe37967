package segments_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/query"
)

func sample(t *testing.T, path ...string) string {
	return testenv.Shared(t, append([]string{"data", "druid-segments"}, path...)...)
}

func TestSegmentFrom2015(t *testing.T) {
	const first, hour = int64(1413936000000), 3600000
	s, names := open(t, sample(t, "test-segment")), []string{column.TimeName, "host", "visited_sum", "unique_hosts"}
	want := []string{
		spelt(first, "a.example.com", int64(100), 1),
		spelt(first+hour, "b.example.com", int64(150), 1),
		spelt(first+2*hour, "c.example.com", int64(200), 1),
	}
	sameRows(t, must(readRows(s, names...)), want)
	for batch, err := range s.Batches("unique_hosts") {
		if got := must(catalog.Value(must(batch, err).Vectors[0], 2)).(family.Sketch).Estimate(); math.Abs(got-1) > 0.001 {
			t.Errorf("the estimate is %v", got)
		}
	}
	store := newStore(t)
	if r := must(store.load(options{}, s.Path)); !slices.Equal(r.Unmerged, []string{"visited_sum"}) {
		t.Errorf("got %+v", r)
	}
	sameRows(t, store.rows(names...), want)
}

func TestSegmentFrom2017(t *testing.T) {
	s, store := open(t, sample(t, "v8SegmentPersistDir")), newStore(t)
	must(store.load(options{}, s.Path))
	rows := must(readRows(s))
	if sameRows(t, store.rows(column.TimeName, "dim0", "dim1", "count"), rows); len(rows) != 6 || !s.Columns[1].MultiValue {
		t.Errorf("got %q", rows)
	}
}

func TestJSONColumnsAreNamed(t *testing.T) {
	for _, name := range []string{"nested_segment_v3", "nested_segment_v4"} {
		store, path := newStore(t), sample(t, name, "index.zip")
		_, err := store.load(options{}, path)
		wantError(t, err, errUnsupported, `column "shipTo" (type "COMPLEX<json>")`)
		wantError(t, err, errUnsupported, `column "details" (type "COMPLEX<json>")`)
		must(store.load(options{Exclude: []string{"shipTo", "details"}}, path))
		sameRows(t, store.rows("department", "product"), must(readRows(open(t, path), "department", "product")))
	}
}

// The two sets hold the same events in other encodings and partitions.
func TestDefaultAndTunedEncodingsAgree(t *testing.T) {
	for table, test := range map[string]struct {
		count  string
		events int64
	}{"edges": {"events", 300}, "wiki": {"edits", 39244}, "wiki_sketches": {"edits", 39244}} {
		var rows [2][]string
		var names []string
		for i, set := range []string{"druid-33", "druid-33-tuned"} {
			paths, store := must(filepath.Glob(filepath.Join(sample(t, set, table), "*"))), newStore(t)
			must(store.load(options{}, paths...))
			sameRows(t, store.answer(query.From("t").Select(query.LongSum(test.count))), []string{spelt(test.events)})
			for _, c := range open(t, paths[0]).Columns {
				if i == 0 {
					names = append(names, c.Name)
				}
			}
			rows[i] = store.rows(names...)
		}
		sameRows(t, rows[0], rows[1])
	}
}
