package sql

import (
	"math"
	"regexp"
	"strings"

	"github.com/ogham/ogham/column"
)

func choiceRules() map[string]rule {
	return map[string]rule{
		"CAST":     plain("x AS type", cast),
		"COALESCE": special("x, ...", choice("coalesce")),
		"NVL":      special("x, otherwise", choice("coalesce")),
		"GREATEST": plain("x, ...", choice("greatest")),
		"LEAST":    plain("x, ...", choice("least")),
		"NULLIF": plain("x, y", func(c *call) term {
			return c.apply("nullif", c.args[0], c.comparable(c.args[1], c.args[0])).as(c.args[0].form)
		}),
	}
}

func choice(op string) func(*call) term {
	return func(c *call) term {
		values := c.alike(c.args)
		return c.shareForm(c.apply(op, anys(values)...), values)
	}
}

var typeKinds = map[string]column.Kind{
	"VARCHAR": column.String, "CHAR": column.String, "BOOLEAN": column.Bool, "TIMESTAMP": column.Time, "DATE": column.Time,
	"BIGINT": column.Long, "INTEGER": column.Long, "INT": column.Long, "SMALLINT": column.Long, "TINYINT": column.Long,
	"FLOAT": column.Float, "DOUBLE": column.Double, "REAL": column.Double, "DECIMAL": column.Double, "NUMERIC": column.Double,
}

func cast(c *call) term {
	x, kind := c.args[0], oneOf(c, 1, "type", typeKinds)
	switch {
	case c.args[1].value() == "DATE":
		return c.asDate(c.parsed(x))
	case kind == column.Time:
		return c.parsed(x)
	case kind == column.String:
		return c.cast(c.asText(x), kind)
	}
	return c.cast(x, kind)
}

func numberRules() map[string]rule {
	rules := map[string]rule{
		"PI":          plain("", same("pi")),
		"FLOOR":       plain("x[ TO unit]", rounding("floor")),
		"CEIL":        plain("x[ TO unit]", rounding("ceil")),
		"CEILING":     plain("x[ TO unit]", rounding("ceil")),
		"ROUND":       plain("x[, digits]", round),
		"TRUNCATE":    plain("x[, digits]", ofNumbers("truncate")),
		"TRUNC":       plain("x[, digits]", ofNumbers("truncate")),
		"DIV":         plain("x, y", func(c *call) term { return c.cast(ofNumbers("div")(c), column.Long) }),
		"SAFE_DIVIDE": plain("x, y", safeDivide),

		"BITWISE_COMPLEMENT": plain("x", ofNumbers("bit_not")),
	}
	for op := range strings.FieldsSeq("abs sign sqrt cbrt exp ln log10 sin cos tan cot asin acos atan degrees radians") {
		rules[strings.ToUpper(op)] = plain("x", ofNumbers(op))
	}
	for name, op := range map[string]string{
		"POWER": "pow", "MOD": "mod", "ATAN2": "atan2", "BITWISE_AND": "bit_and", "BITWISE_OR": "bit_or", "BITWISE_XOR": "bit_xor",
		"BITWISE_SHIFT_LEFT": "shift_left", "BITWISE_SHIFT_RIGHT": "shift_right",
	} {
		rules[name] = plain("x, y", ofNumbers(op))
	}
	return rules
}

func rounding(op string) func(*call) term {
	return func(c *call) term {
		if len(c.args) == 1 {
			return ofNumbers(op)(c)
		}
		return c.bucket("time_"+op, c.args[0], oneOf(c, 1, "unit", unitPeriods)).as(c.args[0].form)
	}
}

// round is finite, as Druid's is: NaN becomes 0, so that a share of nothing does not top a ranking.
func round(c *call) term {
	x, rounded := c.args[0], ofNumbers("round")(c)
	if !rounded.typ.Kind.Real() || x.expr.Op == "estimate" { // which is finite, and ranked sooner when it is left bare
		return rounded
	}
	var zero, largest any = 0.0, math.MaxFloat64
	if rounded.is(column.Float) {
		zero, largest = float32(0), float32(math.MaxFloat32)
	}
	smallest := c.apply("neg", largest)
	return c.apply("case", c.apply("eq", x, math.NaN()), zero, c.apply("gt", x, largest), largest, c.apply("lt", x, smallest), smallest, rounded)
}

// safeDivide is null for a zero divisor, except that Druid makes the double 0 over 0 a 0.
func safeDivide(c *call) term {
	x, y := c.number(0), c.number(1)
	quotient := c.apply("div", x, c.apply("nullif", y, 0))
	if !quotient.is(column.Double) {
		return quotient
	}
	return c.apply("case", c.apply("and", c.apply("eq", x, 0), c.apply("eq", y, 0)), 0.0, quotient)
}

func textRules() map[string]rule {
	return map[string]rule{
		"CONCAT":           plain("x, ...", concat),
		"TEXTCAT":          plain("x, y", ofText("concat")),
		"LENGTH":           plain("x", ofText("length")),
		"STRLEN":           plain("x", ofText("length")),
		"CHAR_LENGTH":      plain("x", ofText("length")),
		"CHARACTER_LENGTH": plain("x", ofText("length")),
		"UPPER":            plain("x", ofText("upper")),
		"LOWER":            plain("x", ofText("lower")),
		"REVERSE":          plain("x", ofText("reverse")),
		"SUBSTRING":        plain("x, start[, length]", substring),
		"SUBSTR":           plain("x, start[, length]", substring),
		"LEFT":             plain("x, n", ofText("left")),
		"RIGHT":            plain("x, n", ofText("right")),
		"STRPOS":           plain("x, sought", ofText("strpos")),
		"POSITION":         plain("sought IN x[ FROM start]", position),
		"TRIM":             plain("x[, characters]", ofText("trim")),
		"BTRIM":            plain("x[, characters]", ofText("trim")),
		"LTRIM":            plain("x[, characters]", ofText("ltrim")),
		"RTRIM":            plain("x[, characters]", ofText("rtrim")),
		"LPAD":             plain("x, n[, padding]", ofText("lpad")),
		"RPAD":             plain("x, n[, padding]", ofText("rpad")),
		"REPLACE":          plain("x, old, new", ofText("replace")),
		"REPEAT":           plain("x, n", repeat),
		"PARSE_LONG":       plain("x[, radix]", ofText("parse_long")),
		"CONTAINS_STRING":  plain("x, sought", ofText("contains")),
		"ICONTAINS_STRING": plain("x, sought", func(c *call) term { return c.apply("contains", c.asText(c.args[0]), c.asText(c.args[1]), true) }),
		"REGEXP_LIKE":      plain("x, pattern", ofText("regex")),
		"REGEXP_EXTRACT":   plain("x, pattern[, group]", ofText("regex_extract")),
		"REGEXP_REPLACE":   plain("x, pattern, replacement", ofText("regex_replace")),
	}
}

// asText spells times and booleans as Druid's SQL does. The engine spells the rest.
func (b builder) asText(t term) term {
	switch {
	case t.form == dateForm:
		return b.apply("time_format", t, "yyyy-MM-dd", b.settings.zoneName)
	case t.is(column.Time):
		return b.apply("time_format", t, "yyyy-MM-dd HH:mm:ss", b.settings.zoneName)
	case t.is(column.Bool):
		return b.cast(t, column.Long)
	}
	return t
}

func ofText(op string) func(*call) term {
	return func(c *call) term {
		for i, arg := range c.args {
			c.args[i] = c.asText(arg)
		}
		return same(op)(c)
	}
}

// concat gives a time as its milliseconds, as Druid's does, although || spells it out.
func concat(c *call) term {
	for i, arg := range c.args {
		if arg.is(column.Time) {
			c.args[i] = c.cast(arg, column.Long)
		}
	}
	return ofText("concat")(c)
}

// substring is null past the end, as Druid's is.
func substring(c *call) term {
	rest := c.apply("nullif", c.apply("substring", c.asText(c.args[0]), c.number(1)), "")
	if len(c.args) == 2 {
		return rest
	}
	return c.apply("left", rest, c.number(2))
}

func position(c *call) term {
	c.args[0], c.args[1] = c.args[1], c.args[0]
	return ofText("strpos")(c)
}

// repeat is null for no times, as Druid's is.
func repeat(c *call) term {
	return c.apply("case", c.apply("ge", c.number(1), 1), ofText("repeat")(c))
}

func listRules() map[string]rule {
	rules := map[string]rule{
		"MV_CONTAINS":     special("x, value", containsAll),
		"MV_OVERLAP":      special("x, array", in),
		"SCALAR_IN_ARRAY": special("x, array", in),
		"MV_TO_STRING":    plain("x, separator", same("list_join")),
		"STRING_TO_MV":    plain("x, separator", split),
	}
	for _, prefix := range []string{"MV_", "ARRAY_"} {
		rules[prefix+"LENGTH"] = special("x", func(c *call) term { return c.apply("list_length", c.list()) })
		rules[prefix+"ORDINAL"] = special("x, n", func(c *call) term { return c.apply("list_item", c.list(), c.number(1)) })
		rules[prefix+"OFFSET"] = special("x, n", func(c *call) term { return c.apply("list_item", c.list(), c.apply("add", c.number(1), 1)) })
	}
	return rules
}

// list returns a first argument that is multi-valued, or the numbers from a sketch.
func (c *call) list() term {
	if f := c.args[0].form; f == doublesForm || f == numbersForm {
		return c.args[0]
	}
	return c.plain(0)
}

func containsAll(c *call) term {
	x := c.plain(0)
	items, isArray := c.args[1].value().([]any)
	if !isArray {
		return c.holds(x, c.plain(1))
	}
	tests := []any{true}
	for _, item := range items {
		if tests = append(tests, c.holds(x, literal(item))); len(tests) > maxParts {
			break
		}
	}
	return c.apply("and", tests...)
}

// holds tests whether one of a row's values is a given one, which may be null.
func (c *call) holds(x, value term) term {
	switch {
	case value.isNull():
		return c.apply("is_null", x)
	case value.constant:
		return c.compare("eq", x, value)
	}
	return c.apply("list_contains", x, value)
}

// split takes a separator that matches only one text. Druid's is any regular expression.
func split(c *call) term {
	pattern, err := regexp.Compile(c.textConstant(1, "a separator"))
	if !c.check(c.tree.Args[1].At, err) {
		return literal(nil)
	}
	separator, whole := pattern.LiteralPrefix()
	if !whole {
		c.refuse(c.tree.Args[1].At, `STRING_TO_MV supports only a plain separator: put \ before a sign such as | or .`)
	}
	return c.apply("split", c.asText(c.args[0]), separator)
}
