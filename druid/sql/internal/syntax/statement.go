package syntax

func (p *parser) statement() *Statement {
	s := &Statement{At: p.token.at}
	p.parameters = 0
	if p.accept("SET") {
		s.Set = p.setting()
		return s
	}
	if s.Explain = p.accept("EXPLAIN"); s.Explain && p.accept("PLAN") {
		p.expect("FOR")
	}
	p.refuse(p.token.key+" is not supported: the statements are SELECT, INSERT, REPLACE, EXPLAIN and SET",
		"CREATE", "ALTER", "DROP", "DELETE", "UPDATE", "UPSERT", "MERGE", "TRUNCATE", "BEGIN", "COMMIT", "ROLLBACK")
	p.refuse(p.token.key+" is not supported: select from INFORMATION_SCHEMA.TABLES or INFORMATION_SCHEMA.COLUMNS", "SHOW", "DESCRIBE")
	if verb := p.acceptAny("INSERT", "REPLACE"); verb != "" {
		s.Insert = p.target(verb == "REPLACE")
	}
	if s.Query = p.query(); s.Insert != nil {
		p.layout(s.Insert)
	}
	s.Parameters = p.parameters
	return s
}

func (p *parser) setting() *Setting {
	key := p.name("a context key")
	p.expect("=")
	value := p.signed()
	if value.Kind != Literal {
		p.fail(value.At, "a context key takes a string in single quotes, a number, TRUE, FALSE or NULL")
	}
	return &Setting{key, value}
}

func (p *parser) target(replace bool) *Insert {
	p.expect("INTO")
	if p.ahead.key == "(" {
		p.refuse("writing to EXTERN is not supported", "EXTERN")
	}
	insert := &Insert{Replace: replace, Table: p.tableName()}
	if !startsQuery(p.ahead.key) {
		insert.Columns = p.columnNames()
	}
	if replace {
		if !p.accept("OVERWRITE") {
			p.expected("OVERWRITE ALL, or OVERWRITE WHERE and a range of __time")
		}
		if !p.accept("ALL") {
			p.expect("WHERE")
			insert.Overwrite = p.expression()
		}
	}
	return insert
}

func (p *parser) layout(insert *Insert) {
	if !p.accept("PARTITIONED") {
		p.expected("PARTITIONED BY and a granularity such as DAY, MONTH or ALL")
	}
	if p.expect("BY"); p.token.kind == wordToken && p.ahead.key != "(" {
		if insert.Partition = p.wordLiteral("a granularity"); insert.Partition.Value == "ALL" {
			p.accept("TIME")
		}
	} else {
		insert.Partition = p.expression()
	}
	if p.accept("CLUSTERED") {
		p.expect("BY")
		insert.Cluster = list(p, func() *Expr {
			key := p.expression()
			p.refuse("CLUSTERED BY cannot descend", "DESC")
			p.accept("ASC")
			return key
		})
	}
}

func (p *parser) tableName() []Name {
	path := []Name{p.name("a table")}
	for p.accept(".") {
		path = append(path, p.name("a table"))
	}
	return path
}

// columnNames reads an optional list of names in parentheses.
func (p *parser) columnNames() []Name {
	if !p.is("(") {
		return nil
	}
	return enclosed(p, func() Name { return p.name("a column") })
}

func startsQuery(key string) bool {
	return key == "SELECT" || key == "WITH" || key == "VALUES" || key == "("
}

func (p *parser) query() *Query {
	defer p.enter()()
	q := &Query{At: p.token.at}
	if p.accept("WITH") {
		p.refuse("WITH RECURSIVE is not supported", "RECURSIVE")
		q.With = list(p, p.common)
	}
	switch everything := []Item{{Expr: &Expr{Kind: Star, At: q.At}}}; {
	case p.accept("SELECT"):
		p.selection(q)
	case p.accept("VALUES"):
		q.Items, q.From = everything, &Source{At: q.At, Values: list(p, p.row)}
	case p.is("("):
		q.Items, q.From = everything, &Source{At: q.At, Query: p.subquery()}
	default:
		p.expected("SELECT")
	}
	p.refuse(p.token.key+" is not supported", "UNION", "INTERSECT", "EXCEPT")
	if p.accept("ORDER") {
		p.expect("BY")
		q.OrderBy = list(p, p.order)
	}
	p.limits(q)
	return q
}

func (p *parser) subquery() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) common() Common {
	c := Common{Name: p.name("a name for the query"), Columns: p.columnNames()}
	p.expect("AS")
	c.Query = p.subquery()
	return c
}

func (p *parser) row() []*Expr {
	if p.accept("ROW") || p.is("(") {
		return enclosed(p, p.expression)
	}
	return []*Expr{p.expression()}
}

func (p *parser) selection(q *Query) {
	q.Distinct = p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
	q.Items = list(p, p.item)
	if p.accept("FROM") {
		q.From = p.source()
		p.refuse("a join is not supported", ",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL")
	}
	if p.accept("WHERE") {
		q.Where = p.expression()
	}
	if q.Grouped = p.accept("GROUP"); q.Grouped {
		p.expect("BY")
		q.GroupBy = p.groupKeys()
	}
	if p.accept("HAVING") {
		q.Having = p.expression()
	}
	p.refuse(noWindows, "WINDOW")
}

const noWindows = "window functions are not supported"

func (p *parser) groupKeys() []*Expr {
	if p.is("(") && p.ahead.key == ")" {
		p.expect("(", ")")
		return nil
	}
	return list(p, func() *Expr {
		if p.ahead.key == "(" || p.ahead.key == "SETS" {
			p.refuse("GROUPING SETS, ROLLUP and CUBE are not supported", "GROUPING", "ROLLUP", "CUBE")
		}
		return p.expression()
	})
}

func (p *parser) item() Item {
	if at := p.token.at; p.accept("*") {
		return Item{Expr: &Expr{Kind: Star, At: at}}
	}
	item := Item{Expr: p.expression()}
	if item.Expr.Kind != Star {
		item.Alias = p.alias("FROM")
	}
	return item
}

// alias reads an optional name. next lists the keywords that a misspelt one may have been meant for.
func (p *parser) alias(next ...string) Name {
	if p.tried = append(p.tried, next...); p.accept("AS") || p.atName() {
		return p.name("an alias")
	}
	return Name{}
}

func (p *parser) source() *Source {
	s := &Source{At: p.token.at}
	switch {
	case p.is("("):
		s.Query = p.subquery()
	case p.ahead.key == "(" && p.accept("TABLE"):
		s.Extern = p.extern()
	default:
		if p.ahead.key == "(" {
			p.refuse("UNNEST is not supported: GROUP BY a multi-valued column to get a row for each value", "UNNEST")
		}
		s.Table = p.tableName()
	}
	if s.Alias = p.alias("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "PARTITIONED"); s.Alias.Text != "" {
		s.Columns = p.columnNames()
	}
	return s
}

func (p *parser) extern() *Extern {
	p.expect("(")
	p.refuse("the table function "+p.token.key+" is not supported: use EXTERN", "HTTP", "INLINE", "LOCALFILES", "S3", "APPEND")
	p.expect("EXTERN")
	e := &Extern{Args: enclosed(p, p.expression)}
	if p.expect(")"); p.accept("EXTEND") || p.is("(") {
		e.Columns = enclosed(p, func() Declaration { return Declaration{p.name("a column"), p.typeName()} })
	}
	return e
}

// typeName reads a type, and drops any length or precision, as Druid does.
func (p *parser) typeName() Name {
	name := p.word("a type")
	switch {
	case name.Text == "TYPE":
		p.expect("(")
		name.Text = p.text()
		p.expect(")")
	case name.Text == "DOUBLE":
		p.accept("PRECISION")
	case p.is("("):
		enclosed(p, func() *Expr { return p.number("") })
	}
	p.refuse("array types are not supported: a VARCHAR may hold several values", "ARRAY")
	return name
}

func (p *parser) order() Order {
	o := Order{Expr: p.expression(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
	if p.accept("NULLS") {
		o.NullsFirst = p.accept("FIRST")
		if o.NullsLast = !o.NullsFirst; o.NullsLast {
			p.expect("LAST")
		}
	}
	return o
}

func (p *parser) limits(q *Query) {
	limited := p.accept("LIMIT")
	if limited && !p.accept("ALL") {
		q.Limit = p.signed()
	}
	if p.accept("OFFSET") {
		q.Offset = p.signed()
		p.acceptAny("ROW", "ROWS")
	}
	switch {
	case limited:
	case p.accept("LIMIT"):
		q.Limit = p.signed()
	case p.accept("FETCH"):
		p.acceptAny("FIRST", "NEXT")
		q.Limit = p.signed()
		p.acceptAny("ROW", "ROWS")
		p.expect("ONLY")
	}
}
