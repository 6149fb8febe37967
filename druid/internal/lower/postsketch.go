package lower

import (
	"cmp"
	"encoding/base64"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

func sketchPostRules() map[string]postRule {
	return map[string]postRule{
		"thetaSketchEstimate": Results.thetaEstimate,
		"sketchEstimate":      Results.thetaEstimate,
		"thetaSketchSetOp":    setOperation(thetaFamily, "func", "size"),
		"sketchSetOper":       setOperation(thetaFamily, "func", "size"),
		"thetaSketchConstant": sketchConstant(thetaFamily),
		"thetaSketchToString": scalarOf(thetaFamily, "summary", column.String),

		"HLLSketchEstimate":           Results.hllEstimate,
		"HLLSketchEstimateWithBounds": boundsOf(hllFamily, "numStdDev"),
		"HLLSketchUnion":              Results.hllUnion,
		"HLLSketchToString":           scalarOf(hllFamily, "summary", column.String),

		"arrayOfDoublesSketchToEstimate":           scalarOf(tupleFamily, "estimate", column.Double),
		"arrayOfDoublesSketchToEstimateAndBounds":  boundsOf(tupleFamily, "numStdDevs"),
		"arrayOfDoublesSketchToNumEntries":         scalarOf(tupleFamily, "tuple_entries", column.Long),
		"arrayOfDoublesSketchToMeans":              listOf(tupleFamily, "tuple_means", ""),
		"arrayOfDoublesSketchToVariances":          listOf(tupleFamily, "tuple_variances", ""),
		"arrayOfDoublesSketchToMetricsSumEstimate": listOf(tupleFamily, "tuple_sums", ""),
		"arrayOfDoublesSketchToQuantilesSketch":    Results.tupleQuantiles,
		"arrayOfDoublesSketchSetOp":                setOperation(tupleFamily, "operation", "nominalEntries"),
		"arrayOfDoublesSketchTTest":                Results.tTest,
		"arrayOfDoublesSketchToString":             scalarOf(tupleFamily, "summary", column.String),
		"arrayOfDoublesSketchToBase64String":       scalarOf(tupleFamily, "to_base64", column.String),
		"arrayOfDoublesSketchConstant":             sketchConstant(tupleFamily),

		"quantilesDoublesSketchToQuantile":  quantilesAt("quantile", "fraction"),
		"quantilesDoublesSketchToRank":      quantilesAt("rank", "value"),
		"quantilesDoublesSketchToQuantiles": listOf(quantilesFamily, "quantile_list", "fractions"),
		"quantilesDoublesSketchToCDF":       listOf(quantilesFamily, "cdf", "splitPoints"),
		"quantilesDoublesSketchToHistogram": Results.histogram,
		"quantilesDoublesSketchToString":    scalarOf(quantilesFamily, "summary", column.String),
	}
}

// sketch lowers an operand that must be a sketch of a family.
func (r Results) sketch(v *jsondoc.Value, family string) Term {
	t := r.operand(v)
	if t.Type.Sketch.Family != family {
		v.Failf("must be a %s sketch, but is a %s", family, t.Type)
	}
	return t
}

func (r Results) sketches(v *jsondoc.Value, least int, family string) []Term {
	var terms []Term
	for _, spec := range AtLeast(least, v.Get("fields")) {
		terms = append(terms, r.sketch(spec, family))
	}
	return terms
}

func list(op string, args ...query.Expr) Term {
	t := call(column.Double, op, args...)
	t.Numbers = true
	return t
}

func scalarOf(family, op string, kind column.Kind) postRule {
	return func(r Results, v *jsondoc.Value) Term { return call(kind, op, r.sketch(v.Get("field"), family).Expr) }
}

// listOf is the rule for a list computed from a sketch and, if a property is named, from its numbers.
func listOf(family, op, property string) postRule {
	return func(r Results, v *jsondoc.Value) Term {
		sketch := r.sketch(v.Get("field"), family).Expr
		if property == "" {
			return list(op, sketch)
		}
		numbers := []any{}
		for _, item := range AtLeast(1, v.Get(property)) {
			numbers = append(numbers, item.Float())
		}
		return list(op, sketch, query.Lit(numbers))
	}
}

func boundsOf(family, property string) postRule {
	return func(r Results, v *jsondoc.Value) Term {
		return list("bounds", r.sketch(v.Get("field"), family).Expr, query.Lit(deviations(v.Get(property), 1)))
	}
}

func (r Results) thetaEstimate(v *jsondoc.Value) Term {
	t := r.sketch(v.Get("field"), thetaFamily)
	if t.Finish = (&Finish{Deviations: deviations(v.Get("errorBoundsStdDev"), 0)}); t.Finish.Deviations == 0 {
		return t.Plain()
	}
	return t
}

func (r Results) hllEstimate(v *jsondoc.Value) Term {
	estimate := query.Estimate(r.sketch(v.Get("field"), hllFamily).Expr)
	if v.Get("round").BoolOr(false) {
		estimate = query.Call("round", estimate)
	}
	return typed(estimate, column.Double)
}

func (r Results) hllUnion(v *jsondoc.Value) Term {
	t := unite(r.sketches(v, 1, hllFamily), v.Get("lgK"), hllFamily)
	format := "HLL_4"
	if named := v.Get("tgtHllType"); named.IsSet() {
		format = hllFormat(named)
	}
	t.Expr = query.Call("hll_format", t.Expr, query.Lit(format))
	return t
}

func setOperation(family, operation, size string) postRule {
	return func(r Results, v *jsondoc.Value) Term {
		sketches := r.sketches(v, 2, family)
		t := unite(sketches, v.Get(size), family)
		if op := v.Get(operation).Choice("UNION", "INTERSECT", "NOT"); op != "UNION" {
			t.Expr = query.Call(map[string]string{"INTERSECT": "intersect", "NOT": "difference"}[op], exprsOf(sketches)...)
			t.Type.Sketch.Size = largestSize(sketches, family)
		}
		if family == tupleFamily && len(sketches) > 0 {
			t.Type.Sketch.Width = sketches[0].Type.Sketch.Width
			checkWidth(v.Get("numberOfValues"), t)
		}
		return t
	}
}

func sketchConstant(family string) postRule {
	return func(_ Results, v *jsondoc.Value) Term {
		text := v.Get("value").Text()
		t := sketchOf(query.Call("from_base64", query.Lit(family), query.Lit(text)), family)
		t.Type.Sketch.Size = base64.StdEncoding.DecodedLen(len(text)) / 8 // it has no more hashes than this
		return t
	}
}

func (r Results) tTest(v *jsondoc.Value) Term {
	sketches := r.sketches(v, 2, tupleFamily)
	if len(sketches) > 2 {
		v.Get("fields").Failf("a t-test compares 2 sketches, not %d", len(sketches))
	}
	return list("tuple_t_test", exprsOf(sketches)...)
}

func (r Results) tupleQuantiles(v *jsondoc.Value) Term {
	tuple, position := r.sketch(v.Get("field"), tupleFamily), 1
	if named := v.Get("column"); named.IsSet() {
		position = named.IntIn(1, cmp.Or(tuple.Type.Sketch.Width, math.MaxInt8))
	}
	k := cmp.Or(sizeOf(v.Get("k"), quantilesFamily), sizeRules[quantilesFamily].usual)
	return sketchOf(query.Call("tuple_quantiles", tuple.Expr, query.Lit(position), query.Lit(k)), quantilesFamily)
}

func quantilesAt(op, property string) postRule {
	return func(r Results, v *jsondoc.Value) Term {
		return call(column.Double, op, r.sketch(v.Get("field"), quantilesFamily).Expr, query.Lit(v.Get(property).Float()))
	}
}

func (r Results) histogram(v *jsondoc.Value) Term {
	bins := either(v, "numBins", "splitPoints")
	if bins.Name() == "splitPoints" {
		return listOf(quantilesFamily, "histogram", "splitPoints")(r, v)
	}
	return list("histogram_even", r.sketch(v.Get("field"), quantilesFamily).Expr, query.Lit(bins.IntOr(10)))
}
