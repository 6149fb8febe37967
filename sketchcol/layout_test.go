package sketchcol_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/family"
	. "github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/hyperunique"
	"github.com/ogham/ogham/sketchcol/quantiles"
	"github.com/ogham/ogham/sketchcol/theta"
	"github.com/ogham/ogham/sketchcol/tuple"
)

// describe writes a vector's one row as the manual does.
func describe(v *column.Vector) string {
	var text strings.Builder
	e := &v.Entries
	start, end := int(e.Starts[0]), int(e.Ends[0])
	if e.Gates != nil {
		fmt.Fprintf(&text, "gate     %d\n", e.Gates[0])
	}
	switch v.Type.Sketch.EntryBytes {
	case 8:
		fmt.Fprintf(&text, "entries  % x\n", codec.Cast[byte](e.Hashes[start:end]))
	case 4:
		fmt.Fprintf(&text, "entries  % x\n", codec.Cast[byte](e.Coupons[start:end]))
	}
	if width := v.Type.Sketch.Width; width > 0 {
		reals := make([]float64, (end-start)*width)
		Must(0, e.Reals.ReadReals(reals, column.Selection{From: start * width, To: end * width}))
		fmt.Fprintf(&text, "reals    %s\n", strings.Trim(fmt.Sprint(reals), "[]"))
	}
	return "```text\n" + text.String() + "```"
}

func TestTheManualShowsTheRowsThatAreStored(t *testing.T) {
	manual := strings.ReplaceAll(string(Must(os.ReadFile("../docs/sketch-layouts.md"))), "\r\n", "\n")
	ab, size := column.Strings("a", "b"), func(n int64) Options { return Options{"size": n} }
	for _, example := range []struct {
		family  *family.Family
		options Options
		args    []*column.Vector
	}{
		{theta.Family, nil, []*column.Vector{ab}},
		{tuple.Family, size(1), []*column.Vector{ab, column.Longs(1, 3), column.Longs(2, 4)}},
		{hll.Family, nil, []*column.Vector{Longs(1, 2)}},
		{hll.Family, size(4), []*column.Vector{Longs(1, 20)}},
		{hyperunique.Family, nil, []*column.Vector{column.Strings("1", "2")}},
		{quantiles.Family, size(2), []*column.Vector{column.Longs(7, 3, 5)}},
		{quantiles.Family, size(2), []*column.Vector{column.Longs(7, 3, 7, 3, 9)}},
	} {
		f := example.family
		if row := describe(Must(Build(f.Aggregators[f.Name], example.options, example.args...))); !strings.Contains(manual, row) {
			t.Errorf("the manual lacks this %s row:\n%s", f.Name, row)
		}
	}
}
