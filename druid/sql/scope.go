package sql

import (
	"slices"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// scope says what the names in one clause stand for.
type scope struct {
	*planner
	input *relation
	// open takes a name that the input lacks for a field of raw input, whose type is not yet known.
	open bool
	// barred names the clause, if it cannot have aggregates.
	barred string
	// aliases are the select list's columns, in the clauses where they hide the input's.
	aliases []output
	// items is the select list, in GROUP BY, where an alias stands in for a column that the input lacks.
	items []syntax.Item
	keys  keySet
}

// keySet holds the text of each key of the groups, by its size, which spares spelling most terms.
type keySet map[int]map[string]bool

func (k keySet) add(t term) {
	if k[t.size] == nil {
		k[t.size] = map[string]bool{}
	}
	k[t.size][t.expr.String()] = true
}

func (k keySet) has(t term) bool { return k[t.size] != nil && k[t.size][t.expr.String()] }

// rows returns the scope of a clause that sees the input's rows one at a time.
func (s scope) rows(clause string) scope {
	return scope{planner: s.planner, input: s.input, open: s.open, barred: clause}
}

// constants is the scope of a clause that reads no column.
func (p *planner) constants(clause string) scope {
	return scope{planner: p, input: &relation{name: clause, origin: &origin{}}, barred: clause}
}

func (s scope) lower(e *syntax.Expr) term {
	if s.err != nil {
		return literal(nil)
	}
	before := s.parts
	t := s.lowerByKind(e)
	s.spend(e.At, max(1, before+t.size-s.parts))
	return s.grouped(t)
}

// grouped notes that a term is sound in an aggregating query if it is a key.
func (s scope) grouped(t term) term {
	if t.loose != nil && s.keys.has(t) {
		t.loose = nil
	}
	return t
}

func (s scope) lowerByKind(e *syntax.Expr) term {
	switch e.Kind {
	case syntax.Literal:
		return literal(e.Value)
	case syntax.Parameter:
		return s.parameter(e)
	case syntax.Column:
		return s.column(e)
	case syntax.Operator:
		return s.invoke(e, operators()[e.Name])
	case syntax.Function:
		return s.function(e)
	}
	s.fail(e.At, "* can stand only in the select list, or in COUNT(*)")
	return literal(nil)
}

func (s scope) parameter(e *syntax.Expr) term {
	position := e.Value.(int)
	if position >= len(s.parameters) {
		s.fail(e.At, "a parameter cannot be used here")
		return literal(nil)
	}
	value, err := s.parameterValue(s.parameters[position])
	if err != nil {
		s.fail(e.At, "parameter %d: %w", position+1, err)
		return literal(nil)
	}
	return literal(value)
}

func (s scope) parameterValue(given any) (any, error) {
	if text, ok := given.(Timestamp); ok {
		millis, err := calendar.ParseISO(string(text), s.settings.zone)
		return time.UnixMilli(millis).UTC(), err
	}
	return column.Normalize(given)
}

// condition lowers a clause that must be true or false, and gives the zero Expr for none.
func (s scope) condition(e *syntax.Expr) term {
	if e == nil {
		return term{}
	}
	t := s.lower(e)
	s.checkCondition(e.At, t)
	if t.is(column.Mixed) {
		return builder{planner: s.planner, at: e.At}.cast(t, column.Bool)
	}
	if t.expr = s.admitWords(t.expr, false); s.barred != "" { // in HAVING, a bound may itself be a key
		t.expr = joinBounds(t.expr)
	}
	return t
}

func (p *planner) checkCondition(at int, t term) {
	if !t.is(column.Bool) && !t.is(column.Null) && !t.is(column.Mixed) {
		p.fail(at, "a condition must be true or false, but this is %s", t.describe())
	}
}

func (s scope) column(e *syntax.Expr) term {
	name, qualifiers := e.Path[len(e.Path)-1], e.Path[:len(e.Path)-1]
	if s.checkQualifiers(qualifiers); len(qualifiers) == 0 {
		if t, ok := s.find(s.aliases, name); ok {
			return t
		}
	}
	if t, ok := s.find(s.input.columns, name); ok {
		return t.readAs(name)
	}
	names := slices.Concat(namesOf(s.input.columns), namesOf(s.aliases))
	for _, item := range s.items {
		if item.Alias.Text == name.Text && len(qualifiers) == 0 {
			return s.rows(s.barred).lower(item.Expr)
		}
		names = append(names, item.Alias.Text)
	}
	switch {
	case s.open:
		return columnTerm(name.Text, column.Type{Kind: column.Mixed})
	case len(qualifiers) == 0 && isPi(name.Text):
		return builder{planner: s.planner, at: e.At}.apply("pi")
	}
	s.unknown(name, names, "%s has no column %.80q", s.input.name, name.Text)
	return literal(nil)
}

func isPi(name string) bool { return name == "PI" || name == "pi" }

// readAs returns an input's column as a query reads it, by a name.
func (t term) readAs(name syntax.Name) term {
	if t.loose = nil; !t.constant {
		t.loose = &name
	}
	return t
}

func (p *planner) find(columns []output, name syntax.Name) (t term, found bool) {
	for i := range columns {
		switch c := &columns[i]; {
		case c.name != name.Text:
		case !found:
			t, found = c.term, true
		case p.err == nil && sameExpr(t.expr, c.term.expr):
			p.spend(name.At, t.size)
		default:
			p.fail(name.At, "the name %.80q is ambiguous: two columns have it", name.Text)
		}
	}
	return t, found
}

func sameExpr(a, b query.Expr) bool { return a.Op == b.Op && a.String() == b.String() }

func (s scope) checkQualifiers(qualifiers []syntax.Name) {
	path := s.input.path
	for _, name := range slices.Backward(qualifiers) {
		last := len(path) - 1
		if last < 0 || path[last] != name.Text {
			s.unknown(name, path, "FROM has nothing called %.80q", name.Text)
			return
		}
		path = path[:last]
	}
}
