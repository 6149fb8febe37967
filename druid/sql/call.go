package sql

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/sql/internal/syntax"
)

// rule lowers a function or an operator.
type rule struct {
	// usage lists a function's arguments: brackets mark optional ones, and dots any number more.
	usage string
	lower func(*call) term
	// special lets through arguments that are sketches, intervals or arrays, for lower to check.
	special   bool
	aggregate bool
}

func plain(usage string, lower func(*call) term) rule { return rule{usage: usage, lower: lower} }

func special(usage string, lower func(*call) term) rule {
	return rule{usage: usage, lower: lower, special: true}
}

// arity returns the least and the most arguments that the usage allows.
func (r rule) arity() (least, most int) {
	count := func(usage string) int {
		return len(strings.FieldsFunc(strings.NewReplacer(" FROM ", ",", " AS ", ",", " IN ", ",", " TO ", ",").Replace(usage),
			func(r rune) bool { return strings.ContainsRune(" ,.[]", r) }))
	}
	required := r.usage
	if from := strings.IndexByte(required, '['); from >= 0 {
		required = required[:from] + required[strings.LastIndexByte(required, ']'):]
	}
	if strings.Contains(r.usage, "...") {
		return count(required), math.MaxInt
	}
	return count(required), count(r.usage)
}

// functions holds every function by its name in upper case, and operators the rest of the syntax.
// They are filled at first use, since most processes run no SQL.
var functions, operators func() map[string]rule

// They are assigned here because their rules reach them again.
func init() {
	operators = sync.OnceValue(operatorRules)
	functions = sync.OnceValue(func() map[string]rule {
		all := map[string]rule{}
		for _, rules := range []map[string]rule{choiceRules(), numberRules(), textRules(), listRules(), timeRules(), aggregateRules(), sketchRules()} {
			maps.Copy(all, rules)
		}
		return all
	})
}

// Functions returns the names of the functions and aggregates, in order.
func Functions() []string { return slices.Sorted(maps.Keys(functions())) }

// windowFunctions and otherFunctions are Druid's, and refused by name.
var (
	windowFunctions = strings.Fields("ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE LAG LEAD FIRST_VALUE LAST_VALUE")
	otherFunctions  = strings.Fields(`
		LOOKUP GROUPING ARRAY_AGG ARRAY_CONCAT_AGG STRING_AGG LISTAGG BIT_AND BIT_OR BIT_XOR STRING_FORMAT DECODE_BASE64_UTF8
		STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP APPROX_QUANTILE BLOOM_FILTER MV_FILTER_ONLY MV_FILTER_NONE MV_TO_ARRAY
		ARRAY_CONTAINS ARRAY_OVERLAP ARRAY_TO_MV ARRAY_TO_STRING STRING_TO_ARRAY JSON_VALUE JSON_QUERY JSON_OBJECT PARSE_JSON TO_JSON_STRING
		IPV4_MATCH IPV4_PARSE IPV4_STRINGIFY IPV6_MATCH HUMAN_READABLE_BINARY_BYTE_FORMAT HUMAN_READABLE_DECIMAL_BYTE_FORMAT HUMAN_READABLE_DECIMAL_FORMAT`)
)

// call is one use of a function or an operator.
type call struct {
	builder
	tree  *syntax.Expr
	scope scope
	args  []term
	// filter is an aggregate's.
	filter term
}

func (s scope) function(e *syntax.Expr) term {
	r, ok := functions()[e.Name]
	switch least, most := r.arity(); {
	case slices.Contains(windowFunctions, e.Name):
		s.refuse(e.At, "%s is a window function, and those are not supported", e.Name)
	case slices.Contains(otherFunctions, e.Name):
		s.refuse(e.At, "the function %s is not supported", e.Name)
	case !ok:
		s.unknown(syntax.Name{At: e.At, Text: e.Name}, Functions(), "there is no function %.80s", e.Name)
	case len(e.Args) < least || len(e.Args) > most:
		s.fail(e.At, "%s cannot take %d arguments: write %s(%s)", e.Name, len(e.Args), e.Name, r.usage)
	case r.aggregate:
		return s.aggregate(e, r)
	case e.Distinct || e.Filter != nil:
		s.fail(e.At, "%s is not an aggregate, so it takes no DISTINCT or FILTER", e.Name)
	}
	return s.invoke(e, r)
}

func (s scope) invoke(e *syntax.Expr, r rule) term { return s.newCall(e).run(r, e.Args) }

func (s scope) newCall(e *syntax.Expr) *call {
	return &call{builder: builder{planner: s.planner, at: e.At, name: e.Name}, tree: e, scope: s}
}

func (c *call) run(r rule, args []*syntax.Expr) term {
	for i, arg := range args {
		if c.args = append(c.args, c.scope.lower(arg)); !r.special {
			c.plain(i)
		}
		if c.err != nil {
			break
		}
	}
	if c.err != nil {
		return literal(nil)
	}
	return r.lower(c)
}

func (c *call) failArg(i int, needs string) {
	c.fail(c.tree.Args[i].At, "%s needs %s, not %s", c.name, needs, c.args[i].describe())
}

// arg returns an argument, or null for one that was left out.
func (c *call) arg(i int) term {
	if i >= len(c.args) {
		return literal(nil)
	}
	return c.args[i]
}

func (c *call) plain(i int) term {
	if t := c.args[i]; !t.isPlain() || t.constant && t.typ.Kind == column.Mixed {
		c.failArg(i, "a plain value")
	}
	return c.args[i]
}

// number returns an argument that is not a time. Text is read as a number.
func (c *call) number(i int) term {
	if c.plain(i).is(column.Time) {
		c.failArg(i, "a number")
	}
	return c.args[i]
}

// constant returns a constant argument of one Go type, or else fallback for a null or none.
func constant[T any](c *call, i int, fallback T, needs string) T {
	t := c.arg(i)
	value, ok := t.value().(T)
	switch {
	case ok:
		return value
	case !t.constant:
		c.fail(c.tree.Args[i].At, "%s needs %s as a constant", c.name, needs)
	case !t.isNull():
		c.failArg(i, needs)
	}
	return fallback
}

func (c *call) textConstant(i int, needs string) string { return constant(c, i, "", needs) }

// oneOf returns the entry of a table that a constant names, in any letter case.
func oneOf[T any](c *call, i int, sort string, table map[string]T) T {
	word := c.textConstant(i, "a "+sort)
	entry, ok := table[strings.ToUpper(word)]
	if !ok {
		c.unknown(syntax.Name{At: c.tree.Args[i].At, Text: word}, slices.Collect(maps.Keys(table)), "%s has no %s %.40q", c.name, sort, word)
	}
	return entry
}

// same is the rule for a function that the engine has, with the same arguments.
func same(op string) func(*call) term {
	return func(c *call) term { return c.apply(op, anys(c.args)...) }
}

func quoted(name string) string { return strconv.Quote(name) }
