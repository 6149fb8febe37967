package query

import "github.com/ogham/ogham/column"

// Count counts rows: events at ingestion, and stored rows in a query. Sum a stored count to get events.
func Count() Expr { return Call("count") }

// CountDistinct counts a column's distinct values exactly, leaving nulls out.
func CountDistinct(col any) Expr { return Call("count_distinct", asColumn(col)) }

// Sum adds a column up: as longs if it holds them, else as doubles. It is null when it saw no value.
// As a table's metric it needs Typed.
func Sum(col any) Expr { return Call("sum", asColumn(col)) }

// Min is a column's least value. As a table's metric it needs Typed.
func Min(col any) Expr { return Call("min", asColumn(col)) }

// Max is a column's greatest value. As a table's metric it needs Typed.
func Max(col any) Expr { return Call("max", asColumn(col)) }

// First is a column's value in the earliest row; of rows that tie, the least. As a table's metric it needs Typed.
func First(col any) Expr { return Call("first", asColumn(col), Time()) }

// Last is a column's value in the latest row; of rows that tie, the greatest. As a table's metric it needs Typed.
func Last(col any) Expr { return Call("last", asColumn(col), Time()) }

// LongSum is Sum over values converted to longs. A sum that overflows is an error.
func LongSum(col any) Expr { return Sum(col).Typed(column.Long) }

// DoubleSum is Sum over values converted to doubles.
func DoubleSum(col any) Expr { return Sum(col).Typed(column.Double) }

// Typed makes Sum, Min, Max, First or Last convert each value to a kind.
func (e Expr) Typed(kind column.Kind) Expr { return e.With("type", kind.String()) }

// Theta is the set of a column's ids, or the union of a Theta column. It supports overlaps.
func Theta(col any) Expr { return Call("theta", asColumn(col)) }

// HLL counts a column's distinct ids in little space, or merges an HLL column.
func HLL(col any) Expr { return Call("hll", asColumn(col)) }

// Tuple is a Theta sketch of a key that also sums values for each key. With no values it merges a tuple column.
func Tuple(key any, values ...any) Expr {
	return Call("tuple", asColumns(append([]any{key}, values...))...)
}

// Quantiles summarises the distribution of a column's numbers, or merges a quantiles column.
func Quantiles(col any) Expr { return Call("quantiles", asColumn(col)) }

// HyperUnique counts distinct ids with Druid's own sketch, or merges a column of them.
func HyperUnique(col any) Expr { return Call("hyperunique", asColumn(col)) }

// Cardinality is a hyperUnique sketch of all the values in the columns.
func Cardinality(cols ...any) Expr { return Call("cardinality", asColumns(cols)...) }

// CardinalityByRow is a hyperUnique sketch of the combinations of the columns' values.
func CardinalityByRow(cols ...any) Expr { return Cardinality(cols...).With("by_row", true) }

// Size sets a sketch's size: nominal entries for Theta and tuple, lgK for HLL, k for quantiles.
// Without it a stored column keeps its own size.
func (e Expr) Size(size int) Expr { return e.With("size", size) }

// Exact makes a Theta sketch keep every hash, so that its counts and overlaps are exact.
func (e Expr) Exact() Expr { return e.With("exact", true) }

// FromSketches says that the input holds serialised sketches, as bytes or base64, rather than ids.
func (e Expr) FromSketches() Expr { return e.With("from_sketches", true) }

// Hashing sets how a sketch hashes ids, in place of its table's rule.
func (e Expr) Hashing(rule column.Hashing) Expr { return e.With("hashing", rule) }
