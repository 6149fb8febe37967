package sketchcol_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/theta"
)

const setSize = 1_000_000

// overlaps descend, so that each is the one after it and some more.
var overlaps = []int{500_000, 100_000, 10_000, 1000, 100}

func apply(f *family.Family, name string, args ...any) *column.Vector {
	return sketchtest.Must(sketchtest.Apply(f, name, args...))
}

// sets returns a set of ids from first on, and for each overlap a set that shares so many with it.
// They are unions of pieces, so no id is hashed twice.
func sets(f *family.Family, size int, first int64) (a *column.Vector, others []*column.Vector) {
	piece := func(n int) any {
		first += int64(n)
		return sketchtest.Must(sketchtest.Build(f.Aggregators[f.Name], sketchtest.Options{"size": int64(size)}, sketchtest.Longs(first-int64(n), n)))
	}
	own := func() []any {
		pieces := []any{piece(setSize - overlaps[0])}
		for i, n := range overlaps[1:] {
			pieces = append(pieces, piece(overlaps[i]-n))
		}
		return append(pieces, piece(overlaps[len(overlaps)-1]))
	}
	ofA, ofB := own(), own()
	for i := range overlaps {
		others = append(others, apply(f, "union", append(ofB[:i+1:i+1], ofA[i+1:]...)...))
	}
	return apply(f, "union", ofA...), others
}

// overlapOf estimates at a size. HLL cannot intersect, and has only |A| + |B| - |A or B|.
func overlapOf(f *family.Family, size int, a, b *column.Vector) float64 {
	a, b = apply(f, "union_sized", size, a), apply(f, "union_sized", size, b)
	estimate := func(v *column.Vector) float64 { return apply(f, "estimate", v).Doubles[0] }
	if f == theta.Family {
		return estimate(apply(f, "intersect", a, b))
	}
	return estimate(a) + estimate(b) - estimate(apply(f, "union", a, b))
}

// With -v, this prints the table.
func TestTheManualsOverlapErrors(t *testing.T) {
	if testing.Short() {
		t.Skip("hashes 80 million ids")
	}
	const trials = 20
	rows := make([]string, len(overlaps))
	sizesOf := map[*family.Family][]int{theta.Family: {4096, 16384, 65536}, hll.Family: {12, 16}}
	for _, f := range []*family.Family{theta.Family, hll.Family} {
		sizes := sizesOf[f]
		squares := make([]float64, len(overlaps)*len(sizes))
		for trial := range int64(trials) {
			a, others := sets(f, sizes[len(sizes)-1], trial<<32)
			for cell := range squares {
				i := cell / len(sizes)
				squares[cell] += math.Pow(overlapOf(f, sizes[cell%len(sizes)], a, others[i])/float64(overlaps[i])-1, 2)
			}
		}
		for cell, sum := range squares {
			percent, decimals := 100*math.Sqrt(sum/trials), 0
			if percent < 10 {
				decimals = 1
			}
			rows[cell/len(sizes)] += fmt.Sprintf(" %.*f%% |", decimals, percent)
		}
	}
	manual := string(sketchtest.Must(os.ReadFile("../docs/sketches.md")))
	for i, row := range rows {
		row = fmt.Sprintf("| %g%% |%s", 100*float64(overlaps[i])/setSize, row)
		if t.Log(row); !strings.Contains(manual, row) {
			t.Errorf("the manual lacks the row %s", row)
		}
	}
}
