package query

import "github.com/ogham/ogham/column"

// Bucket is the start of the time bucket that a row falls in. Its result is named as the time column.
func Bucket(g Granularity) Expr { return Call("time_floor", Time(), Lit(g)).As(column.TimeName) }

// Cast converts a column to a kind. What does not convert becomes null.
func Cast(col any, kind column.Kind) Expr { return Call("cast", asColumn(col), Lit(kind.String())) }

// Add is a + b. Here and in the other operators a string names a column.
func Add(a, b any) Expr { return Call("add", asColumn(a), asColumn(b)) }

// Sub is a - b.
func Sub(a, b any) Expr { return Call("sub", asColumn(a), asColumn(b)) }

// Mul is a * b.
func Mul(a, b any) Expr { return Call("mul", asColumn(a), asColumn(b)) }

// Div is a / b. Two longs divide toward zero.
func Div(a, b any) Expr { return Call("div", asColumn(a), asColumn(b)) }

// If is then where the condition is true, and otherwise elsewhere.
func If(condition Expr, then, otherwise any) Expr {
	return Call("case", condition, asValue(then), asValue(otherwise))
}

// Estimate is a sketch's count of distinct ids, as a double; for a quantiles sketch, its count of values.
func Estimate(sketch any) Expr { return Call("estimate", asColumn(sketch)) }

// Bounds is the list [estimate, lower, upper] at 1, 2 or 3 standard deviations.
func Bounds(sketch any, deviations int) Expr {
	return Call("bounds", asColumn(sketch), Lit(deviations))
}

// Union is the sketch of the ids in any of the sketches, at the largest of their sizes.
func Union(sketches ...any) Expr { return Call("union", asColumns(sketches)...) }

// Intersect is the Theta or tuple sketch of the ids in all the sketches.
func Intersect(sketches ...any) Expr { return Call("intersect", asColumns(sketches)...) }

// Difference is the Theta or tuple sketch of the ids in the first sketch and in no other.
func Difference(sketches ...any) Expr { return Call("difference", asColumns(sketches)...) }

// Quantile is the value at a fraction, from 0 to 1, of a quantiles sketch. It is NaN for an empty one.
func Quantile(sketch any, fraction float64) Expr {
	return Call("quantile", asColumn(sketch), Lit(fraction))
}

// TTest is the list of p-values of Welch's test between two tuple sketches, one for each of their values.
func TTest(a, b any) Expr { return Call("tuple_t_test", asColumn(a), asColumn(b)) }
