package hyperunique

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/sketchtest"
)

func cardinality(byRow bool, fields ...*column.Vector) *column.Vector {
	return must(sketchtest.Build(defineCardinality, sketchtest.Options{"by_row": byRow}, fields...))
}

// The expected images are Druid 33's.
func TestCardinalityHashesAsDruidDoes(t *testing.T) {
	for _, c := range []struct {
		fields         [][]any
		byValue, byRow string
	}{
		{[][]any{{"a", "é😀", nil}}, "AQAAAgAAAABgEAGfAQ==", "AQAAAkAAAABgEAGfAQ=="},
		{[][]any{{1, -7, nil}}, "AQAAAgAAAAElAgKzQA==", "AQAAAkAAAAElAgKzQA=="},
		{[][]any{{1.0, 0.0, math.Copysign(0, -1)}}, "AQAAAwAAAAMAEANMAQO6IA==", "AQAAAwAAAAMAEANMAQO6IA=="},
		{[][]any{{float32(1), float32(0.1)}}, "AQAAAgAAAACiAgNpEA==", "AQAAAgAAAACiAgNpEA=="},
		{[][]any{{"a", "b", "ab", nil, "ab"}, {"b", "a", nil, "ab", ""}}, "AQAAA0AAAABgEACqEANQAQ==", "AQAABAAAAAExEAEyMAFsEAOsYA=="},
		{[][]any{{"a", nil, "a"}, {1, nil, nil}, {2.5, nil, 2.5}}, "AQAAAwAAAAAmAQBgEAElAg==", "AQAAAwAAAACEAQCTQAC3AQ=="},
		{
			[][]any{{[]any{"b", "a", "b"}, []any{"～", "😀"}, []any{"a", nil}, []any{nil, nil}, []any{}, []any{"q"}}, {"x", "x", "x", "x", "y", "y"}},
			"AQAABwAAAABMgABgEACqEADXIAHMAgIaAgP/IA==", "AQAABgAAAAFWQAGhIAK0QAPGIAPlAQPoEA==",
		},
	} {
		var typed, mixed []*column.Vector
		for _, field := range c.fields {
			v := must(column.Of(field...))
			raw := &column.Vector{Type: column.Type{Kind: column.Mixed}, Len: len(field)}
			for _, value := range field {
				raw.Any = append(raw.Any, must(column.Normalize(value)))
			}
			if v.Type.Kind == column.Mixed {
				v = must(new(column.Buffer).Convert(v, column.String, true))
			}
			typed, mixed = append(typed, v), append(mixed, raw)
		}
		for _, fields := range [][]*column.Vector{typed, mixed} {
			if byValue, byRow := base64Of(cardinality(false, fields...)), base64Of(cardinality(true, fields...)); byValue != c.byValue || byRow != c.byRow {
				t.Errorf("%v as %s: got %s and %s, want %s and %s", c.fields, fields[0].Type, byValue, byRow, c.byValue, c.byRow)
			}
		}
	}
}

// pairs returns n different pairs of strings, of which the first has 1,000 values.
func pairs(prefix string, n int) []*column.Vector {
	shows, countries := make([]string, n), make([]string, n)
	for i := range n {
		shows[i], countries[i] = fmt.Sprint(prefix, i%1000), fmt.Sprint("c", i/1000)
	}
	return []*column.Vector{column.Strings(shows...), column.Strings(countries...)}
}

// The expected estimates are Druid 33's.
func TestCardinalityEstimatesAsDruidDoes(t *testing.T) {
	for n, want := range map[int][2]float64{
		100: {101.47284306296328, 96.22559448406093}, 1000: {994.8200677660154, 994.8200677660154},
		10_000: {1002.963219647517, 9913.704034667247}, 50_000: {1044.1718533999313, 49527.60025147156},
	} {
		fields := pairs("s", n)
		if got := [2]float64{sketchIn(cardinality(false, fields...)).Estimate(), sketchIn(cardinality(true, fields...)).Estimate()}; got != want {
			t.Errorf("%d rows: got %v, want %v", n, got, want)
		}
	}
}

func TestIngestionHashesNumbersAsText(t *testing.T) {
	call := aggregate.Call{Args: []column.Field{{Type: column.Type{Kind: column.Mixed}}}, Hashing: column.HashTyped, Ingesting: true}
	for _, byRow := range []bool{false, true} {
		call.Options = sketchtest.Options{"by_row": byRow}
		got := must(sketchtest.Run(defineCardinality, call, must(column.Of(5, 5.0, true))))
		if want := cardinality(byRow, column.Strings("5", "5.0", "true")); base64Of(got) != base64Of(want) {
			t.Errorf("by row %v: got %s, want %s", byRow, base64Of(got), base64Of(want))
		}
	}
}

func TestCardinalityAndHyperUniqueDoNotMix(t *testing.T) {
	ids := column.Strings("a")
	if _, err := sketchtest.Apply(Family, "union", built(ids), cardinality(false, ids)); !says(err, "count an id twice") {
		t.Errorf("their union: %v", err)
	}
	if _, err := sketchtest.Build(defineCardinality, nil, ids, built(ids)); !says(err, "holds sketches") {
		t.Errorf("ids beside sketches: %v", err)
	}
}

// Batches come with dictionaries that stay, grow or give way to others, as they do in a scan.
func TestRememberedRowsEqualHashedOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var remembering, plain rowHasher
	dicts := make([]*column.Dictionary, 3)
	for batch := range 600 {
		n, fields := random.IntN(200), make([]*column.Vector, 1+batch/200)
		for i := range fields {
			if dicts[i] == nil || random.IntN(8) == 0 {
				dicts[i] = &column.Dictionary{Stable: random.IntN(10) > 0}
			}
			for least := 1 + random.IntN(40); dicts[i].Len() < least || random.IntN(10) == 0; {
				dicts[i].Append(fmt.Sprint(dicts[i].Len() + batch/50%2*random.IntN(3) + batch/520*batch%7*50))
			}
			v := &column.Vector{Type: column.Type{Kind: column.String}, Len: n, Dict: dicts[i]}
			for nulls := random.IntN(2) == 0; len(v.Codes) < n; {
				if v.Codes = append(v.Codes, uint32(random.IntN(v.Dict.Len()))); nulls {
					v.Nulls = append(v.Nulls, random.IntN(5) == 0)
				}
			}
			fields[i] = v
		}
		want := make([]uint32, n)
		for row := range want {
			want[row] = plain.hashRow(fields, row)
		}
		if got := remembering.hash(fields, n); !slices.Equal(got.Entries, want) {
			t.Fatalf("batch %d differs", batch)
		}
	}
}

// Druid's estimator leans high where it stops counting empty buckets, near 5,000 ids, so that has a wider allowance.
func TestErrorsAreAsDocumented(t *testing.T) {
	const standardError = 0.023
	trials := 60
	if testing.Short() {
		trials = 15
	}
	for n, allowed := range map[int]float64{100: standardError, 2000: standardError, 5200: 0.035, 20_000: standardError} {
		for name, build := range map[string]func(trial int) *column.Vector{
			"hyperUnique": func(trial int) *column.Vector { return built(sketchtest.Longs(int64(trial)<<32, n)) },
			"by value":    func(trial int) *column.Vector { return cardinality(false, sketchtest.Longs(int64(trial)<<32, n)) },
			"by row":      func(trial int) *column.Vector { return cardinality(true, pairs(fmt.Sprint(trial, "-"), n)...) },
		} {
			squares := 0.0
			for trial := range trials {
				squares += math.Pow(sketchIn(build(trial)).Estimate()/float64(n)-1, 2)
			}
			got := math.Sqrt(squares / float64(trials))
			t.Logf("%s of %d: %.4f", name, n, got)
			// The second factor is three standard errors of measuring a spread in so few trials.
			if got > allowed*(1+3/math.Sqrt(2*float64(trials))) {
				t.Errorf("%s of %d ids: the typical error is %.4f", name, n, got)
			}
		}
	}
}
