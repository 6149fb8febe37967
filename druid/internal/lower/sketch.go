package lower

import (
	"cmp"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/query"
)

// The sketch families, by the names that column types carry.
const (
	thetaFamily       = "theta"
	hllFamily         = "hll"
	tupleFamily       = "tuple"
	quantilesFamily   = "quantiles"
	hyperUniqueFamily = "hyperunique"
)

// sizeRules holds the sizes that Druid accepts for each family, and the one used when nothing names one.
var sizeRules = map[string]struct{ least, usual, most int }{
	thetaFamily:     {16, 16384, 1 << 26},
	hllFamily:       {4, 12, 21},
	tupleFamily:     {16, 16384, 1 << 26},
	quantilesFamily: {2, 128, 32768},
}

func sketchOf(e query.Expr, family string) Term {
	return Term{Expr: e, Type: column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: family}}}
}

// sketch starts a sketch aggregator over the column that source names: raw values, or sketches of
// the same family.
func (a aggregation) sketch(family string, source *jsondoc.Value) Term {
	input := a.scope(source.Text())
	if input.Type.Kind != column.Sketch || input.Finish != nil && input.Type.Sketch.Family != family {
		input = a.scope.scalar(source)
	} else if input.Type.Sketch.Family != family {
		source.Failf("%s needs a %s sketch, but %s", a.typeName(), family, input.describe())
	}
	if input.Type.Kind == column.Time {
		input = input.Value()
	}
	t := sketchOf(query.Call(family, input.Expr).Where(a.filter), family)
	t.Type.Sketch.Size, t.Type.Sketch.Width = input.Type.Sketch.Size, input.Type.Sketch.Width
	t.Finish = &Finish{}
	return t
}

// sized applies a size if the JSON names one. Otherwise a stored column keeps its own.
func (t Term) sized(v *jsondoc.Value) Term {
	if size := sizeOf(v, t.Type.Sketch.Family); size != 0 {
		t.Expr, t.Type.Sketch.Size = t.Expr.Size(size), size
	}
	return t
}

// loading marks the input as serialised sketches, which matters only at ingestion: in a query the
// column's type decides.
func (a aggregation) loading(t Term, serialized bool) Term {
	if serialized && a.ingesting {
		t.Expr = t.Expr.FromSketches()
	}
	return t
}

// merging is loading for an aggregator that cannot take raw values.
func (a aggregation) merging(t Term, source *jsondoc.Value, instead string) Term {
	if input := a.scope(source.Text()); !a.ingesting && input.Type.Kind != column.Sketch && input.Type.Kind != column.Null {
		source.Failf("%s merges sketches, but %s: %s", a.typeName(), input.describe(), instead)
	}
	return a.loading(t, true)
}

func (a aggregation) theta() Term {
	size := a.spec.Get("size")
	t := a.sketch(thetaFamily, a.spec.Get("fieldName")).sized(size)
	if exact := a.spec.Get("exact"); exact.BoolOr(false) {
		if size.IsSet() {
			exact.Failf(`an exact sketch keeps every id, so it cannot have a "size"`)
		}
		t.Expr, t.Type.Sketch.Size = t.Expr.Exact(), math.MaxInt32
	}
	t.Finish.Deviations = deviations(a.spec.Get("errorBoundsStdDev"), 0)
	return a.loading(t, a.spec.Get("isInputThetaSketch").BoolOr(a.typeName() == "sketchMerge"))
}

func deviations(v *jsondoc.Value, fallback int) int {
	if !v.IsSet() {
		return fallback
	}
	return v.IntIn(1, 3)
}

func (a aggregation) hll() Term {
	source := a.spec.Get("fieldName")
	t := a.sketch(hllFamily, source).sized(a.spec.Get("lgK"))
	t.Finish.Whole = a.spec.Get("round").BoolOr(false)
	if format := a.spec.Get("tgtHllType"); format.IsSet() {
		t.Expr = t.Expr.With("format", hllFormat(format))
	}
	encoding := a.spec.Get("stringEncoding")
	utf8 := encoding.ChoiceOr("utf16le", "utf8") == "utf8"
	if a.typeName() == "HLLSketchBuild" {
		if utf8 {
			t.Expr = t.Expr.With("encoding", "utf8")
		}
		return t
	}
	// A sketch's bytes do not say how its strings were hashed, so a spec may declare it.
	if a.ingesting && utf8 {
		t.Expr = t.Expr.Hashing(column.HashTyped)
	} else if a.ingesting && encoding.IsSet() {
		t.Expr = t.Expr.Hashing(column.HashTypedUTF16)
	}
	return a.merging(t, source, "use HLLSketchBuild")
}

func hllFormat(v *jsondoc.Value) string { return v.Choice("HLL_4", "HLL_6", "HLL_8") }

func (a aggregation) tuple() Term {
	source, values, width := a.spec.Get("fieldName"), a.spec.Get("metricColumns"), a.spec.Get("numberOfValues")
	t := a.sketch(tupleFamily, source).sized(a.spec.Get("nominalEntries"))
	if values.IsSet() {
		a.scope.scalar(source)
		for _, name := range AtLeast(1, values) {
			t.Expr.Args = append(t.Expr.Args, a.scope.scalar(name).Expr)
		}
		t.Type.Sketch.Width = len(values.Items())
		checkWidth(width, t)
		return t
	}
	if checkWidth(width, t); t.Type.Sketch.Width == 0 {
		t.Type.Sketch.Width = int(width.IntOr(1))
		t.Expr = t.Expr.With("width", t.Type.Sketch.Width)
	}
	return a.merging(t, source, `name the values to sum in "metricColumns"`)
}

// checkWidth compares numberOfValues with a tuple sketch's, where both are known.
func checkWidth(v *jsondoc.Value, t Term) {
	if width := t.Type.Sketch.Width; v.IsSet() && v.IntIn(1, math.MaxInt8) != width && width != 0 {
		v.Failf("is %d, but the sketches have %d for each key", v.Int(), width)
	}
}

func (a aggregation) quantiles() Term {
	a.spec.Accept("maxStreamLength", "fieldName")
	merges := a.typeName() == "quantilesDoublesSketchMerge"
	source := a.spec.Get("fieldName")
	if merges {
		source = a.spec.Get("name")
	}
	t := a.sketch(quantilesFamily, source).sized(a.spec.Get("k"))
	if t.Finish.Whole = true; merges {
		return a.merging(t, source, "use quantilesDoublesSketch")
	}
	return t
}

func (a aggregation) hyperUnique() Term {
	t := a.sketch(hyperUniqueFamily, a.spec.Get("fieldName"))
	t.Finish.Whole = a.spec.Get("round").BoolOr(false)
	return a.loading(t, a.spec.Get("isInputHyperUnique").BoolOr(false))
}

// cardinality hashes a field in its stored type, whatever outputType its dimension spec has.
func (a aggregation) cardinality() Term {
	e := query.Cardinality().Where(a.filter)
	for _, spec := range AtLeast(1, either(a.spec, "fields", "fieldNames")) {
		t, _, _ := a.scope.readDimension(spec)
		if t.Type.Kind == column.Time {
			t = t.Value()
		}
		e.Args = append(e.Args, t.Expr)
	}
	if a.spec.Get("byRow").BoolOr(false) {
		e = e.With("by_row", true)
	}
	t := sketchOf(e, hyperUniqueFamily)
	t.Finish = &Finish{Whole: a.spec.Get("round").BoolOr(false)}
	return t
}

// unite is the union at the size that the JSON names. Without one it trims no more than Druid's
// default would, and no more than the largest of the sketches.
func unite(sketches []Term, size *jsondoc.Value, family string) Term {
	largest := largestSize(sketches, family)
	t := sketchOf(query.Call("union", exprsOf(sketches)...), family)
	t.Type.Sketch.Size = cmp.Or(sizeOf(size, family), largest)
	if size.IsSet() || largest == sizeRules[family].usual {
		t.Expr = query.Call("union_sized", append([]query.Expr{query.Lit(t.Type.Sketch.Size)}, t.Expr.Args...)...)
	}
	return t
}

func largestSize(sketches []Term, family string) int {
	largest := sizeRules[family].usual
	for _, t := range sketches {
		largest = max(largest, t.Type.Sketch.Size)
	}
	return largest
}
