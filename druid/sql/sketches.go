package sql

import (
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/quantiles"
)

// The sketch families. Each has an aggregator of its own name.
const (
	thetaFamily       = "theta"
	hllFamily         = "hll"
	tupleFamily       = "tuple"
	quantilesFamily   = "quantiles"
	hyperUniqueFamily = "hyperunique"
)

// usualSize is that of a Theta or tuple sketch when nothing names one.
const usualSize = 16384

func sketchRules() map[string]rule {
	builds := func(usage string, lower func(*call) term) rule { return aggregating(special(usage, lower)) }
	rules := map[string]rule{
		"DECODE_BASE64_COMPLEX": special("type, base64", decodeComplex),

		"APPROX_COUNT_DISTINCT":         builds("x", approximateCount),
		"APPROX_COUNT_DISTINCT_BUILTIN": builds("x", approximateCount),

		"DS_THETA":                                builds("x[, size]", thetaSketch),
		"APPROX_COUNT_DISTINCT_DS_THETA":          builds("x[, size]", counted(thetaSketch)),
		"THETA_SKETCH_ESTIMATE":                   special("s", ofSketch(thetaFamily, "estimate", plainForm)),
		"THETA_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS": special("s, deviations", bounds(thetaFamily, boundsForm)),

		"DS_HLL":                                builds("x[, lgK[, type]]", hllSketch),
		"APPROX_COUNT_DISTINCT_DS_HLL":          builds("x[, lgK[, type]]", counted(hllSketch)),
		"APPROX_COUNT_DISTINCT_DS_HLL_UTF8":     builds("x[, lgK[, type]]", counted(hllSketch)),
		"HLL_SKETCH_ESTIMATE":                   special("s[, round]", hllEstimate),
		"HLL_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS": special("s[, deviations]", bounds(hllFamily, doublesForm)),
		"HLL_SKETCH_UNION":                      special("[lgK, type,] s, ...", hllUnion),
		"HLL_SKETCH_TO_STRING":                  special("s", ofSketch(hllFamily, "summary", plainForm)),

		"DS_TUPLE_DOUBLES":                      builds("x[, value, ...][, size]", tupleSketch),
		"DS_TUPLE_DOUBLES_METRICS_SUM_ESTIMATE": special("s", ofSketch(tupleFamily, "tuple_sums", doublesForm)),

		"DS_QUANTILES_SKETCH": builds("x[, k]", func(c *call) term { return c.sketch(quantilesFamily, c.sized(1)) }),
		"APPROX_QUANTILE_DS": builds("x, fraction[, k]", func(c *call) term {
			return c.apply("quantile", c.sketch(quantilesFamily, c.sized(2)), c.real(1))
		}),
		"DS_GET_QUANTILE":     special("s, fraction", quantilesAt("quantile")),
		"DS_RANK":             special("s, value", quantilesAt("rank")),
		"DS_GET_QUANTILES":    special("s, fraction, ...", quantilesOver("quantile_list")),
		"DS_CDF":              special("s, split, ...", quantilesOver("cdf")),
		"DS_HISTOGRAM":        special("s, split, ...", quantilesOver("histogram")),
		"DS_QUANTILE_SUMMARY": special("s", ofSketch(quantilesFamily, "summary", plainForm)),
	}
	for name, op := range map[string]string{"UNION": "union", "INTERSECT": "intersect", "NOT": "difference"} {
		rules["THETA_SKETCH_"+name] = special("[size,] s, s, ...", thetaOperation(op))
		rules["DS_TUPLE_DOUBLES_"+name] = special("s, s, ...[, size]", tupleOperation(op))
	}
	return rules
}

// sized returns the options for an optional size. Without one a stored column keeps its own.
func (c *call) sized(i int) options {
	if c.arg(i).isNull() {
		return options{}
	}
	return options{"size": constant[int64](c, i, 0, "a whole size")}
}

// sketch aggregates the first argument: raw values, or sketches of the family.
func (c *call) sketch(family string, settings options, values ...term) term {
	x := c.args[0]
	switch {
	case x.typ.Kind != column.Sketch:
		if c.plain(0); x.is(column.Time) {
			x = c.cast(x, column.Long)
		}
	case x.typ.Sketch.Family != family:
		c.failArg(0, "plain values or "+family+" sketches")
	case x.within != nil && !x.aggregated: // the aggregator reads bytes itself, with no sketch for each row
		x, settings["from_sketches"] = *x.within, true
	}
	t := c.aggregate(family, settings, append([]term{x}, values...)...)
	t.merges = x.typ.Kind == column.Sketch
	return t
}

func thetaSketch(c *call) term { return c.sketch(thetaFamily, c.sized(1)) }

func hllSketch(c *call) term {
	settings := c.sized(1)
	if format := c.textConstant(2, "a type such as 'HLL_4'"); format != "" {
		settings["format"] = strings.ToUpper(format)
	}
	if strings.HasSuffix(c.name, "_UTF8") {
		settings["encoding"] = "utf8"
	}
	return c.sketch(hllFamily, settings)
}

// tupleSketch takes a number written last for the size, as Druid does.
func tupleSketch(c *call) term {
	settings, last := options{}, len(c.args)-1
	if t := c.args[last]; last > 0 && t.constant && (t.is(column.Long) || t.is(column.Double)) {
		settings, last = c.sized(last), last-1
	}
	var values []term
	for i := 1; i <= last; i++ {
		values = append(values, c.number(i))
	}
	return c.sketch(tupleFamily, settings, values...)
}

// counted gives a sketch's estimate as a BIGINT. Druid truncates that of a Theta sketch, and rounds the others.
func counted(build func(*call) term) func(*call) term {
	return func(c *call) term {
		sketch := build(c)
		estimate := c.apply("estimate", sketch)
		if sketch.typ.Sketch.Family != thetaFamily {
			estimate = c.apply("round", estimate)
		}
		count := c.cast(estimate, column.Long)
		count.within = &sketch
		return count
	}
}

func approximateCount(c *call) term {
	return counted(func(c *call) term {
		switch x := c.args[0]; {
		case x.typ.Sketch.Family == quantilesFamily:
			c.failArg(0, "plain values or sketches of ids")
		case x.typ.Kind == column.Sketch:
			return c.sketch(x.typ.Sketch.Family, options{})
		}
		return c.sketch("cardinality", options{})
	})(c)
}

// sketchArg returns an argument that is a sketch of a family, or a null.
func (c *call) sketchArg(i int, family string) term {
	if t := c.args[i]; t.typ.Sketch.Family != family && !t.is(column.Null) {
		c.failArg(i, "a "+family+" sketch")
	}
	return c.args[i]
}

func ofSketch(family, op string, result form) func(*call) term {
	return func(c *call) term { return c.apply(op, c.sketchArg(0, family)).as(result) }
}

func hllEstimate(c *call) term {
	estimate := c.apply("estimate", c.sketchArg(0, hllFamily))
	if constant(c, 1, false, "TRUE or FALSE") {
		return c.apply("round", estimate)
	}
	return estimate
}

func bounds(family string, result form) func(*call) term {
	return func(c *call) term {
		deviations := constant[int64](c, 1, 1, "1, 2 or 3 standard deviations")
		if deviations < 1 || deviations > 3 {
			c.fail(c.tree.Args[1].At, "%s needs 1, 2 or 3 standard deviations", c.name)
		}
		t := c.apply("bounds", c.sketchArg(0, family), deviations).as(result)
		t.deviations = int(deviations)
		return t
	}
}

// combined applies a set operation to some of the arguments. The size, if sizeAt is an argument,
// affects only a union. Without one that trims to no less than Druid's default, or the largest sketch.
func (c *call) combined(family, op string, from, to, sizeAt, usual int) term {
	var sketches []any
	largest := 0
	for i := from; i < to; i++ {
		sketches, largest = append(sketches, c.sketchArg(i, family)), max(largest, c.args[i].typ.Sketch.Size)
	}
	if len(sketches) == 0 || len(sketches) == 1 && family != hllFamily {
		c.fail(c.at, "%s has too few sketches: write %s(%s)", c.name, c.name, functions()[c.name].usage)
	}
	size, sized := c.sized(sizeAt)["size"]
	switch {
	case op != "union" || !sized && largest >= usual:
		return c.apply(op, sketches...)
	case !sized:
		size = usual
	}
	return c.apply("union_sized", append([]any{size}, sketches...)...)
}

func thetaOperation(op string) func(*call) term {
	return func(c *call) term {
		if c.args[0].is(column.Long) {
			return c.combined(thetaFamily, op, 1, len(c.args), 0, usualSize)
		}
		return c.combined(thetaFamily, op, 0, len(c.args), len(c.args), usualSize)
	}
}

func tupleOperation(op string) func(*call) term {
	return func(c *call) term {
		end := len(c.args)
		if c.args[end-1].is(column.Long) {
			end--
		}
		return c.combined(tupleFamily, op, 0, end, end, usualSize)
	}
}

func hllUnion(c *call) term {
	from, sizeAt, format := 0, len(c.args), string(hll.HLL4)
	if c.args[0].is(column.Long) {
		if from, sizeAt = 1, 0; c.arg(1).is(column.String) {
			from, format = 2, strings.ToUpper(c.textConstant(1, "a type such as 'HLL_4'"))
		}
	}
	return c.apply("hll_format", c.combined(hllFamily, "union", from, len(c.args), sizeAt, hll.DefaultLgK), format)
}

// real returns a required constant number.
func (c *call) real(i int) float64 {
	t := c.number(i)
	x, ok := c.cast(t, column.Double).value().(float64)
	if !ok {
		c.fail(c.tree.Args[i].At, "%s needs a number as a constant", c.name)
	}
	return x
}

func quantilesAt(op string) func(*call) term {
	return func(c *call) term { return c.apply(op, c.sketchArg(0, quantilesFamily), c.real(1)) }
}

func quantilesOver(op string) func(*call) term {
	return func(c *call) term {
		var numbers []any
		for i := 1; i < len(c.args); i++ {
			numbers = append(numbers, c.real(i))
		}
		return c.apply(op, c.sketchArg(0, quantilesFamily), numbers).as(numbersForm)
	}
}

// complexTypes gives the family of each of Druid's names for a sketch column, in upper case.
var complexTypes = map[string]string{
	"THETASKETCH": thetaFamily, "THETASKETCHBUILD": thetaFamily, "THETASKETCHMERGE": thetaFamily,
	"HLLSKETCH": hllFamily, "HLLSKETCHBUILD": hllFamily, "HLLSKETCHMERGE": hllFamily,
	"ARRAYOFDOUBLESSKETCH": tupleFamily, "QUANTILESDOUBLESSKETCH": quantilesFamily,
	"HYPERUNIQUE": hyperUniqueFamily, "PRECOMPUTEDHYPERUNIQUE": hyperUniqueFamily,
}

func decodeComplex(c *call) term {
	family, x := oneOf(c, 0, "sketch type", complexTypes), c.args[1]
	if !x.is(column.String) && !x.is(column.Null) && !x.is(column.Mixed) {
		c.failArg(1, "text in base64")
	}
	return c.decoded(family, x)
}

// largestSizes lets each decoded sketch keep all that it holds. State grows with content, not with size.
var largestSizes = map[string]any{thetaFamily: 1 << 26, tupleFamily: 1 << 26, hllFamily: 21, quantilesFamily: quantiles.MaxK}

func (b builder) decoded(family string, x term) term {
	if x.value() != nil {
		return b.apply("from_base64", family, x)
	}
	t := b.apply("from_sketches", family, x, largestSizes[family])
	t.within = &x
	return t
}
