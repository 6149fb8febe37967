package parquet

import "github.com/ogham/ogham/column"

// shape is what a batch's levels say: which slots are null, and which slots each row's list has.
type shape struct {
	nulls []bool
	// at has the position of each slot's value among those that are not null, and 0 for a null.
	at      []uint32
	starts  []uint32
	present uint32

	buffer column.Buffer
	vector column.Vector
}

func (s *shape) reset() { s.nulls, s.at, s.starts, s.present = s.nulls[:0], s.at[:0], s.starts[:0], 0 }

// add returns the number of values that the levels call for.
func (s *shape) add(c *Column, repeats, defined []uint32) (int, error) {
	before := s.present
	for i, level := range defined {
		if c.ListAt > 0 && repeats[i] == 0 {
			s.starts = append(s.starts, uint32(len(s.at)))
		}
		switch {
		case level > c.present || c.ListAt > 0 && len(s.starts) == 0:
			return 0, damaged("the column's levels do not fit its schema")
		case level == c.present:
			s.nulls, s.at = append(s.nulls, false), append(s.at, s.present)
			s.present++
		case level >= c.listed:
			s.nulls, s.at = append(s.nulls, true), append(s.at, 0)
		}
	}
	return int(s.present - before), nil
}

// spread puts the values that are not null in their places.
func (s *shape) spread(dense *column.Vector, w Wanted) *column.Vector {
	rows, offsets := len(s.at), []uint32(nil)
	if w.ListAt > 0 {
		rows, s.starts = len(s.starts), append(s.starts, uint32(len(s.at)))
		if offsets = s.starts; w.Item >= 0 {
			s.keepItem(rows, uint32(w.Item))
			offsets = nil
		}
	}
	switch {
	case s.present == 0:
		return s.buffer.AllNull(dense.Type, rows)
	case int(s.present) == len(s.at) && w.Item < 0:
		s.vector = *dense
	default:
		s.vector = *s.buffer.Gather(dense, s.at)
		s.vector.Nulls = s.nulls
	}
	s.vector.Len, s.vector.Offsets = rows, offsets
	return &s.vector
}

// keepItem leaves one slot for each row.
func (s *shape) keepItem(rows int, item uint32) {
	nulls, at := make([]bool, rows), make([]uint32, rows)
	for row := range rows {
		if nulls[row] = item >= s.starts[row+1]-s.starts[row]; !nulls[row] {
			nulls[row], at[row] = s.nulls[s.starts[row]+item], s.at[s.starts[row]+item]
		}
	}
	s.nulls, s.at = nulls, at
}
