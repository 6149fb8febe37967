package syntax

import (
	"slices"
	"strconv"
	"strings"
)

func literal(at int, value any) *Expr { return &Expr{Kind: Literal, At: at, Value: value} }

func (p *parser) primary() *Expr {
	p.refuseSubquery()
	t, next := p.token, p.ahead
	switch {
	case t.kind == numberToken:
		return p.number("")
	case t.kind == stringToken:
		return literal(t.at, p.text())
	case p.accept("NULL"):
		return literal(t.at, nil)
	case p.acceptAny("TRUE", "FALSE") != "":
		return literal(t.at, t.key == "TRUE")
	case p.accept("?"):
		p.parameters++
		return &Expr{Kind: Parameter, At: t.at, Value: p.parameters - 1}
	case p.accept("("):
		items := list(p, p.expression)
		if p.expect(")"); len(items) > 1 {
			return p.node(Operator, t.at, "ROW", items...)
		}
		return items[0]
	case p.accept("CASE"):
		return p.cases(t.at)
	case next.kind == stringToken && p.acceptAny("TIMESTAMP", "DATE") != "":
		return p.node(Operator, t.at, t.key, literal(next.at, p.text()))
	case (next.kind == stringToken || next.kind == numberToken || next.key == "-" || next.key == "?") && p.accept("INTERVAL"):
		return p.interval(t.at)
	case next.key == "[" && p.accept("ARRAY"):
		p.expect("[")
		items := list(p, p.expression)
		p.expect("]")
		return p.node(Operator, t.at, "ARRAY", items...)
	case next.key == "(" && (t.kind == wordToken && p.atName() || t.key == "LEFT" || t.key == "RIGHT"):
		return p.call()
	case p.acceptAny("CURRENT_TIMESTAMP", "CURRENT_DATE") != "":
		return p.node(Function, t.at, t.key)
	case p.atName():
		return p.column()
	}
	p.expected("an expression")
	return literal(t.at, nil)
}

func (p *parser) text() string {
	if p.token.kind != stringToken {
		p.expected("a string")
	}
	return p.advance().text
}

func (p *parser) number(sign string) *Expr {
	if p.token.kind != numberToken {
		p.expected("a number")
	}
	t := p.advance()
	if !strings.ContainsAny(t.text, ".eE") {
		n, err := strconv.ParseInt(sign+t.text, 10, 64)
		if err != nil {
			p.fail(t.at, "%.40s does not fit a BIGINT: give it a decimal point to make it a DOUBLE", t.text)
		}
		return literal(t.at, n)
	}
	x, err := strconv.ParseFloat(sign+t.text, 64)
	if err != nil {
		p.fail(t.at, "%.40s does not fit a DOUBLE", t.text)
	}
	return literal(t.at, x)
}

func (p *parser) wordLiteral(what string) *Expr {
	word := p.word(what)
	return literal(word.At, word.Text)
}

func (p *parser) unit() *Expr { return p.wordLiteral("a unit of time") }

func (p *parser) column() *Expr {
	first := p.name("a column")
	e := &Expr{Kind: Column, At: first.At, Path: []Name{first}}
	for e.Kind == Column && p.accept(".") {
		if p.accept("*") {
			e.Kind = Star
		} else {
			e.Path = append(e.Path, p.name("a column"))
		}
	}
	return e
}

func (p *parser) cases(at int) *Expr {
	name, args := "CASE", []*Expr(nil)
	if !p.is("WHEN") {
		name, args = "CASE OF", append(args, p.expression())
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		tests := []*Expr{p.expression()}
		if name == "CASE OF" {
			tests = p.rest(tests...)
		}
		p.expect("THEN")
		value := p.expression()
		for _, test := range tests {
			args = append(args, test, value)
		}
	}
	otherwise := literal(at, nil)
	if p.accept("ELSE") {
		otherwise = p.expression()
	}
	p.expect("END")
	return p.node(Operator, at, name, append(args, otherwise)...)
}

func (p *parser) interval(at int) *Expr {
	defer p.enter()()
	negated := p.accept("-")
	amount, first := p.primary(), p.unit()
	if p.accept("(") { // a precision
		p.number("")
		p.expect(")")
	}
	last := first
	if p.accept("TO") {
		last = p.unit()
	}
	e := p.node(Operator, at, "INTERVAL", amount, first, last)
	if negated {
		return p.node(Operator, at, "NEGATE", e)
	}
	return e
}

func (p *parser) call() *Expr {
	name := p.advance()
	p.expect("(")
	distinct := p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	var args []*Expr
	if at := p.token.at; p.accept("*") {
		args = []*Expr{{Kind: Star, At: at}}
	} else if !p.is(")") {
		name.key, args = p.arguments(name.key)
	}
	p.expect(")")
	e := p.node(Function, name.at, name.key, args...)
	if e.Distinct = distinct; p.ahead.key == "(" && p.accept("FILTER") {
		p.expect("(", "WHERE")
		e.Filter = p.expression()
		e.depth = max(e.depth, e.Filter.depth+1)
		p.expect(")")
	}
	p.refuse(noWindows, "OVER")
	return e
}

// arguments reads what a call has in its parentheses. Some functions have words there, which may change the name.
func (p *parser) arguments(name string) (string, []*Expr) {
	switch name {
	case "CAST":
		value := p.expression()
		p.expect("AS")
		to := p.typeName()
		return name, []*Expr{value, literal(to.At, to.Text)}
	case "EXTRACT":
		unit := p.unit()
		p.expect("FROM")
		return name, []*Expr{unit, p.expression()}
	case "TIMESTAMPADD", "TIMESTAMPDIFF":
		return name, p.rest(p.unit())
	case "FLOOR", "CEIL", "CEILING":
		args := []*Expr{p.expression()}
		if p.accept("TO") {
			args = append(args, p.unit())
		}
		return name, args
	case "POSITION":
		defer p.enter()()
		sought := p.sum()
		p.expect("IN")
		return name, p.after("FROM", sought, p.expression())
	case "SUBSTRING":
		return name, p.rest(p.after("FOR", p.after("FROM", p.expression())...)...)
	case "TRIM":
		return p.trim()
	}
	return name, list(p, p.expression)
}

// rest adds the arguments that follow commas.
func (p *parser) rest(args ...*Expr) []*Expr {
	if p.accept(",") {
		return append(args, list(p, p.expression)...)
	}
	return args
}

// after adds the argument that follows a keyword, if that comes next.
func (p *parser) after(key string, args ...*Expr) []*Expr {
	if p.accept(key) {
		return append(args, p.expression())
	}
	return args
}

func (p *parser) trim() (string, []*Expr) {
	name := map[string]string{"": "TRIM", "BOTH": "TRIM", "LEADING": "LTRIM", "TRAILING": "RTRIM"}[p.acceptAny("BOTH", "LEADING", "TRAILING")]
	if p.accept("FROM") {
		return name, []*Expr{p.expression()}
	}
	args := p.after("FROM", p.expression())
	slices.Reverse(args)
	return name, p.rest(args...)
}
