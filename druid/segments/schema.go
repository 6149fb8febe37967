package segments

import (
	"slices"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
)

// Schema returns the schema that Import gives the columns that can be read.
func (s *Segment) Schema() ogham.Schema {
	schema, _ := s.schema(slices.DeleteFunc(slices.Clone(s.Columns), func(c Column) bool { return c.Unsupported != "" }))
	return schema
}

// schema returns the schema that stores some of the columns, the time first, as Druid did. It also
// names the metrics that have to become dimensions.
func (s *Segment) schema(columns []Column) (schema ogham.Schema, unmerged []string) {
	schema = ogham.Schema{Partition: calendar.GuessPartition(s.Interval, s.Rollup), Rollup: s.Rollup, KeepRows: !s.RolledUp, Hashing: column.HashTyped}
	for _, c := range columns[1:] {
		merges := !c.metric.IsZero()
		if merges {
			schema.Metrics = append(schema.Metrics, c.metric)
		} else {
			schema.Dimensions = append(schema.Dimensions, ogham.Dimension{Name: c.Name, Kind: c.Type.Kind})
		}
		if !merges && !c.Dimension {
			unmerged = append(unmerged, c.Name)
		}
		// Merging would drop equal values of such a metric, or unite sketches that told Druid's rows apart.
		schema.KeepRows = schema.KeepRows || merges == c.Dimension
	}
	return schema, unmerged
}
