package expr_test

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/expr/exprtest"
	"github.com/ogham/ogham/query"
)

var (
	tokenPattern = regexp.MustCompile(`'[^']*'|<[^>]*>|[()\[\]]|[^\s,()\[\]]+`)
	words        = map[string]any{
		"null": nil, "true": true, "false": false, "MAX": math.MaxInt64, "MIN": math.MinInt64,
		"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
	}
)

// parse reads an expression as Expr.String writes it, but with bare names for columns.
func parse(text string) query.Expr {
	tokens := append(tokenPattern.FindAllString(text, -1), "")
	var next func() query.Expr
	until := func(end string) (exprs []query.Expr) {
		for tokens[0] != end {
			exprs = append(exprs, next())
		}
		tokens = tokens[1:]
		return exprs
	}
	next = func() query.Expr {
		token := tokens[0]
		switch tokens = tokens[1:]; {
		case token == "[":
			list := []any{}
			for _, item := range until("]") {
				list = append(list, item.Value)
			}
			return query.Lit(list)
		case tokens[0] == "(":
			tokens = tokens[1:]
			return query.Call(token, until(")")...)
		}
		return parseAtom(token)
	}
	return next()
}

func parseAtom(token string) query.Expr {
	if value, ok := words[token]; ok {
		return query.Lit(value)
	}
	switch token[0] {
	case '\'':
		return query.Lit(token[1 : len(token)-1])
	case '<':
		period, zone, _ := strings.Cut(token[1:len(token)-1], " in ")
		return query.Lit(query.Granularity{Period: period, Zone: zone})
	}
	if n, err := strconv.ParseInt(token, 10, 64); err == nil {
		return query.Lit(n)
	}
	if x, err := strconv.ParseFloat(token, 64); err == nil {
		return query.Lit(x)
	}
	if x, err := strconv.ParseFloat(strings.TrimSuffix(token, "f"), 32); err == nil {
		return query.Lit(float32(x))
	}
	if at, err := time.Parse(time.RFC3339, token); err == nil {
		return query.Lit(at)
	}
	return query.Col(token)
}

// batchOf makes columns from pairs of a name and its rows. Rows of strings and their lists get a stable dictionary.
func batchOf(t testing.TB, pairs ...string) *column.Batch {
	batch := new(column.Batch)
	for i := 0; i < len(pairs); i += 2 {
		var values []any
		for _, row := range parse("rows(" + pairs[i+1] + ")").Args {
			values = append(values, row.Value)
		}
		v, err := column.Of(values...)
		if err == nil && strings.Contains(pairs[i+1], "['") {
			v, err = new(column.Buffer).Convert(v, column.String, true)
		}
		if err != nil {
			t.Fatal(err)
		}
		if v.Dict != nil {
			v.Dict.Stable = true
		}
		batch.Add(pairs[i], v)
	}
	return batch
}

// run returns the rows that an expression gives, or its error.
func run(batch *column.Batch, e query.Expr) string {
	program, err := exprtest.Compile(batch, e)
	if err != nil {
		return "error: " + err.Error()
	}
	return runWith(program.NewEvaluator(), batch)
}

func runWith(evaluator *expr.Evaluator, batch *column.Batch) string {
	evaluator.Start(expr.BatchSource(batch))
	v, err := evaluator.Eval(0)
	if err != nil {
		return "error: " + err.Error()
	}
	rows := make([]string, v.Len)
	for row := range rows {
		rows[row] = exprtest.Row(v, row)
	}
	return strings.Join(rows, " ")
}

// eachCase visits lines of the form "expression => rows" or "expression => error: part of the message".
func eachCase(t *testing.T, table string, visit func(e query.Expr, check func(got string))) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		visit(parse(text), func(got string) {
			message, fails := strings.CutPrefix(want, "error: ")
			if got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, message)) {
				t.Errorf("%s\n got %.300s\nwant %s", text, got, want)
			}
		})
	}
}

func checkTable(t *testing.T, batch *column.Batch, table string) {
	t.Helper()
	eachCase(t, table, func(e query.Expr, check func(string)) { check(run(batch, e)) })
}
