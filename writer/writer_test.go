package writer

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

const at = column.TimeName

func TestRollupKeepsTheTrueTimesOfFirstAndLast(t *testing.T) {
	schema := Schema{Rollup: query.Hour, Dimensions: []Dimension{{"show", column.String}}, Metrics: []query.Expr{
		query.Count(), query.First("page").Typed(column.String), query.Last("page").Typed(column.String), query.HLL("page"),
	}}
	newFixture(t, schema, Options{}).add(
		batchOf(at, column.Times(hour+9, hour+2, 5), "show", []any{"b", "b", nil}, "page", []any{"late", "early", "only"}),
		batchOf(at, column.Times(hour+5, hour), "show", []any{"b", ""}, "page", []any{"late", nil}),
	).want("0 <nil> 1 only@5 only@5 1", "3600000  1 <nil>@3600000 <nil>@3600000 0", "3600000 b 3 early@3600002 late@3600009 2.000000004967054")
}

func TestDimensionsConvertWithoutLoss(t *testing.T) {
	schema := Schema{Dimensions: []Dimension{{"id", column.Long}, {"tags", column.String}, {"ratio", column.Float}, {"absent", column.Bool}}}
	newFixture(t, schema, Options{}).add(batchOf(
		at, []any{"1970-01-01T00:00:01Z", 1000, time.UnixMilli(1000), "1000"},
		"id", []any{"9007199254740993", int64(9007199254740993), []any{9007199254740992}, " "},
		"tags", []any{[]any{"y", 7, nil, "y"}, []any{"y", "y", "7", nil}, []any{}, true},
		"ratio", []any{"0.1", 0.1, 3, nil},
	)).want("1000 <nil> true <nil> <nil>", "1000 9007199254740992 <nil> 3 <nil>", "1000 9007199254740993 [<nil> 7 y y] 0.1 <nil>")
}

func TestDerivedColumnsComeFirstAndFiltersShieldBadValues(t *testing.T) {
	schema := Schema{
		Derived:    []query.Expr{query.Mul("n", 2).As("n"), query.Add("n", 1).As("odd"), query.Col("when").As(at)},
		Filter:     query.Gt("n", 2),
		Dimensions: []Dimension{{"odd", column.Long}},
		Metrics:    []query.Expr{query.LongSum("paid").Where(query.Eq("kind", "sale")), query.Theta(query.Col("kind")).Where(query.Eq("odd", 7))},
	}
	if got := schema.Inputs(); !slices.Equal(got, []string{"n", "when", "paid", "kind"}) {
		t.Errorf("the inputs are %q", got)
	}
	f := newFixture(t, schema, Options{Intervals: []query.Interval{{Start: 8, End: 9}, {Start: 5, End: 7}}}).add(
		batchOf("when", []any{nil, 5, 5, 7, 8}, "n", []any{1, 2, 2, 2, 3}, "kind", []any{"sale", "sale", "view", "sale", "view"}, "paid", []any{"x", 10, "x", "x", 1}),
		batchOf("when", []any{5}, "n", []any{2.0}, "kind", []any{"sale"}, "paid", []any{"20"}),
	)
	f.want("5 5 30 0", "8 7 <nil> 1")
	if stats := f.Stats(); stats.Events != 4 || stats.Dropped != 2 {
		t.Errorf("stats are %+v", stats)
	}
}

func TestABatchWithAFaultIsRefusedWhole(t *testing.T) {
	schema := Schema{
		Filter: query.Gt("keep", 0), Dimensions: []Dimension{{"id", column.Long}},
		Metrics: []query.Expr{query.Count(), query.LongSum("n").Where(query.Gt("keep", 1)), query.Theta("s").FromSketches()},
	}
	good := func() *column.Batch {
		return batchOf(at, column.Times(1, 500, 1, 1), "keep", []any{0, 1, 1, 2}, "id", []any{1, 1, 1, 1}, "n", []any{1, 1, 1, 1}, "s", make([]any, 4))
	}
	last := func(value any) *column.Vector { return must(column.Of(nil, 500, 1, value)) }
	for _, c := range []struct {
		name string
		v    *column.Vector
		want string
	}{
		{at, last(nil), `row 4, column "__time": the event has no time`},
		{at, last("noon"), `row 4, column "__time": `},
		{at, column.Times(1, 1, 1, 1<<62), `row 4, column "__time": 4611686018427387904 milliseconds is too far`},
		{"id", last("n/a"), `row 4, column "id": "n/a" is not a number`},
		{"id", last("9223372036854775808"), `row 4, column "id": 9223372036854775808 does not fit a long`},
		{"id", last([]any{1, 2}), `row 4, column "id": a long dimension cannot hold a list`},
		{"n", last("n/a"), `row 4, column "n": "n/a" is not a number`},
		{"s", must(column.Of(nil, nil, nil, "AAAA")), `row 4, column "s": `},
		{"n", nil, `the batch has no column "n"`},
		{at, nil, `the batch has no column "__time"`},
		{"id", column.Longs(1), `column "id" has 1 rows, but its batch has 4`},
		{"id", &column.Vector{Type: column.Type{Kind: column.Long}, Len: 4}, `the slices of column "id" do not fit`},
		{"id", &column.Vector{Type: column.Type{Kind: column.String}, Len: 4, Codes: []uint32{0, 0, 0, 1}, Dict: column.Strings("1").Dict}, `the slices of column "id"`},
	} {
		f, bad := newFixture(t, schema, Options{Intervals: []query.Interval{{End: 100}}}).add(good()), good()
		put(bad, c.name, c.v)
		err := f.Add(t.Context(), bad)
		if _, inRow := errors.AsType[*column.RowError](err); err == nil || !strings.HasPrefix(err.Error(), c.want) || inRow != strings.HasPrefix(c.want, "row") {
			t.Errorf("got %v, want %s", err, c.want)
		}
		if f.add(good()).want("1 1 4 2 0"); f.Stats().Events != 4 || f.Stats().Dropped != 4 {
			t.Errorf("after %s, stats are %+v", c.want, f.Stats())
		}
	}
}

func TestIdsKeepToOneSpelling(t *testing.T) {
	schema := Schema{Hashing: column.HashTyped, Metrics: []query.Expr{query.HLL("id").As("ids"), query.LongSum("n")}}
	event := func(when int64, id, n any) *column.Batch {
		return batchOf(at, column.Times(when), "id", []any{id}, "n", []any{n})
	}
	f := newFixture(t, schema, Options{}).add(event(0, "x", 1))
	if err := f.Add(t.Context(), event(0, "42", "n/a")); err == nil || errors.Is(err, ErrSchema) {
		t.Fatalf("got %v, want a bad sum", err)
	}
	f.add(event(day, 42, 1)) // the refused batch's spelling does not count
	if err := f.Add(t.Context(), event(day, 42.0, 1)); !errors.Is(err, ErrSchema) || !strings.Contains(err.Error(), `"ids"`) {
		t.Fatalf("got %v, want ErrSchema", err)
	}
	for _, file := range f.add(event(day, 43, 1)).finish() {
		stored, _ := f.load(file)
		if a, b := file.Fields[1].Type.Sketch.Spellings, stored.Vectors[1].Type.Sketch.Spellings; a != column.SpeltInteger || b != a {
			t.Errorf("the spellings are %d, and %d in the file", a, b)
		}
	}
	schema.Hashing, schema.Metrics = column.HashText, []query.Expr{query.Theta("id")}
	newFixture(t, schema, Options{}).add(event(0, 42, 1), event(0, 42.0, 1), event(0, "42", 1)).want("0 1")
}

func TestStatesAreChecked(t *testing.T) {
	states := func(metric query.Expr) *column.Batch {
		f := newFixture(t, Schema{Metrics: []query.Expr{metric.As("m")}}, Options{}).add(batchOf(at, column.Times(1), "id", []any{7}))
		batch, _ := f.load(f.finish()[0])
		return batch
	}
	f := newFixture(t, Schema{Metrics: []query.Expr{query.Theta("id").As("m"), query.Count(), query.LongSum("n")}}, Options{})
	for _, metric := range []query.Expr{query.HLL("id"), query.Count(), query.Theta("id").Hashing(column.HashTyped)} {
		if err := f.AddStates(t.Context(), states(metric)); err == nil || !strings.Contains(err.Error(), `column "m"`) {
			t.Errorf("states of %s gave %v", metric, err)
		}
	}
	noError(t, f.AddStates(t.Context(), states(query.Theta("id"))))
	f.want("1 1 0 <nil>")
}

func TestSchemasAreChecked(t *testing.T) {
	show := Dimension{"show", column.String}
	for want, schema := range map[string]Schema{
		"rollup: ":                       {Rollup: query.Granularity{Period: "soon"}},
		"partition: ":                    {Partition: query.Day.In("Mars/Olympus")},
		`two columns are named "show"`:   {Dimensions: []Dimension{show}, Metrics: []query.Expr{query.Count().As("show")}},
		`two columns are named "__time"`: {Dimensions: []Dimension{{at, column.Time}}},
		"a column needs a name":          {Dimensions: []Dimension{{"", column.Long}}},
		"cannot be of kind sketch":       {Dimensions: []Dimension{{"s", column.Sketch}}},
		"2 dimensions cannot lead":       {Dimensions: []Dimension{show}, Leading: 2},
		`hashing "md5"`:                  {Hashing: "md5"},
		"name one with Typed":            {Metrics: []query.Expr{query.Sum("n")}},
		"is not an aggregator":           {Metrics: []query.Expr{query.Col("n")}},
		"is not a metric":                {Metrics: []query.Expr{query.CountDistinct(query.Col("n"))}},
		"cannot be used on one event":    {Metrics: []query.Expr{query.LongSum(query.Count())}},
		"filter: unknown function":       {Filter: query.Call("nonesuch")},
		"has no expression":              {Derived: []query.Expr{{Alias: "x"}}},
	} {
		if _, err := schema.Fields(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := New(Schema{}, Options{MemoryBudget: -1}); err == nil {
		t.Error("a negative budget was accepted")
	}
}

func TestPartitions(t *testing.T) {
	events := batchOf(at, column.Times(30*day+5, 31*day+hour)) // a Saturday in January, and a Sunday in February
	for _, c := range []struct {
		partition, rollup query.Granularity
		want              string // each file's partition and first time, in hours
	}{
		{want: "720-744:720 744-768:745 "},
		{rollup: query.Hour.In("+02:00"), want: "718-742:720 742-766:745 "},
		{rollup: query.Week, want: "600-768:600 "},
		{partition: query.Month, rollup: query.Week, want: "0-744:600 744-1416:744 "},
		{partition: query.Year, rollup: query.All, want: "0-8760:0 "},
	} {
		got := ""
		for _, f := range newFixture(t, Schema{Partition: c.partition, Rollup: c.rollup}, Options{}).add(events).finish() {
			got += fmt.Sprintf("%d-%d:%d ", f.Partition.Start/hour, f.Partition.End/hour, f.Span.Start/hour)
		}
		if got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.rollup, c.partition, got, c.want)
		}
	}
	newFixture(t, Schema{Rollup: query.All, Metrics: []query.Expr{query.Count()}}, Options{}).add(events).want(fmt.Sprint(query.AllTime.Start, " 2"))
}

func TestFilesDescribeThemselves(t *testing.T) {
	schema := Schema{Rollup: query.Hour, Dimensions: []Dimension{{"tenant", column.String}, {"n", column.Long}}, Leading: 1, Metrics: []query.Expr{query.Count().As("events")}}
	f := newFixture(t, schema, Options{MaxSegmentRows: 2}).add(batchOf(at, column.Times(0, hour, 0), "tenant", []any{"b", "a", "a"}))
	files := f.finish()
	want := segment.Meta{
		Rollup: query.Hour, RolledUp: true, Partition: query.Interval{End: day},
		SortedBy: []string{"tenant", at, "n"}, Dimensions: []string{"tenant", "n"}, Aggregators: map[string]string{"events": "count"},
	}
	if _, meta := f.load(files[0]); !reflect.DeepEqual(meta, want) || len(files) != 2 || files[0].Rows != 2 || files[0].Span.End != hour+1 {
		t.Errorf("got %+v, with %+v", files, meta)
	}
	if stats := f.Stats(); stats != (Stats{Events: 3, Rows: 3, Bytes: files[0].Bytes + files[1].Bytes}) {
		t.Errorf("stats are %+v", stats)
	}
	f.Abort()
	f.wantFiles(files...)
	if err := f.Add(t.Context(), batchOf(at, column.Times(0))); !errors.Is(err, errEnded) {
		t.Errorf("Add after Finish gave %v", err)
	}
	newFixture(t, schema, Options{}).add(batchOf(at, column.Times()), new(column.Batch)).want()
}
