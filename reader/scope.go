package reader

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// scope is the columns that expressions may read.
type scope struct {
	name          string
	fields        []column.Field
	unknownIsNull bool
	hashing       column.Hashing
}

func (s *scope) find(name string) (column.Type, bool) {
	for _, field := range s.fields {
		if field.Name != name {
			continue
		}
		if field.Type.Kind == column.Sketch && field.Type.Sketch.Origin == "" {
			field.Type.Sketch.Origin = name
		}
		return field.Type, true
	}
	return column.Type{}, false
}

func (s *scope) typeOf(name string) (column.Type, error) {
	t, found := s.find(name)
	if found || s.unknownIsNull {
		return t, nil
	}
	names := make([]string, len(s.fields))
	for i, field := range s.fields {
		names[i] = field.Name
	}
	return t, fmt.Errorf("%s has no column %q%s", s.name, name, spell.Hint(name, names))
}

// compile binds expressions over single rows.
func (s *scope) compile(exprs ...query.Expr) (*expr.Program, error) {
	for _, e := range exprs {
		if call, found := findAggregator(e); found {
			return nil, fmt.Errorf("the aggregator %s cannot be used in a filter, a key or another aggregator", call.Op)
		}
	}
	return expr.Compile(exprs, expr.Scope{Column: s.typeOf, Function: catalog.Function})
}

func isAggregator(e query.Expr) bool {
	_, is := catalog.Aggregator(e.Op)
	return is
}

func findAggregator(e query.Expr) (call query.Expr, found bool) {
	e.Walk(func(e query.Expr) bool {
		if !found && isAggregator(e) {
			call, found = e, true
		}
		return !found
	})
	return call, found
}

// rewrite returns e with the outermost parts that replace claims replaced.
func rewrite(e query.Expr, replace func(query.Expr) (query.Expr, bool, error)) (query.Expr, error) {
	if with, claimed, err := replace(e); claimed || err != nil {
		return with, err
	}
	args := make([]query.Expr, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = rewrite(arg, replace); err != nil {
			return e, err
		}
	}
	e.Args = args
	return e, nil
}

// outputNamed returns the position of the output that e names, if e is a bare column.
func outputNamed(outputs []query.Expr, e query.Expr) (int, bool) {
	if name, ok := e.Column(); ok {
		for i, output := range outputs {
			if output.Alias == name {
				return i, true
			}
		}
	}
	return 0, false
}

// compileOrder binds the expressions of a sort, with each sketch as its estimate.
func (s *scope) compileOrder(exprs []query.Expr) (*expr.Program, error) {
	program, err := s.compile(exprs...)
	if err != nil {
		return nil, err
	}
	for i, e := range exprs {
		if program.Type(i).Kind == column.Sketch {
			exprs[i] = query.Estimate(e)
		}
	}
	return s.compile(exprs...)
}

func fieldsOf(outputs []query.Expr, program *expr.Program) []column.Field {
	fields := make([]column.Field, len(outputs))
	for i, output := range outputs {
		fields[i] = column.Field{Name: output.Name(), Type: program.Type(i)}
	}
	return fields
}
