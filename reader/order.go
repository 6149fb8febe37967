package reader

import (
	"cmp"
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// ranking compares rows by a vector for each step of an order. Rows that tie keep their places.
type ranking struct {
	steps   []query.Order
	vectors []*column.Vector
	// backwards reverses the rows that tie.
	backwards bool
}

func (r ranking) compare(a, b uint32) int {
	for i, step := range r.steps {
		v := r.vectors[i]
		c := column.Compare(v, int(a), v, int(b))
		if c == 0 {
			continue
		}
		descending := step.Descending
		if step.Nulls != query.NullsLowest && (isNullRow(v, a) || isNullRow(v, b)) {
			descending = step.Nulls == query.NullsLast
		}
		if descending {
			return -c
		}
		return c
	}
	if r.backwards {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

func isNullRow(v *column.Vector, row uint32) bool {
	from, to := v.Span(int(row))
	return from == to || to-from == 1 && v.IsNull(from)
}

// top reorders rows so that the first n are the best, in order, and returns those.
func (r ranking) top(rows []uint32, n int) []uint32 {
	if n == 0 {
		return rows[:0]
	}
	if n < len(rows)/4 {
		// Once n rows are known, most others fall to one comparison with the worst of them.
		held := n
		slices.SortFunc(rows[:n], r.compare)
		for _, row := range rows[n:] {
			if r.compare(row, rows[n-1]) > 0 {
				continue
			}
			rows[held] = row
			if held++; held == 2*n {
				slices.SortFunc(rows[:held], r.compare)
				held = n
			}
		}
		rows = rows[:held]
	}
	slices.SortFunc(rows, r.compare)
	return rows[:min(n, len(rows))]
}

// wanted returns how many rows a query needs before its offset is dropped.
func wanted(q query.Query) int {
	if q.MaxRows == nil || *q.MaxRows > math.MaxInt-q.Skip {
		return math.MaxInt
	}
	return q.Skip + *q.MaxRows
}
