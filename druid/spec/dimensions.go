package spec

import (
	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/query"
)

var dimensionKinds = map[string]column.Kind{
	"string": column.String, "long": column.Long, "float": column.Float, "double": column.Double,
	"bool": column.Bool, "time": column.Time, // Druid has neither
}

// readDimensions returns the scope that metrics read, given that of the transformed rows.
func (d dataSchema) readDimensions(v *jsondoc.Value, scope lower.Scope) lower.Scope {
	refuse(v.Get("spatialDimensions"), unsupported)
	timeFirst := v.Get("forceSegmentSortByTime").BoolOr(true)
	items := limited(v.Get("dimensions"))
	if !timeFirst {
		d.Schema.Leading = len(items) // unless the list gives the time a place
	}
	asRead := map[string]lower.Term{}
	for i, item := range items {
		switch dimension, isSet := readDimension(item); {
		case dimension.Name != column.TimeName:
			d.claim(dimension.Name, item)
			d.Schema.Dimensions = append(d.Schema.Dimensions, dimension)
			if isSet {
				asRead[dimension.Name] = d.dropRepeats(dimension.Name, scope)
			}
		case timeFirst && i > 0:
			item.Failf(`the time can follow other dimensions only with "forceSegmentSortByTime": false`)
		default:
			d.Schema.Leading = len(d.Schema.Dimensions)
		}
	}
	d.DiscoverKinds = v.Get("useSchemaDiscovery").BoolOr(false)
	d.Discover = v.Get("includeAllDimensions").BoolOr(false) || d.DiscoverKinds || len(items) == 0
	d.Exclude = v.Get("dimensionExclusions").Texts()
	return func(name string) lower.Term {
		if term, hidden := asRead[name]; hidden {
			return term
		}
		return scope(name)
	}
}

// dropRepeats makes a set of a dimension's list. It returns the list as it was, which Druid's metrics read.
func (d dataSchema) dropRepeats(name string, scope lower.Scope) lower.Term {
	whole := query.Col(name).As(name + " (as read)")
	d.Schema.Derived = append(d.Schema.Derived, whole, query.Call("list_distinct", query.Col(name)).As(name))
	return lower.Term{Expr: query.Col(whole.Name()), Type: scope(name).Type}
}

func readDimension(v *jsondoc.Value) (dimension ogham.Dimension, isSet bool) {
	dimension, name := ogham.Dimension{Kind: column.String}, v
	if v.Kind() == jsondoc.Object {
		name = v.Get("name")
		v.Accept("createBitmapIndex")
		if kind := v.Get("type"); kind.IsSet() {
			dimension.Kind, _ = lower.Pick(kind, "dimension type", dimensionKinds, "json", "auto", "spatial")
		}
		lists := v.Get("multiValueHandling")
		handling := lists.ChoiceOr("SORTED_ARRAY", "SORTED_SET", "ARRAY")
		if isSet = handling == "SORTED_SET" && dimension.Kind == column.String; handling == "ARRAY" && dimension.Kind == column.String {
			lists.Failf("lists are stored sorted: choose SORTED_ARRAY or SORTED_SET")
		}
	}
	if dimension.Name = name.Text(); dimension.Name == "" {
		name.Failf("must not be empty")
	}
	return dimension, isSet
}
