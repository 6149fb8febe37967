package reader_test

import (
	"errors"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
	"github.com/ogham/ogham/segment"
)

func TestAMalformedSketchIsDamageToItsFile(t *testing.T) {
	for name, rows := range map[string]*column.Vector{
		"hll":       {Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "hll", Size: 12, EntryBytes: 4, Format: "HLL_4"}}, Entries: column.Entries{Coupons: make([]uint32, 6), Gates: []byte{0}}},
		"quantiles": {Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "quantiles", Size: 128, Width: 1}}, Entries: column.Entries{Reals: column.RealSlice{9, 8, 7, 6, 5, 4}}},
	} {
		rows.Len = 1
		rows.Entries.SetOffsets([]uint32{0, 6})
		seg, err := segtest.Open(segtest.Write(t, new(column.Batch).Add(column.TimeName, column.Times(1)).Add("s", rows), segment.Meta{}))
		if err != nil {
			t.Fatal(err)
		}
		for _, output := range []query.Expr{query.Call(name, query.Col("s")), query.Estimate("s")} {
			plan, err := reader.Prepare(views.Select(output), reader.Table{Name: "views", Exists: true, Columns: seg.Fields()}, reader.Options{})
			if err == nil {
				_, err = plan.Run(t.Context(), []*segment.Segment{seg}, func(*column.Batch) error { return nil })
			}
			if damage, ok := errors.AsType[*segment.CorruptError](err); !ok || damage.Path != seg.Path() {
				t.Errorf("%s: got %v", output, err)
			}
		}
	}
}
