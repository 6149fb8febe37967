// Package expr evaluates scalar expressions over batches of rows. docs/expressions.md specifies the
// functions.
//
// Compile turns expressions into a graph in which equal parts are one node and constant parts are
// already computed. An Evaluator computes a node at most once a batch, and only when asked. A
// function sees flat vectors of the kinds it asked for. The evaluator does the rest: it pairs up
// lists (pairing.go), keeps rows away from arguments that they do not reach (branch.go), and
// remembers results for the values of a dictionary (memo.go).
package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// maxNodes bounds an evaluator's memory, as each node holds a vector.
const maxNodes = 20_000

// Scope says what names mean.
type Scope struct {
	Column   func(name string) (column.Type, error)
	Function func(name string) (function.Definition, bool)
}

// Program is a list of compiled expressions. It is immutable, and shared by workers.
type Program struct {
	outputs []*node
}

// node is a constant if fixed is set, a call if bound is, and otherwise a column.
type node struct {
	function.Arg
	id   int32  // from 1
	name string // of the column or the function

	fixed  *column.Vector // one row
	bound  *function.Bound
	inputs []*node
	guard  guard

	// only is the column that the node depends on, if there is exactly one.
	only *node
	// perValue says that each value of a list in that column can be computed apart from the others.
	perValue bool
}

func (n *node) isColumn() bool { return n.only == n }

// Compile binds expressions to the types of the columns they read.
func Compile(exprs []query.Expr, scope Scope) (*Program, error) {
	c := compiler{scope: scope, nodes: map[string]*node{}}
	program := &Program{outputs: make([]*node, len(exprs))}
	for i, e := range exprs {
		err := e.Check()
		if err == nil {
			program.outputs[i], err = c.compile(e)
		}
		if err == nil {
			err = checkIsValue(program.outputs[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return program, nil
}

// Type returns the type of expression i.
func (p *Program) Type(i int) column.Type { return p.outputs[i].Type }

type compiler struct {
	scope       Scope
	nodes       map[string]*node
	foldedBytes int
}

func (c *compiler) compile(e query.Expr) (*node, error) {
	if name, ok := e.Column(); ok {
		return c.share(e.String(), func() (*node, error) { return c.column(name) })
	}
	switch {
	case e.IsZero():
		return nil, errors.New("an expression is empty")
	case e.Op == query.OpLiteral:
		return c.share("="+e.String(), func() (*node, error) { return literal(e.Value) })
	}
	define, ok := c.scope.Function(e.Op)
	if !ok {
		return nil, fmt.Errorf("unknown function %.80q%s", e.Op, spell.Hint(e.Op, slices.Collect(maps.Keys(Builtins))))
	}
	if e.Filter != nil || len(e.Options) > 0 {
		return nil, fmt.Errorf("%s is not an aggregator, so it takes no filter and no options", e.Op)
	}
	args, key := make([]*node, len(e.Args)), []byte(e.Op)
	for i, arg := range e.Args {
		var err error
		if args[i], err = c.compile(arg); err != nil {
			return nil, err
		}
		key = strconv.AppendInt(append(key, ' '), int64(args[i].id), 10)
	}
	return c.share(string(key), func() (*node, error) {
		n, err := c.call(e.Op, define, args)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Op, err)
		}
		return n, nil
	})
}

// share returns the node with this key, building it the first time.
func (c *compiler) share(key string, build func() (*node, error)) (*node, error) {
	if n, ok := c.nodes[key]; ok {
		return n, nil
	}
	if len(c.nodes) >= maxNodes {
		return nil, fmt.Errorf("the expressions have more than %d different parts: use in or lookup for a long list", maxNodes)
	}
	n, err := build()
	if err != nil {
		return nil, err
	}
	c.nodes[key] = n
	n.id = int32(len(c.nodes))
	return n, nil
}

func (c *compiler) column(name string) (*node, error) {
	t, err := c.scope.Column(name)
	n := &node{Arg: function.Arg{Type: t}, name: name, perValue: true}
	n.only = n
	return n, err
}

func literal(value any) (*node, error) {
	if _, ok := value.(query.Granularity); ok {
		return &node{Arg: function.Arg{Constant: true, Value: value}}, nil
	}
	value, err := column.Normalize(value)
	if err != nil {
		return nil, err
	}
	one, err := column.Of(value)
	if err != nil {
		return nil, err
	}
	return &node{Arg: function.Arg{Type: one.Type, Constant: true, Value: value}, fixed: new(unnesting).unnest(one)}, nil
}

func checkIsValue(n *node) error {
	if g, ok := n.Value.(query.Granularity); ok {
		return fmt.Errorf("the granularity %s cannot be used as a value", g)
	}
	return nil
}

func (c *compiler) call(name string, define function.Definition, args []*node) (*node, error) {
	known := make([]function.Arg, len(args))
	for i, arg := range args {
		known[i] = arg.Arg
	}
	bound, err := define(known)
	if err != nil {
		return nil, err
	}
	inputs := make([]*node, len(bound.Inputs))
	for i, input := range bound.Inputs {
		if inputs[i], err = c.convert(args[input.Arg], input.Kind); err != nil {
			return nil, err
		}
	}
	return c.link(name, bound, inputs)
}

func (c *compiler) convert(n *node, to column.Kind) (*node, error) {
	if err := checkIsValue(n); err != nil {
		return nil, err
	}
	// Converting a column of bools to bools leaves one truth for each list.
	if to == column.Null || to == n.Type.Kind && (to != column.Bool || !n.isColumn()) {
		return n, nil
	}
	if n.Type.Kind == column.Sketch {
		return nil, fmt.Errorf("a %s cannot be used as a %s", n.Type, to)
	}
	return c.share(fmt.Sprintf("#%d %s", n.id, to), func() (*node, error) { return c.link("cast", conversion(to), []*node{n}) })
}

// link makes the node of a call.
func (c *compiler) link(name string, bound *function.Bound, inputs []*node) (*node, error) {
	n := &node{Arg: function.Arg{Type: bound.Type}, name: name, bound: bound, inputs: inputs, guard: guards[name]}
	n.perValue = !bound.Lists && n.guard == nil
	varies := false
	for _, input := range inputs {
		if input.fixed != nil {
			n.perValue = n.perValue && input.fixed.Offsets == nil
			continue
		}
		n.perValue = n.perValue && input.perValue && input.Type.Kind != column.Bool
		if !varies {
			n.only, varies = input.only, true
		} else if n.only != input.only {
			n.only = nil
		}
	}
	if varies {
		return n, nil
	}
	return n, c.fold(n)
}

// fold makes a call of constants a constant. One that fails stays a call, as no row may reach it.
func (c *compiler) fold(n *node) error {
	var f frame
	f.start(BatchSource(&column.Batch{Len: 1}), 1)
	result, failure := f.eval(n)
	if failure != nil {
		return nil //nolint:nilerr // the rows that reach the call get the error
	}
	one, err := result.Clone()
	if err != nil {
		return err
	}
	if c.foldedBytes += one.Bytes(); c.foldedBytes > maxBatchText {
		return errTooMuchText
	}
	*n = node{Arg: function.Arg{Type: n.Type}, fixed: one}
	if one.Offsets == nil && n.Type.Kind != column.Sketch {
		n.Constant, n.Value = true, one.Value(0)
	}
	return nil
}
