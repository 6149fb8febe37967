package spec

import (
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// maxColumns limits a spec's dimensions, its metrics and its transforms, each.
const maxColumns = 4096

// dataSchema is one being lowered into a plan.
type dataSchema struct {
	*ingest.Plan
	// columns has the place of each dimension and metric, by name.
	columns map[string]*jsondoc.Value
}

func (s *Spec) readDataSchema(v *jsondoc.Value) {
	d := dataSchema{Plan: &s.Plan, columns: map[string]*jsondoc.Value{}}
	if d.Table = v.Get("dataSource").Text(); d.Table == "" {
		v.Get("dataSource").Failf("must not be empty")
	}
	refuse(v.Get("projections"), unsupported)
	rows := v
	if parser := v.Get("parser"); parser.IsSet() {
		rows = d.readParser(v, parser)
	}
	d.Schema.Hashing = readHashing(v.Get("hashing"))
	d.readFieldTypes(v)
	d.readTime(rows.Get("timestampSpec"))
	d.readGranularities(v.Get("granularitySpec"))
	if v.Err() == nil {
		_, err := d.Schema.Fields()
		v.Get("granularitySpec").Check(err)
	}
	scope := d.readDimensions(rows.Get("dimensionsSpec"), d.readTransforms(v.Get("transformSpec")))
	for _, item := range limited(v.Get("metricsSpec")) {
		metric := readMetric(scope, item)
		d.claim(metric.Name(), item)
		d.Schema.Metrics = append(d.Schema.Metrics, metric)
	}
	if v.Err() == nil {
		d.check(v)
	}
}

// readParser reads the format of a spec from before inputFormat, and returns the object that has
// its timestampSpec and dimensionsSpec.
func (d dataSchema) readParser(schema, parser *jsondoc.Value) *jsondoc.Value {
	parser.Get("type").ChoiceOr("string", "hadoopyString")
	parser.Get("encoding").ChoiceOr("UTF-8")
	for _, name := range []string{"timestampSpec", "dimensionsSpec"} {
		refuse(schema.Get(name), `belongs in parser.parseSpec when there is a "parser"`)
	}
	parseSpec := parser.Get("parseSpec")
	if parseSpec.Require() {
		d.Format = readFormat(parseSpec, parseSpec.Get("format"))
	}
	return parseSpec
}

func limited(list *jsondoc.Value) []*jsondoc.Value {
	if len(list.Items()) > maxColumns {
		list.Failf("a spec may have at most %d", maxColumns)
		return nil
	}
	return list.Items()
}

func (d dataSchema) claim(name string, at *jsondoc.Value) {
	if d.columns[name] != nil || name == column.TimeName {
		at.Failf("the name %.80q is taken by an earlier column", name)
	}
	d.columns[name] = at
}

// check has the engine plan the schema. If it refuses, each metric is tried alone, to place the fault.
func (d dataSchema) check(v *jsondoc.Value) {
	err := checkSchema(d.Schema)
	if err == nil {
		return
	}
	part := ogham.Schema{Hashing: d.Schema.Hashing, Derived: d.Schema.Derived, Filter: d.Schema.Filter}
	if !v.Get("transformSpec").Check(checkSchema(part)) {
		return
	}
	for i, metric := range d.Schema.Metrics {
		if part.Metrics = d.Schema.Metrics[i : i+1]; !d.columns[metric.Name()].Check(checkSchema(part)) {
			return
		}
	}
	v.Check(err)
}

func checkSchema(schema ogham.Schema) error {
	all := slices.Concat(schema.Metrics, schema.Derived, []query.Expr{query.And(query.Lit(true), schema.Filter)})
	if err := query.Call("schema", all...).Check(); err != nil {
		return err
	}
	_, err := schema.Fields()
	return err
}

func (d dataSchema) readTime(v *jsondoc.Value) {
	v.Require()
	format := v.Get("format")
	d.Time = ingest.Time{Field: v.Get("column").TextOr("timestamp"), Format: format.TextOr("auto")}
	if strings.EqualFold(d.Time.Format, "ruby") {
		format.Failf("the format \"ruby\" is not supported")
	}
	_, err := calendar.NewParser(d.Time.Format, nil)
	format.Check(err)
	d.Time.Zone = v.Get("timeZone").TextOr("")
	_, err = calendar.LoadZone(d.Time.Zone)
	v.Get("timeZone").Check(err)
	if missing := v.Get("missingValue"); missing.IsSet() {
		d.Time.Default = new(lower.Instant(missing))
	}
}

func (d dataSchema) readGranularities(v *jsondoc.Value) {
	if kind := v.Get("type"); kind.ChoiceOr("uniform", "arbitrary") == "arbitrary" {
		kind.Failf(`the type "arbitrary" is not supported`)
	}
	d.Schema.Partition = query.Day
	if partition := v.Get("segmentGranularity"); partition.IsSet() {
		if d.Schema.Partition = lower.Granularity(partition); d.Schema.Partition.IsZero() {
			partition.Failf(`"none" would make a segment for each millisecond: "all" makes one partition`)
		}
	}
	if rollup := v.Get("queryGranularity"); rollup.IsSet() {
		d.Schema.Rollup = lower.Granularity(rollup)
	}
	d.Schema.KeepRows = !v.Get("rollup").BoolOr(true)
	if intervals := v.Get("intervals"); intervals.IsSet() {
		d.readIntervals(intervals, v.Get("widenIntervals").BoolOr(true))
	}
}

// readIntervals widens each to whole partitions, as Druid does, unless told not to.
func (d dataSchema) readIntervals(v *jsondoc.Value, widen bool) {
	partitions, err := calendar.Compile(d.Schema.Partition)
	v.Check(err)
	for _, interval := range lower.Intervals(v) {
		if interval.IsEmpty() {
			v.Failf("an interval's end must follow its start")
		} else if !widen {
			d.Tx.Intervals = append(d.Tx.Intervals, interval)
		} else if err == nil {
			d.Tx.Intervals = append(d.Tx.Intervals, query.Interval{Start: partitions.Floor(interval.Start), End: partitions.Next(interval.End - 1)})
		}
	}
}
