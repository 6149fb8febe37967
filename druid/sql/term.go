package sql

import (
	"fmt"
	"strconv"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// term is a lowered expression, with what SQL needs to know of it.
type term struct {
	expr query.Expr
	typ  column.Type
	form form
	// deviations is the number of standard deviations of a boundsForm.
	deviations int
	// size and depth are those of expr as a tree, which can be far larger than it is in memory.
	size, depth int
	// constant says that every row has expr.Value: expr is a literal, or a null of some kind.
	constant   bool
	aggregated bool
	// loose is the first column in it that is neither in an aggregate nor in a key of the groups.
	loose *syntax.Name
	// within is the aggregated sketch that this is the rounded count of, or the bytes that this sketch is decoded from.
	within *term
	// merges marks an aggregate of finished sketches, as against one of ids or numbers.
	merges bool
}

// form tells apart the types of SQL that share one of the engine's.
type form uint8

const (
	plainForm   form = iota
	dateForm         // a time at midnight
	monthsForm       // an interval, as a long
	millisForm       // likewise
	arrayForm        // a literal list
	doublesForm      // a list of doubles from a sketch, which Druid calls an ARRAY
	numbersForm      // likewise, but Druid gives it no type
	boundsForm       // the list of a Theta sketch's estimate and bounds, shown as an object
)

// literal returns a constant. Long text and long lists count as several parts.
func literal(value any) term {
	t := term{expr: query.Lit(value), size: 1, constant: true}
	t.typ.Kind = column.KindOf(t.expr.Value)
	switch x := t.expr.Value.(type) {
	case string:
		t.size += len(x) / 256
	case []byte:
		t.size += len(x) / 256
	case []any:
		t.size, t.form = t.size+len(x)/16, arrayForm
	}
	return t
}

func columnTerm(name string, typ column.Type) term {
	return term{expr: query.Col(name), typ: typ, size: 1}
}

func (t term) as(f form) term {
	t.form = f
	return t
}

// value returns what a constant holds, and nil for any other term.
func (t term) value() any {
	if t.expr.Op != query.OpLiteral {
		return nil
	}
	return t.expr.Value
}

func (t term) isNull() bool { return t.constant && t.value() == nil }

func (t term) is(kind column.Kind) bool { return t.typ.Kind == kind && t.isPlain() }

// isPlain reports whether t is a number, a text, a time or a boolean, or several in one row.
func (t term) isPlain() bool { return t.form <= dateForm && t.typ.Kind != column.Sketch }

func (t term) isInterval() bool { return t.form == monthsForm || t.form == millisForm }

// describe names a term's type for a message, and its column if it is one.
func (t term) describe() string {
	what := "a " + sqlType(t.typ, t.form)
	switch {
	case t.isInterval():
		what = "an INTERVAL"
	case t.form >= arrayForm:
		what = "an ARRAY"
	case t.typ.Kind == column.Sketch:
		what = "a " + t.typ.String()
	}
	if name, ok := t.expr.Column(); ok {
		return fmt.Sprintf("%.80q, %s", name, what)
	}
	return what
}

// builder makes the terms for one place in the text.
type builder struct {
	*planner
	at int
	// name is the function or operator there, for messages.
	name string
}

// apply calls one of the engine's functions on terms and Go values. The engine itself checks the
// call and gives its type, seeing each argument as a constant or a column. A call of constants is
// computed at once, since indexes and segment pruning recognise only literals.
func (b builder) apply(op string, args ...any) term {
	t, terms := b.combine(op, args)
	shallow, constant := query.Call(op, make([]query.Expr, len(terms))...), true
	for i, arg := range terms {
		if shallow.Args[i] = arg.expr; !arg.constant {
			shallow.Args[i], constant = query.Col(strconv.Itoa(i)), false
		}
	}
	if b.err != nil {
		return literal(nil)
	}
	typeOf := func(position string) (column.Type, error) {
		i, err := strconv.Atoi(position)
		return terms[i].typ, err
	}
	program, err := expr.Compile([]query.Expr{shallow}, expr.Scope{Column: typeOf, Function: catalog.Function})
	if !b.check(b.at, err) {
		return literal(nil)
	}
	if t.typ = program.Type(0); constant && t.typ.Kind != column.Sketch {
		return folded(t, program)
	}
	return t
}

// combine returns a call that has no type yet, and its arguments.
func (b builder) combine(op string, args []any) (term, []term) {
	t, terms := term{expr: query.Call(op, make([]query.Expr, len(args))...), size: 1}, make([]term, len(args))
	for i, arg := range args {
		var isTerm bool
		if terms[i], isTerm = arg.(term); !isTerm {
			terms[i] = literal(arg)
		}
		t.expr.Args[i] = terms[i].expr
		b.include(&t, terms[i])
	}
	return t, terms
}

// include counts a part of a term toward the limits.
func (b builder) include(t *term, part term) {
	t.size, t.depth = t.size+part.size, max(t.depth, part.depth+1)
	if t.aggregated = t.aggregated || part.aggregated; t.loose == nil {
		t.loose = part.loose
	}
	if t.size > maxParts {
		b.tooLarge(b.at)
	} else if t.depth > maxDepth {
		b.fail(b.at, "the expression is nested more than %d deep once each name is replaced by what it stands for", maxDepth)
	}
}

// maxDepth leaves room for the few levels that joining filters adds.
const maxDepth = query.MaxDepth - 10

// folded returns the value of a call of constants. One that fails stays a call, as no row may reach it.
func folded(t term, program *expr.Program) term {
	evaluator := program.NewEvaluator()
	evaluator.Start(expr.BatchSource(&column.Batch{Len: 1}))
	v, err := evaluator.Eval(0)
	if err != nil || v.Offsets != nil {
		return t
	}
	result := literal(v.Value(0))
	if kind := t.typ.Kind; result.isNull() && kind != column.Null && kind != column.Mixed {
		result.expr, result.typ = query.Cast(result.expr, kind), t.typ
	}
	return result
}

func (b builder) cast(t term, kind column.Kind) term {
	if t.typ.Kind == kind {
		return t.as(plainForm)
	}
	return b.apply("cast", t, kind.String())
}

func anys(terms []term) []any {
	args := make([]any, len(terms))
	for i, t := range terms {
		args[i] = t
	}
	return args
}
