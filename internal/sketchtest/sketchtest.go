// Package sketchtest drives a sketch family as the engine would, for tests and checks.
package sketchtest

import (
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/memory"
)

// Options are an aggregator's.
type Options = map[string]any

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Longs returns the n integers from first up.
func Longs(first int64, n int) *column.Vector {
	values := make([]int64, n)
	for i := range values {
		values[i] = first + int64(i)
	}
	return column.Longs(values...)
}

// Build merges all the rows of the arguments into one, in a query of a table whose hashing is typed.
func Build(define aggregate.Definition, options Options, args ...*column.Vector) (*column.Vector, error) {
	call := aggregate.Call{Options: options, Hashing: column.HashTyped}
	for i, arg := range args {
		call.Args = append(call.Args, column.Field{Name: fmt.Sprint("c", i), Type: arg.Type})
	}
	return Run(define, call, args...)
}

// Run merges all the rows of a call's arguments into one.
func Run(define aggregate.Definition, call aggregate.Call, args ...*column.Vector) (*column.Vector, error) {
	aggregator, err := define(call)
	if err != nil {
		return nil, err
	}
	states, err := aggregator.NewLifter()(args, args[0].Len)
	if err != nil {
		return nil, err
	}
	accumulator := aggregator.NewAccumulator(aggregate.Resources{Budget: new(memory.Budget), Workers: 1})
	defer accumulator.Release()
	if err := accumulator.Add(aggregate.Groups{Count: 1}, states); err != nil {
		return nil, err
	}
	return accumulator.Emit([]uint32{0})
}

// Apply calls a family's function or method. An argument that is not a vector is a constant.
func Apply(f *family.Family, name string, values ...any) (*column.Vector, error) {
	define := f.Functions[name]
	if define == nil {
		define = f.Methods[name]
	}
	args := make([]function.Arg, len(values))
	for i, value := range values {
		if v, ok := value.(*column.Vector); ok {
			args[i].Type = v.Type
		} else {
			constant := Must(column.Normalize(value))
			args[i] = function.Arg{Type: column.Type{Kind: column.KindOf(constant)}, Constant: true, Value: constant}
		}
	}
	bound, err := define(args)
	if err != nil {
		return nil, err
	}
	var inputs []*column.Vector
	for _, input := range bound.Inputs {
		inputs = append(inputs, values[input.Arg].(*column.Vector))
	}
	return bound.Apply(new(column.Buffer), inputs, inputs[0].Len)
}

// Value returns the sketch in a vector's first row, and panics if the family would not store the vector.
func Value(f *family.Family, v *column.Vector) family.Sketch {
	if err := f.Check(v); err != nil {
		panic(err)
	}
	return Must(f.Value(v, 0))
}

// Image returns the portable bytes of Value.
func Image(f *family.Family, v *column.Vector) []byte { return Must(Value(f, v).MarshalBinary()) }
