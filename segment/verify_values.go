package segment

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
)

// checkValues compares each block's values and nulls with what the block table says of them.
func (c *Column) checkValues() error {
	cursor := c.NewCursor()
	for from := 0; from < c.values; from += codec.BlockValues {
		at := column.Selection{From: from, To: min(from+codec.BlockValues, c.values)}
		bounds, err := c.valueBounds(at.From, at.To)
		if err != nil {
			return err
		}
		cursor.vector = column.Vector{Type: c.typ, Len: at.Len()}
		if err := cursor.readValues(at); err != nil {
			return err
		}
		for i := range at.Len() {
			if !within(&cursor.vector, i, bounds) {
				return c.damage(valueRoles, "value %d is not what its block's bounds allow", from+i)
			}
		}
	}
	return nil
}

func within(v *column.Vector, i int, bounds Bounds) bool {
	var value int64
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return bounds.Nulls
	case kind == column.String:
		value = int64(v.Codes[i])
	case kind.Real():
		value = column.OrderBits(v.Doubles[i])
	default:
		value = v.Longs[i]
	}
	return bounds.Min <= value && value <= bounds.Max
}

// checkRowFacts reads every row, and makes sure that the offsets cover all the values and that the
// footer is right about nulls.
func (c *Column) checkRowFacts() error {
	nulls, values := false, 0
	err := c.eachBatch(func(_ int, v *column.Vector) error {
		if nulls = nulls || hasNulls(v); c.typ.Kind == column.Sketch {
			values += int(v.Entries.Ends[v.Len-1] - v.Entries.Starts[0])
		} else {
			values += v.Values()
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case values != c.values:
		return c.damage([]role{roleOffsets}, "the rows hold %d of the %d values", values, c.values)
	case nulls != c.hasNulls:
		return c.misdescribed("it is wrong about whether there are nulls")
	}
	return nil
}

func (c *Column) checkDictionary() error {
	d, err := c.dictionary.Dictionary()
	if err != nil {
		return err
	}
	if c.hasNulls && d.At(0) != "" {
		return c.damage(dictionaryRoles, "the place of null holds text")
	}
	for code := c.firstValue() + 1; code < d.Len(); code++ {
		if d.At(code-1) >= d.At(code) {
			return c.damage(dictionaryRoles, "value %d is not above the one before", code)
		}
	}
	return nil
}

// checkCodes makes sure that every code is used, and that its bitmap holds the rows that use it.
func (c *Column) checkCodes() error {
	all, err := c.NewCursor().Read(column.Selection{To: c.segment.Rows()})
	if err != nil {
		return err
	}
	used := make([]bool, c.distinct)
	for _, code := range all.Codes {
		used[code] = true
	}
	if code := slices.Index(used[c.firstValue():], false); code >= 0 {
		return c.damage(dictionaryRoles, "no row holds value %d", c.firstValue()+code)
	}
	if c.index == nil || c.distinct == 0 {
		return nil
	}
	return c.index.Verify(index.Invert(all.Codes, all.Offsets, c.distinct))
}
