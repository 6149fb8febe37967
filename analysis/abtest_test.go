package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

var spendScope = analysis.Scope{Table: "events", IDs: "spend"}

// splitAtRandom stores a user for each value, where zero is none, and a dimension for each split into two arms.
func splitAtRandom(t *testing.T, values []float64, splits int, hashing column.Hashing) *ogham.Store {
	random, s := rand.New(rand.NewPCG(1, 1)), schema(query.Day)
	ids, spent := make([]int64, len(values)), column.Doubles(values...)
	for i, value := range values {
		ids[i], spent.Nulls = int64(i), append(spent.Nulls, value == 0)
	}
	batch := new(column.Batch).Add(column.TimeName, column.Times(make([]int64, len(ids))...)).Add("id", column.Longs(ids...)).Add("value", spent)
	s.Dimensions, s.Hashing = nil, hashing
	for split := range splits {
		arms := column.Strings("a", "b")
		arms.Len, arms.Codes = len(ids), make([]uint32, len(ids))
		for i := range arms.Codes {
			arms.Codes[i] = random.Uint32N(2)
		}
		s.Dimensions = append(s.Dimensions, ogham.Strings(strconv.Itoa(split))...)
		batch.Add(strconv.Itoa(split), arms)
	}
	return loadBatch(t, s, batch)
}

// checkUniform applies the Kolmogorov-Smirnov test at 1%, and counts the false alarms.
func checkUniform(t *testing.T, store *ogham.Store, splits int, question analysis.ABTest) {
	t.Helper()
	question.Table, question.IDs = "events", "spend"
	var ps []float64
	for split := range splits {
		question.By = strconv.Itoa(split)
		v := must(question.Run(t.Context(), store))(t).Arms[1].Versus
		if ps = append(ps, *v.P); (*v.P < 0.05) != (v.Lift.Lower > 0 || v.Lift.Upper < 0) {
			t.Errorf("a p of %v disagrees with a lift of %+v", *v.P, v.Lift)
		}
	}
	slices.Sort(ps)
	n, distance := float64(splits), 0.0
	for i, p := range ps {
		distance = max(distance, p-float64(i)/n, float64(i+1)/n-p)
	}
	alarms, _ := slices.BinarySearch(ps, 0.05)
	if distance > 1.63/math.Sqrt(n) || math.Abs(float64(alarms)-0.05*n) > 3*math.Sqrt(0.05*0.95*n) {
		t.Errorf("%d p-values lie %.3f from uniform, and %d are below 0.05", splits, distance, alarms)
	}
}

func TestSplitsOfOnePopulationGiveUniformPValues(t *testing.T) {
	random, values, splits := rand.New(rand.NewPCG(2, 2)), make([]float64, 6000), 400
	if testing.Short() {
		splits = 50
	}
	for i := range values {
		if i%8 == 0 {
			values[i] = 10 + 20*random.ExpFloat64()
		}
	}
	store := splitAtRandom(t, values, splits, column.HashText)
	for name, question := range map[string]analysis.ABTest{
		"exact":                  {},
		"exact, with zeros":      {Exposed: "users"},
		"sampled":                {Scope: analysis.Scope{Size: 64}},
		"sampled, with zeros":    {Scope: analysis.Scope{Size: 128}, Exposed: "users"},
		"only the users sampled": {Scope: analysis.Scope{Size: 512}, Exposed: "users"},
	} {
		t.Run(name, func(t *testing.T) { checkUniform(t, store, splits, question) })
	}
	t.Run("samples that cannot be paired", func(t *testing.T) {
		checkUniform(t, splitAtRandom(t, values, splits, column.HashTyped), splits, analysis.ABTest{Scope: analysis.Scope{Size: 128}, Exposed: "users"})
	})
}

func TestIntervalsHoldTheTrueLift(t *testing.T) {
	if testing.Short() {
		t.Skip("a sweep")
	}
	const trials, perArm = 300, 1000
	random := rand.New(rand.NewPCG(3, 3))
	var events []event
	for user := range 2 * perArm * trials {
		trial, arm := user/(2*perArm), user%2
		e := event{at: day(trial), id: strconv.Itoa(user), kind: []string{"a", "b"}[arm], value: noValue}
		if random.Float64() < []float64{0.2, 0.3}[arm] {
			e.value = 5 + 10*random.Float64()
		}
		events = append(events, e)
	}
	store := load(t, schema(query.Day), events)
	for _, size := range []int{64, 256, analysis.Exact} {
		c, width := newCoverage(t), 0.0
		for trial := range trials {
			question := analysis.ABTest{Scope: spendScope, By: "kind", Exposed: "users"}
			question.Interval, question.Size = query.Span(day(trial), day(trial+1)), size
			b := must(question.Run(t.Context(), store))(t).Arms[1]
			lift := b.Versus.Lift
			c.judge("mean", b.Mean, 3)
			c.judge("ratio", analysis.Figure{Value: lift.Value + 1, Lower: lift.Lower + 1, Upper: lift.Upper + 1}, 1.5)
			width += (b.Mean.Upper - b.Mean.Lower) / trials
		}
		c.check("mean", "ratio")
		// The values' deviation is 4.85, so the 256 sampled users alone would give 2 × 1.97 × 4.85 / 16 = 1.19.
		if size == 256 && width > 1 {
			t.Errorf("the mean's interval is %.2f wide, as if only the sampled users' values were used", width)
		}
	}
}

func TestArms(t *testing.T) {
	events := []event{{day0, "gone", "", "", 1000}}
	for i := range 90 {
		arm := []string{"blue", "control", "red"}[i%3]
		events = append(events, event{day0, strconv.Itoa(i), "", arm, noValue})
		if i%4 != 0 {
			events = append(events, event{day0, strconv.Itoa(i), "", arm, float64(i)}, event{day(1), strconv.Itoa(i), "", arm, 2})
		}
	}
	events = append(events, event{day0, "1", "", "blue", 7}, event{day0, "4", "", "blue", noValue})
	store := load(t, schema(query.Day), events)
	for exposed, over := range map[string]string{"": "users with a value", "users": "exposed"} {
		got := must(analysis.ABTest{Scope: spendScope, By: "kind", Exposed: exposed}.Run(t.Context(), store))(t)
		if names := fmt.Sprint(got.Arms[0].Name, " ", got.Arms[1].Name, " ", got.Arms[2].Name); names != "control blue red" || len(got.Arms) != 3 || got.MeanOver != over {
			t.Fatalf("got %+v", got)
		}
		checkExperiment(t, got, spending(events, "control", exposed != ""), spending(events, "blue", exposed != ""))
		if !got.Arms[1].Versus.Lift.Few {
			t.Error("a lift from 23 values is not marked")
		}
	}
	got := must(analysis.ABTest{Scope: spendScope, By: "kind", Control: "red"}.Run(t.Context(), store))(t)
	checkExperiment(t, got, spending(events, "red", false), spending(events, "blue", false))
}

func TestUsersWhoWereNotExposedAreLeftOut(t *testing.T) {
	s := schema(query.Day)
	s.Metrics = []query.Expr{query.Theta("id").Where(query.Eq("group", "seen")).As("users"), query.Tuple("id", query.Lit(1), "value").As("spend")}
	store := load(t, s, []event{
		{day0, "1", "seen", "a", -4}, {day0, "2", "seen", "a", -4.1}, {day0, "3", "", "a", 900},
		{day0, "4", "seen", "b", -2}, {day0, "5", "seen", "b", -2.05},
	})
	got := must(analysis.ABTest{Scope: spendScope, By: "kind", Exposed: "users", Value: 2}.Run(t.Context(), store))(t)
	if a := got.Arms[0]; !near(a.Mean.Value, -4.05) || a.Users.Value != 2 || a.Unexposed.Value != 1 {
		t.Errorf("got %+v", a)
	}
	if lift := got.Arms[1].Versus.Lift; !near(lift.Value, 0.5) || !(0 < lift.Lower && lift.Lower < 0.5 && 0.5 < lift.Upper) {
		t.Errorf("halving a loss is a lift of %+v", lift)
	}
}

func TestOutliersAreReportedAndCapped(t *testing.T) {
	events := []event{{day0, "whale", "", "a", 600}, {day(1), "whale", "", "a", 400}}
	for i := range 200 {
		events = append(events, event{day0, strconv.Itoa(i), "", []string{"a", "b"}[i%2], float64(i % 11)})
	}
	store, question := load(t, schema(query.Day), events), analysis.ABTest{Scope: spendScope, By: "kind"}
	if arms := must(question.Run(t.Context(), store))(t).Arms; !arms[0].Outliers || arms[1].Outliers {
		t.Errorf("got %+v", arms)
	}
	question.Cap = 12
	got, capped := must(question.Run(t.Context(), store))(t), spending(events, "a", false)
	capped["whale"] = 12
	if checkExperiment(t, got, capped, spending(events, "b", false)); got.Arms[0].Outliers {
		t.Errorf("got %+v", got.Arms[0])
	}
}

func TestWhatCannotBeTestedIsNull(t *testing.T) {
	store := load(t, schema(query.Day), []event{
		{day0, "1", "", "a", noValue}, {day0, "2", "", "a", noValue}, {day0, "3", "", "b", 5}, {day0, "4", "", "c", 1}, {day0, "5", "", "c", 3},
	})
	for exposed, want := range map[string]string{"": `"mean":{"value":null,`, "users": `"lift":{"value":null,"lower":null,"upper":null,"few":true},"p":null`} {
		text := string(must(json.Marshal(must(analysis.ABTest{Scope: spendScope, By: "kind", Exposed: exposed}.Run(t.Context(), store))(t)))(t))
		if !strings.Contains(text, want) {
			t.Errorf("got %s", text)
		}
	}
}

// Under typed hashing, Theta and tuple sketches give a number different hashes.
func TestTypedNumericIDs(t *testing.T) {
	var events []event
	ids, values, arms := column.Longs(), column.Doubles(), []string{}
	for i := range 40 {
		e := event{day0, strconv.Itoa(i), "", []string{"a", "b"}[i%2], []float64{noValue, float64(i), 3}[i%3]}
		events, arms = append(events, e), append(arms, e.kind)
		ids.Longs, values.Doubles, values.Nulls = append(ids.Longs, int64(i)), append(values.Doubles, e.value), append(values.Nulls, i%3 == 0)
	}
	ids.Len, values.Len = len(events), len(events)
	batch := new(column.Batch).Add(column.TimeName, column.Times(make([]int64, len(events))...)).Add("id", ids).Add("value", values).Add("kind", column.Strings(arms...))
	store := loadBatch(t, ogham.Schema{
		Hashing: column.HashTyped, Dimensions: append(ogham.Strings("kind"), ogham.Dimension{Name: "id", Kind: column.Long}),
		Metrics: []query.Expr{
			query.Tuple("id", "value").As("spend"), query.Theta("id").As("users"), query.Theta("id").Hashing(column.HashText).As("texts"),
			query.Theta("id").Where(query.Lt("id", 9)).As("some"), query.Theta("kind").As("others"),
		},
	}, batch)
	for _, exposed := range []string{"users", "id"} {
		got := must(analysis.ABTest{Scope: spendScope, By: "kind", Exposed: exposed}.Run(t.Context(), store))(t)
		checkExperiment(t, got, spending(events, "a", true), spending(events, "b", true))
	}
	for exposed, want := range map[string]string{
		"some": `the users of "spend" are not in "some"`, "others": `are not in "others"`, "texts": `"spend" hashes ids as typed and "texts" as text`,
	} {
		wantRefusal(t, errOf(analysis.ABTest{Scope: spendScope, By: "kind", Exposed: exposed}.Run(t.Context(), store)), want)
	}
}

func TestASumThatIsNotFiniteIsRefused(t *testing.T) {
	store := load(t, schema(query.Day), []event{{at: day0, id: "1", group: "a", value: math.Inf(1)}, {at: day0, id: "2", group: "b", value: 1}})
	question := analysis.ABTest{Scope: analysis.Scope{Table: "events", IDs: "spend"}, By: "group"}
	if _, err := question.Run(t.Context(), store); err == nil || !strings.Contains(err.Error(), "+Inf") {
		t.Errorf("got %v", err)
	}
	question.Cap = 5
	if mean := must(question.Run(t.Context(), store))(t).Arms[0].Mean.Value; mean != 5 {
		t.Errorf("the capped mean is %v", mean)
	}
}
