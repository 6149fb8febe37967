package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// functions holds Druid's operators, and its functions by their names in lower case.
var functions map[string]function

// The table is filled here because its rules are reached from term, which reads it.
func init() {
	functions = map[string]function{
		"+": {2, 2, plus}, "-": {2, 2, arithmetic("sub")}, "*": {2, 2, arithmetic("mul")},
		"/": {2, 2, arithmetic("div")}, "%": {2, 2, arithmetic("mod")}, "^": {2, 2, arithmetic("power")},
		"==": {2, 2, comparison("eq")}, "!=": {2, 2, negated(comparison("eq"))},
		"<": {2, 2, comparison("lt")}, "<=": {2, 2, comparison("le")}, ">": {2, 2, comparison("gt")}, ">=": {2, 2, comparison("ge")},
		"&&": {2, many, logic(query.And)}, "||": {2, many, logic(query.Or)},
		"unary -": {1, 1, arithmetic("neg")}, "unary !": {1, 1, negated(logic(query.And))},

		"if":              {3, 3, searchedCase},
		"case_searched":   {2, many, searchedCase},
		"case_simple":     {3, many, simpleCase},
		"nvl":             {2, 2, among("coalesce")},
		"coalesce":        {1, many, among("coalesce")},
		"greatest":        {1, many, among("greatest")},
		"least":           {1, many, among("least")},
		"cast":            {2, 2, cast},
		"isnull":          {1, 1, isNull},
		"notnull":         {1, 1, negated(isNull)},
		"istrue":          {1, 1, isTrue},
		"nottrue":         {1, 1, negated(isTrue)},
		"isfalse":         {1, 1, isFalse},
		"notfalse":        {1, 1, negated(isFalse)},
		"notdistinctfrom": {2, 2, notDistinctFrom},
		"isdistinctfrom":  {2, 2, negated(notDistinctFrom)},
		"array":           {0, many, array},
		"scalar_in_array": {2, 2, inArray},

		"abs":               {1, 1, arithmetic("abs")},
		"round":             {1, 2, func(c invocation) Term { return mapped("round", numericKind(c.args[0].Value()))(c) }},
		"min":               {2, 2, extremeOfTwo("least")},
		"max":               {2, 2, extremeOfTwo("greatest")},
		"div":               {2, 2, func(c invocation) Term { return arithmetic("div")(c).as(column.Long) }},
		"safe_divide":       {2, 2, safeDivide},
		"pow":               {2, 2, mapped("pow", column.Double)},
		"atan2":             {2, 2, mapped("atan2", column.Double)},
		"pi":                {0, 0, mapped("pi", column.Double)},
		"bitwiseand":        {2, 2, mapped("bit_and", column.Long)},
		"bitwiseor":         {2, 2, mapped("bit_or", column.Long)},
		"bitwisexor":        {2, 2, mapped("bit_xor", column.Long)},
		"bitwisecomplement": {1, 1, mapped("bit_not", column.Long)},
		"bitwiseshiftleft":  {2, 2, mapped("shift_left", column.Long)},
		"bitwiseshiftright": {2, 2, mapped("shift_right", column.Long)},

		"concat":           {1, many, mapped("concat", column.String)},
		"strlen":           {1, 1, mapped("length", column.Long)},
		"substring":        {3, 3, func(c invocation) Term { return substring(c.args[0].Value(), c.args[1], c.args[2]) }},
		"strpos":           {2, 3, position},
		"left":             {2, 2, mapped("left", column.String)},
		"right":            {2, 2, mapped("right", column.String)},
		"upper":            {1, 1, mapped("upper", column.String)},
		"lower":            {1, 1, mapped("lower", column.String)},
		"trim":             {1, 2, mapped("trim", column.String)},
		"ltrim":            {1, 2, mapped("ltrim", column.String)},
		"rtrim":            {1, 2, mapped("rtrim", column.String)},
		"lpad":             {3, 3, mapped("lpad", column.String)},
		"rpad":             {3, 3, mapped("rpad", column.String)},
		"replace":          {3, 3, mapped("replace", column.String)},
		"reverse":          {1, 1, mapped("reverse", column.String)},
		"repeat":           {2, 2, repeat},
		"parse_long":       {1, 2, mapped("parse_long", column.Long)},
		"like":             {2, 3, mapped("like", column.Bool)},
		"regexp_like":      {2, 2, mapped("regex", column.Bool)},
		"regexp_extract":   {2, 3, mapped("regex_extract", column.String)},
		"regexp_replace":   {3, 3, mapped("regex_replace", column.String)},
		"contains_string":  {2, 2, mapped("contains", column.Bool)},
		"icontains_string": {2, 2, containsAnyCase},
		"string_to_array":  {2, 2, splitText},

		"timestamp":         {1, 2, mapped("time_parse", column.Time)},
		"unix_timestamp":    {1, 2, unixTimestamp},
		"timestamp_parse":   {1, 3, mapped("time_parse", column.Time)},
		"timestamp_format":  {1, 3, mapped("time_format", column.String)},
		"timestamp_extract": {2, 3, mapped("time_extract", column.Long)},
		"timestamp_shift":   {3, 4, mapped("time_shift", column.Time)},
		"timestamp_floor":   {2, 4, toBucket("time_floor")},
		"timestamp_ceil":    {2, 4, toBucket("time_ceil")},

		"theta_sketch_estimate": {1, 1, estimateOf(thetaFamily)},
		"hll_sketch_estimate":   {1, 2, estimateOf(hllFamily)},
	}
	for name, op := range map[string]string{"log": "ln", "signum": "sign", "todegrees": "degrees", "toradians": "radians"} {
		functions[name] = ofDouble(op)
	}
	for _, op := range strings.Fields("floor ceil sqrt cbrt exp log10 sin cos tan cot asin acos atan sinh cosh tanh") {
		functions[op] = ofDouble(op)
	}
}

// mapped lowers a function that the engine has under another name, with the same arguments.
func mapped(op string, kind column.Kind) func(invocation) Term {
	return func(c invocation) Term {
		values := c.values()
		if len(values) > 0 && c.args[0].Type.Kind == column.Time && strings.HasPrefix(op, "time_") {
			values[0] = c.args[0]
		}
		return call(kind, op, exprsOf(values)...)
	}
}

func ofDouble(op string) function {
	return function{1, 1, func(c invocation) Term { return call(column.Double, op, c.args[0].double()) }}
}

func among(op string) func(invocation) Term {
	return func(c invocation) Term { return mapped(op, commonKind(c.values()...))(c) }
}

func negated(lower func(invocation) Term) func(invocation) Term {
	return func(c invocation) Term { return test(query.Not(lower(c).Expr)) }
}

func searchedCase(c invocation) Term { return choose(c.args, truth) }

func simpleCase(c invocation) Term {
	return choose(c.args[1:], func(value Term) query.Expr { return compare("eq", c.args[0], value) })
}

func isNull(c invocation) Term { return test(query.IsNull(c.args[0].Expr)) }

func isTrue(c invocation) Term { return test(IsTrue(truth(c.args[0]))) }

func isFalse(c invocation) Term { return test(IsTrue(query.Not(truth(c.args[0])))) }

func notDistinctFrom(c invocation) Term {
	return test(notDistinct(compare("eq", c.args[0], c.args[1]), c.args[0].Expr, c.args[1].Expr))
}

func cast(c invocation) Term {
	kind, ok := kindsByName[strings.ToUpper(c.constantText(1))]
	if !ok || kind == column.Float {
		c.fail("a cast to %.40q is not supported: use LONG, DOUBLE or STRING", c.constantText(1))
	}
	return c.args[0].Value().as(kind)
}

// array is a constant list, which only scalar_in_array can use.
func array(c invocation) Term {
	items := make([]any, len(c.args))
	for i := range items {
		items[i] = c.constant(i)
	}
	return literal(items)
}

func inArray(c invocation) Term {
	items, isArray := c.constant(1).([]any)
	if !isArray {
		c.fail("argument 2 of scalar_in_array must be an array of constants")
	}
	return test(oneOf(c.args[0].Value(), slices.Clone(items)))
}

// extremeOfTwo is Druid's min or max, which unlike greatest and least is null when either side is.
func extremeOfTwo(op string) func(invocation) Term {
	return func(c invocation) Term {
		kind := numericKind(c.values()...)
		a, b := c.args[0].Value().Expr, c.args[1].Value().Expr
		if kind == column.Double {
			a, b = c.args[0].double(), c.args[1].double()
		}
		return call(kind, "case", query.Not(query.Or(query.IsNull(a), query.IsNull(b))), query.Call(op, a, b))
	}
}

// safeDivide is null for a zero divisor, except that the double 0 over 0 is 0.
func safeDivide(c invocation) Term {
	quotient, a, b := arithmetic("div")(c), c.args[0].double(), c.args[1].double()
	cases := []query.Expr{query.Ne(b, 0), quotient.Expr}
	if quotient.Type.Kind == column.Double {
		cases = append(cases, query.And(query.Eq(a, 0), query.Eq(b, 0)), query.Lit(0.0))
	}
	return call(quotient.Type.Kind, "case", cases...)
}

// position counts from 0, and is -1 when there is no match.
func position(c invocation) Term {
	args := exprsOf(c.values())
	if len(args) == 3 {
		args[2] = query.Add(c.args[2].as(column.Long).Expr, 1)
	}
	return typed(query.Sub(query.Call("strpos", args...), 1), column.Long)
}

func repeat(c invocation) Term {
	return call(column.String, "case", query.Ge(c.args[1].double(), 1), mapped("repeat", column.String)(c).Expr)
}

func containsAnyCase(c invocation) Term {
	return call(column.Bool, "contains", c.args[0].Value().text(), c.args[1].Value().text(), query.Lit(true))
}

// splitText takes only a plain separator. Druid's is a regular expression.
func splitText(c invocation) Term {
	if strings.ContainsAny(c.constantText(1), `\.+*?()|[]{}^$`) {
		c.fail("string_to_array supports only a plain separator, not a regular expression")
	}
	return mapped("split", column.String)(c)
}

func unixTimestamp(c invocation) Term {
	return typed(query.Div(mapped("time_parse", column.Time)(c).Value().Expr, 1000), column.Long)
}

// toBucket lowers a function of a time, a period, an origin and a zone.
func toBucket(op string) func(invocation) Term {
	return func(c invocation) Term {
		g := query.Granularity{Period: c.constantText(1), Zone: c.constantText(3)}
		_, err := calendar.ParsePeriod(g.Period)
		switch origin := c.constant(2).(type) {
		case int64:
			g = g.From(origin)
		case float64:
			g = g.From(int64(origin))
		case string:
			if err == nil {
				g.HasOrigin = true
				g.Origin, err = calendar.ParseISO(origin, nil)
			}
		}
		if err != nil {
			c.fail("%s: %w", c.node.name, err)
		}
		return call(column.Time, op, c.args[0].Plain().Expr, query.Lit(g))
	}
}

// isPositive is truth for a constant.
func isPositive(constant any) bool {
	text := string(column.AppendText(nil, cmp.Or[any](constant, "")))
	x, _ := column.ParseDouble(text)
	return x > 0 || strings.EqualFold(text, "true")
}

func estimateOf(family string) func(invocation) Term {
	return func(c invocation) Term {
		if sketch := c.args[0]; sketch.Type.Kind != column.Null && sketch.Type.Sketch.Family != family {
			c.fail("%s needs a %s sketch, but %s", c.node.name, family, sketch.describe())
		}
		estimate := query.Estimate(c.args[0].Expr)
		if len(c.args) == 2 && isPositive(c.constant(1)) {
			return call(column.Double, "round", estimate).as(column.Long)
		}
		return typed(estimate, column.Double)
	}
}
