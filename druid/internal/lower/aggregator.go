package lower

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// Field is one named result of a query: a dimension, an aggregator or a post-aggregator.
type Field struct {
	Name string
	Term Term
	// Serialized shows a sketch as its bytes although it has a finalised form.
	Serialized bool
	// FiniteFirst ranks every finite number above NaN and the infinities.
	FiniteFirst bool
	// Key is what a dimension groups by. It differs from Term for a number that is shown as text.
	Key Term
	// From is where the JSON defines the field.
	From *jsondoc.Value
}

// Aggregator lowers an aggregator of a query.
func (s Scope) Aggregator(v *jsondoc.Value) Field { return aggregation{scope: s}.lower(v, "") }

// Metric lowers an aggregator of an ingestion spec, aliased with its name.
func (s Scope) Metric(v *jsondoc.Value) query.Expr {
	field := aggregation{scope: s, ingesting: true}.lower(v, "")
	return field.Term.Expr.As(field.Name)
}

// aggregation is one aggregator being lowered.
type aggregation struct {
	scope     Scope
	ingesting bool
	spec      *jsondoc.Value
	// filter is that of the filtered aggregators around this one.
	filter query.Expr
}

var aggregatorRules = map[string]func(aggregation) Term{
	"count":                       func(a aggregation) Term { return typed(query.Count().Where(a.filter), column.Long) },
	"doubleMean":                  aggregation.mean,
	"thetaSketch":                 aggregation.theta,
	"sketchBuild":                 aggregation.theta,
	"sketchMerge":                 aggregation.theta,
	"HLLSketch":                   aggregation.hll,
	"HLLSketchBuild":              aggregation.hll,
	"HLLSketchMerge":              aggregation.hll,
	"arrayOfDoublesSketch":        aggregation.tuple,
	"quantilesDoublesSketch":      aggregation.quantiles,
	"quantilesDoublesSketchMerge": aggregation.quantiles,
	"hyperUnique":                 aggregation.hyperUnique,
	"cardinality":                 aggregation.cardinality,
	"filtered":                    nil, // lower unwraps it
}

func init() {
	for name, kind := range kindsByName {
		prefix := strings.ToLower(name)
		for suffix, op := range map[string]string{"Sum": "sum", "Min": "min", "Max": "max"} {
			if kind != column.String {
				aggregatorRules[prefix+suffix] = func(a aggregation) Term { return a.plain(op, kind, a.input()) }
			}
		}
		aggregatorRules[prefix+"First"] = func(a aggregation) Term { return a.byTime("first", kind) }
		aggregatorRules[prefix+"Last"] = func(a aggregation) Term { return a.byTime("last", kind) }
		aggregatorRules[prefix+"Any"] = func(a aggregation) Term { return a.anyValue(kind) }
	}
}

var unsupportedAggregators = []string{
	"javascript", "expression", "grouping", "histogram", "approxHistogram", "approxHistogramFold", "fixedBucketsHistogram",
	"variance", "varianceFold", "bloom", "tDigestSketch", "ddSketch", "momentSketch", "momentSketchMerge", "spectatorHistogram",
	"KllDoublesSketch", "KllFloatsSketch", "distinctCount", "singleValue", "timeMin", "timeMax",
}

// lower reads an aggregator. A filtered aggregator's own name, if it has one, replaces the inner one.
func (a aggregation) lower(v *jsondoc.Value, name string) Field {
	rule, ok := Pick(v.Get("type"), "aggregator", aggregatorRules, unsupportedAggregators...)
	name = cmp.Or(name, v.Get("name").TextOr(""))
	switch {
	case !ok:
		return Field{Term: literal(nil), From: v}
	case rule == nil:
		a.filter = query.And(a.filter, a.scope.Filter(v.Get("filter")))
		return a.lower(v.Get("aggregator"), name)
	case name == "" && v.Get("name").Require():
		v.Get("name").Failf("must not be empty")
	}
	a.spec = v
	field := Field{Name: name, Term: rule(a), From: v}
	if family := field.Term.Type.Sketch.Family; family == thetaFamily || family == hllFamily || family == quantilesFamily {
		field.Serialized = !v.Get("shouldFinalize").BoolOr(true)
	}
	return field
}

func (a aggregation) typeName() string { return a.spec.Get("type").Text() }

// input is what a numeric aggregator reads: a field or an expression.
func (a aggregation) input() query.Expr {
	source := either(a.spec, "fieldName", "expression")
	if source.Name() == "expression" {
		return a.scope.Expression(source).Value().Expr
	}
	return a.scope.scalar(source).Expr
}

func (a aggregation) plain(op string, kind column.Kind, args ...query.Expr) Term {
	return typed(query.Call(op, args...).Typed(kind).Where(a.filter), kind)
}

func (a aggregation) byTime(op string, kind column.Kind) Term {
	if kind == column.String {
		a.spec.Accept("maxStringBytes")
	}
	when := query.Time()
	if name := a.spec.Get("timeColumn"); name.IsSet() {
		when = a.scope.scalar(name).Expr
	}
	return a.plain(op, kind, a.input(), when)
}

// anyValue takes the least value, so that the answer does not depend on the order of rows.
func (a aggregation) anyValue(kind column.Kind) Term {
	a.refuseAtIngestion("a min or a max")
	if kind == column.String {
		a.spec.Accept("maxStringBytes", "aggregateMultipleValues")
	}
	return a.plain("min", kind, a.input())
}

// mean is 0 when there are no values, as Druid's is.
func (a aggregation) mean() Term {
	a.refuseAtIngestion("a sum and a count")
	input := a.input()
	count := query.Count().Where(query.And(a.filter, query.Not(query.IsNull(query.Cast(input, column.Double)))))
	quotient := query.Div(a.plain("sum", column.Double, input).Expr, query.Cast(count, column.Double))
	return call(column.Double, "coalesce", quotient, query.Lit(0.0))
}

func (a aggregation) refuseAtIngestion(instead string) {
	if a.ingesting {
		a.spec.Get("type").Failf("%q works only in queries: store %s", a.typeName(), instead)
	}
}

// sizeOf reads a sketch's size, or 0 when the JSON names none.
func sizeOf(v *jsondoc.Value, family string) int {
	if !v.IsSet() {
		return 0
	}
	size := v.IntIn(sizeRules[family].least, sizeRules[family].most)
	if family != hllFamily && bits.OnesCount(uint(size)) != 1 {
		v.Failf("must be a power of two, not %d", size)
	}
	return size
}
