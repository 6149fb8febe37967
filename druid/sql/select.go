package sql

import (
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/query"
)

// selection is one SELECT being lowered.
type selection struct {
	scope
	tree   *syntax.Query
	result *relation
	// list is the select list, with an entry for each column that a star stands for.
	list []entry
	// sorted holds the terms of ORDER BY.
	sorted []term
}

// entry is an item of the select list or, if that is a star, one of the input's columns.
type entry struct {
	syntax.Item
	column *output
}

// query returns a relation that the caller may change.
func (p *planner) query(tree *syntax.Query) *relation {
	if p.queries++; p.queries > maxQueries {
		p.fail(tree.At, "a statement can have at most %d queries", maxQueries)
	}
	if !p.checkStore(p.ctx.Err()) {
		return noRows()
	}
	defer func(outer int) { p.common = p.common[:outer] }(len(p.common))
	p.with(tree.With)
	input := p.from(tree.From)
	if p.err != nil {
		return noRows()
	}
	s := &selection{scope: scope{planner: p, input: input, keys: keySet{}}, tree: tree, result: input.clone()}
	s.result.query = input.query.Where(s.rows("WHERE").condition(tree.Where).expr)
	s.expandStars()
	s.groupBy()
	s.selectList()
	s.aliases = s.result.columns
	having := s.condition(tree.Having)
	s.orderBy()
	s.finishGroups(having)
	if tree.Distinct {
		s.distinct()
	}
	if s.result.query.Skip = p.rowCount("OFFSET", tree.Offset); tree.Limit != nil {
		s.result.query = s.result.query.Limit(p.rowCount("LIMIT", tree.Limit))
	}
	return s.result
}

func (p *planner) with(queries []syntax.Common) {
	outer := len(p.common)
	for _, common := range queries {
		name := common.Name
		if slices.ContainsFunc(p.common[outer:], func(c commonQuery) bool { return c.name == name.Text }) {
			p.fail(name.At, "WITH names two queries %.80q", name.Text)
		}
		if p.err != nil {
			return
		}
		r := p.query(common.Query)
		r.name, r.path = "the query "+quoted(name.Text), []string{name.Text}
		p.rename(r, common.Columns)
		p.common = append(p.common, commonQuery{name.Text, r})
	}
}

func (s *selection) expandStars() {
	for _, item := range s.tree.Items {
		if item.Expr.Kind != syntax.Star {
			s.list = append(s.list, entry{Item: item})
		} else if s.checkQualifiers(item.Expr.Path); s.tree.From == nil {
			s.fail(item.Expr.At, "* needs a FROM")
		} else {
			for i := range s.input.columns {
				s.list = append(s.list, entry{item, &s.input.columns[i]})
			}
		}
		if len(s.list) > maxColumns {
			s.fail(item.Expr.At, "a query can have at most %d columns", maxColumns)
			return
		}
	}
}

func (s scope) entry(e entry) term {
	if e.column == nil {
		return s.lower(e.Expr)
	}
	s.spend(e.Expr.At, e.column.term.size)
	return s.grouped(e.column.term.readAs(syntax.Name{At: e.Expr.At, Text: e.column.name}))
}

// ordinal returns the position, from 0, of the column that a whole number in GROUP BY or ORDER BY stands for.
func (p *planner) ordinal(e *syntax.Expr, columns int) (int, bool) {
	n, ok := e.Value.(int64)
	if ok && (n < 1 || n > int64(columns)) {
		p.fail(e.At, "%d is not a position in the select list, which has %d columns", n, columns)
		return 0, false
	}
	return int(n - 1), ok
}

func (s *selection) groupBy() {
	rows := s.rows("GROUP BY")
	rows.items = s.tree.Items
	for _, e := range s.tree.GroupBy {
		var key term
		if i, ok := s.ordinal(e, len(s.list)); ok {
			key = s.rows("GROUP BY").entry(s.list[i])
		} else {
			key = rows.lower(e)
		}
		s.addKey(e.At, key, s.keys)
	}
}

func (s *selection) addKey(at int, key term, keys keySet) {
	if !key.isPlain() {
		s.fail(at, "cannot group by %s", key.describe())
	}
	if len(s.result.query.Keys) == maxColumns {
		s.fail(at, "a query can have at most %d keys", maxColumns)
	}
	if s.err == nil && !keys.has(key) {
		keys.add(key)
		s.result.query.Keys = append(s.result.query.Keys, key.expr)
	}
}

func (s *selection) selectList() {
	s.result.columns = make([]output, len(s.list))
	for i, e := range s.list {
		c := output{name: e.Alias.Text, at: e.Expr.At, term: s.entry(e)}
		switch {
		case c.name != "":
		case e.column != nil:
			c.name = e.column.name
		case e.Expr.Kind == syntax.Column:
			c.name = e.Expr.Path[len(e.Expr.Path)-1].Text
		default:
			c.name = unnamed(i)
		}
		s.result.columns[i] = c
	}
}

func (s *selection) orderBy() {
	for _, order := range s.tree.OrderBy {
		var t term
		if i, ok := s.ordinal(order.Expr, len(s.list)); ok {
			t = s.result.columns[i].term
			s.spend(order.Expr.At, t.size)
		} else {
			t = s.lower(order.Expr)
		}
		if t.form > dateForm {
			s.fail(order.Expr.At, "cannot order by %s", t.describe())
		}
		s.sorted = append(s.sorted, t)
	}
	if s.sorted != nil {
		s.sortBy(s.sorted)
	}
}

func (s *selection) sortBy(terms []term) {
	s.result.query.Order = nil
	for i, order := range s.tree.OrderBy {
		step := query.Order{By: terms[i].expr, Descending: order.Descending}
		if order.NullsFirst {
			step.Nulls = query.NullsFirst
		} else if order.NullsLast {
			step.Nulls = query.NullsLast
		}
		s.result.query.Order = append(s.result.query.Order, step)
	}
}

// finishGroups decides whether the query aggregates, and then refuses a column that no group has one value of.
func (s *selection) finishGroups(having term) {
	terms, q := append(slices.Clone(s.sorted), having), &s.result.query
	for _, c := range s.result.columns {
		terms = append(terms, c.term)
	}
	aggregated := slices.ContainsFunc(terms, func(t term) bool { return t.aggregated })
	if s.result.grouped = aggregated || s.tree.Grouped || s.tree.Having != nil; !s.result.grouped {
		return
	}
	for _, t := range terms {
		if t.loose != nil {
			s.fail(t.loose.At, "column %.80q must be in GROUP BY, or inside an aggregate", t.loose.Text)
		}
	}
	if s.sorted == nil {
		q.Order = nil // a subquery's
	}
	if q.Condition = having.expr; !aggregated && q.Keys == nil && having.expr.IsZero() {
		q.Condition = query.Lit(true) // makes one group of GROUP BY ()
	}
}

// distinct groups by every column, in a second query if this one aggregates.
func (s *selection) distinct() {
	positions := map[string]int{}
	for i, c := range s.result.columns {
		positions[c.term.expr.String()] = i
	}
	if s.result.query.Order = nil; s.result.grouped {
		s.result = s.opened(s.tree.At, s.result)
	}
	keys := keySet{}
	for _, c := range s.result.columns {
		s.addKey(c.at, c.term, keys)
	}
	for i, t := range s.sorted {
		position, selected := positions[t.expr.String()]
		if !selected {
			s.fail(s.tree.OrderBy[i].Expr.At, "with DISTINCT, ORDER BY can use only what is selected")
			return
		}
		s.sorted[i] = s.result.columns[position].term
	}
	s.sortBy(s.sorted)
	s.result.grouped = true
}

func (p *planner) rowCount(clause string, e *syntax.Expr) int {
	if e == nil {
		return 0
	}
	t := p.constants(clause).lower(e)
	n, _ := t.value().(int64)
	if !t.is(column.Long) || t.value() == nil || n < 0 {
		p.fail(e.At, "%s takes a whole number, 0 or more", clause)
	}
	return int(min(max(n, 0), math.MaxInt/4))
}
