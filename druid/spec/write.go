package spec

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

type object map[string]any

// with adds a property if there is cause to.
func (o object) with(cause bool, name string, value any) object {
	if cause {
		o[name] = value
	}
	return o
}

// Write returns a spec that Parse turns back into the plan, with these files as its input. It uses
// Druid's own properties wherever they can say the same. A spec cannot say to replace stored rows,
// to allow repeats, or to commit checkpoints.
func Write(plan ingest.Plan, files []string) ([]byte, error) {
	schema, err := writeDataSchema(plan)
	if err != nil {
		return nil, err
	}
	io := object{"inputFormat": writeFormat(plan.Format)}.
		with(len(files) > 0, "inputSource", object{"type": "local", "files": files}).
		with(plan.Tx.Mode == ogham.Append, "appendToExisting", true)
	tuning := object{}.
		with(plan.MaxBadRows > 0, "maxParseExceptions", min(plan.MaxBadRows, math.MaxInt32-1)).
		with(plan.Tx.MaxSegmentRows > 0, "maxRowsPerSegment", plan.Tx.MaxSegmentRows)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object{"dataSchema": schema, "ioConfig": io}.with(len(tuning) > 0, "tuningConfig", tuning)); err != nil {
		return nil, err
	}
	_, err = Parse(text.Bytes())
	return text.Bytes(), err
}

func writeDataSchema(plan ingest.Plan) (object, error) {
	s := plan.Schema
	partition, err := s.Partitions()
	var intervals []string
	for _, interval := range plan.Tx.Intervals {
		intervals = append(intervals, calendar.FormatISO(interval.Start, nil)+"/"+calendar.FormatISO(interval.End, nil))
	}
	times := object{"column": plan.Time.Field}.with(plan.Time.Format != "", "format", plan.Time.Format).
		with(plan.Time.Zone != "", "timeZone", plan.Time.Zone).with(plan.Time.Default != nil, "missingValue", plan.Time.Default)
	metrics, transforms := []object{}, []object{}
	for _, metric := range s.Metrics {
		metrics = append(metrics, writeMetric(metric).with(true, "name", metric.Name()))
	}
	for _, derived := range s.Derived {
		transforms = append(transforms, writeOwn(derived).with(true, "name", derived.Name()))
	}
	transforming := object{}.with(len(transforms) > 0, "transforms", transforms).with(!s.Filter.IsZero(), "filter", writeOwn(s.Filter))
	if s.Hashing == column.HashUnknown {
		s.Hashing = column.HashText
	}
	return object{
		"dataSource": plan.Table, "timestampSpec": times, "dimensionsSpec": writeDimensions(plan), "metricsSpec": metrics,
		"granularitySpec": object{"segmentGranularity": writeGranularity(partition), "queryGranularity": writeGranularity(s.Rollup), "rollup": !s.KeepRows}.
			with(intervals != nil, "intervals", intervals).with(intervals != nil, "widenIntervals", false),
	}.with(len(transforming) > 0, "transformSpec", transforming).with(s.Hashing != column.HashTyped, "hashing", s.Hashing).
		with(len(plan.Types) > 0, "fieldTypes", plan.Types).with(plan.Decimal != "", "decimalMark", plan.Decimal), err
}

func writeOwn(e query.Expr) object { return object{"type": ownType, "expression": e.String()} }

func writeGranularity(g query.Granularity) any {
	if name, named := lower.GranularityName(g); named {
		return name
	}
	return object{"type": "period", "period": g.Period}.with(g.Zone != "", "timeZone", g.Zone).with(g.HasOrigin, "origin", calendar.FormatISO(g.Origin, nil))
}

func writeDimensions(plan ingest.Plan) object {
	s, dimensions := plan.Schema, []any{}
	for _, d := range s.Dimensions {
		if d.Kind == column.String {
			dimensions = append(dimensions, d.Name)
		} else {
			dimensions = append(dimensions, object{"type": d.Kind, "name": d.Name})
		}
	}
	// An empty list would ask for discovery.
	if s.Leading > 0 || len(dimensions) == 0 {
		dimensions = slices.Insert(dimensions, s.Leading, any(object{"type": "long", "name": column.TimeName}))
	}
	return object{"dimensions": dimensions}.with(s.Leading > 0, "forceSegmentSortByTime", false).
		with(plan.Discover, "includeAllDimensions", true).with(plan.Discover && plan.DiscoverKinds, "useSchemaDiscovery", true).
		with(len(plan.Exclude) > 0, "dimensionExclusions", plan.Exclude)
}

// plainSketches has Druid's name for each sketch over one field, and for its size.
var plainSketches = map[string][2]string{
	"theta": {"thetaSketch", "size"}, "hll": {"HLLSketchBuild", "lgK"}, "quantiles": {"quantilesDoublesSketch", "k"}, "hyperunique": {"hyperUnique"},
}

func writeMetric(metric query.Expr) object {
	if metric.String() == query.Count().String() {
		return object{"type": "count"}
	}
	if len(metric.Args) != 1 || metric.Filter != nil {
		return writeOwn(metric)
	}
	field, bare := metric.Args[0].Column()
	kind, size := metric.Options["type"], metric.Options["size"]
	suffix, sketch := map[string]string{"sum": "Sum", "min": "Min", "max": "Max"}[metric.Op], plainSketches[metric.Op]
	switch {
	case !bare || field == column.TimeName:
	case suffix != "" && (kind == "long" || kind == "float" || kind == "double"):
		return object{"type": kind.(string) + suffix, "fieldName": field}
	case sketch[0] != "" && (len(metric.Options) == 0 || len(metric.Options) == 1 && size != nil):
		return object{"type": sketch[0], "fieldName": field}.with(size != nil, sketch[1], size)
	}
	return writeOwn(metric)
}

func writeFormat(f input.Format) object {
	var fields []object
	for _, name := range slices.Sorted(maps.Keys(f.Paths)) {
		fields = append(fields, writePath(f.Paths[name]).with(true, "name", name))
	}
	format := object{}
	for name, kind := range formatKinds {
		format.with(kind == f.Kind, "type", name)
	}
	if f.Kind < input.JSON {
		format.with(f.Delimiter != "", "delimiter", f.Delimiter).with(f.ListDelimiter != "", "listDelimiter", f.ListDelimiter).
			with(f.Columns != nil, "columns", f.Columns).with(f.SkipLines > 0, "skipHeaderRows", f.SkipLines)
	}
	return format.with(fields != nil && f.Kind != input.CSV && f.Kind != input.TSV, "flattenSpec", object{"fields": fields}).
		with(len(f.Renames) > 0, "renames", f.Renames).with(len(f.Nulls) > 0, "nulls", f.Nulls)
}

func writePath(path input.Path) object {
	var keys []string
	text := "$"
	for _, step := range path {
		if step.IsIndex {
			text += "[" + strconv.Itoa(step.Index) + "]"
		} else {
			keys, text = append(keys, step.Key), text+"['"+step.Key+"']"
		}
	}
	if len(keys) == len(path) {
		return object{"type": "tree", "nodes": keys}
	}
	return object{"type": "path", "expr": text}
}
