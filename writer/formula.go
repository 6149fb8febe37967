package writer

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// formula evaluates one expression over batches. The types of their columns can change from one to
// the next, so it is compiled when they do.
type formula struct {
	expr      query.Expr
	reads     []string
	types     []column.Type
	evaluator *expr.Evaluator
	passed    []uint32
}

func newFormula(e query.Expr) *formula { return &formula{expr: e, reads: e.Columns()} }

// checkFormula finds what is wrong with an expression whatever its columns hold.
func checkFormula(e query.Expr) (err error) {
	if e.IsZero() {
		return nil
	}
	if err := e.Check(); err != nil {
		return err
	}
	e.Walk(func(part query.Expr) bool {
		if _, is := catalog.Aggregator(part.Op); is {
			err = fmt.Errorf("the aggregator %s cannot be used on one event", part.Op)
		}
		return err == nil
	})
	if err == nil {
		_, err = compile(e, func(string) column.Type { return column.Type{} })
	}
	return err
}

func compile(e query.Expr, typeOf func(name string) column.Type) (*expr.Program, error) {
	return expr.Compile([]query.Expr{e}, expr.Scope{
		Column:   func(name string) (column.Type, error) { return typeOf(name), nil },
		Function: catalog.Function,
	})
}

// eval returns a vector that lives until the next call. The batch has every column that f reads.
func (f *formula) eval(batch *column.Batch) (*column.Vector, error) {
	if name, bare := f.expr.Column(); bare {
		return batch.Column(name), nil
	}
	typeOf := func(name string) column.Type { return batch.Column(name).Type }
	if f.evaluator == nil || !slices.EqualFunc(f.reads, f.types, func(name string, t column.Type) bool { return typeOf(name) == t }) {
		program, err := compile(f.expr, typeOf)
		if err != nil {
			return nil, err
		}
		f.evaluator, f.types = program.NewEvaluator(), f.types[:0]
		for _, name := range f.reads {
			f.types = append(f.types, typeOf(name))
		}
	}
	f.evaluator.Start(expr.BatchSource(batch))
	return f.evaluator.Eval(0)
}

// test returns the rows for which f is true.
func (f *formula) test(batch *column.Batch) ([]uint32, error) {
	v, err := f.eval(batch)
	if err != nil {
		return nil, err
	}
	f.passed = expr.True(v, f.passed[:0])
	return f.passed, nil
}
