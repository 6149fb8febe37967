package native

import (
	"context"
	"errors"
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// metadata is a segmentMetadata query.
type metadata struct {
	table     string
	intervals []query.Interval
	includes  func(name string) bool
	analyses  []string
	merge     bool
}

func (p *plan) segmentMetadata() {
	if p.readSource(p.spec.Get("dataSource")); p.query.Source != nil {
		p.spec.Get("dataSource").Failf("segmentMetadata needs a table")
	}
	p.spec.Accept("usingDefaultInterval", "lenientAggregatorMerge", "aggregatorMergeStrategy", "granularity", "descending")
	m := metadata{
		table: p.query.Table, intervals: []query.Interval{query.AllTime}, includes: readIncluder(p.spec.Get("toInclude")),
		analyses: []string{"cardinality", "interval", "minmax"}, merge: p.spec.Get("merge").BoolOr(false),
	}
	if intervals := p.spec.Get("intervals"); intervals.IsSet() {
		m.intervals = readIntervals(intervals)
	}
	if analyses := p.spec.Get("analysisTypes"); analyses.IsSet() {
		m.analyses = nil
		for _, item := range analyses.Items() {
			m.analyses = append(m.analyses, item.Choice("cardinality", "interval", "minmax", "size", "aggregators", "timestampSpec", "queryGranularity", "rollup"))
		}
	}
	p.write = m.write
}

func readIncluder(v *jsondoc.Value) func(string) bool {
	kind := v.Get("type").ChoiceOr("all", "none", "list")
	var listed []string
	if kind == "list" && v.Get("columns").Require() {
		listed = v.Get("columns").Texts()
	}
	return func(name string) bool { return kind == "all" || slices.Contains(listed, name) }
}

func (m metadata) wants(analysis string) bool { return slices.Contains(m.analyses, analysis) }

func (m metadata) write(ctx context.Context, store ogham.Querier, out *output) error {
	snapshot, err := store.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	table, err := snapshot.Inspect(ctx, m.table)
	if errors.Is(err, ogham.ErrNoTable) {
		return nil
	} else if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(table.Segments, func(s ogham.SegmentInfo) bool { return !slices.ContainsFunc(m.intervals, s.Partition.Overlaps) })
	together := 1
	if m.merge {
		together = max(1, len(chosen))
	}
	for segments := range slices.Chunk(chosen, together) {
		if err := m.writeAnalysis(ctx, snapshot, table, segments, out); err != nil {
			return err
		}
	}
	return nil
}

func (m metadata) writeAnalysis(ctx context.Context, snapshot *ogham.Snapshot, table *ogham.TableInfo, segments []ogham.SegmentInfo, out *output) error {
	fields := slices.DeleteFunc(slices.Clone(table.Columns), func(f column.Field) bool { return !m.includes(f.Name) || !anyHas(segments, f.Name) })
	facts, err := m.measure(ctx, snapshot, fields, segments)
	if err != nil {
		return err
	}
	id, rows, bytes := segments[0].ID, int64(0), int64(0)
	if len(segments) > 1 {
		id = "merged"
	}
	for _, s := range segments {
		if rows += s.Rows; m.wants("size") {
			bytes += s.Bytes
		}
	}
	out.item(`{"id":`).text(m.table + "_" + id).raw(`,"columns":{`)
	for i, field := range fields {
		writeColumn(out.comma(i), field, facts)
	}
	out.raw(`},"size":`).long(bytes).raw(`,"numRows":`).long(rows).raw(`,"timestampSpec":null`)
	first := segments[0]
	sameRollup := !slices.ContainsFunc(segments, func(s ogham.SegmentInfo) bool { return s.KeepRows != first.KeepRows })
	sameBuckets := !slices.ContainsFunc(segments, func(s ogham.SegmentInfo) bool { return s.Rollup != first.Rollup })
	out.optional("intervals", m.wants("interval"), func() { writePartitions(out, segments) })
	out.optional("aggregators", m.wants("aggregators"), func() { writeAggregators(out, table, segments) })
	out.optional("queryGranularity", m.wants("queryGranularity") && sameBuckets, func() { writeGranularity(out, first.Rollup) })
	out.optional("rollup", m.wants("rollup") && sameRollup, func() { out.boolean(!first.KeepRows) })
	return out.raw("}").flushIfFull(ctx)
}

func anyHas(segments []ogham.SegmentInfo, name string) bool {
	return name == column.TimeName || slices.ContainsFunc(segments, func(s ogham.SegmentInfo) bool { return slices.Contains(s.Columns, name) })
}

// measure asks one query for all that the manifest does not know. Each output is named by a fact and a column.
func (m metadata) measure(ctx context.Context, snapshot *ogham.Snapshot, fields []column.Field, segments []ogham.SegmentInfo) (*column.Batch, error) {
	q := query.From(m.table).Select(query.Count())
	for _, f := range fields {
		if f.Type.Kind != column.Sketch && f.Name != column.TimeName {
			q = q.Select(query.Count().Where(query.IsNull(f.Name)).As("nulls " + f.Name))
		}
		if f.Type.Kind != column.String {
			continue
		}
		q = q.Select(query.Max(query.Call("list_length", query.Col(f.Name))).As("longest " + f.Name))
		if m.wants("cardinality") {
			q = q.Select(query.CountDistinct(f.Name).As("distinct " + f.Name))
		}
		if m.wants("minmax") {
			q = q.Select(query.Min(f.Name).As("min "+f.Name), query.Max(f.Name).As("max "+f.Name))
		}
	}
	ids := map[string]bool{}
	for _, s := range segments {
		ids[s.ID] = true
	}
	partial, err := snapshot.ScanPartial(ctx, q, func(s ogham.SegmentInfo) bool { return ids[s.ID] })
	if err != nil {
		return nil, err
	}
	result, err := snapshot.Finish(ctx, q, partial)
	if err != nil {
		return nil, err
	}
	return result.Batches[0], nil
}

// writeColumn counts null as a value, and as the least one, as Druid's dictionaries do.
func writeColumn(out *output, field column.Field, facts *column.Batch) {
	fact := func(name string) *column.Vector { return facts.Column(name + " " + field.Name) }
	number := func(name string) int64 {
		if v := fact(name); v != nil && !v.IsNull(0) {
			return v.Longs[0]
		}
		return 0
	}
	out.text(field.Name).raw(`:{"typeSignature":`).text(lower.TypeSignature(field.Type)).raw(`,"type":`).text(lower.TypeName(field.Type))
	out.raw(`,"hasMultipleValues":`).boolean(number("longest") > 1).raw(`,"hasNulls":`).boolean(number("nulls") > 0).raw(`,"size":0`)
	out.optional("cardinality", fact("distinct") != nil, func() { out.long(number("distinct") + min(number("nulls"), 1)) })
	out.optional("minValue", fact("min") != nil && number("nulls") == 0, func() { out.value(fact("min"), 0) })
	out.optional("maxValue", fact("max") != nil, func() { out.value(fact("max"), 0) })
	out.raw(`,"errorMessage":null}`)
}

func writePartitions(out *output, segments []ogham.SegmentInfo) {
	var partitions []query.Interval
	for _, s := range segments {
		partitions = append(partitions, s.Partition)
	}
	out.raw("[")
	for i, interval := range query.Condense(partitions) {
		out.comma(i).text(calendar.FormatISO(interval.Start, nil) + "/" + calendar.FormatISO(interval.End, nil))
	}
	out.raw("]")
}
