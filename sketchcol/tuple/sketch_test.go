package tuple_test

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	. "github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/sketchcol/quantiles"
	"github.com/ogham/ogham/sketchcol/tuple"
)

func of(values ...any) *column.Vector { return Must(column.Of(values...)) }

// spending has a key for each value.
func spending(values ...float64) *column.Vector {
	return build(1024, Longs(0, len(values)), column.Doubles(values...))
}

func wantKeys(t *testing.T, what string, got tuple.Sketch, want map[string][]float64) {
	t.Helper()
	byHash := map[uint64][]float64{}
	for key, values := range want {
		byHash[thetaHashes(16, column.Strings(key))[0]] = values
	}
	if found := maps.Collect(got.All()); !maps.EqualFunc(found, byHash, slices.Equal) {
		t.Errorf("%s gives %v, want %v", what, found, byHash)
	}
}

func near(a, b float64) bool {
	return math.Abs(a-b) <= 1e-9*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestRowsAddUpByKey(t *testing.T) {
	keys := of("a", "a", []any{"b", "a", "b"}, 5, 5.0, "5", "dropped", nil, "")
	got := build(16, keys, of(1, 2, 4, 8, 16, 32, 64, 128, 256), of(0.5, 0, 1, 0, 0, "2", nil, 1, 1))
	wantKeys(t, "a build", value(got), map[string][]float64{"a": {7, 1.5}, "b": {8, 2}, "5": {40, 2}, "5.0": {16, 0}})
}

func TestAValueThatIsNoNumber(t *testing.T) {
	mixed := column.Type{Kind: column.Mixed}
	call := aggregate.Call{Args: []column.Field{{Name: "user", Type: mixed}, {Name: "spent", Type: mixed}}}
	for _, bad := range []any{"lots", []any{1, 2}} {
		call.Ingesting = true
		_, err := Run(define, call, of("a", "b"), of(1, bad))
		wantError(t, err, `row 2, column "spent"`)
		call.Ingesting = false
		wantKeys(t, "a query", value(Must(Run(define, call, of("a", "b"), of(1, bad)))), map[string][]float64{"a": {1}})
	}
}

func TestSetOperations(t *testing.T) {
	a, b := build(16, of("x", "y"), of(1, 2), of(10, 20)), build(16, of("y", "z"), of(4, 8), of(40, 80))
	for name, test := range map[string]struct {
		apply func(...tuple.Sketch) (tuple.Sketch, error)
		want  map[string][]float64
	}{
		"union":      {tuple.Union, map[string][]float64{"x": {1, 10}, "y": {6, 60}, "z": {8, 80}}},
		"intersect":  {tuple.Intersect, map[string][]float64{"y": {6, 60}}},
		"difference": {tuple.Difference, map[string][]float64{"x": {1, 10}}},
	} {
		wantKeys(t, name, Must(test.apply(value(a), value(b))), test.want)
		wantKeys(t, "the function "+name, value(Must(Apply(tuple.Family, name, a, b))), test.want)
	}
	if got := Must(tuple.Union(tuple.Sketch{}, value(a))); !bytes.Equal(image(got), image(value(a))) {
		t.Errorf("a union with the zero value is %v", got)
	}
}

func TestStatistics(t *testing.T) {
	nan := math.NaN()
	for _, test := range []struct{ values, want []float64 }{
		{nil, []float64{nan, nan, 0}},
		{[]float64{3}, []float64{3, 0, 3}},
		{[]float64{2, 4, 4, 4, 5, 5, 7, 9}, []float64{5, 32.0 / 7, 40}},
		{[]float64{1e9 + 4, 1e9 + 10}, []float64{1e9 + 7, 18, 2e9 + 14}}, // sums of squares would lose this variance
	} {
		v := spending(test.values...)
		s := value(v)
		var applied []float64
		for _, name := range []string{"tuple_means", "tuple_variances", "tuple_sums"} {
			applied = append(applied, Must(Apply(tuple.Family, name, v)).Doubles...)
		}
		if got := slices.Concat(s.Means(), s.Variances(), s.Sums()); !slices.EqualFunc(got, test.want, near) || !slices.EqualFunc(applied, test.want, near) {
			t.Errorf("%v: the mean, variance and sum are %v, and as functions %v, want %v", test.values, got, applied, test.want)
		}
		if got := Must(Apply(tuple.Family, "tuple_entries", v)).Longs[0]; got != int64(len(test.values)) {
			t.Errorf("%v: %d entries", test.values, got)
		}
	}
}

func TestQuantilesOfAValue(t *testing.T) {
	v := build(1024, Longs(0, 9), Longs(1, 9), Longs(101, 9))
	sketch := Must(Apply(tuple.Family, "tuple_quantiles", v, 2, 128))
	want := Must(quantiles.FromValues(128, [][]float64{{101, 102, 103, 104, 105, 106, 107, 108, 109}}))
	if !bytes.Equal(Image(quantiles.Family, sketch), Image(quantiles.Family, want)) {
		t.Errorf("got %v", Value(quantiles.Family, sketch))
	}
}

// studentP integrates Student's density, as a function of the angle whose tangent is t/√freedom.
func studentP(t, freedom float64) float64 {
	area := func(from float64) (sum float64) {
		const steps = 200_000
		step := (math.Pi/2 - from) / steps
		for i := range steps {
			sum += step * math.Pow(math.Cos(from+step*(float64(i)+0.5)), freedom-1)
		}
		return sum
	}
	return area(math.Atan(math.Abs(t)/math.Sqrt(freedom))) / area(0)
}

func TestTTestIsWelchs(t *testing.T) {
	const u, v = 4.0 / 7, 52.0 / 3 // the variances of the means in the third case
	for _, test := range []struct {
		a, b []float64
		want float64
	}{
		{[]float64{0, 2}, []float64{4, 4}, 1 - 2/math.Pi*math.Atan(3)}, // t is 3, at 1 degree of freedom
		{[]float64{0, 2}, []float64{4, 6}, 1 - math.Sqrt(0.8)},         // t is √8, at 2
		{[]float64{2, 4, 4, 4, 5, 5, 7, 9}, []float64{6, 10, 20}, studentP((12-5)/math.Sqrt(u+v), (u+v)*(u+v)/(u*u/7+v*v/2))},
		{[]float64{1, 3}, []float64{1, 2, 3}, 1},
		{[]float64{1, 1}, []float64{1, 1}, math.NaN()},
	} {
		a, b := spending(test.a...), spending(test.b...)
		got, applied := Must(tuple.TTest(value(a), value(b))), Must(Apply(tuple.Family, "tuple_t_test", b, a)).Doubles
		if !near(got[0], test.want) || !near(applied[0], test.want) {
			t.Errorf("%v against %v: %v and %v, want %v", test.a, test.b, got, applied, test.want)
		}
	}
}

func TestSampledSketchesAreAsAccurateAsStated(t *testing.T) {
	const trials, size, n = 600, 128, 1000
	r := rand.New(rand.NewPCG(1, 1))
	arm := func(first int64) (s tuple.Sketch, total float64) {
		values := make([]float64, n)
		for i := range values {
			values[i] = 10 + r.NormFloat64()
			total += values[i]
		}
		return value(build(size, Longs(first, n), column.Doubles(values...))), total
	}
	var covered [3]float64
	var sums, significant float64
	for trial := range int64(trials) {
		a, total := arm(2 * n * trial)
		b, _ := arm(2*n*trial + n)
		for deviations := range covered {
			if lower, upper, _ := a.Bounds(deviations + 1); lower <= n && n <= upper {
				covered[deviations] += 1.0 / trials
			}
		}
		if sums += a.Sums()[0] / total / trials; Must(tuple.TTest(a, b))[0] < 0.1 {
			significant += 1.0 / trials
		}
	}
	chance := func(rate float64) float64 { return 3 * math.Sqrt(rate*(1-rate)/trials) }
	for deviations, got := range covered {
		// Bounds on whole counts are a little wide, so the rate may be a little high.
		if want := math.Erf(float64(deviations+1) / math.Sqrt2); got < want-chance(want) || got > want+chance(want)+0.03 {
			t.Errorf("%d deviations cover %.3f, want %.3f", deviations+1, got, want)
		}
	}
	if math.Abs(sums-1) > 3/math.Sqrt(size*trials) || math.Abs(significant-0.1) > chance(0.1) {
		t.Errorf("sums are %.4f of the truth, and %.3f of A/A tests have p below 0.1", sums, significant)
	}
}

func TestEraseDropsAKeyWithItsValues(t *testing.T) {
	rest, changed, err := tuple.Family.Erase(build(16, of("x", 7, "z"), of(1, 2, 3), of(4, 5, 6)), 7)
	if err != nil || changed != 1 {
		t.Fatalf("%d rows changed: %v", changed, err)
	}
	wantKeys(t, "erasing", value(rest), map[string][]float64{"x": {1, 4}, "z": {3, 6}})
}

func TestCallsThatMakeNoSense(t *testing.T) {
	ids := Longs(0, 5)
	narrow, wide := build(16, ids, ids), build(2, ids, ids, ids)
	spoilt := Must(wide.Clone())
	spoilt.Entries.Reals.(column.RealSlice)[5] = 1
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"name a key and its values":      second(Build(define, nil, ids)),
		"bring their own values":         second(Build(define, nil, narrow, ids)),
		"is a tuple sketch, not a numbe": second(Build(define, nil, ids, narrow)),
		"must be from 1 to 127":          second(Build(define, Options{"width": int64(128)}, column.Strings("a"))),
		"has 2 values a key, but the wi": second(Build(define, Options{"width": int64(1)}, wide)),
		`"c0" has 1 values a key, but "`: second(tuple.Union(value(narrow), value(wide))),
		"but the other has 2":            second(tuple.TTest(value(narrow), value(wide))),
		"at least 2 keys on each side":   second(tuple.TTest(value(narrow), value(spending(1)))),
		"there is no column 2":           second(Apply(tuple.Family, "tuple_quantiles", narrow, 2, 128)),
		"its theta carries values":       tuple.Family.Check(spoilt),
	} {
		wantError(t, err, want)
	}
}
