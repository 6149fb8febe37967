package quantiles

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
)

// Family describes quantiles sketches to the catalog.
var Family = &family.Family{
	Name:        Name,
	Aggregators: map[string]aggregate.Definition{Name: defineAggregator},
	Functions: map[string]function.Definition{
		"quantile":       defineQuantile,
		"quantile_list":  defineQuantileList,
		"rank":           defineRank,
		"cdf":            overSplits(Sketch.appendCDF),
		"histogram":      overSplits(Sketch.appendHistogram),
		"histogram_even": defineEvenHistogram,
	},
	Methods: map[string]function.Definition{
		"estimate":    defineEstimate,
		"union":       defineUnion,
		"union_sized": defineSizedUnion,
	},
	Value:  value,
	Decode: decodeRow,
	Check:  checkColumn,
}

func value(v *column.Vector, row int) (family.Sketch, error) {
	if err := checkType(v.Type); err != nil {
		return nil, err
	}
	entries, err := readRow(nil, v, row)
	if err != nil {
		return nil, err
	}
	s, err := viewRow(v.Type.Sketch.Size, entries)
	if err == nil {
		err = s.checkItems()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func decodeRow(data []byte) (*column.Vector, error) {
	s, err := Decode(data)
	if err != nil {
		return nil, err
	}
	var rows rowBuilder
	rows.reset()
	rows.appendSketch(s)
	rows.endRow()
	return rows.vector(columnType(s.k))
}
