package query

// Filters are three-valued, as in SQL: a test of a null is unknown, and so is its negation.
// A row that holds a list passes a test when any of its values does.

// Eq tests that a column equals a value.
func Eq(col, value any) Expr { return Call("eq", asColumn(col), asValue(value)) }

// Ne is Not(Eq(col, value)).
func Ne(col, value any) Expr { return Not(Eq(col, value)) }

// Lt tests that a column is below a value.
func Lt(col, value any) Expr { return Call("lt", asColumn(col), asValue(value)) }

// Le tests that a column is at most a value.
func Le(col, value any) Expr { return Call("le", asColumn(col), asValue(value)) }

// Gt tests that a column is above a value.
func Gt(col, value any) Expr { return Call("gt", asColumn(col), asValue(value)) }

// Ge tests that a column is at least a value.
func Ge(col, value any) Expr { return Call("ge", asColumn(col), asValue(value)) }

// In tests that a column equals one of the values.
func In[T any](col any, values ...T) Expr {
	list := make([]any, len(values))
	for i, value := range values {
		list[i] = value
	}
	return Call("in", asColumn(col), Lit(list))
}

// Between tests that a column lies from low to high, both included.
func Between(col, low, high any) Expr { return Range(col, low, high, false, false) }

// Range tests that a column lies between two constants. An open end leaves its constant out, and a
// nil end is no limit.
func Range(col, low, high any, lowOpen, highOpen bool) Expr {
	return Call("range", asColumn(col), asValue(low), asValue(high), Lit(lowOpen), Lit(highOpen))
}

// Like matches the whole of a column against a pattern: % is any text, and _ one character.
func Like(col any, pattern string) Expr { return Call("like", asColumn(col), Lit(pattern)) }

// Regex tests that a regular expression, in Go's syntax, matches somewhere in a column.
func Regex(col any, pattern string) Expr { return Call("regex", asColumn(col), Lit(pattern)) }

// Contains tests that a column contains a text.
func Contains(col any, text string) Expr { return Call("contains", asColumn(col), Lit(text)) }

// IsNull tests that a column is null.
func IsNull(col any) Expr { return Call("is_null", asColumn(col)) }

// During tests that the row's time lies in one of the intervals.
func During(intervals ...Interval) Expr {
	tests := make([]Expr, len(intervals))
	for i, interval := range intervals {
		tests[i] = Range(Time(), interval.Start, interval.End, false, true)
	}
	if len(tests) == 0 {
		return Lit(false)
	}
	return Or(tests...)
}

// Not negates a filter.
func Not(filter Expr) Expr { return Call("not", filter) }

// And is true when all its filters are. It ignores zero ones, and is zero when none is left.
func And(filters ...Expr) Expr { return join("and", filters) }

// Or is true when any of its filters is. It ignores zero ones, and is zero when none is left.
func Or(filters ...Expr) Expr { return join("or", filters) }

func join(op string, filters []Expr) Expr {
	var args []Expr
	for _, filter := range filters {
		if filter.Op == op && filter.Filter == nil {
			args = append(args, filter.Args...)
		} else if !filter.IsZero() {
			args = append(args, filter)
		}
	}
	switch len(args) {
	case 0:
		return Expr{}
	case 1:
		return args[0]
	}
	return Call(op, args...)
}
