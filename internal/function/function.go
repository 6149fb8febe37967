// Package function is the contract between the expression evaluator and the functions it calls.
package function

import "github.com/ogham/ogham/column"

// Definition checks a call's arguments, and returns the function for them.
type Definition func(args []Arg) (*Bound, error)

// Arg is what is known about an argument before any row is read.
type Arg struct {
	Type column.Type
	// Constant says that every row has Value, in the form of a query.Expr's literal.
	Constant bool
	Value    any
}

// Bound is a function bound to its arguments' types. It is immutable, and shared by workers.
type Bound struct {
	Type column.Type
	// Inputs lists the arguments that Apply is given, in order, each as a vector of n rows. Constants
	// that the definition has read for itself are left out.
	Inputs []Input
	// Lists hands list-valued rows to Apply as they are. Otherwise the evaluator applies the function
	// to each value of a list and gives the list of results or, for a boolean, whether any is true.
	Lists bool
	// Apply computes n rows, in out or in memory of its own. It sees nulls, and decides what they give.
	Apply func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error)
}

// Input asks for an argument, converted to a kind unless that is Null.
type Input struct {
	Arg  int
	Kind column.Kind
}
