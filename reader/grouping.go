package reader

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// grouping is the plan of an aggregating query.
type grouping struct {
	keys     *expr.Program
	keyKinds []column.Kind
	// timeKey is the position of a key that is a bucket of the time column, or -1.
	timeKey int
	buckets *calendar.Buckets
	metrics []*metric

	// results names the keys and then the metrics, for the programs below to read.
	results                   *scope
	condition, order, outputs *expr.Program
	contest                   contest
}

func (g *grouping) everyMetric() []int {
	all := make([]int, len(g.metrics))
	for i := range all {
		all[i] = i
	}
	return all
}

// metric is one distinct aggregator call.
type metric struct {
	*aggregate.Aggregator
	args     *expr.Program
	argCount int
	filter   *filter
	// gated names the stored column whose gates this metric may skip rows by.
	gated string
}

func aggregates(q query.Query) bool {
	return len(q.Keys) > 0 || !q.Condition.IsZero() ||
		slices.ContainsFunc(slices.Concat(q.Outputs, orderExprs(q)), func(e query.Expr) bool {
			_, found := findAggregator(e)
			return found
		})
}

func (p *Plan) planGrouping() error {
	q := p.query
	if len(q.Outputs) == 0 {
		return errors.New("an aggregating query needs an output")
	}
	p.grouping = &grouping{timeKey: -1, results: &scope{name: "the groups"}}
	g, b := p.grouping, &resultBinder{plan: p, known: map[string]query.Expr{}}
	if err := b.planKeys(); err != nil {
		return err
	}
	outputs, err := b.bindAll(q.Outputs)
	if err != nil {
		return err
	}
	b.aliased = outputs
	order, err := b.bindAll(orderExprs(q))
	if err != nil {
		return err
	}
	if !q.Condition.IsZero() {
		condition, err := rewrite(q.Condition, b.replace)
		if err != nil {
			return err
		}
		if g.condition, err = g.results.compileTest(condition); err != nil {
			return err
		}
	}
	if g.order, err = g.results.compileOrder(order); err != nil {
		return err
	}
	if len(order) > 0 {
		g.contest = p.planContest(order[0])
	}
	if g.outputs, err = g.results.compile(outputs...); err != nil {
		return err
	}
	p.fields = fieldsOf(q.Outputs, g.outputs)
	return nil
}

// resultBinder rewrites expressions over rows as expressions over the groups' keys and metrics.
type resultBinder struct {
	plan *Plan
	// known maps the text of each key and aggregator call to the result column that holds it.
	known map[string]query.Expr
	// aliased holds the rewritten outputs, once their aliases may be used.
	aliased []query.Expr
}

func (b *resultBinder) planKeys() (err error) {
	q, g := b.plan.query, b.plan.grouping
	if g.keys, err = b.plan.input.compile(q.Keys...); err != nil {
		return err
	}
	for i, key := range q.Keys {
		kind := g.keys.Type(i).Kind
		if kind == column.Sketch || kind == column.Mixed {
			return fmt.Errorf("cannot group by %q, which is a %s", key.Name(), g.keys.Type(i))
		}
		g.keyKinds = append(g.keyKinds, kind)
		b.addResult(key, column.Type{Kind: kind})
		if granularity, ok := bucketOf(key); ok && kind == column.Time && g.timeKey < 0 {
			g.timeKey = i
			if g.buckets, err = calendar.Compile(granularity); err != nil {
				return err
			}
		}
	}
	if q.FillBuckets && g.timeKey < 0 {
		return errors.New("empty buckets can be filled only when a time bucket is the one key")
	}
	return nil
}

func (b *resultBinder) addResult(e query.Expr, t column.Type) query.Expr {
	results := b.plan.grouping.results
	name := fmt.Sprintf("%.60s #%d", e.Name(), len(results.fields)+1)
	results.fields = append(results.fields, column.Field{Name: name, Type: t})
	b.known[e.String()] = query.Col(name)
	return query.Col(name)
}

func (b *resultBinder) bindAll(exprs []query.Expr) ([]query.Expr, error) {
	bound := make([]query.Expr, len(exprs))
	for i, e := range exprs {
		var err error
		if bound[i], err = rewrite(e, b.replace); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (b *resultBinder) replace(e query.Expr) (query.Expr, bool, error) {
	if e.Op == query.OpLiteral {
		return e, true, nil
	}
	if result, ok := b.known[e.String()]; ok {
		return result, true, nil
	}
	if isAggregator(e) {
		m, err := b.plan.planMetric(e)
		if err != nil {
			return e, true, err
		}
		b.plan.grouping.metrics = append(b.plan.grouping.metrics, m)
		if m.Finish != nil {
			return b.addResult(e, m.Result), true, nil
		}
		return b.addResult(e, m.State), true, nil
	}
	name, isColumn := e.Column()
	if !isColumn {
		return e, false, nil
	}
	if i, ok := outputNamed(b.plan.query.Outputs, e); ok && b.aliased != nil {
		return b.aliased[i], true, nil
	}
	if _, err := b.plan.input.typeOf(name); err != nil {
		return e, true, err
	}
	return e, true, fmt.Errorf("column %q must be a key of the groups, or inside an aggregator", name)
}

func (p *Plan) planMetric(call query.Expr) (m *metric, err error) {
	m = &metric{argCount: len(call.Args)}
	if m.args, err = p.input.compile(call.Args...); err != nil {
		return nil, err
	}
	env := aggregate.Call{Args: fieldsOf(call.Args, m.args), Hashing: p.input.hashing}
	if m.Aggregator, err = catalog.Bind(call, env); err != nil {
		return nil, err
	}
	if call.Filter != nil {
		if m.filter, err = p.planFilter(*call.Filter, p.input); err != nil {
			return nil, err
		}
	}
	if m.Guesser != nil && p.source == nil && len(call.Args) == 1 {
		if name, ok := call.Args[0].Column(); ok {
			m.gated = name
		}
	}
	return m, nil
}
