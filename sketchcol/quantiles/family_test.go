package quantiles

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/sketchtest"
)

func lift(ingesting bool, v *column.Vector) (*column.Vector, error) {
	call := aggregate.Call{Args: []column.Field{{Name: "x", Type: column.Type{Kind: column.Mixed}}}, Ingesting: ingesting}
	return must(defineAggregator(call)).NewLifter()([]*column.Vector{v}, v.Len)
}

func TestLift(t *testing.T) {
	image := must(sketchOf(4, oneTo(100)...).MarshalBinary())
	text := base64.StdEncoding.EncodeToString(image)
	for name, c := range map[string]struct {
		query    bool
		values   []any
		n        uint64
		min, max float64
	}{
		"nulls and NaN":     {false, []any{10, nil, 30, math.NaN()}, 2, 10, 30},
		"text":              {false, []any{"1.5", "", " 7 ", "NaN", "-Infinity"}, 3, math.Inf(-1), 7},
		"lists":             {false, []any{[]any{3, nil, "1"}, []int{}, 2}, 3, 1, 3},
		"base64":            {false, []any{"200", text, "", nil}, 101, 1, 200},
		"bytes among lists": {false, []any{image, []int{0, 5}, sketchOf(8, -1), []byte{}}, 103, -1, 100},
		"words in a query":  {true, []any{"10", "ten", text}, 1, 10, 10},
	} {
		states, err := lift(!c.query, must(column.Of(c.values...)))
		check(t, err)
		if s := merged(t, DefaultK, states); s.N() != c.n || s.Min() != c.min || s.Max() != c.max {
			t.Errorf("%s: %v", name, s)
		}
	}
}

func TestLiftNamesTheBadRow(t *testing.T) {
	for want, value := range map[string]any{
		`"n/a!" is not a number`: "n/a!",
		"family is 3":            "AQMDAAA6zJMXwR1ShQcBew==",
		"cut short":              must(sketchOf(4, 1, 2).MarshalBinary())[:40],
		`"x" is not a number`:    []any{1, "x"},
	} {
		_, err := lift(true, must(column.Of(1, value, 2)))
		if bad, ok := errors.AsType[*column.RowError](err); !ok || bad.Row != 1 || !says(err, want) {
			t.Errorf("%v: %v, want %q in row 2", value, err, want)
		}
	}
	if _, err := lift(true, &column.Vector{Type: thetaType}); !says(err, "not a theta sketch") {
		t.Errorf("another family's states: %v", err)
	}
}

var thetaType = column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "theta", Size: 16, EntryBytes: 8}}

func TestSizeOfAnAggregator(t *testing.T) {
	for _, c := range []struct {
		arg  column.Type
		size any
		want string
	}{
		{doubleType, nil, "128"},
		{column.Type{}, nil, "128"},
		{columnType(256), nil, "256"},
		{columnType(256), int64(64), "64"},
		{doubleType, int64(100), "power of two"},
		{doubleType, int64(1<<32 + 128), "power of two"},
		{thetaType, nil, "not a theta sketch"},
	} {
		call := aggregate.Call{Args: []column.Field{{Name: "x", Type: c.arg}}}
		if c.size != nil {
			call.Options = map[string]any{"size": c.size}
		}
		if a, err := defineAggregator(call); !says(err, c.want) && (err != nil || fmt.Sprint(a.State.Sketch.Size) != c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

// The expected figures are those of Druid's DoublesSketchAggregatorTest.
func TestDruidsTestData(t *testing.T) {
	for _, c := range []struct {
		file      string
		field     int
		n         uint64
		quantiles [3]float64
	}{
		{"doubles_sketch_data.tsv", 2, 400, [3]float64{0, 0.5, 1}},
		{"doubles_build_data.tsv", 3, 400, [3]float64{0, 0.5, 1}},
		{"doubles_build_data.tsv", 4, 377, [3]float64{5, 7.55, 10}},
	} {
		var fields []string
		for line := range strings.Lines(string(sharedFile(t, "druid-tests", "quantiles", c.file))) {
			fields = append(fields, append(strings.Split(strings.TrimRight(line, "\n"), "\t"), "")[c.field])
		}
		s := merged(t, DefaultK, must(lift(true, column.Strings(fields...))))
		for i, want := range c.quantiles {
			if got := s.Quantile(float64(i) / 2); s.N() != c.n || math.Abs(got-want) > 0.05 {
				t.Errorf("%s, field %d: %v has %v at %v, want %v", c.file, c.field, s, got, float64(i)/2, want)
			}
		}
	}
}

func apply(name string, values ...any) (*column.Vector, error) {
	return sketchtest.Apply(Family, name, values...)
}

// The expected values are Druid 33's, to the last bit.
func TestFunctions(t *testing.T) {
	sketches := must(FromValues(DefaultK, [][]float64{oneTo(10), {5, 5, 5}, {-2.5, 0, 0, 0.1, 3.25, 7, 1e10}, nil}))
	for _, c := range []struct {
		name string
		arg  any
		want string
	}{
		{"quantile", 0.5, "[5 5 0.1 NaN]"},
		{"rank", 5, "[0.5 1 0.7142857142857143 NaN]"},
		{"quantile_list", []any{0, .1, .3, .7, 1}, "[[1 1 3 7 10] [5 5 5 5 5] [-2.5 -2.5 0 3.25 1e+10] [NaN NaN NaN NaN NaN]]"},
		{"cdf", []int{0, 5}, "[[0 0.5 1] [0 1 1] [0.42857142857142855 0.7142857142857143 1] [NaN NaN NaN]]"},
		{"histogram", []int{0, 5}, "[[0 5 5] [0 3 0] [3 2.0000000000000004 2] [NaN NaN NaN]]"},
		{"histogram_even", 3, "[[4 2.999999999999999 3.0000000000000004] [3 0 0] [6 0 1.0000000000000004] [NaN NaN NaN]]"},
	} {
		v := must(apply(c.name, sketches, c.arg))
		if got := fmt.Sprint([]any{v.Value(0), v.Value(1), v.Value(2), v.Value(3)}); got != c.want {
			t.Errorf("%s: %s, want %s", c.name, got, c.want)
		}
	}
}

func TestUnionAndEstimate(t *testing.T) {
	a, b, absent := rowsOf(16, oneTo(20), 10), rowsOf(64, oneTo(200), 100), &column.Vector{Len: 2}
	for size, union := range map[int]*column.Vector{64: must(apply("union", a, absent, b)), 8: must(apply("union_sized", 8, a, b))} {
		check(t, Family.Check(union))
		if counts := must(apply("estimate", union)).Doubles; union.Type.Sketch.Size != size || counts[0] != 110 || counts[1] != 110 {
			t.Errorf("size %d, counts %v; want size %d", union.Type.Sketch.Size, counts, size)
		}
	}
	if got := must(apply("estimate", absent)).Doubles[1]; got != 0 {
		t.Errorf("a column that does not exist has %v values", got)
	}
}

func TestFunctionsRefuseBadArguments(t *testing.T) {
	s := rowsOf(DefaultK, oneTo(3), 3)
	for _, c := range []struct {
		name string
		args []any
		want string
	}{
		{"quantile", []any{s}, "takes 2"},
		{"quantile", []any{s, 1.5}, "from 0 to 1"},
		{"quantile", []any{s, math.NaN()}, "from 0 to 1"},
		{"quantile", []any{s, "half"}, "needs a number"},
		{"quantile", []any{s, column.Doubles(0.5)}, "constant"},
		{"quantile", []any{column.Doubles(1), 0.5}, "not a double"},
		{"quantile_list", []any{s, 0.5}, "list"},
		{"quantile_list", []any{s, []int{0, -1}}, "from 0 to 1"},
		{"cdf", []any{s, []int{1, 1}}, "ascend"},
		{"histogram", []any{s, []float64{math.NaN()}}, "NaN"},
		{"histogram_even", []any{s, 1}, "from 2"},
		{"histogram_even", []any{s, 1 << 40}, "from 2"},
		{"union", []any{s, &column.Vector{Type: thetaType}}, "theta"},
		{"union_sized", []any{3, s}, "power of two"},
		{"union_sized", []any{s}, "size"},
	} {
		if _, err := apply(c.name, c.args...); !says(err, c.want) {
			t.Errorf("%s%v: %v, want %q", c.name, c.args[1:], err, c.want)
		}
	}
}
