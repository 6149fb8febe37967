package segment_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

var update = flag.Bool("update", false, "rewrite the golden layout")

// goldenRows has a section of every role but the compressed dictionary, as s2's output varies by processor.
func goldenRows() (*column.Batch, segment.Meta) {
	const rows = 32
	tile := func(v *column.Vector) *column.Vector {
		return new(column.Buffer).Gather(v, append(column.Sequence(nil, v.Len), make([]uint32, rows-v.Len)...))
	}
	tags := column.Strings("b", "a")
	tags.Len, tags.Offsets = 3, []uint32{0, 0, 2, 2}
	first := must(column.Of(1.25, nil, 1.5))
	first.Type.Stamped, first.Stamps = true, []int64{1000, 1001, 1003}
	tuples := &column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "tuple", Size: 16, EntryBytes: 8, Width: 1}}, Len: 2}
	tuples.Entries = column.Entries{Gates: []byte{255, 7}, Hashes: []uint64{0x11, 0x22}, Reals: column.RealSlice{1.0 / 3, 2}}
	tuples.Entries.SetOffsets([]uint32{0, 0, 2})
	users := &column.Vector{Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "theta", Size: 16, EntryBytes: 8}}, Len: 2}
	users.Entries = column.Entries{Gates: []byte{0, 0}, Hashes: []uint64{0x1100, 0x1122, 0x1133}}
	users.Entries.SetOffsets([]uint32{0, 1, 3})
	batch := one(column.TimeName, column.Times(append(slices.Repeat([]int64{1000}, 20), slices.Repeat([]int64{2000}, 12)...)...)).
		Add("tags", tile(tags)).Add("count", tile(column.Longs(1, 2, 4))).Add("first", tile(first)).Add("tuples", tile(tuples)).
		Add("users", tile(users))
	return batch, segment.Meta{
		Rollup: query.Second, RolledUp: true, Partition: query.Interval{End: 3600000},
		SortedBy: []string{column.TimeName}, Dimensions: []string{"tags"}, Aggregators: map[string]string{"count": "sum"},
	}
}

func TestGoldenLayout(t *testing.T) {
	batch, meta := goldenRows()
	file := segtest.Write(t, batch, meta)
	var got strings.Builder
	var next int64
	for _, e := range must(segtest.Open(file)).Layout() {
		if e.Offset != next {
			t.Errorf("%+v does not start at %d", e, next)
		}
		next = e.Offset + e.Length
		label := strings.TrimSpace(e.Column + " " + e.Section)
		if e.Encoding != "" {
			label += fmt.Sprintf(": %d as %s", e.Items, e.Encoding)
		}
		fmt.Fprintln(&got, label)
		for at := e.Offset; at < next; at += 24 {
			fmt.Fprintf(&got, "%6d  % x\n", at, file[at:min(at+24, next)])
		}
	}
	if next != int64(len(file)) {
		t.Errorf("the layout covers %d of %d bytes", next, len(file))
	}
	const path = "testdata/layout.golden"
	if *update {
		must(0, os.WriteFile(path, []byte(got.String()), 0o644))
	}
	if got.String() != string(must(os.ReadFile(path))) {
		t.Errorf("the format has changed. If that is meant, raise Version and run with -update. It is now:\n%s", &got)
	}
}

func TestNewerVersionIsNotDamage(t *testing.T) {
	file := smallFile(t)
	if string(file[:12]) != "OGHAMSEG\x01\x00\x00\x00" {
		t.Fatalf("the file starts with %q", file[:12])
	}
	binary.LittleEndian.PutUint32(file[8:], segment.Version+1)
	if _, err := segtest.Open(file); !errors.Is(err, segment.ErrCorrupt) || errors.Is(err, segment.ErrNewerFormat) {
		t.Errorf("a flipped version gave %v", err)
	}
	segtest.Reseal(file)
	if _, err := segtest.Open(file[:16]); !errors.Is(err, segment.ErrNewerFormat) || errors.Is(err, segment.ErrCorrupt) {
		t.Errorf("a newer version gave %v", err)
	}
}
