package expr_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/expr/exprtest"
)

var usualExpressions = []string{
	"gt(n, 500)",
	"and(gt(n, 500), lt(x, 0.5))",
	"in(n, [1, 5, 9])",
	"add(mul(n, 3), n)",
	"round(div(x, n), 2)",
	"case(eq(n, 0), null, div(1000, n))",
	"case(gt(n, 900), 'high', gt(n, 100), 'middle', 'low')",
	"time_floor(t, <PT1H in Europe/Paris>)",
	"time_format(t, 'yyyy-MM-dd')",
	"like(s, '%1_')",
	"upper(regex_extract(s, '[1-5]+'))",
	"concat(s, '-', n)",
	"eq(tags, '7')",
	"coalesce(lookup(tags, ['7'], ['seven']), tags)",
	"list_length(split(s, '1'))",
}

const usualRows = 4096

// warm returns a function that evaluates an expression over one batch.
func warm(t testing.TB, text string) func() {
	longs, times, doubles := make([]int64, usualRows), make([]int64, usualRows), make([]float64, usualRows)
	codes, offsets := make([]uint32, usualRows), make([]uint32, usualRows+1)
	for i := range usualRows {
		scattered := i * i * 7919 % 1009
		longs[i], times[i], doubles[i] = int64(scattered), 17e11+int64(i)*5000, float64(scattered*31%1000)/1000
		codes[i], offsets[i+1] = uint32(scattered), uint32(i+i%2)
	}
	batch := stringsOf(numerals(0, 1009), codes...)
	tags := *batch.Vectors[0]
	tags.Offsets = offsets
	batch.Add("tags", &tags).Add("n", column.Longs(longs...)).Add("t", column.Times(times...)).Add("x", column.Doubles(doubles...))
	program, err := exprtest.Compile(batch, parse(text))
	if err != nil {
		t.Fatal(err)
	}
	evaluator := program.NewEvaluator()
	eval := func() {
		evaluator.Start(expr.BatchSource(batch))
		if _, err := evaluator.Eval(0); err != nil {
			t.Fatal(err)
		}
	}
	eval()
	return eval
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes pools drop what they hold")
	}
	for _, text := range usualExpressions {
		if n := testing.AllocsPerRun(5, warm(t, text)); n != 0 {
			t.Errorf("%s allocates %v times a batch", text, n)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	for _, text := range usualExpressions {
		b.Run(text, func(b *testing.B) {
			eval := warm(b, text)
			for b.Loop() {
				eval()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*usualRows), "ns/row")
		})
	}
}
