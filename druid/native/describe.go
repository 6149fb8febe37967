package native

import (
	"slices"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// writeAggregators writes, for each metric of the segments, the aggregator that merges it.
func writeAggregators(out *output, table *ogham.TableInfo, segments []ogham.SegmentInfo) {
	out.raw("{")
	written := 0
	for _, field := range table.Columns {
		at := slices.IndexFunc(table.Schema.Metrics, func(metric query.Expr) bool { return metric.Name() == field.Name })
		if at >= 0 && anyHas(segments, field.Name) {
			writeAggregator(out.comma(written), field, table.Schema.Metrics[at])
			written++
		}
	}
	out.raw("}")
}

var plainAggregatorNames = map[string]string{"count": "Sum", "sum": "Sum", "min": "Min", "max": "Max", "first": "First", "last": "Last"}

func writeAggregator(out *output, field column.Field, metric query.Expr) {
	sketch, names := field.Type.Sketch, lower.SketchNames[field.Type.Sketch.Family]
	if field.Type.Kind != column.Sketch {
		names.Aggregator = strings.ToLower(lower.TypeName(field.Type)) + plainAggregatorNames[metric.Op]
	}
	out.text(field.Name).raw(`:{"type":`).text(names.Aggregator).raw(`,"name":`).text(field.Name).raw(`,"fieldName":`).text(field.Name)
	if metric.Options["exact"] == true {
		out.raw(`,"exact":true`)
	} else if names.Size != "" {
		out.raw(",").text(names.Size).raw(":").long(int64(sketch.Size))
	}
	switch sketch.Family {
	case "tuple":
		out.raw(`,"numberOfValues":`).long(int64(sketch.Width))
	case "hll":
		if out.raw(`,"tgtHllType":`).text(sketch.Format); sketch.Hashing == column.HashTyped || sketch.Hashing == column.HashText {
			out.raw(`,"stringEncoding":"utf8"`)
		}
	}
	out.raw("}")
}

func writeGranularity(out *output, g query.Granularity) {
	switch name, ok := lower.GranularityName(g); {
	case name == "none" || name == "all":
		out.raw(`{"type":`).text(name).raw("}")
	case ok:
		out.text(strings.ToUpper(name))
	default:
		out.raw(`{"type":"period","period":`).text(g.Period)
		out.optional("timeZone", g.Zone != "", func() { out.text(g.Zone) })
		out.optional("origin", g.HasOrigin, func() { out.text(calendar.FormatISO(g.Origin, nil)) })
		out.raw("}")
	}
}
