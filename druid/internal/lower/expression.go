package lower

import (
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/internal/spell"
	"github.com/ogham/ogham/query"
)

// Expression lowers a string in Druid's expression language. A test stays a boolean, so call Value
// on a result that is to be stored or shown.
func (s Scope) Expression(v *jsondoc.Value) Term {
	t, err := s.ParseExpression(v.Text())
	v.Check(err)
	return t
}

// ParseExpression is Expression for text from anywhere. An error names a character, counted from 1.
func (s Scope) ParseExpression(text string) (Term, error) {
	src := &source{text: text}
	t := (&lowering{source: src, scope: s}).term(parse(src))
	if src.err != nil {
		return literal(nil), src.err
	}
	return t, nil
}

type lowering struct {
	*source
	scope Scope
}

// invocation is one use of a function or an operator, with its arguments lowered.
type invocation struct {
	*lowering
	node *node
	args []Term
}

// function lowers a call that has from least to most arguments.
type function struct {
	least, most int
	lower       func(invocation) Term
}

const many = query.MaxNodes

func (l *lowering) term(n *node) Term {
	switch {
	case l.err != nil:
		return literal(nil)
	case n.form == literalForm:
		return literal(n.value)
	case n.form == identifierForm:
		return l.scope(n.name)
	}
	c := invocation{lowering: l, node: n}
	f, ok := functions[n.name]
	switch {
	case !ok:
		c.fail("the function %.80q is not supported%s", n.name, spell.Hint(n.name, slices.Collect(maps.Keys(functions))))
	case len(n.args) < f.least || len(n.args) > f.most:
		c.fail("%s cannot take %d arguments", n.name, len(n.args))
	}
	for _, arg := range n.args {
		c.args = append(c.args, l.term(arg))
	}
	if l.err != nil {
		return literal(nil)
	}
	return f.lower(c)
}

func (c invocation) fail(format string, args ...any) { c.failAt(c.node.offset, format, args...) }

// values returns the arguments in the types that Druid's expressions have.
func (c invocation) values() []Term {
	values := make([]Term, len(c.args))
	for i, arg := range c.args {
		values[i] = arg.Value()
	}
	return values
}

// constant returns an argument that must be a literal, or nil if it is left out.
func (c invocation) constant(i int) any {
	if i >= len(c.args) {
		return nil
	}
	if c.args[i].Expr.Op != query.OpLiteral {
		c.fail("argument %d of %s must be a constant", i+1, c.node.name)
	}
	return c.args[i].Expr.Value
}

// constantText is constant for a string. It gives "" for null.
func (c invocation) constantText(i int) string {
	text, isText := c.constant(i).(string)
	if !isText && c.constant(i) != nil {
		c.fail("argument %d of %s must be a string", i+1, c.node.name)
	}
	return text
}

// truth is Druid's reading of a value as a test: a number is true above zero, and text when it is "true".
func truth(t Term) query.Expr {
	isTrueText := query.Eq(query.Call("lower", t.text()), "true")
	switch t = t.Plain(); t.Type.Kind {
	case column.Bool:
		return t.Expr
	case column.String:
		return isTrueText
	case column.Mixed:
		return query.Call("coalesce", query.Gt(t.double(), 0), isTrueText)
	}
	return query.Gt(t.Expr, 0)
}

func test(e query.Expr) Term { return typed(e, column.Bool) }

// commonKind is the kind of a choice among values.
func commonKind(values ...Term) column.Kind {
	kind := column.Null
	for _, value := range values {
		kind = max(kind, value.Type.Kind) // null, long, double, string and mixed are numbered in that order
	}
	return kind
}

// numericKind is the kind of arithmetic on values, which reads strings as doubles.
func numericKind(values ...Term) column.Kind {
	switch kind := commonKind(values...); kind {
	case column.Null:
		return column.Long
	case column.String:
		return column.Double
	default:
		return kind
	}
}

func arithmetic(op string) func(invocation) Term {
	return func(c invocation) Term {
		values := c.values()
		return call(numericKind(values...), op, exprsOf(values)...)
	}
}

// plus joins two strings, and adds anything else.
func plus(c invocation) Term {
	values := c.values()
	mayBeText := func(t Term) bool { return t.Type.Kind == column.String || t.Type.Kind == column.Mixed }
	switch {
	case !mayBeText(values[0]) || !mayBeText(values[1]):
		return arithmetic("add")(c)
	case commonKind(values...) == column.String:
		return call(column.String, "concat", exprsOf(values)...)
	}
	return call(column.Mixed, "add_or_concat", exprsOf(values)...)
}

func comparison(op string) func(invocation) Term {
	return func(c invocation) Term { return test(compare(op, c.args[0], c.args[1])) }
}

func compare(op string, a, b Term) query.Expr {
	return query.Call(op, comparand(a, b), comparand(b, a))
}

// comparand returns t as it is compared with another term.
func comparand(t, other Term) query.Expr {
	switch word := other.Expr.Value; {
	case t.Type.Kind == column.Time && other.isNumber():
		return t.Expr // uncast, so that it can prune segments
	case t.Type.Kind == column.Mixed && other.Expr.Op == query.OpLiteral && (word == "true" || word == "false"):
		return t.text() // a JSON boolean equals its name
	}
	return t.Value().Expr
}

func logic(join func(...query.Expr) query.Expr) func(invocation) Term {
	return func(c invocation) Term {
		tests := make([]query.Expr, len(c.args))
		for i, arg := range c.args {
			tests[i] = truth(arg)
		}
		return test(join(tests...))
	}
}

// choose lowers a list of conditions and values, with perhaps one more value for when none holds.
func choose(args []Term, condition func(Term) query.Expr) Term {
	exprs, kind := make([]query.Expr, len(args)), column.Null
	for i, arg := range args {
		if i%2 == 0 && i+1 < len(args) {
			exprs[i] = condition(arg)
		} else {
			exprs[i], kind = arg.Value().Expr, max(kind, arg.Value().Type.Kind)
		}
	}
	return call(kind, "case", exprs...)
}
