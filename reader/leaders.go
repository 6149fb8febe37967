package reader

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/query"
)

// contest is a query for the n groups with the highest estimates of one metric. The zero value is none.
type contest struct {
	metric, n int
	ranker    aggregate.Ranker
}

// planContest takes the first step of the order, as an expression over keys and metrics.
func (p *Plan) planContest(by query.Expr) contest {
	q, g := p.query, p.grouping
	if !q.Order[0].Descending || q.MaxRows == nil || *q.MaxRows == 0 || !q.Condition.IsZero() || p.needsSpan() {
		return contest{}
	}
	for keepsOrder(by) {
		by = by.Args[0]
	}
	if by.Op != "estimate" || len(by.Args) != 1 {
		return contest{}
	}
	name, _ := by.Args[0].Column()
	i := slices.IndexFunc(g.results.fields, func(f column.Field) bool { return f.Name == name }) - len(g.keyKinds)
	if i < 0 || g.metrics[i].gated == "" {
		return contest{}
	}
	ranker, _ := g.metrics[i].Guesser.(aggregate.Ranker)
	return contest{metric: i, n: wanted(q), ranker: ranker}
}

// keepsOrder reports whether a call keeps apart, and in order, estimates that differ by more than 1.
func keepsOrder(e query.Expr) bool {
	if e.Op == "cast" && len(e.Args) == 2 {
		return e.Args[1].Value == column.Long.String() || e.Args[1].Value == column.Double.String()
	}
	return e.Op == "round" && len(e.Args) == 1
}

// settleContest finds the leaders after a scan under cut limits. When it cannot, it puts the uncut
// ones back, and reports that the metric must be scanned again.
func (a *aggregation) settleContest() (again bool, err error) {
	c, uncut := a.contest, a.uncut
	a.uncut = nil
	if a.leaders, err = c.ranker.Leaders(a.accumulator(a.totals, c.metric), c.n); a.leaders != nil || err != nil {
		return false, err
	}
	a.restart(c.metric, uncut)
	return true, nil
}

// candidates returns the groups that may reach the result, in the order of their keys.
func (a *aggregation) candidates() []uint32 {
	if a.leaders == nil {
		return a.keys.Sorted()
	}
	byKey := ranking{vectors: a.keys.Emit(a.leaders)}
	byKey.steps = make([]query.Order, len(byKey.vectors))
	groups := byKey.top(column.Sequence(nil, len(a.leaders)), len(a.leaders))
	for i, row := range groups {
		groups[i] = a.leaders[row]
	}
	return groups
}
