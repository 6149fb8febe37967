package hll

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

func apply(name string, args ...any) *column.Vector {
	return must(sketchtest.Apply(Family, name, args...))
}

func sharedField(t *testing.T, file string, field int) (values []string) {
	for line := range strings.Lines(string(must(os.ReadFile(testenv.Shared(t, "data", "druid-tests", "hll", file))))) {
		values = append(values, strings.Split(strings.TrimSpace(line), "\t")[field])
	}
	return values
}

func TestDruidsTestData(t *testing.T) {
	merged := must(sketchtest.Build(defineAggregator, sketchtest.Options{"from_sketches": true}, column.Strings(sharedField(t, "hll_sketches.tsv", 3)...)))
	for _, v := range []*column.Vector{merged, apply("union", merged, merged)} {
		if got := apply("bounds", v, 1).Doubles; !slices.Equal(got, []float64{200.0000988444255, 200, 200.01008469948434}) {
			t.Errorf("the estimate and bounds are %v", got)
		}
		if s := sketchIn(v); !strings.Contains(s.String(), "mode SET, 200 coupons") || !sameContent(s, sketchIn(rowOfLongs(12, 0, 200))) {
			t.Errorf("got %v", s)
		}
	}
	var lists []any
	for _, list := range sharedField(t, "hll_raw.tsv", 2) {
		lists = append(lists, strings.Split(list, ","))
	}
	for want, ids := range map[float64]*column.Vector{200: column.Strings(sharedField(t, "hll_raw.tsv", 3)...), 14: must(column.Of(lists...))} {
		if got := apply("estimate", must(sketchtest.Build(defineAggregator, nil, ids))).Doubles[0]; math.Abs(got-want) > 0.1 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTextHashingGivesANumberOneSpelling(t *testing.T) {
	ids := must(column.Of(42, 42.0, "42", []any{42, nil}, "042"))
	for hashing, want := range map[string]float64{"text": 2, "typed": 4} {
		if s := sketchIn(must(sketchtest.Build(defineAggregator, sketchtest.Options{"hashing": hashing}, ids))); math.Round(s.Estimate()) != want {
			t.Errorf("%s: %v", hashing, s)
		}
	}
}

func TestUnionEqualsOneBuild(t *testing.T) {
	for _, c := range []struct{ lgA, a, lgB, b, want int }{
		{12, 100, 12, 100, 12},
		{12, 300, 12, 300, 12},
		{12, 5000, 4, 7, 12}, // coupons fit any size
		{12, 5000, 4, 100, 4},
		{21, 5000, 10, 5000, 10},
		{21, 5000, 10, 50, 21},
	} {
		a, b := rowOfLongs(c.lgA, 0, c.a), rowOfLongs(c.lgB, int64(c.a-c.b/2), c.b)
		want := sketchIn(rowOfLongs(c.want, 0, c.a+c.b-c.b/2))
		for _, v := range []*column.Vector{apply("union", a, b), apply("union", b, &column.Vector{Len: 1}, a)} {
			if got := sketchIn(v); !sameContent(got, want) || got.Estimate() != want.Estimate() {
				t.Errorf("%+v: got %v, want %v", c, got, want)
			}
		}
		if got := sketchIn(apply("union_sized", 4, a, b)); !sameContent(got, sketchIn(rowOfLongs(4, 0, c.a+c.b-c.b/2))) {
			t.Errorf("%+v at lgK 4: %v", c, got)
		}
	}
}

func TestALoadedSketchKeepsItsEstimateWhileAlone(t *testing.T) {
	loaded := must(Family.Decode(must(spread(HLL6).MarshalBinary())))
	if got := apply("estimate", apply("union", loaded, rowOfLongs(12, 0, 0))).Doubles[0]; got != 1234.5 {
		t.Errorf("beside an empty sketch: %v", got)
	}
	for _, other := range []*column.Vector{loaded, rowOfLongs(12, 0, 1)} {
		if s := sketchIn(apply("union", other, loaded)); !strings.Contains(s.String(), "out of order") {
			t.Errorf("in company: %v", s)
		}
	}
	if s := sketchIn(apply("hll_format", loaded, "HLL_8")); s.Format() != HLL8 || s.Estimate() != 1234.5 {
		t.Errorf("in another format: %v", s)
	}
}

func TestBadCallsAreRefused(t *testing.T) {
	sketch, ids := rowOfLongs(12, 0, 3), column.Longs(1)
	text := must(sketchtest.Build(defineAggregator, sketchtest.Options{"hashing": "text"}, ids))
	foreign := &column.Vector{Type: registers.Type("hyperunique", 11)}
	for want, args := range map[string][]any{
		"1, 2 or 3":         {"bounds", sketch, 4},
		"as a constant":     {"bounds", sketch, 1.5},
		"takes one sketch":  {"estimate", sketch, sketch},
		"count an id twice": {"union", sketch, text},
		"needs a hll":       {"union", sketch, foreign},
		"from 4 to 21":      {"union_sized", 22, sketch},
		"none of HLL_4":     {"hll_format", sketch, "HLL_5"},
	} {
		if _, err := sketchtest.Apply(Family, args[0].(string), args[1:]...); !says(err, want) {
			t.Errorf("%s: got %v, want %q", args[0], err, want)
		}
	}
	for want, c := range map[string]struct {
		options sketchtest.Options
		arg     *column.Vector
	}{
		"not 4096":          {sketchtest.Options{"size": int64(4096)}, ids},
		"neither utf8":      {sketchtest.Options{"encoding": "latin1"}, ids},
		"no option":         {sketchtest.Options{"exact": true}, ids},
		"hashes ids as":     {sketchtest.Options{"hashing": "typed"}, text},
		"not an HLL sketch": {nil, foreign},
	} {
		if _, err := sketchtest.Build(defineAggregator, c.options, c.arg); !says(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Each count is held to its stated rate, less three standard errors of that many trials.
func TestBoundsCoverTheTruthAtTheirRate(t *testing.T) {
	trials := 600
	if testing.Short() {
		trials = 100
	}
	for _, c := range []struct{ lgK, n int }{{4, 300}, {8, 200}, {8, 800}, {8, 5000}, {12, 300}, {12, 12_000}, {13, 2000}} {
		var covered [3]float64
		var bias float64
		for trial := range trials {
			s := sketchIn(rowOfLongs(c.lgK, int64(trial)<<32, c.n))
			bias += (s.Estimate()/float64(c.n) - 1) / float64(trials)
			for i := range covered {
				if lower, upper, _ := s.Bounds(i + 1); lower <= float64(c.n) && float64(c.n) <= upper {
					covered[i] += 1 / float64(trials)
				}
			}
		}
		t.Logf("lgK %d, %d ids: covered %.3f, bias %.4f", c.lgK, c.n, covered, bias)
		for i, rate := range []float64{0.6827, 0.9545, 0.9973} {
			if covered[i] < rate-3*math.Sqrt(rate*(1-rate)/float64(trials)) {
				t.Errorf("lgK %d, %d ids: %d deviations cover %.3f", c.lgK, c.n, i+1, covered[i])
			}
		}
		if spread := 1.04 / math.Sqrt(float64(trials<<c.lgK)); math.Abs(bias) > 3*spread {
			t.Errorf("lgK %d, %d ids: estimates lean by %.4f", c.lgK, c.n, bias)
		}
	}
}
