// Package syntax reads Druid's SQL into trees. It knows the grammar alone: what a name or a
// function means is for the planner to say.
//
// Every At is an offset in bytes into the text that was parsed.
package syntax

// Limits on one text.
const (
	MaxBytes  = 16 << 20
	MaxTokens = 1_000_000
	// MaxDepth bounds parentheses, operators, calls and subqueries together.
	MaxDepth = 150
)

// Error is a fault at a place in the text.
type Error struct {
	At  int
	Err error
	// Nearest is the valid word that was probably meant, if one is close.
	Nearest string
}

func (e *Error) Error() string { return e.Err.Error() }

// Statement is a SET or else a query, which may feed an INSERT or a REPLACE.
type Statement struct {
	At      int
	Set     *Setting
	Explain bool
	Insert  *Insert
	Query   *Query
	// Parameters counts the statement's question marks.
	Parameters int
}

// Name is an identifier, without its quotes. The zero Name stands for none.
type Name struct {
	At   int
	Text string
}

// Setting gives a context key a literal.
type Setting struct {
	Key   Name
	Value *Expr
}

// Insert is what INSERT or REPLACE adds to its query.
type Insert struct {
	Table   []Name // any qualifiers, and then the table
	Columns []Name
	Replace bool
	// Overwrite is the condition of OVERWRITE WHERE, or nil for OVERWRITE ALL.
	Overwrite *Expr
	// Partition is a literal that names a granularity or a period, or else an expression.
	Partition *Expr
	Cluster   []*Expr
}

// Query is a SELECT. VALUES and a query in parentheses are read as SELECT * from them.
type Query struct {
	At       int
	With     []Common
	Distinct bool
	Items    []Item
	From     *Source // nil without FROM
	Where    *Expr
	// Grouped says that there is a GROUP BY, which may have no keys.
	Grouped       bool
	GroupBy       []*Expr
	Having        *Expr
	OrderBy       []Order
	Limit, Offset *Expr
}

// Common is one query of a WITH.
type Common struct {
	Name    Name
	Columns []Name
	Query   *Query
}

// Item is one entry of a select list.
type Item struct {
	Expr  *Expr
	Alias Name
}

// Order is one step of an ORDER BY.
type Order struct {
	Expr                              *Expr
	Descending, NullsFirst, NullsLast bool
}

// Source is what FROM reads: one of Table, Query, Values and Extern.
type Source struct {
	At     int
	Table  []Name // any qualifiers, and then the table
	Query  *Query
	Values [][]*Expr
	Extern *Extern
	// Alias and Columns rename it.
	Alias   Name
	Columns []Name
}

// Extern is TABLE(EXTERN(source, format[, signature])) and the columns of its EXTEND.
type Extern struct {
	Args    []*Expr
	Columns []Declaration
}

// Declaration is a column and its type: a word in upper case, or the text of TYPE('...').
type Declaration struct {
	Name, Type Name
}

// Kind says what an Expr is.
type Kind uint8

// The kinds, each with the fields of Expr that it uses.
const (
	Literal   Kind = iota // Value: nil, bool, int64, float64 or string
	Parameter             // Value: its position in the statement, an int from 0
	Column                // Path: any qualifiers, and then the column
	Star                  // Path: any qualifiers
	Function              // Name in upper case, Args, Distinct, Filter
	Operator              // Name and Args
)

// Expr is an expression.
//
// Negated forms such as NOT IN and <> are NOT around the plain one. Words inside a call, such as the
// unit of EXTRACT or the type of CAST, are string literals. These operators have no sign of their own:
//
//	NEGATE     x
//	CASE       condition, value, ..., otherwise
//	CASE OF    x, candidate, value, ..., otherwise
//	INTERVAL   amount, first unit, last unit
//	TIMESTAMP  text, and DATE likewise
//	ARRAY      item, ...
//	ROW        item, item, ...
type Expr struct {
	Kind     Kind
	At       int
	Name     string
	Path     []Name
	Value    any
	Args     []*Expr
	Distinct bool
	Filter   *Expr

	depth int
}
