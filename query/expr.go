// Package query describes questions as plain data. The Go API, native JSON and SQL all build a
// [Query] of [Expr] values, and the store runs it.
//
// Wherever a builder takes a column as any, a string is a column's name and an Expr is itself.
// Wherever it takes a value as any, an Expr is itself and anything else is a literal.
package query

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
)

// The two operations that are not in the catalog of functions and aggregators.
const (
	OpColumn  = "column"
	OpLiteral = "literal"
)

// Limits on the size of one expression.
const (
	MaxDepth = 200
	MaxNodes = 1_000_000
)

// Expr is a column, a literal, or a call of a function or an aggregator. A filter is an Expr whose
// value is a boolean. The zero Expr stands for none.
type Expr struct {
	Op   string
	Args []Expr
	// Value is a column's name or a literal: nil, bool, int64, float32, float64, string, time.Time,
	// a sketch's bytes, a []any of scalars, or a Granularity.
	Value any
	// Options holds an aggregator's settings, as bool, int64 or string.
	Options map[string]any
	// Filter limits the rows that an aggregator sees.
	Filter *Expr
	// Alias names the result.
	Alias string
}

// Col refers to a column.
func Col(name string) Expr { return Expr{Op: OpColumn, Value: name} }

// Time refers to the time column.
func Time() Expr { return Col(column.TimeName) }

// Lit is a constant. Check reports a value that cannot be one.
func Lit(value any) Expr {
	if _, ok := value.(Granularity); !ok {
		normal, err := column.Normalize(value)
		if value = normal; err != nil {
			value = err
		}
	}
	return Expr{Op: OpLiteral, Value: value}
}

// Call applies a function or an aggregator, by its name in the catalog.
func Call(name string, args ...Expr) Expr { return Expr{Op: name, Args: args} }

// As names the result.
func (e Expr) As(alias string) Expr {
	e.Alias = alias
	return e
}

// Where limits an aggregator to the rows for which the filter is true.
func (e Expr) Where(filter Expr) Expr {
	if e.Filter != nil {
		filter = And(*e.Filter, filter)
	}
	if !filter.IsZero() {
		e.Filter = &filter
	}
	return e
}

// With sets one of an aggregator's options.
func (e Expr) With(option string, value any) Expr {
	options := map[string]any{}
	maps.Copy(options, e.Options)
	options[option] = Lit(value).Value
	e.Options = options
	return e
}

// IsZero reports whether e stands for no expression.
func (e Expr) IsZero() bool { return e.Op == "" }

// Column returns the name of the column that e is, if it is one.
func (e Expr) Column() (name string, ok bool) {
	name, ok = e.Value.(string)
	return name, ok && e.Op == OpColumn
}

// Name returns the name of e's result: its alias, its column, or else its text.
func (e Expr) Name() string {
	if e.Alias != "" {
		return e.Alias
	}
	if name, ok := e.Column(); ok {
		return name
	}
	return e.String()
}

// Walk calls visit for e and, wherever visit returns true, for what lies inside.
func (e Expr) Walk(visit func(Expr) bool) {
	if e.IsZero() || !visit(e) {
		return
	}
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	if e.Filter != nil {
		e.Filter.Walk(visit)
	}
}

// Columns returns the distinct columns that e reads, in order of appearance.
func (e Expr) Columns() []string {
	var names []string
	e.Walk(func(e Expr) bool {
		if name, ok := e.Column(); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
		return true
	})
	return names
}

// Check refuses an expression that is too deep or too large to walk, or holds a bad literal.
func (e Expr) Check() error {
	nodes := 0
	return e.check(0, &nodes)
}

func (e Expr) check(depth int, nodes *int) error {
	if *nodes++; *nodes > MaxNodes {
		return fmt.Errorf("an expression has more than %d parts", MaxNodes)
	}
	if depth > MaxDepth {
		return fmt.Errorf("an expression is nested more than %d deep", MaxDepth)
	}
	if err, bad := e.Value.(error); bad {
		return err
	}
	if e.IsZero() && depth > 0 {
		return errors.New("an expression has an empty argument")
	}
	for _, arg := range e.Args {
		if err := arg.check(depth+1, nodes); err != nil {
			return err
		}
	}
	if e.Filter != nil {
		return e.Filter.check(depth+1, nodes)
	}
	return nil
}

// String spells e out, without aliases. Two expressions mean the same when their strings are equal.
func (e Expr) String() string {
	var text strings.Builder
	e.write(&text)
	return text.String()
}

func (e Expr) write(text *strings.Builder) {
	if name, ok := e.Column(); ok {
		text.WriteString(strconv.Quote(name))
		return
	}
	if e.Op == OpLiteral {
		text.WriteString(literalText(e.Value))
		return
	}
	text.WriteString(e.Op + "(")
	separator := ""
	for _, arg := range e.Args {
		text.WriteString(separator)
		arg.write(text)
		separator = ", "
	}
	for _, option := range slices.Sorted(maps.Keys(e.Options)) {
		text.WriteString(separator + option + "=" + literalText(e.Options[option]))
		separator = ", "
	}
	if e.Filter != nil {
		text.WriteString(" where ")
		e.Filter.write(text)
	}
	text.WriteString(")")
}

func literalText(value any) string {
	switch x := value.(type) {
	case nil:
		return "null"
	case string:
		return "'" + strings.ReplaceAll(x, "'", "''") + "'"
	case float32:
		return string(column.AppendText(nil, x)) + "f"
	case time.Time:
		return x.UTC().Format("2006-01-02T15:04:05.000Z")
	case []byte:
		return fmt.Sprintf("x'%x'", x)
	case []any:
		items := make([]string, len(x))
		for i, item := range x {
			items[i] = literalText(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case bool, int64, float64:
		return string(column.AppendText(nil, x))
	}
	return fmt.Sprintf("<%v>", value)
}

func asColumn(x any) Expr {
	if name, ok := x.(string); ok {
		return Col(name)
	}
	return asValue(x)
}

func asValue(x any) Expr {
	if e, ok := x.(Expr); ok {
		return e
	}
	return Lit(x)
}

func asColumns(xs []any) []Expr {
	exprs := make([]Expr, len(xs))
	for i, x := range xs {
		exprs[i] = asColumn(x)
	}
	return exprs
}
