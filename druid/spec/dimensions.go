package spec

import (
	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/input"
)

var dimensionKinds = map[string]column.Kind{
	"string": column.String, "long": column.Long, "float": column.Float, "double": column.Double,
	"bool": column.Bool, "time": column.Time, // Druid has neither
}

func (d dataSchema) readDimensions(v *jsondoc.Value) {
	refuse(v.Get("spatialDimensions"), unsupported)
	timeFirst := v.Get("forceSegmentSortByTime").BoolOr(true)
	items := limited(v.Get("dimensions"))
	if !timeFirst {
		d.Schema.Leading = len(items) // unless the list gives the time a place
	}
	for i, item := range items {
		switch dimension := readDimension(item); {
		case dimension.Name != column.TimeName:
			d.claim(dimension.Name, item)
			d.Schema.Dimensions = append(d.Schema.Dimensions, dimension)
		case timeFirst && i > 0:
			item.Failf(`the time can follow other dimensions only with "forceSegmentSortByTime": false`)
		default:
			d.Schema.Leading = len(d.Schema.Dimensions)
		}
	}
	// The fields of CSV and TSV are all text, so discovering their types finds nothing more.
	typed := v.Get("useSchemaDiscovery")
	if typed.BoolOr(false) && d.Format.Kind != input.CSV && d.Format.Kind != input.TSV {
		typed.Failf(`is not supported: list the numeric dimensions, and "includeAllDimensions" makes strings of the rest`)
	}
	d.Discover = v.Get("includeAllDimensions").BoolOr(false) || typed.BoolOr(false) || len(items) == 0
	d.Exclude = v.Get("dimensionExclusions").Texts()
}

func readDimension(v *jsondoc.Value) ogham.Dimension {
	dimension, name := ogham.Dimension{Kind: column.String}, v
	if v.Kind() == jsondoc.Object {
		name = v.Get("name")
		v.Accept("createBitmapIndex")
		if kind := v.Get("type"); kind.IsSet() {
			dimension.Kind, _ = lower.Pick(kind, "dimension type", dimensionKinds, "json", "auto", "spatial")
		}
		if lists := v.Get("multiValueHandling"); lists.ChoiceOr("SORTED_ARRAY", "SORTED_SET", "ARRAY") != "SORTED_ARRAY" && dimension.Kind == column.String {
			lists.Failf("is supported only as SORTED_ARRAY")
		}
	}
	if dimension.Name = name.Text(); dimension.Name == "" {
		name.Failf("must not be empty")
	}
	return dimension
}
