package main

import (
	"encoding/json"
	"maps"
	"slices"
)

type object = map[string]any

func mustJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

type table struct {
	name       string
	dimensions []string
	metrics    []object
}

var (
	countsAndUniques = []object{
		{"type": "count", "name": "events"},
		{"type": "longSum", "name": "seconds", "fieldName": "seconds"},
		{"type": "thetaSketch", "name": "theta", "fieldName": "uid", "size": 16384},
		{"type": "HLLSketchBuild", "name": "hll", "fieldName": "uid", "lgK": 12},
	}
	tables = []table{
		{"fine", []string{"show", "country", "device"}, countsAndUniques},
		{"coarse", []string{"country", "device"}, countsAndUniques},
		{"others", []string{"show", "country", "device"}, []object{
			{"type": "arrayOfDoublesSketch", "name": "tuple", "fieldName": "uid", "nominalEntries": 16384, "metricColumns": []string{"seconds"}},
			{"type": "quantilesDoublesSketch", "name": "quantiles", "fieldName": "seconds", "k": 128},
			{"type": "hyperUnique", "name": "hyperunique", "fieldName": "uid"},
		}},
	}
)

// task is the ingestion spec that Ogham and Druid both take.
func (t table) task(file string) object {
	return object{"type": "index_parallel", "spec": object{
		"dataSchema": object{
			"dataSource":      t.name,
			"timestampSpec":   object{"column": "time", "format": "millis"},
			"dimensionsSpec":  object{"dimensions": t.dimensions},
			"metricsSpec":     t.metrics,
			"granularitySpec": object{"segmentGranularity": "week", "queryGranularity": "day", "rollup": true},
		},
		"ioConfig": object{
			"type":             "index_parallel",
			"inputSource":      object{"type": "local", "files": []string{file}},
			"inputFormat":      object{"type": "csv", "findColumnsFromHeader": true},
			"appendToExisting": true,
		},
	}}
}

// measure is what a question asks of each group, in every engine's language. The answer is called "value".
type measure struct {
	aggregations, postAggregations []object
	// exact is for DuckDB; raw and stored are for ClickHouse, over events and over aggregate states.
	exact, raw, stored string
	// tolerance is about four standard errors, as a fraction of the exact answer.
	tolerance float64
	// theta says that Druid and the library must give the very same number.
	theta bool
}

func thetaAs(name string) object {
	return object{"type": "thetaSketch", "name": name, "fieldName": "theta", "size": 16384}
}

func thetaOfShow(show string) object {
	return object{"type": "filtered", "filter": selector("show", show), "aggregator": thetaAs(show)}
}

func selector(dimension, value string) object {
	return object{"type": "selector", "dimension": dimension, "value": value}
}

func field(name string) object { return object{"type": "fieldAccess", "fieldName": name} }

const distinctUsers = "count(DISTINCT uid)"

var (
	theta = &measure{
		aggregations: []object{thetaAs("value")},
		exact:        distinctUsers, raw: "uniq(uid)", stored: "uniqMerge(theta)", tolerance: 0.035, theta: true,
	}
	overlap = &measure{
		aggregations: []object{thetaOfShow("s0"), thetaOfShow("s1")},
		postAggregations: []object{{"type": "thetaSketchEstimate", "name": "value", "field": object{
			"type": "thetaSketchSetOp", "name": "both", "func": "INTERSECT", "fields": []object{field("s0"), field("s1")},
		}}},
		exact:     "count(DISTINCT uid) FILTER (show = 's0') + count(DISTINCT uid) FILTER (show = 's1') - count(DISTINCT uid) FILTER (show IN ('s0', 's1'))",
		raw:       "uniqIf(uid, show = 's0') + uniqIf(uid, show = 's1') - uniqIf(uid, show IN ('s0', 's1'))",
		stored:    "uniqMergeIf(theta, show = 's0') + uniqMergeIf(theta, show = 's1') - uniqMergeIf(theta, show IN ('s0', 's1'))",
		tolerance: 0.15, theta: true,
	}
	hll = &measure{
		aggregations: []object{{"type": "HLLSketchMerge", "name": "value", "fieldName": "hll", "lgK": 12}},
		exact:        distinctUsers, raw: "uniqCombined64(12)(uid)", stored: "uniqCombined64Merge(12)(hll)", tolerance: 0.07,
	}
	tuple = &measure{
		aggregations:     []object{{"type": "arrayOfDoublesSketch", "name": "value", "fieldName": "tuple", "nominalEntries": 16384}},
		postAggregations: []object{{"type": "arrayOfDoublesSketchToMeans", "name": "means", "field": field("value")}},
		exact:            "sum(seconds) / count(DISTINCT uid), " + distinctUsers,
		raw:              "sum(seconds) / uniq(uid), uniq(uid)", stored: "sum(total) / uniqMerge(theta), uniqMerge(theta)", tolerance: 0.035,
	}
	median = &measure{
		aggregations:     []object{{"type": "quantilesDoublesSketch", "name": "sketch", "fieldName": "quantiles", "k": 128}},
		postAggregations: []object{{"type": "quantilesDoublesSketchToQuantile", "name": "value", "field": field("sketch"), "fraction": 0.5}},
		exact:            "median(seconds)", raw: "quantileTDigest(0.5)(seconds)", stored: "quantileTDigestMerge(0.5)(digest)", tolerance: 0.08,
	}
	hyperUnique = &measure{
		aggregations: []object{{"type": "hyperUnique", "name": "value", "fieldName": "hyperunique"}},
		exact:        distinctUsers, raw: hll.raw, stored: hll.stored, tolerance: 0.1,
	}
	pairs = &measure{
		aggregations: []object{{"type": "cardinality", "name": "value", "fields": []string{"show", "country"}, "byRow": true}},
		exact:        "count(DISTINCT (show, country))", raw: "uniqCombined64(12)(show, country)", stored: "uniqCombined64(12)(show, country)", tolerance: 0.1,
	}
	sum = &measure{
		aggregations: []object{{"type": "longSum", "name": "value", "fieldName": "seconds"}},
		exact:        "sum(seconds)", raw: "sum(seconds)", stored: "sum(total)",
	}
)

const byDay = "day"

type question struct {
	table, name string
	*measure
	// where is a dimension and the values that it may have, or nothing.
	where []string
	by    []string
	top   int
	// tenant, if set, is the one show that Ogham's view of the store holds.
	tenant string
}

var questions = []question{
	{table: "fine", name: "Theta, all rows", measure: theta},
	{table: "fine", name: "Theta, one country (7%)", measure: theta, where: []string{"country", "c1"}},
	{table: "fine", name: "Theta, one show (0.08%)", measure: theta, where: []string{"show", "s200"}},
	{table: "fine", name: "Theta, overlap of two shows", measure: overlap, where: []string{"show", "s0", "s1"}},
	{table: "fine", name: "Theta by day", measure: theta, by: []string{byDay}},
	{table: "fine", name: "Theta by country", measure: theta, by: []string{"country"}},
	{table: "fine", name: "Theta, top 10 shows", measure: theta, by: []string{"show"}, top: 10},
	{table: "fine", name: "Theta, top 10 of 50,000 pairs", measure: theta, by: []string{"show", "country"}, top: 10},
	{table: "fine", name: "HLL, all rows", measure: hll},
	{table: "fine", name: "HLL by day", measure: hll, by: []string{byDay}},
	{table: "fine", name: "HLL, top 10 shows", measure: hll, by: []string{"show"}, top: 10},
	{table: "coarse", name: "Theta, all rows", measure: theta},
	{table: "coarse", name: "Theta by country", measure: theta, by: []string{"country"}},
	{table: "coarse", name: "HLL by day", measure: hll, by: []string{byDay}},
	{table: "others", name: "tuple by device", measure: tuple, by: []string{"device"}},
	{table: "others", name: "quantiles by country", measure: median, by: []string{"country"}},
	{table: "others", name: "hyperUnique by day", measure: hyperUnique, by: []string{byDay}},
	{table: "fine", name: "cardinality of pairs", measure: pairs},
	{table: "fine", name: "sum, top 10 shows", measure: sum, by: []string{"show"}, top: 10},
}

func (q question) String() string { return q.table + ": " + q.name }

// native returns the question in each of Druid's query types that can ask it.
func (q question) native() [][]byte {
	common := object{"dataSource": q.table, "intervals": []string{"2026/2027"}, "granularity": "all", "aggregations": q.aggregations}
	if q.postAggregations != nil {
		common["postAggregations"] = q.postAggregations
	}
	if q.where != nil {
		common["filter"] = object{"type": "in", "dimension": q.where[0], "values": q.where[1:]}
	}
	with := func(more object) []byte {
		maps.Insert(more, maps.All(common))
		return mustJSON(more)
	}
	if slices.Contains(q.by, byDay) {
		common["granularity"] = byDay
	}
	if len(q.by) == 0 || q.by[0] == byDay {
		return [][]byte{with(object{"queryType": "timeseries"})}
	}
	groupBy, threshold := object{"queryType": "groupBy", "dimensions": q.by}, 1000
	if q.top > 0 {
		order := object{"dimension": "value", "direction": "descending", "dimensionOrder": "numeric"}
		groupBy["limitSpec"], threshold = object{"type": "default", "limit": q.top, "columns": []object{order}}, q.top
	}
	forms := [][]byte{with(groupBy)}
	if len(q.by) == 1 {
		forms = append(forms, with(object{"queryType": "topN", "dimension": q.by[0], "metric": "value", "threshold": threshold}))
	}
	return forms
}
