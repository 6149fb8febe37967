// Package catalog is the one table of aggregators, functions and sketch families. Queries and front
// ends only name what is defined here, so adding a family is one line in families.
package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/numeric"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/hyperunique"
	"github.com/ogham/ogham/sketchcol/quantiles"
	"github.com/ogham/ogham/sketchcol/theta"
	"github.com/ogham/ogham/sketchcol/tuple"
)

var families = []*family.Family{theta.Family, hll.Family, tuple.Family, quantiles.Family, hyperunique.Family}

var aggregators, functions = gather()

func gather() (map[string]aggregate.Definition, map[string]function.Definition) {
	aggregators, functions := maps.Clone(numeric.Aggregators), maps.Clone(expr.Builtins)
	maps.Copy(functions, sketchFunctions)
	for _, f := range families {
		maps.Copy(aggregators, f.Aggregators)
		maps.Copy(functions, f.Functions)
		for name := range f.Methods {
			functions[name] = method(name)
		}
	}
	return aggregators, functions
}

// Aggregator returns the aggregator of that name.
func Aggregator(name string) (aggregate.Definition, bool) {
	definition, ok := aggregators[name]
	return definition, ok
}

// Function returns the function of that name.
func Function(name string) (function.Definition, bool) {
	definition, ok := functions[name]
	return definition, ok
}

// Families returns every sketch family.
func Families() []*family.Family { return slices.Clone(families) }

// Family returns the sketch family of that name.
func Family(name string) (*family.Family, bool) {
	for _, f := range families {
		if f.Name == name {
			return f, true
		}
	}
	return nil, false
}

// Bind returns the aggregator for a call. env gives all but the options, which are the call's own.
func Bind(call query.Expr, env aggregate.Call) (*aggregate.Aggregator, error) {
	define, ok := aggregators[call.Op]
	if !ok {
		return nil, fmt.Errorf("%q is not an aggregator%s", call.Op, spell.Hint(call.Op, slices.Sorted(maps.Keys(aggregators))))
	}
	env.Options = call.Options
	aggregator, err := define(env)
	if err != nil {
		return nil, fmt.Errorf("aggregator %s: %w", call.Op, err)
	}
	return aggregator, nil
}

// Value returns a copy of one cell: a family.Sketch for a sketch, and otherwise as Vector.Value does.
func Value(v *column.Vector, row int) (any, error) {
	if v.Type.Kind != column.Sketch {
		return v.Value(row), nil
	}
	f, err := familyNamed(v.Type.Sketch.Family)
	if err != nil {
		return nil, err
	}
	return f.Value(v, row)
}

func familyNamed(name string) (*family.Family, error) {
	f, ok := Family(name)
	if !ok {
		return nil, fmt.Errorf("unknown sketch family %q", name)
	}
	return f, nil
}
