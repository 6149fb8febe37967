package theta_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	library "github.com/apache/datasketches-go/theta"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/memory"
	. "github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/theta"
)

func librarySketch(lgSize uint8, ids *column.Vector) *library.CompactSketch {
	s := Must(library.NewQuickSelectUpdateSketch(library.WithUpdateSketchLgK(lgSize)))
	for _, id := range ids.Longs {
		_ = s.UpdateInt64(id) // its errors only say why a hash was not kept
	}
	s.Trim()
	return s.CompactOrdered()
}

func TestOperationsEqualThoseOfDataSketches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 300 {
		var own []theta.Sketch
		var columns []any
		var theirs []*library.CompactSketch
		largest := uint8(0)
		for range 2 + r.IntN(2) {
			lgSize := uint8(5 + r.IntN(3))
			ids := Longs(r.Int64N(40), []int{0, 1, 1 << lgSize, 1<<lgSize + 1, r.IntN(200), r.IntN(3000)}[r.IntN(6)])
			v := build(sized(1<<lgSize), ids)
			own, columns, theirs = append(own, value(v)), append(columns, v), append(theirs, librarySketch(lgSize, ids))
			largest = max(largest, lgSize)
		}
		union, both, rest := Must(library.NewUnion(library.WithUnionLgK(largest))), library.NewIntersection(), theirs[0]
		for _, s := range theirs[1:] {
			rest = Must(library.ANotB(rest, s, library.DefaultSeed, true))
		}
		// The Go port's intersection ignores a theta that comes after two disjoint exact sets, so
		// it gets the least first. Ours does not depend on order.
		slices.SortFunc(theirs, func(a, b *library.CompactSketch) int { return cmp.Compare(a.Theta64(), b.Theta64()) })
		for _, s := range theirs {
			Must(0, errors.Join(union.Update(s), both.Update(s)))
		}
		for name, test := range map[string]struct {
			got  theta.Sketch
			want *library.CompactSketch
		}{
			"union":      {Must(theta.Union(own...)), Must(union.OrderedResult())},
			"intersect":  {Must(theta.Intersect(own...)), Must(both.OrderedResult())},
			"difference": {Must(theta.Difference(own...)), rest},
		} {
			got, want := Must(library.Decode(image(test.got), library.DefaultSeed)), test.want
			if got.Theta64() != want.Theta64() || got.IsEmpty() != want.IsEmpty() || !slices.Equal(slices.Collect(got.All()), slices.Collect(want.All())) {
				t.Fatalf("trial %d: %s of %v is %v, want %s", trial, name, own, test.got, want.String(false))
			}
			v, deviations := Must(Apply(theta.Family, name, columns...)), uint8(1+trial%3)
			bounds := Must(Apply(theta.Family, "bounds", v, deviations)).Doubles
			wantBounds := []float64{test.got.Estimate(), Must(want.LowerBound(deviations)), Must(want.UpperBound(deviations))}
			if !bytes.Equal(image(value(v)), image(test.got)) || !slices.Equal(bounds, wantBounds) || Must(Apply(theta.Family, "estimate", v)).Doubles[0] != bounds[0] {
				t.Fatalf("trial %d: the function %s gives %v and %v, want %v and %v", trial, name, value(v), bounds, test.got, wantBounds)
			}
		}
	}
}

func TestBoundsCoverTheTruthAtTheirStatedRate(t *testing.T) {
	const trials, size, n, shared = 1000, 256, 2000, 600
	var covered [2][3]float64
	var sum, squares float64
	for trial := range int64(trials) {
		a, b := value(build(sized(size), Longs(trial<<20, n))), value(build(sized(size), Longs(trial<<20+n-shared, n)))
		for i, s := range []theta.Sketch{a, Must(theta.Intersect(a, b))} {
			for deviations := range 3 {
				truth := []float64{n, shared}[i]
				if lower, upper, _ := s.Bounds(deviations + 1); lower <= truth && truth <= upper {
					covered[i][deviations] += 1.0 / trials
				}
			}
		}
		miss := a.Estimate()/n - 1
		sum, squares = sum+miss, squares+miss*miss
	}
	for i, rates := range covered {
		for deviations, got := range rates {
			// Bounds on whole counts are a little wide, so the rate may be a little high.
			want := math.Erf(float64(deviations+1) / math.Sqrt2)
			if chance := 3 * math.Sqrt(want*(1-want)/trials); got < want-chance || got > want+chance+0.03 {
				t.Errorf("sketch %d: %d deviations cover %.3f, want %.3f", i, deviations+1, got, want)
			}
		}
	}
	want := math.Sqrt((1 - float64(size)/n) / size)
	if bias, spread := sum/trials, math.Sqrt(squares/trials); math.Abs(bias) > 3*want/math.Sqrt(trials) || math.Abs(spread/want-1) > 0.1 {
		t.Errorf("estimates are off by %.4f on average, with a spread of %.4f; want 0 and %.4f", bias, spread, want)
	}
}

func TestSizes(t *testing.T) {
	ids := Longs(0, 40_000)
	exact, large, small := build(Options{"exact": true}, ids), build(nil, ids), build(sized(64), ids)
	if s := value(build(nil, exact)); !s.IsExact() || s.Estimate() != 40_000 {
		t.Errorf("a merge of an exact column is %v", s)
	}
	for _, test := range []struct {
		name      string
		got, want *column.Vector
	}{
		{"an exact column at a size", build(sized(16384), exact), large},
		{"a smaller size", build(sized(64), large), small},
		{"a larger size", build(sized(1024), small), small},
		{"a sized union", Must(Apply(theta.Family, "union_sized", 64, large, exact)), small},
		{"a union with a missing column", Must(Apply(theta.Family, "union", new(column.Buffer).AllNull(column.Type{}, 1), small)), small},
	} {
		if !bytes.Equal(image(value(test.got)), image(value(test.want))) {
			t.Errorf("%s gives %v, want %v", test.name, value(test.got), value(test.want))
		}
	}
	_, err := Build(define, Options{"exact": true}, small)
	wantError(t, err, `row 1, column "c0"`, "cannot give an exact count")
}

func TestIDsHashByTheirRule(t *testing.T) {
	list := column.Strings("b", "a", "b")
	list.Len, list.Offsets = 2, []uint32{0, 3, 3}
	for _, test := range []struct {
		hashing string
		ids     *column.Vector
		want    float64
	}{
		{"text", Must(column.Of(42, 42.0, "42", nil, "")), 1},
		{"typed", Must(column.Of(42, 42.0, "42", nil, "")), 3},
		{"typed", Must(column.Of([]any{5, 5, "6"}, "5", 0.0, math.Copysign(0, -1))), 3},
		{"typed", Must(column.Of("a", image(value(build(nil, column.Strings("a", "b")))), "c")), 3},
		{"typed", list, 2},
	} {
		if got := value(build(Options{"hashing": test.hashing}, test.ids)); got.Estimate() != test.want {
			t.Errorf("%s hashing of %v gives %v, want %v", test.hashing, test.ids.Any, got, test.want)
		}
	}
}

func TestCallsThatMakeNoSense(t *testing.T) {
	ids := Longs(0, 100)
	typed, text := build(sized(16), ids), build(Options{"hashing": "text"}, ids)
	other := *typed
	other.Type.Sketch.Family = "hll"
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"size 100 is not a power of two":   second(Build(define, sized(100), ids)),
		"size 8 is not a power of two":     second(Build(define, sized(8), ids)),
		"size 17 is not a power of two":    second(Apply(theta.Family, "union_sized", 17, typed)),
		"an exact sketch has no size":      second(Build(define, Options{"exact": true, "size": int64(16)}, ids)),
		`no option "width"`:                second(Build(define, Options{"width": int64(1)}, ids)),
		"is a long, not serialised":        second(Build(define, Options{"from_sketches": true}, ids)),
		"is a hll sketch, not ids":         second(Build(define, nil, &other)),
		"needs a theta sketch":             second(Apply(theta.Family, "union", typed, &other)),
		"it would count an id twice":       second(Build(define, Options{"hashing": "text"}, typed)),
		"they would count an id twice":     second(theta.Intersect(value(typed), value(text))),
		"needs a sketch":                   second(theta.Union()),
		"1, 2 or 3 standard deviations, n": second(Apply(theta.Family, "bounds", typed, 4)),
	} {
		wantError(t, err, want)
	}
	if loaded := Must(theta.Decode(image(value(typed)))); second(theta.Union(loaded, value(text), theta.Sketch{})) != nil {
		t.Error("a loaded sketch and a zero one should combine with any")
	}
}

func TestErase(t *testing.T) {
	hashOf := func(id int64) uint64 { return value(build(nil, column.Longs(id))).Hashes()[0] }
	for _, size := range []int{16, 64} {
		v, found := build(sized(size), Longs(0, 60)), 0
		loaded := Must(theta.Family.Decode(image(value(v))))
		for id := range int64(61) {
			rest, changed, err := theta.Family.Erase([]*column.Vector{v, loaded}[id%2], id)
			if err != nil {
				t.Fatal(err)
			}
			want := slices.DeleteFunc(value(v).Hashes(), func(hash uint64) bool { return hash == hashOf(id) })
			if got := value(rest); !slices.Equal(got.Hashes(), want) || got.Theta() < 0.999*value(v).Theta() {
				t.Errorf("size %d without %d is %v", size, id, got)
			}
			if slices.ContainsFunc(rest.Entries.Hashes, func(entry uint64) bool { return entry&^(1<<63) == hashOf(id) }) {
				t.Errorf("size %d still has the hash of %d", size, id)
			}
			found += changed
		}
		// A sample's theta is the hash of one more id.
		if want := min(size+1, 60); found != want {
			t.Errorf("size %d had %d of the ids, want %d", size, found, want)
		}
	}
	for id, want := range map[any]string{nil: "null or empty", "": "null or empty"} {
		_, _, err := theta.Family.Erase(build(nil, Longs(0, 3)), id)
		wantError(t, err, want)
	}
}

func TestCheckFindsEachFault(t *testing.T) {
	for want, spoil := range map[string]func(v *column.Vector){
		"out of order":           func(v *column.Vector) { v.Entries.Hashes[2] = 1 },
		"is not below its theta": func(v *column.Vector) { v.Entries.Hashes[16] = 1<<63 + 5 },
		"theta is out of range":  func(v *column.Vector) { v.Entries.Hashes[16] = 1 << 63 },
		"but its size is 16":     func(v *column.Vector) { v.Entries.Hashes[16] &^= 1 << 63 },
		"its gate is":            func(v *column.Vector) { v.Entries.Gates[0]++ },
		"2 values a key":         func(v *column.Vector) { v.Type.Sketch.Width = 2 },
		"unknown hashing":        func(v *column.Vector) { v.Type.Sketch.Hashing = "crc" },
	} {
		v := build(sized(16), Longs(0, 100))
		spoil(v)
		wantError(t, theta.Family.Check(v), want)
	}
}

func TestAllocationsDoNotGrowWithRows(t *testing.T) {
	aggregator := Must(define(aggregate.Call{Args: []column.Field{{Type: column.Type{Kind: column.Long}}}}))
	lift, ids, groups := aggregator.NewLifter(), Longs(0, 5000), aggregate.Groups{Count: 3}
	for row := range ids.Len {
		groups.IDs = append(groups.IDs, uint32(row%3))
	}
	// The race detector makes pools forget, so a few allocations remain for each thousand rows.
	const batches = 200
	allocations := testing.AllocsPerRun(1, func() {
		a := aggregator.NewAccumulator(aggregate.Resources{Budget: new(memory.Budget), Workers: 1})
		defer a.Release()
		for range batches {
			Must(0, a.Add(groups, Must(lift([]*column.Vector{ids}, ids.Len))))
		}
		Must(a.Emit([]uint32{0, 1, 2}))
	})
	if allocations > batches*float64(ids.Len)/1000 {
		t.Errorf("%d rows took %v allocations", batches*ids.Len, allocations)
	}
}
