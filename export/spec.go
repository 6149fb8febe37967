package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/sketchcol/theta"
)

type object = map[string]any

var inputFormats = map[Format]object{
	JSONLines: {"type": "json"},
	CSV:       {"type": "csv", "findColumnsFromHeader": true},
	Parquet:   {"type": "parquet"},
}

// writeSpec makes each metric merge its own column. It parses the result, so that a dump which
// could not come back is refused before it is made.
func (d *Dump) writeSpec() ([]byte, error) {
	_, timed := d.typeOf(column.TimeName)
	switch {
	case inputFormats[d.options.Restore] == nil:
		return nil, fmt.Errorf("nothing reads the format %q", d.options.Restore)
	case d.options.Estimates:
		return nil, errors.New("an estimate does not make a sketch")
	case !timed:
		return nil, fmt.Errorf("it lacks %s", column.TimeName)
	}
	schema := d.source.schema
	partition, err := ogham.Schema{Partition: schema.Partition, Rollup: schema.Rollup}.Partitions()
	if err != nil {
		return nil, err
	}
	dataSchema := object{
		"dataSource": d.source.Table, "timestampSpec": object{"column": column.TimeName, "format": "iso"},
		"dimensionsSpec": d.dimensionsSpec(), "metricsSpec": d.metricsSpec(),
		"granularitySpec": object{"segmentGranularity": granularity(partition), "queryGranularity": granularity(schema.Rollup), "rollup": !schema.KeepRows},
	}
	if schema.Hashing != column.HashTyped {
		dataSchema["hashing"] = schema.Hashing
	}
	if transforms := d.timeTransforms(); transforms != nil {
		dataSchema["transformSpec"] = object{"transforms": transforms}
	}
	text, err := json.MarshalIndent(object{"dataSchema": dataSchema, "ioConfig": object{"inputFormat": inputFormats[d.options.Restore]}}, "", "  ")
	if err == nil {
		_, err = spec.Parse(text)
	}
	return append(text, '\n'), err
}

// typeOf returns the type of a column, and whether the dump has it.
func (d *Dump) typeOf(name string) (column.Type, bool) {
	if at := slices.IndexFunc(d.columns, func(f column.Field) bool { return f.Name == name }); at >= 0 {
		return d.columns[at].Type, true
	}
	return column.Type{}, false
}

func granularity(g query.Granularity) any {
	switch {
	case g.IsZero():
		return "none"
	case g.Period == query.All.Period:
		return "all"
	}
	period := object{"type": "period", "period": g.Period}
	if g.Zone != "" {
		period["timeZone"] = g.Zone
	}
	if g.HasOrigin {
		period["origin"] = calendar.FormatISO(g.Origin, nil)
	}
	return period
}

func (d *Dump) dimensionsSpec() object {
	dimensions, leading := []object{}, 0
	for i, dimension := range d.source.schema.Dimensions {
		if _, dumped := d.typeOf(dimension.Name); dumped {
			if dimensions = append(dimensions, object{"type": dimension.Kind, "name": dimension.Name}); i < d.source.schema.Leading {
				leading++
			}
		}
	}
	if leading == 0 {
		return object{"dimensions": dimensions}
	}
	return object{"dimensions": slices.Insert(dimensions, leading, object{"type": "long", "name": column.TimeName}), "forceSegmentSortByTime": false}
}

// timeTransforms parses the other columns of times, which only Parquet keeps as times.
func (d *Dump) timeTransforms() (transforms []object) {
	for _, f := range d.columns {
		if f.Type.Kind == column.Time && f.Name != column.TimeName && d.options.Restore != Parquet {
			quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(f.Name)
			transforms = append(transforms, object{"type": "expression", "name": f.Name, "expression": `timestamp_parse("` + quoted + `")`})
		}
	}
	return transforms
}

func (d *Dump) metricsSpec() []object {
	metrics := []object{}
	for _, metric := range d.source.schema.Metrics {
		name := metric.Name()
		t, dumped := d.typeOf(name)
		if !dumped {
			continue
		}
		aggregator := plainAggregator(metric.Op, t.Kind)
		if t.Kind == column.Sketch {
			aggregator = sketchAggregator(t.Sketch)
		}
		if aggregator["name"], aggregator["fieldName"] = name, name; d.stamps[name] != "" {
			aggregator["timeColumn"] = d.stamps[name]
		}
		metrics = append(metrics, aggregator)
	}
	return metrics
}

var aggregatorSuffixes = map[string]string{"count": "Sum", "sum": "Sum", "min": "Min", "max": "Max", "first": "First", "last": "Last"}

func plainAggregator(op string, kind column.Kind) object {
	suffix := aggregatorSuffixes[op]
	if kind == column.Long || kind.Real() || kind == column.String && (op == "first" || op == "last") {
		return object{"type": kind.String() + suffix}
	}
	return object{"type": "long" + suffix, "valueType": kind}
}

func sketchAggregator(t column.SketchType) (aggregator object) {
	switch {
	case t.Family == "theta" && t.Size == theta.ExactSize:
		aggregator = object{"type": "thetaSketch", "isInputThetaSketch": true, "exact": true}
	case t.Family == "theta":
		aggregator = object{"type": "thetaSketch", "isInputThetaSketch": true, "size": t.Size}
	case t.Family == "tuple":
		aggregator = object{"type": "arrayOfDoublesSketch", "nominalEntries": t.Size, "numberOfValues": t.Width}
	case t.Family == "hll":
		aggregator = object{"type": "HLLSketchMerge", "lgK": t.Size, "tgtHllType": t.Format}
	case t.Family == "hyperunique":
		aggregator = object{"type": "hyperUnique", "isInputHyperUnique": true}
	case t.Family == "quantiles":
		aggregator = object{"type": "quantilesDoublesSketchMerge", "k": t.Size}
	default:
		aggregator = object{"type": t.Family}
	}
	// Portable bytes do not say how their ids were hashed, and without that they would combine with anything.
	if t.Hashing != column.HashUnknown {
		aggregator["hashing"] = t.Hashing
	}
	return aggregator
}
