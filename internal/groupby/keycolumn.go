package groupby

import (
	"encoding/binary"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/intern"
)

// listFlag marks the id of a list of two or more values. A shorter list is its value, or null.
const listFlag = 1 << 31

// keyColumn numbers the distinct values of one key.
type keyColumn struct {
	values *intern.Values
	// lists holds each list as the bytes of its values' ids.
	lists *intern.Values
}

// addLists returns an id for each row of v, given the ids of its values.
func (c *keyColumn) addLists(v *column.Vector, valueIDs []uint32) ([]uint32, error) {
	spelt := new(column.Buffer).Make(column.Type{Kind: column.String}, v.Len)
	ids := make([]uint32, v.Len)
	var bytes []byte
	for row := range ids {
		from, to := v.Span(row)
		bytes = bytes[:0]
		if to-from == 1 {
			ids[row] = valueIDs[from]
		} else if to-from > 1 {
			ids[row] = intern.Missing
			for _, id := range valueIDs[from:to] {
				bytes = binary.LittleEndian.AppendUint32(bytes, id)
			}
		}
		spelt.Codes[row] = spelt.Dict.AppendBytes(bytes)
	}
	if err := c.lists.Add(ids, spelt); err != nil {
		return nil, err
	}
	for row := range ids {
		if from, to := v.Span(row); to-from > 1 {
			ids[row] |= listFlag
		}
	}
	return ids, nil
}

func (c *keyColumn) vector(ids []uint32) *column.Vector {
	if c.lists.Len() == 1 {
		return c.values.Vector(ids)
	}
	spelt := c.lists.Vector(nil).Dict
	valueIDs, offsets := make([]uint32, 0, len(ids)), make([]uint32, 1, len(ids)+1)
	for _, id := range ids {
		if id&listFlag != 0 {
			for list := spelt.At(int(id &^ listFlag)); list != ""; list = list[4:] {
				valueIDs = append(valueIDs, binary.LittleEndian.Uint32([]byte(list[:4])))
			}
		} else if id != intern.NullID {
			valueIDs = append(valueIDs, id)
		}
		offsets = append(offsets, uint32(len(valueIDs)))
	}
	v := c.values.Vector(valueIDs)
	v.Len, v.Offsets = len(ids), offsets
	return v
}

// index numbers values and lists together, densely.
func (c *keyColumn) index(id uint32) uint32 {
	if id&listFlag != 0 {
		return uint32(c.values.Len()-1) + id&^listFlag
	}
	return id
}

// ranks returns the place in sorted order of each index.
func (c *keyColumn) ranks() []uint32 {
	sorted := c.values.Sorted
	if c.lists.Len() > 1 {
		sorted = c.sortedWithLists
	}
	order := sorted()
	ranks := make([]uint32, len(order))
	for rank, index := range order {
		ranks[index] = uint32(rank)
	}
	return ranks
}

func (c *keyColumn) sortedWithLists() []uint32 {
	ids := column.Sequence(nil, c.values.Len())
	for list := 1; list < c.lists.Len(); list++ {
		ids = append(ids, listFlag|uint32(list))
	}
	all := c.vector(ids)
	order := column.Sequence(nil, len(ids))
	slices.SortFunc(order, func(a, b uint32) int { return column.Compare(all, int(a), all, int(b)) })
	return order
}
