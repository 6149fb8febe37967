package ingest

import (
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// Demand is what a schema needs a field's values to be. A greater one is stricter.
type Demand uint8

// The demands.
const (
	Anything Demand = iota
	// MaybeNumber is read as a number by something that has its own rule for other text, as a cast has.
	MaybeNumber
	Number
	WholeNumber
	Timestamp
)

var (
	// keepsWhole has the functions whose result is whole when their arguments are.
	keepsWhole = []string{"add", "sub", "mul", "mod", "neg", "abs"}
	takesReals = []string{"div", "power", "sign", "floor", "ceil", "round", "truncate", "pow", "sqrt", "cbrt", "exp", "ln", "log10"}
	orders     = []string{"lt", "le", "gt", "ge", "range", "greatest", "least"}
	chooses    = []string{"coalesce", "nullif", "greatest", "least"}
)

type demands map[string]Demand

// Demands returns what a schema needs of each field that it reads. A field that meets less would
// become null in arithmetic, or lose its fraction in a long column.
func Demands(schema ogham.Schema) map[string]Demand {
	d := demands{}
	for _, dimension := range schema.Dimensions {
		d.add(query.Col(dimension.Name), demandOf(dimension.Kind.String()))
	}
	for _, metric := range schema.Metrics {
		for i, arg := range metric.Args {
			d.add(arg, argumentDemand(metric, i))
		}
		if metric.Filter != nil {
			d.add(*metric.Filter, Anything)
		}
	}
	d.add(schema.Filter, Anything)
	for _, derived := range slices.Backward(schema.Derived) {
		demand := d[derived.Name()]
		delete(d, derived.Name())
		d.add(derived, demand)
	}
	delete(d, column.TimeName)
	return d
}

// IDs returns the columns that a schema's sketches hash as they are.
func IDs(schema ogham.Schema) (names []string) {
	for _, metric := range schema.Metrics {
		for i, arg := range metric.Args {
			_, typed := metric.Options["type"]
			if name, bare := arg.Column(); bare && !typed && argumentDemand(metric, i) == Anything && metric.Op != "first" && metric.Op != "last" {
				names = append(names, name)
			}
		}
	}
	return names
}

func demandOf(kind any) Demand {
	switch kind {
	case "long":
		return WholeNumber
	case "float", "double":
		return Number
	case "time":
		return Timestamp
	}
	return Anything
}

func argumentDemand(metric query.Expr, i int) Demand {
	switch kind, typed := metric.Options["type"]; {
	case metric.Op == "tuple" && i > 0:
		return Number
	case metric.Op == "quantiles" && metric.Options["from_sketches"] != true:
		return MaybeNumber
	case (metric.Op == "first" || metric.Op == "last") && i > 0:
		return Timestamp
	case typed:
		return demandOf(kind)
	case metric.Op == "sum" || metric.Op == "min" || metric.Op == "max":
		return Number
	}
	return Anything
}

func (d demands) add(e query.Expr, demand Demand) {
	if name, bare := e.Column(); bare {
		d[name] = max(d[name], demand)
		return
	}
	for i, arg := range e.Args {
		d.add(arg, operandDemand(e, i, demand))
	}
}

func operandDemand(e query.Expr, i int, result Demand) Demand {
	isNumber := func(arg query.Expr) bool {
		kind := column.KindOf(arg.Value)
		return arg.Op == query.OpLiteral && (kind == column.Long || kind.Real())
	}
	isValue := e.Op == "case" && (i%2 == 1 || i == len(e.Args)-1) || slices.Contains(chooses, e.Op)
	switch {
	case slices.Contains(keepsWhole, e.Op):
		return max(Number, min(result, WholeNumber))
	case slices.Contains(takesReals, e.Op):
		return Number
	case isValue && result != Anything:
		return result
	case slices.Contains(orders, e.Op) && slices.ContainsFunc(e.Args, isNumber):
		return Number
	case slices.Contains(orders, e.Op), e.Op == "cast" && len(e.Args) == 2 && e.Args[1].Value != "string" && e.Args[1].Value != "time":
		return MaybeNumber
	}
	return Anything
}
