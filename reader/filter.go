package reader

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

// filter is a boolean expression with its negations pushed down to the leaves. A negated leaf keeps
// the rows where its test is false, so a row where the test is unknown passes neither way.
type filter struct {
	all, any []*filter
	leaf     *leaf
}

type leaf struct {
	id      int // among the plan's leaves
	test    query.Expr
	negated bool
	scope   *scope
	// program holds the test, and then its negation.
	program *expr.Program
	// column is the one column that the test reads, if it reads one, and kind is that column's.
	column string
	kind   column.Kind
}

// planFilter returns nil for no filter.
func (p *Plan) planFilter(e query.Expr, s *scope) (*filter, error) {
	if e.IsZero() {
		return nil, nil
	}
	return p.planNode(e, s, false)
}

func (p *Plan) planNode(e query.Expr, s *scope, negated bool) (*filter, error) {
	if e.Op == "not" && len(e.Args) == 1 {
		return p.planNode(e.Args[0], s, !negated)
	}
	if e.Op != "and" && e.Op != "or" || len(e.Args) == 0 {
		return p.planLeaf(e, s, negated)
	}
	children := make([]*filter, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if children[i], err = p.planNode(arg, s, negated); err != nil {
			return nil, err
		}
	}
	// Tests of a dimension cannot fail and cost least, so they go first. The rest keep their order,
	// since one may guard the next against an error.
	slices.SortStableFunc(children, func(a, b *filter) int { return a.cost() - b.cost() })
	if (e.Op == "and") != negated {
		return &filter{all: children}, nil
	}
	return &filter{any: children}, nil
}

func (f *filter) cost() int {
	if f.leaf != nil && f.leaf.kind == column.String && f.leaf.testsEachValue() {
		return 0
	}
	return 1
}

func (p *Plan) planLeaf(e query.Expr, s *scope, negated bool) (*filter, error) {
	program, err := s.compileTest(e)
	if err != nil {
		return nil, err
	}
	l := &leaf{id: p.leaves, test: e, negated: negated, scope: s, program: program}
	p.leaves++
	if names := e.Columns(); len(names) == 1 {
		t, _ := s.find(names[0])
		l.column, l.kind = names[0], t.Kind
	}
	return &filter{leaf: l}, nil
}

// compileTest binds a boolean expression, and then its negation.
func (s *scope) compileTest(e query.Expr) (*expr.Program, error) {
	program, err := s.compile(e)
	if err != nil {
		return nil, err
	}
	if t := program.Type(0); t.Kind != column.Bool && t.Kind != column.Null {
		return nil, fmt.Errorf("a filter must be true or false, but %.200s is a %s", e, t)
	}
	return s.compile(e, query.Not(e))
}

var valueTests = []string{"eq", "lt", "le", "gt", "ge", "range", "in", "like", "regex", "contains", "is_null"}

// testsEachValue reports whether a list passes exactly when one of its values does.
func (l *leaf) testsEachValue() bool {
	_, bare := testedColumn(l.test)
	return bare && slices.Contains(valueTests, l.test.Op)
}

// narrower applies filters to masks, for one goroutine.
type narrower struct {
	leaves []*leafState
	spare  []*mask
	picker picker
	passed []uint32
}

type leafState struct {
	view  *view
	match codeMatch
}

func (n *narrower) borrow() *mask {
	if len(n.spare) == 0 {
		return &mask{}
	}
	m := n.spare[len(n.spare)-1]
	n.spare = n.spare[:len(n.spare)-1]
	return m
}

func (n *narrower) giveBack(masks ...*mask) { n.spare = append(n.spare, masks...) }

// narrow removes from m the rows of the part for which the filter is not true.
func (n *narrower) narrow(f *filter, p part, m *mask) error {
	switch {
	case f == nil || m.isEmpty():
		return nil
	case f.leaf != nil:
		return n.narrowByLeaf(f.leaf, p, m)
	case f.any != nil:
		return n.narrowByAny(f.any, p, m)
	}
	for _, child := range f.all {
		if err := n.narrow(child, p, m); err != nil {
			return err
		}
	}
	return nil
}

func (n *narrower) narrowByAny(children []*filter, p part, m *mask) error {
	undecided, passing := n.borrow(), n.borrow()
	defer n.giveBack(undecided, passing)
	undecided.slice(m, m.from, m.to)
	for _, child := range children {
		passing.slice(undecided, m.from, m.to)
		if err := n.narrow(child, p, passing); err != nil {
			return err
		}
		undecided.andNot(passing)
	}
	m.andNot(undecided)
	return nil
}

func (n *narrower) narrowByLeaf(l *leaf, p part, m *mask) error {
	if l.id >= len(n.leaves) {
		n.leaves = append(n.leaves, make([]*leafState, l.id+1-len(n.leaves))...)
	}
	if n.leaves[l.id] == nil {
		n.leaves[l.id] = &leafState{view: newView(l.scope, l.program)}
	}
	state := n.leaves[l.id]
	passing := n.borrow()
	defer n.giveBack(passing)
	passing.none(m)
	undecided := m
	if p.seg != nil && l.column != "" {
		stored, err := l.scope.storedColumn(p.seg, l.column)
		switch {
		case err != nil:
			return err
		case stored == nil:
			return n.narrowByAbsent(l, state.view, p, m)
		case l.kind == column.String:
			if done, err := state.match.narrow(l, stored, m, passing); done || err != nil {
				return err
			}
		case l.kind.Integral() || l.kind.Real():
			if err := decideByBounds(l, stored, undecided, passing); err != nil {
				return err
			}
		}
	}
	err := n.picker.each(undecided, m.from, m.to, func(rows column.Selection) error {
		if err := n.test(l, state.view, p, rows); err != nil {
			return err
		}
		for _, i := range n.passed {
			passing.add(rows.At(int(i)))
		}
		return nil
	})
	copy(m.words, passing.words)
	return err
}

// test sets n.passed to the positions, among the rows, that pass the leaf.
func (n *narrower) test(l *leaf, v *view, p part, rows column.Selection) error {
	v.start(p, rows)
	which := 0
	if l.negated {
		which = 1
	}
	result, err := v.eval(which)
	if err == nil {
		n.passed = expr.True(result, n.passed[:0])
	}
	return err
}

// narrowByAbsent tests one row of a column that is all null, which decides for every row.
func (n *narrower) narrowByAbsent(l *leaf, v *view, p part, m *mask) error {
	err := n.test(l, v, p, column.Selection{From: m.from, To: m.from + 1})
	if len(n.passed) == 0 {
		clear(m.words)
	}
	return err
}
