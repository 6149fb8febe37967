package analysis

import (
	"cmp"
	"context"
	"strconv"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/theta"
)

// Limits on the sets of an Overlap.
const (
	DefaultTop = 10
	MaxSets    = 200
)

// Overlap asks how many ids each pair of sets shares. Give By or Sets.
type Overlap struct {
	Scope
	// By is a dimension, whose Top values with the most ids are the sets. Zero selects DefaultTop.
	By  string
	Top int
	// Sets are named filters.
	Sets []Set
}

// Set is the ids of the rows that pass a filter.
type Set struct {
	Name   string
	Filter query.Expr
}

// Matrix answers an Overlap.
type Matrix struct {
	// Names are those of the sets, in order, or the dimension's values from the largest down.
	Names []string `json:"names"`
	// Cells[a][b] compares set a with set b. So Cells[a][a].Shared is the size of set a.
	Cells [][]Pair `json:"cells"`
	// More says that the dimension has values beyond these.
	More bool `json:"more,omitzero"`
}

// Pair compares a set with another.
type Pair struct {
	// Shared counts the ids in both.
	Shared Figure `json:"shared"`
	// Share is those as a fraction of the first set, and Jaccard as a fraction of the ids in either.
	Share   Figure `json:"share"`
	Jaccard Figure `json:"jaccard"`
}

// Run answers the question. A fault in it is an *Error.
func (o Overlap) Run(ctx context.Context, store ogham.Querier) (*Matrix, error) {
	switch {
	case (o.By == "") == (len(o.Sets) == 0):
		return nil, refuse("an overlap needs a dimension or named sets, but not both")
	case o.Top != 0 && o.By == "":
		return nil, refuse("top applies only to a dimension's values")
	case o.Top < 0 || max(o.Top, len(o.Sets)) > MaxSets:
		return nil, refuse("an overlap takes from 1 to %d sets", MaxSets)
	}
	src, err := o.open(ctx, store)
	if err != nil {
		return nil, err
	}
	ids, err := src.sets(o.IDs)
	if err != nil {
		return nil, err
	}
	matrix, read := &Matrix{Names: []string{}}, o.readSets
	if o.By != "" {
		read = o.readValues
	}
	result, sets, err := read(ctx, src, ids, matrix)
	if err != nil {
		return nil, err
	}
	if matrix.Cells, err = src.compareAll(ctx, result, sets); err != nil {
		return nil, err
	}
	return matrix, nil
}

func (o Overlap) readValues(ctx context.Context, src *source, ids query.Expr, matrix *Matrix) (*ogham.Result, []sample, error) {
	q, err := src.byValue(o.By)
	if err != nil {
		return nil, nil, err
	}
	// The limit has room for null: leaving it out with Having would make the engine finish every group.
	top := cmp.Or(o.Top, DefaultTop)
	result, err := src.scan(ctx, q.Select(ids).OrderBy(query.Desc(query.Estimate(ids))).Limit(top+2))
	if err != nil {
		return nil, nil, err
	}
	groups, err := samplesOf(result, 1)
	if err != nil {
		return nil, nil, err
	}
	var sets []sample
	for row, name := range valuesOf(result) {
		if value, _ := result.Value(row, 0); value == nil { // only a sketch can fail
			continue
		}
		if matrix.More = len(sets) == top; matrix.More {
			break
		}
		matrix.Names, sets = append(matrix.Names, name), append(sets, groups[row])
	}
	return result, sets, nil
}

func (o Overlap) readSets(ctx context.Context, src *source, ids query.Expr, matrix *Matrix) (_ *ogham.Result, sets []sample, err error) {
	q, named := src.rows(), map[string]bool{}
	for i, set := range o.Sets {
		if named[set.Name] {
			return nil, nil, refuse("two sets are named %.200q", set.Name)
		}
		named[set.Name], matrix.Names = true, append(matrix.Names, set.Name)
		q = q.Select(ids.Where(set.Filter).As(strconv.Itoa(i)))
	}
	result, err := src.scan(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	for field := range o.Sets {
		set, err := samplesOf(result, field)
		if err != nil {
			return nil, nil, err
		}
		sets = append(sets, set...)
	}
	return result, sets, nil
}

func (src *source) compareAll(ctx context.Context, result *ogham.Result, sets []sample) ([][]Pair, error) {
	distinct, err := src.numberWithin(ctx, result, sets)
	if err != nil {
		return nil, err
	}
	cells, marked := make([][]Pair, len(sets)), make(members, distinct)
	for a := range sets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		cells[a] = make([]Pair, len(sets))
		cells[a][a] = withItself(sets[a])
		marked.mark(sets[a], 1)
		for b := range a {
			cells[a][b], cells[b][a] = compare(sets[a], sets[b], marked.among(sets[b].ids))
		}
		marked.mark(sets[a], 0)
	}
	return cells, nil
}

func withItself(s sample) Pair {
	if s.isEmpty() {
		return Pair{exactly(0), undefined, undefined}
	}
	return Pair{s.size(), exactly(1), exactly(1)}
}

// compare looks at both sets below the lesser limit, where each is complete.
func compare(a, b sample, shared int) (fromA, fromB Pair) {
	limit := min(a.limit, b.limit)
	inA, inB := a.below(limit), b.below(limit)
	if a.isEmpty() || b.isEmpty() {
		limit = theta.NoLimit // nothing is shared, whatever the other's sample missed
	}
	both, jaccard := intersection(a, b, shared), proportion{shared, inA + inB - shared, limit}.share()
	return Pair{both, proportion{shared, inA, limit}.shareOf(a.size()), jaccard}, Pair{both, proportion{shared, inB, limit}.shareOf(b.size()), jaccard}
}
