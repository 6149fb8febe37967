package exprtest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/query"
)

// Compile compiles expressions of the builtins for a batch's columns. One that it lacks is null.
func Compile(batch *column.Batch, exprs ...query.Expr) (*expr.Program, error) {
	return expr.Compile(exprs, expr.Scope{
		Column: func(name string) (column.Type, error) {
			if v := batch.Column(name); v != nil {
				return v.Type, nil
			}
			return column.Type{}, nil
		},
		Function: func(name string) (function.Definition, bool) {
			definition, ok := expr.Builtins[name]
			return definition, ok
		},
	})
}

// Row spells a row as literals are spelt, so that the text shows the kind too.
func Row(v *column.Vector, row int) string {
	return query.Lit(single(v.Value(row))).String()
}

// single gives one value for a list of one, and null for an empty one.
func single(value any) any {
	switch list, isList := query.Lit(value).Value.([]any); {
	case isList && len(list) == 0:
		return nil
	case isList && len(list) == 1:
		return list[0]
	}
	return value
}

// Check runs a random expression over several batches with one evaluator. Each row must give what it
// gives alone to a new evaluator and without a stable dictionary, where nothing is remembered, shared
// or computed on a gamble. It returns the number of rows whose values it compared.
func Check(c *Choices) (compared int, err error) {
	e, dict := c.Expr(), Dictionary()
	program, refusal := Compile(new(Choices).Batch(dict), e)
	if refusal != nil {
		return 0, nil //nolint:nilerr // there is nothing to compare
	}
	evaluator := program.NewEvaluator()
	for i := range 4 {
		if i == 3 {
			dict = Dictionary()
			dict.Append("another")
		}
		batch := c.Batch(dict)
		evaluator.Start(expr.BatchSource(batch))
		got, failure := evaluator.Eval(0)
		if err := checkBatch(program, batch, got, failure); err != nil {
			return 0, fmt.Errorf("%s, batch %d: %w", e, i, err)
		}
		if failure == nil {
			compared += batch.Len
		}
	}
	return compared, nil
}

func checkBatch(program *expr.Program, batch *column.Batch, got *column.Vector, failure error) error {
	if failure != nil {
		inRow, ok := errors.AsType[*column.RowError](failure)
		if !ok {
			return fmt.Errorf("an error without a row: %w", failure)
		}
		if want, err := alone(program, batch, inRow.Row); err == nil {
			return fmt.Errorf("%s gives %s alone, but in its batch: %w", describe(batch, inRow.Row), want, failure)
		}
		return nil
	}
	if got.Type != program.Type(0) || got.Len != batch.Len {
		return fmt.Errorf("got %d rows of %s, want %d of %s", got.Len, got.Type, batch.Len, program.Type(0))
	}
	for row := range batch.Len {
		want, err := alone(program, batch, row)
		if err != nil {
			return fmt.Errorf("%s fails only when alone: %w", describe(batch, row), err)
		}
		if Row(got, row) != want {
			return fmt.Errorf("%s gives %s, but alone %s", describe(batch, row), Row(got, row), want)
		}
	}
	return nil
}

func alone(program *expr.Program, batch *column.Batch, row int) (string, error) {
	one := batch.Pick([]uint32{uint32(row)})
	for _, v := range one.Vectors {
		if v.Dict != nil {
			unstable := *v.Dict
			unstable.Stable, v.Dict = false, &unstable
		}
	}
	evaluator := program.NewEvaluator()
	evaluator.Start(expr.BatchSource(one))
	v, err := evaluator.Eval(0)
	if err != nil {
		return "", err
	}
	return Row(v, 0), nil
}

func describe(batch *column.Batch, row int) string {
	cells := make([]string, len(batch.Names))
	for i, name := range batch.Names {
		cells[i] = name + "=" + Row(batch.Vectors[i], row)
	}
	return fmt.Sprintf("row %d {%s}", row, strings.Join(cells, " "))
}
