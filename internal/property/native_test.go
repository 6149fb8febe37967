package property

import (
	"fmt"
	"strings"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

type object = map[string]any

var druidTypes = map[string]string{
	"kind": "STRING", "tags": "STRING", "plan": "STRING", "closing": "STRING", "x": "DOUBLE", "prices": "DOUBLE", "most": "DOUBLE",
	"n": "LONG", "events": "LONG", "amounts": "LONG", "least": "LONG", "opening": "LONG",
}

// groupBy is a question being spelt as one of Druid's native queries.
type groupBy struct {
	virtualColumns, dimensions, aggregations, postAggregations []any
	// unspellable says that the question has an exact distinct count, or the greatest of some strings.
	unspellable bool
}

func (q question) native() (spec object, ok bool) {
	var g groupBy
	built := q.query()
	for i, output := range built.Outputs {
		if i < len(q.keys) {
			g.dimension(output)
		} else {
			post := g.post(output)
			post["name"], g.postAggregations = output.Alias, append(g.postAggregations, post)
		}
	}
	intervals := []string{"1970/2100"}
	for i, interval := range q.intervals {
		intervals = append(intervals[:i], interval.String())
	}
	limit := object{"type": "default", "limit": q.limit, "offset": q.offset}
	if q.orderBy >= 0 {
		limit["columns"] = []any{object{"dimension": outputName(q.orderBy), "direction": map[bool]string{false: "ascending", true: "descending"}[q.descending]}}
	}
	spec = object{"queryType": "groupBy", "dataSource": table, "granularity": "all", "intervals": intervals, "limitSpec": limit}
	if !built.Filter.IsZero() {
		spec["filter"] = nativeFilter(built.Filter)
	}
	if q.atLeast > 0 {
		spec["having"] = object{"type": "greaterThan", "aggregation": g.aggregate(query.Sum("events")), "value": q.atLeast - 1}
	}
	spec["virtualColumns"], spec["dimensions"], spec["aggregations"], spec["postAggregations"] = g.virtualColumns, g.dimensions, g.aggregations, g.postAggregations
	return spec, !g.unspellable
}

func (g *groupBy) dimension(key query.Expr) {
	name, _ := key.Column()
	spec := object{"type": "default", "dimension": name, "outputName": key.Alias, "outputType": druidTypes[name]}
	switch key.Op {
	case "upper":
		spec = object{"type": "extraction", "dimension": key.Args[0].Value, "outputName": key.Alias, "extractionFn": object{"type": "upper"}}
	case "time_floor":
		bucket, origin := key.Args[1].Value.(query.Granularity), "null"
		if bucket.HasOrigin {
			origin = fmt.Sprint(bucket.Origin)
		}
		spec["dimension"], spec["outputType"] = "v"+key.Alias, "LONG"
		g.virtualColumns = append(g.virtualColumns, object{
			"type": "expression", "name": spec["dimension"], "expression": fmt.Sprintf("timestamp_floor(__time, '%s', %s, '%s')", bucket.Period, origin, bucket.Zone),
		})
	}
	g.dimensions = append(g.dimensions, spec)
}

func (g *groupBy) post(e query.Expr) object {
	switch e.Op {
	case "coalesce":
		return object{"type": "expression", "expression": fmt.Sprintf("nvl(%s, %s)", g.aggregate(e.Args[0]), e.Args[1])}
	case "div":
		return object{"type": "expression", "expression": fmt.Sprintf("%s / %s", g.aggregate(e.Args[0]), e.Args[1])}
	case "tuple_sums":
		return object{"type": "arrayOfDoublesSketchToMetricsSumEstimate", "field": g.post(e.Args[0])}
	case "intersect", "difference":
		return object{"type": "thetaSketchSetOp", "func": map[string]string{"intersect": "INTERSECT", "difference": "NOT"}[e.Op], "fields": []any{g.post(e.Args[0]), g.post(e.Args[1])}}
	case "estimate":
		if sketch := e.Args[0]; sketch.Op == "hll" || sketch.Op == "quantiles" {
			return object{"type": "finalizingFieldAccess", "fieldName": g.aggregate(sketch)}
		}
		return object{"type": "thetaSketchEstimate", "field": g.post(e.Args[0])}
	}
	return object{"type": "fieldAccess", "fieldName": g.aggregate(e)}
}

var sketchAggregators = map[string]string{"theta": "thetaSketch", "hll": "HLLSketchMerge", "tuple": "arrayOfDoublesSketch", "quantiles": "quantilesDoublesSketch"}

// aggregate adds an aggregator, and returns its name.
func (g *groupBy) aggregate(e query.Expr) string {
	name, source := fmt.Sprint("a", len(g.aggregations)), e.Columns()[0]
	spec := object{"name": name, "type": sketchAggregators[e.Op], "fieldName": source}
	if spec["type"] == "" {
		spec["type"] = strings.ToLower(druidTypes[source]) + strings.ToUpper(e.Op[:1]) + e.Op[1:]
	}
	if size, ok := e.Options["size"]; ok {
		spec["size"] = size
	}
	if arg := e.Args[0]; arg.Op == "mul" {
		spec["fieldName"], spec["expression"] = nil, fmt.Sprintf("%s * %s", source, arg.Args[1])
	}
	g.unspellable = g.unspellable || e.Op == "count_distinct" || spec["type"] == "stringMax"
	if e.Filter != nil {
		spec = object{"type": "filtered", "filter": nativeFilter(*e.Filter), "aggregator": spec}
	}
	g.aggregations = append(g.aggregations, spec)
	return name
}

func nativeFilter(e query.Expr) object {
	name := e.Columns()[0]
	typed := func(filter object) object {
		filter["column"], filter["matchValueType"] = name, druidTypes[name]
		return filter
	}
	switch first, last := e.Args[0], e.Args[len(e.Args)-1]; {
	case e.Op == "and" || e.Op == "or":
		var fields []any
		for _, arg := range e.Args {
			fields = append(fields, nativeFilter(arg))
		}
		return object{"type": e.Op, "fields": fields}
	case e.Op == "not":
		return object{"type": "not", "field": nativeFilter(first)}
	case first.Op == "upper":
		return object{"type": "selector", "dimension": name, "value": last.Value, "extractionFn": object{"type": "upper"}}
	case first.Op == "add":
		return object{"type": "expression", "expression": fmt.Sprintf("%s + %s > %s", name, first.Args[1], last)}
	case name == "__time":
		span := calendar.FormatISO(e.Args[1].Value.(int64), nil) + "/" + calendar.FormatISO(e.Args[2].Value.(int64), nil)
		return object{"type": "interval", "dimension": name, "intervals": []string{span}}
	case e.Op == "range":
		return typed(object{"type": "range", "lower": e.Args[1].Value, "upper": e.Args[2].Value, "lowerOpen": e.Args[3].Value, "upperOpen": last.Value})
	case e.Op == "le":
		return typed(object{"type": "range", "lower": first.Value})
	default:
		return map[string]object{
			"eq":       typed(object{"type": "equals", "matchValue": last.Value}),
			"in":       typed(object{"type": "inType", "values": last.Value}),
			"lt":       typed(object{"type": "range", "upper": last.Value, "upperOpen": true}),
			"like":     {"type": "like", "dimension": name, "pattern": last.Value},
			"regex":    {"type": "regex", "dimension": name, "pattern": last.Value},
			"contains": {"type": "search", "dimension": name, "query": object{"type": "contains", "value": last.Value, "caseSensitive": true}},
			"is_null":  {"type": "null", "column": name},
		}[e.Op]
	}
}
