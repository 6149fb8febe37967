package expr_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/expr/exprtest"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/query"
)

func TestRowsRaiseNoErrorsFromArgumentsTheyDoNotReach(t *testing.T) {
	checkTable(t, batchOf(t, "n", "2 0 5 null 0 0", "s", "'2' '0' '5' null '0' '0'"), `
		case(eq(n, 0), -1, div(10, n)) => 5 -1 2 null -1 -1
		case(eq(n, 5), div(10, n)) => null null 2 null null null
		case(eq(n, 0), 0, eq(div(10, n), 5), 1, 2) => 1 0 2 2 0 0
		case(eq(s, '0'), -1, div(10, cast(s, 'long'))) => 5 -1 2 null -1 -1
		case(gt(n, 9), div(1, 0), 1) => 1 1 1 1 1 1
		and(gt(n, 0), gt(div(10, n), 2)) => true false false null false false
		or(eq(n, 0), gt(div(10, n), 2)) => true true false null true true
		coalesce(case(eq(n, 0), 0), div(10, n)) => 5 0 2 null 0 0
		case(eq(n, 5), div(1, sub(n, 5))) => error: row 3: div: division by zero
		add(case(gt(n, 0), div(10, n)), div(10, n)) => error: row 2: div`)
}

func TestAnErrorUnderManyBranchesIsFoundAtOnce(t *testing.T) {
	e := parse("div(1, sub(n, 500))")
	for i := range 60 {
		e = query.Call("case", parse(fmt.Sprintf("gt(n, %d)", i)), e)
	}
	longs := make([]int64, 1000)
	for i := range longs {
		longs[i] = int64(i)
	}
	if got := run(new(column.Batch).Add("n", column.Longs(longs...)), e); !strings.HasPrefix(got, "error: row 501: div") {
		t.Errorf("got %.100s", got)
	}
}

func TestCompileRefusals(t *testing.T) {
	deep, wide := query.Col("n"), query.Call("or")
	for range query.MaxDepth + 1 {
		deep = query.Call("neg", deep)
	}
	for i := range 11_000 {
		wide.Args = append(wide.Args, query.Eq("n", i))
	}
	batch := batchOf(t, "n", "1")
	batch.Add("users", new(column.Buffer).AllNull(column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: "theta"}}, 1))
	for want, e := range map[string]query.Expr{
		"nested more than":               deep,
		"different parts":                wide,
		`did you mean "upper"`:           parse("uper(n)"),
		"argument 2 must be a constant":  parse("like(n, n)"),
		"cannot be a theta sketch":       parse("add(users, 1)"),
		"takes no filter and no options": parse("abs(n)").With("size", 1),
		"an expression is empty":         {},
	} {
		if got := run(batch, e); !strings.Contains(got, want) {
			t.Errorf("got %.200s, want %s", got, want)
		}
	}
	checkTable(t, batch, "is_null(users) => false")
}

// probe is a function that gives its argument, and counts the rows that it is asked for.
type probe struct{ rows int }

func (p *probe) compile(t *testing.T, batch *column.Batch, texts ...string) *expr.Evaluator {
	var exprs []query.Expr
	for _, text := range texts {
		exprs = append(exprs, parse(text))
	}
	program, err := expr.Compile(exprs, expr.Scope{
		Column: func(name string) (column.Type, error) { return batch.Column(name).Type, nil },
		Function: func(name string) (function.Definition, bool) {
			if name == "probe" {
				return p.define, true
			}
			return expr.Builtins[name], true
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return program.NewEvaluator()
}

func (p *probe) define(args []function.Arg) (*function.Bound, error) {
	apply := func(_ *column.Buffer, in []*column.Vector, n int) (*column.Vector, error) {
		p.rows += n
		return in[0], nil
	}
	return &function.Bound{Type: args[0].Type, Inputs: []function.Input{{Arg: 0}}, Apply: apply}, nil
}

func TestWorkIsDoneOnce(t *testing.T) {
	batch := batchOf(t, "n", "1 2 3 4 5 6 7 8", "s", "'a' 'b' 'a' 'b' 'a' 'b' 'a' 'b'", "tags", "['a', 'b'] [] [] [] [] [] [] ['a']")
	batch.Column("s").Codes = []uint32{0, 1, 0, 1, 0, 1, 0, 1}
	for _, c := range []struct {
		exprs []string
		rows  int // over two batches
	}{
		{[]string{"add(n, probe(1))"}, 1},
		{[]string{"add(probe(n), probe(n))", "neg(probe(n))", "case(eq(n, 1), probe(n))"}, 16},
		{[]string{"case(eq(n, 1), probe(n))"}, 2},
		{[]string{"case(eq(n, 0), probe(n))"}, 0},
		{[]string{"concat(upper(probe(s)), n)"}, 2},
		{[]string{"eq(probe(tags), 'a')"}, 4}, // three codes, and null
	} {
		var p probe
		evaluator := p.compile(t, batch, c.exprs...)
		for range 2 {
			evaluator.Start(expr.BatchSource(batch))
			for i := range c.exprs {
				if _, err := evaluator.Eval(i); err != nil {
					t.Fatal(err)
				}
			}
		}
		if p.rows != c.rows {
			t.Errorf("%s computed %d rows, want %d", c.exprs, p.rows, c.rows)
		}
	}
}

func stringsOf(dict *column.Dictionary, codes ...uint32) *column.Batch {
	return new(column.Batch).Add("s", &column.Vector{Type: column.Type{Kind: column.String}, Len: len(codes), Codes: codes, Dict: dict})
}

func numerals(from, to int) *column.Dictionary {
	dict := &column.Dictionary{Stable: true}
	for i := from; i < to; i++ {
		dict.Append(strconv.Itoa(i))
	}
	return dict
}

func TestDictionaries(t *testing.T) {
	dict := numerals(0, 4)
	evaluator := new(probe).compile(t, stringsOf(dict), "concat(div(6, cast(s, 'long')), '!')")
	check := func(batch *column.Batch, want string) *column.Dictionary {
		t.Helper()
		if got := runWith(evaluator, batch); !strings.HasPrefix(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
		if v, err := evaluator.Eval(0); err == nil {
			return v.Dict
		}
		return nil
	}
	first := check(stringsOf(dict, 2, 3, 2), "'3!' '2!' '3!'")
	check(stringsOf(dict, 2, 2, 1, 0), "error: row 4: div: division by zero")
	if again := check(stringsOf(dict, 1, dict.Append("6")), "'6!' '1!'"); again != first || !first.Stable {
		t.Error("the results of one dictionary do not share a stable one")
	}
	if check(stringsOf(numerals(1, 4), 2), "'2!'") == first {
		t.Error("a stable dictionary was used again for other values")
	}
	if check(stringsOf(numerals(1, 10_000), 2), "'2!'").Stable {
		t.Error("one row paid for a large dictionary")
	}
}

func TestABatchOfTextHasALimit(t *testing.T) {
	if testing.Short() {
		t.Skip("makes 256 MiB of text")
	}
	batch := new(column.Batch).Add("n", column.Longs(slices.Repeat([]int64{1 << 20}, 1000)...))
	if got := run(batch, parse("length(repeat('a', n))")); !strings.Contains(got, "row 256: repeat: makes more than 256 MiB") {
		t.Errorf("got %.100s", got)
	}
}

type brokenSource struct{ err error }

func (brokenSource) Len() int { return 8 }

func (s brokenSource) Column(name string) (*column.Vector, error) {
	if name == "n" {
		return column.Longs(1, 2, 3, 4, 5, 6, 7, 8), nil
	}
	return nil, s.err
}

func TestColumnsAreReadOnDemandAndTheirErrorsPassUnchanged(t *testing.T) {
	source := brokenSource{&column.RowError{Row: 5, Err: errors.New("damaged")}}
	evaluator := new(probe).compile(t, batchOf(t, "n", "1", "bad", "1"), "case(eq(n, 0), bad)", "case(eq(n, 2), neg(bad))")
	evaluator.Start(source)
	if _, err := evaluator.Eval(0); err != nil {
		t.Error(err)
	}
	if _, err := evaluator.Eval(1); !errors.Is(err, source.err) {
		t.Errorf("got %v, want %v", err, source.err)
	}
}

func TestTrue(t *testing.T) {
	v := batchOf(t, "b", "true false true true").Vectors[0]
	v.Nulls = []bool{false, false, true, false}
	if got := expr.True(v, []uint32{9}); !slices.Equal(got, []uint32{9, 0, 3}) {
		t.Errorf("got %v", got)
	}
}

func randomChoices(seed uint64) *exprtest.Choices {
	random, choices := rand.New(rand.NewPCG(seed, 0)), make(exprtest.Choices, 1500)
	for i := range choices {
		choices[i] = byte(random.Uint32())
	}
	return &choices
}

func TestBatchesEqualRowsAlone(t *testing.T) {
	seeds, compared := 1200, 0
	if testing.Short() {
		seeds = 200
	}
	for seed := range seeds {
		n, err := exprtest.Check(randomChoices(uint64(seed)))
		if compared += n; err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if compared < 10*seeds {
		t.Errorf("only %d rows were compared", compared)
	}
}

// A raw column takes the plain path, cell by cell.
func TestTypedLoopsEqualCells(t *testing.T) {
	values := []string{
		"0 1 -1 7 9007199254740993 3037000500 MAX MIN null", "true false null", "0.1f 7f -0.0f 16777216f null",
		"0.0 -0.0 0.1 7.0 -1.5 9007199254740992.0 9223372036854775808.0 -Infinity NaN null", "'7' '0.1' 'x' 'true' null",
		"1970-01-01T00:00:00.007Z null",
	}
	forms := []string{"eq(a, %s)", "lt(%s, a)", "le(a, %s)", "gt(a, %s)", "ge(%s, a)", "range(a, %s, 7, true, false)", "in(a, [%s])", "mul(a, %s)"}
	for _, first := range values {
		for _, second := range strings.Fields(strings.Join(values, " ")) {
			typed := batchOf(t, "a", first, "b", strings.Repeat(second+" ", len(strings.Fields(first))))
			raw := new(column.Batch)
			for i, v := range typed.Vectors {
				boxed := new(column.Buffer).Make(column.Type{Kind: column.Mixed}, v.Len)
				for row := range v.Len {
					boxed.Any[row] = v.Value(row)
				}
				raw.Add(typed.Names[i], boxed)
			}
			same := func(e, plain string) {
				got, want := run(typed, parse(e)), run(raw, parse(plain))
				if got != want && !strings.Contains(got, "compared with a time") && !strings.Contains(want, "compared with a time") {
					t.Errorf("%s with a = %s, b = %s\n got %s\nwant %s", e, first, second, got, want)
				}
			}
			for _, form := range forms {
				same(fmt.Sprintf(form, second), fmt.Sprintf(form, second))
			}
			for _, e := range []string{"eq(a, b)", "lt(a, b)", "ge(a, b)", "add(a, b)", "sub(a, b)", "div(a, b)"} {
				same(e, e)
			}
			same(fmt.Sprintf("in(a, [%s, 7])", second), fmt.Sprintf("or(eq(a, %s), eq(a, 7))", second))
		}
	}
}
