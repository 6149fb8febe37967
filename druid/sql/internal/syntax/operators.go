package syntax

// The methods here run from the loosest operator to the tightest, as Druid binds them.

func (p *parser) expression() *Expr {
	defer p.enter()()
	return p.chain("OR", func() *Expr { return p.chain("AND", p.negation) })
}

// chain reads a run of one operator as one node, so that a long run is not a deep tree.
func (p *parser) chain(key string, operand func() *Expr) *Expr {
	args := []*Expr{operand()}
	for p.accept(key) {
		args = append(args, operand())
	}
	if len(args) == 1 {
		return args[0]
	}
	return p.node(Operator, args[0].At, key, args...)
}

func (p *parser) node(kind Kind, at int, name string, args ...*Expr) *Expr {
	e := &Expr{Kind: kind, At: at, Name: name, Args: args}
	for _, arg := range args {
		e.depth = max(e.depth, arg.depth+1)
	}
	if e.depth+p.depth > MaxDepth {
		p.tooDeep(at)
	}
	return e
}

func (p *parser) negatedIf(negated bool, e *Expr) *Expr {
	if negated {
		return p.node(Operator, e.At, "NOT", e)
	}
	return e
}

func (p *parser) negation() *Expr {
	at := p.token.at
	if !p.accept("NOT") {
		return p.comparison()
	}
	defer p.enter()()
	return p.node(Operator, at, "NOT", p.negation())
}

func (p *parser) comparison() *Expr {
	for e := p.sum(); ; {
		at := p.token.at
		switch sign := p.acceptAny("=", "<>", "!=", "<", "<=", ">", ">="); {
		case sign == "<>" || sign == "!=":
			e = p.negatedIf(true, p.node(Operator, at, "=", e, p.sum()))
		case sign != "":
			e = p.node(Operator, at, sign, e, p.sum())
		case p.accept("IS"):
			e = p.isTest(at, e)
		case p.accept("NOT"):
			e = p.negatedIf(true, p.match(at, e))
		case p.is("IN") || p.is("BETWEEN") || p.is("LIKE") || p.token.key == "SIMILAR" && p.ahead.key == "TO":
			e = p.match(at, e)
		default:
			return e
		}
	}
}

func (p *parser) isTest(at int, e *Expr) *Expr {
	negated := p.accept("NOT")
	switch word := p.acceptAny("NULL", "UNKNOWN", "TRUE", "FALSE", "DISTINCT"); word {
	case "":
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
	case "DISTINCT":
		p.expect("FROM")
		e, negated = p.node(Operator, at, "IS NOT DISTINCT FROM", e, p.sum()), !negated
	case "UNKNOWN":
		e = p.node(Operator, at, "IS NULL", e)
	default:
		e = p.node(Operator, at, "IS "+word, e)
	}
	return p.negatedIf(negated, e)
}

func (p *parser) match(at int, e *Expr) *Expr {
	p.refuse("SIMILAR TO is not supported: use LIKE or REGEXP_LIKE", "SIMILAR")
	args := []*Expr{e}
	word := p.acceptAny("IN", "BETWEEN", "LIKE")
	switch word {
	case "IN":
		p.refuseSubquery()
		if args = append(args, enclosed(p, p.expression)...); e.isRow() {
			return p.amongRows(at, e, args[1:])
		}
	case "BETWEEN":
		symmetric := p.ahead.key != "AND" && p.acceptAny("SYMMETRIC", "ASYMMETRIC") == "SYMMETRIC"
		args = append(args, p.sum())
		p.expect("AND")
		if args = append(args, p.sum()); symmetric {
			return p.node(Operator, at, "OR", p.node(Operator, at, word, args...), p.node(Operator, at, word, e, args[2], args[1]))
		}
	case "LIKE":
		if args = append(args, p.sum()); p.accept("ESCAPE") {
			args = append(args, p.sum())
		}
	default:
		p.expected("IN, BETWEEN or LIKE")
	}
	return p.node(Operator, at, word, args...)
}

func (e *Expr) isRow() bool { return e.Kind == Operator && e.Name == "ROW" }

// amongRows spells (a, b) IN ((1, 2), ...) as (a = 1 AND b = 2) OR ...
func (p *parser) amongRows(at int, row *Expr, candidates []*Expr) *Expr {
	alternatives := []*Expr{literal(at, false)}
	for _, candidate := range candidates {
		if !candidate.isRow() || len(candidate.Args) != len(row.Args) {
			p.fail(candidate.At, "expected %d values in parentheses, as there are before IN", len(row.Args))
			break
		}
		tests := make([]*Expr, len(row.Args))
		for i, value := range candidate.Args {
			tests[i] = p.node(Operator, value.At, "=", row.Args[i], value)
		}
		alternatives = append(alternatives, p.node(Operator, candidate.At, "AND", tests...))
	}
	return p.node(Operator, at, "OR", alternatives...)
}

func (p *parser) refuseSubquery() {
	if p.ahead.key != "(" && startsQuery(p.ahead.key) || p.token.key == "EXISTS" {
		p.refuse("a subquery outside FROM is a join, which is not supported", "(", "EXISTS")
	}
}

func (p *parser) sum() *Expr {
	e := p.product()
	for p.is("+") || p.is("-") {
		sign := p.advance()
		e = p.node(Operator, sign.at, sign.key, e, p.product())
	}
	return e
}

func (p *parser) product() *Expr {
	e := p.signed()
	for p.is("*") || p.is("/") || p.is("%") || p.is("||") {
		sign := p.advance()
		args := []*Expr{e, p.signed()}
		for sign.key == "||" && p.accept("||") {
			args = append(args, p.signed())
		}
		e = p.node(Operator, sign.at, sign.key, args...)
	}
	return e
}

func (p *parser) signed() *Expr {
	at := p.token.at
	sign := p.acceptAny("-", "+")
	if sign == "" {
		return p.primary()
	}
	if p.token.kind == numberToken { // the least BIGINT has no positive twin
		e := p.number(sign)
		e.At = at
		return e
	}
	defer p.enter()()
	if sign == "+" {
		return p.signed()
	}
	return p.node(Operator, at, "NEGATE", p.signed())
}
