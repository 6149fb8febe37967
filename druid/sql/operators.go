package sql

import (
	"slices"

	"github.com/ogham/ogham/column"
)

func operatorRules() map[string]rule {
	rules := map[string]rule{}
	for name, lower := range map[string]func(*call) term{
		"AND": logic("and"), "OR": logic("or"), "NOT": logic("not"), "IS TRUE": logic("is_true"), "IS FALSE": isFalse,
		"=": comparison("eq"), "<": comparison("lt"), "<=": comparison("le"), ">": comparison("gt"), ">=": comparison("ge"),
		"IS NOT DISTINCT FROM": notDistinct, "BETWEEN": between, "LIKE": ofText("like"), "||": ofText("concat"),
		"/": ofNumbers("div"), "%": ofNumbers("mod"), "ARRAY": array, "ROW": strayRow,
		"TIMESTAMP": timestampLiteral, "DATE": timestampLiteral, "INTERVAL": intervalLiteral,
	} {
		rules[name] = plain("", lower)
	}
	for name, lower := range map[string]func(*call) term{
		"+": sum("add"), "-": sum("sub"), "*": product, "NEGATE": negate,
		"IS NULL": isNull, "IN": in, "CASE": searchedCase, "CASE OF": simpleCase,
	} {
		rules[name] = special("", lower)
	}
	return rules
}

func logic(op string) func(*call) term {
	return func(c *call) term {
		for i, arg := range c.args {
			c.checkCondition(c.tree.Args[i].At, arg)
		}
		return same(op)(c)
	}
}

func isFalse(c *call) term { return c.apply("is_true", logic("not")(c)) }

func isNull(c *call) term {
	if c.args[0].form == arrayForm {
		c.plain(0)
	}
	return c.apply("is_null", c.args[0])
}

func comparison(op string) func(*call) term {
	return func(c *call) term { return c.compare(op, c.args[0], c.args[1]) }
}

var mirrored = map[string]string{"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}

// compare puts a lone constant second.
func (b builder) compare(op string, x, y term) term {
	if x.constant && !y.constant {
		op, x, y = mirrored[op], y, x
	}
	return b.apply(op, b.comparable(x, y), b.comparable(y, x))
}

// comparable returns t as it compares with another term. Text is a time in the statement's zone beside
// a time, and a constant is a number beside a number, which lets the bounds of blocks decide.
func (b builder) comparable(t, other term) term {
	text, _ := t.value().(string)
	switch kind := other.typ.Kind; {
	case !t.is(column.String):
	case kind == column.Time:
		return b.asTime(t)
	case kind == column.Long || kind.Real():
		if whole := b.apply("parse_long", literal(text)); whole.value() != nil {
			return whole
		} else if x, ok := column.ParseDouble(text); ok && kind.Real() {
			return literal(x)
		}
	}
	return t
}

// alike returns terms that are to share a type, with text as times if any is a time.
func (b builder) alike(terms []term) []term {
	terms = slices.Clone(terms)
	if slices.ContainsFunc(terms, func(t term) bool { return t.is(column.Time) }) {
		for i, t := range terms {
			if t.is(column.String) {
				terms[i] = b.asTime(t)
			}
		}
	}
	return terms
}

func notDistinct(c *call) term {
	x, y := c.args[0], c.args[1]
	if x.constant {
		x, y = y, x
	}
	if y.isNull() {
		return c.apply("is_null", x)
	}
	equal := c.apply("is_true", c.compare("eq", x, y))
	if y.constant {
		return equal
	}
	return c.apply("or", equal, c.apply("and", c.apply("is_null", x), c.apply("is_null", y)))
}

func between(c *call) term {
	x, low, high := c.args[0], c.args[1], c.args[2]
	if low.value() == nil || high.value() == nil || x.constant {
		return c.apply("and", c.compare("ge", x, low), c.compare("le", x, high))
	}
	if low.is(column.Time) || high.is(column.Time) {
		x = c.comparable(x, literal(nil).typed(column.Time))
	}
	return c.apply("range", x, c.comparable(low, x), c.comparable(high, x), false, false)
}

func (t term) typed(kind column.Kind) term {
	t.typ = column.Type{Kind: kind}
	return t
}

func in(c *call) term { return c.among(c.plain(0), 1) }

// among tests x against the arguments from a position on. An array stands for its items.
func (c *call) among(x term, from int) term {
	constants, tests := []any{}, []any{nil}
	add := func(item term) {
		if item.constant && (!item.is(column.Time) || !x.is(column.String)) {
			constants = append(constants, c.comparable(item, x).value())
		} else {
			tests = append(tests, c.compare("eq", x, item))
		}
	}
	for i := from; i < len(c.args) && c.err == nil; i++ {
		if c.args[i].form != arrayForm {
			add(c.plain(i))
			continue
		}
		for _, item := range c.args[i].value().([]any) {
			add(literal(item))
		}
	}
	if tests[0] = c.apply("in", x, constants); len(tests) == 1 {
		return tests[0].(term)
	}
	return c.apply("or", tests...)
}

func array(c *call) term {
	items := make([]any, len(c.args))
	for i, arg := range c.args {
		if items[i] = arg.value(); !arg.constant {
			c.refuse(c.tree.Args[i].At, "an ARRAY is supported only as a list of constants")
		}
	}
	return literal(items)
}

func strayRow(c *call) term {
	c.refuse(c.at, "several values in parentheses are supported only with IN")
	return literal(nil)
}

func searchedCase(c *call) term {
	for i := 0; i+1 < len(c.args); i += 2 {
		c.checkCondition(c.tree.Args[i].At, c.args[i])
	}
	return c.choose(c.args)
}

func simpleCase(c *call) term {
	branches := slices.Clone(c.args[1:])
	for i := 0; i+1 < len(branches); i += 2 {
		branches[i] = c.compare("eq", c.plain(0), c.plain(i+1))
	}
	return c.choose(branches)
}

// choose takes pairs of a condition and a value, and then the value for any other row.
func (c *call) choose(branches []term) term {
	var values []term
	for i := 1; i < len(branches); i += 2 {
		values = append(values, branches[i])
	}
	values = c.alike(append(values, branches[len(branches)-1]))
	var args []any
	for i, value := range values[:len(values)-1] {
		args = append(args, branches[2*i], value)
	}
	return c.shareForm(c.apply("case", append(args, values[len(values)-1])...), values)
}

// shareForm gives the result of a choice the form that its values have.
func (c *call) shareForm(result term, values []term) term {
	values = slices.DeleteFunc(slices.Clone(values), term.isNull)
	for i, value := range values {
		switch {
		case value.form >= arrayForm:
			c.fail(c.at, "%s cannot choose %s", c.name, value.describe())
		case i == 0:
			result.form = value.form
		case value.form != result.form && (value.isInterval() || result.isInterval()):
			c.fail(c.at, "%s cannot choose between %s and %s", c.name, values[0].describe(), value.describe())
		case value.form != result.form:
			result.form = plainForm
		}
	}
	return result
}

func ofNumbers(op string) func(*call) term {
	return func(c *call) term {
		for i := range c.args {
			c.number(i)
		}
		return same(op)(c)
	}
}

func sum(op string) func(*call) term {
	return func(c *call) term {
		x, y := c.args[0], c.args[1]
		if op == "add" && x.isInterval() {
			x, y = y, x
		}
		switch {
		case y.isInterval() && x.form == y.form:
			return c.apply(op, x, y).as(x.form)
		case y.isInterval() && (x.is(column.Time) || x.is(column.Null) || x.is(column.Mixed)):
			if op == "sub" {
				y = c.apply("neg", y).as(y.form)
			}
			return c.shift(x, y)
		case x.is(column.Time) || y.is(column.Time):
			c.fail(c.at, "a TIMESTAMP can only gain or lose an INTERVAL: TIMESTAMPDIFF gives the distance between two")
		}
		return ofNumbers(op)(c)
	}
}

func product(c *call) term {
	x, y := c.args[0], c.args[1]
	if x.isInterval() && y.is(column.Long) || y.isInterval() && x.is(column.Long) {
		return c.apply("mul", x, y).as(max(x.form, y.form))
	}
	return ofNumbers("mul")(c)
}

func negate(c *call) term {
	if x := c.args[0]; x.isInterval() {
		return c.apply("neg", x).as(x.form)
	}
	return ofNumbers("neg")(c)
}
