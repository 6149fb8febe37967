package expr

import (
	"errors"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var listFunctions = definitions{
	"list_length":   ofLists(1, func(c *call) *function.Bound { return c.bind(column.Long, applyListLength, asIs) }),
	"list_item":     ofLists(2, bindListItem),
	"list_contains": ofLists(2, bindListContains),
	"list_join":     ofLists(2, bindListJoin),
	"list_distinct": ofLists(1, func(c *call) *function.Bound { return c.bind(column.String, applyListDistinct, column.String) }),
	"split":         ofLists(2, func(c *call) *function.Bound { return c.bind(column.String, applySplit, column.String, column.String) }),
}

func ofLists(arguments int, bind func(c *call) *function.Bound) function.Definition {
	return define(arguments, arguments, func(c *call) *function.Bound {
		bound := bind(c)
		bound.Lists = true
		return bound
	})
}

// listAt returns the positions of a row's values, of which a lone null has none.
func listAt(v *column.Vector, row int) (from, to int) {
	if from, to = v.Span(row); to-from == 1 && v.IsNull(from) {
		return from, from
	}
	return from, to
}

// listAndValue returns a row's list in the first input, and the position of its one value in the
// second. If either is null, the error is errNull.
func listAndValue(in vectors, row int) (from, to, at int, err error) {
	from, to = listAt(in[0], row)
	at, end := listAt(in[1], row)
	switch {
	case from == to || at == end:
		return 0, 0, 0, errNull
	case end-at > 1:
		return 0, 0, 0, errList
	}
	return from, to, at, nil
}

func applyListLength(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := out.Make(column.Type{Kind: column.Long}, n)
	for row := range v.Longs {
		from, to := listAt(in[0], row)
		if v.Longs[row] = int64(to - from); from == to {
			out.Nulls()[row] = true
		}
	}
	return v, nil
}

func bindListItem(c *call) *function.Bound {
	return c.bind(c.kind(0), func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		flat := in[0].Flat()
		if flat.Len == 0 {
			return out.AllNull(flat.Type, n), nil
		}
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		s.picks = column.Resize(s.picks, n)
		for row := range n {
			at, err := itemAt(in, row)
			if s.picks[row] = uint32(at); errors.Is(err, errList) {
				return nil, &column.RowError{Row: row, Err: err}
			}
		}
		return eachRow(out, out.Gather(&flat, s.picks), func(row int) error {
			_, err := itemAt(in, row)
			return err
		})
	}, asIs, column.Long)
}

func itemAt(in vectors, row int) (int, error) {
	from, to, at, err := listAndValue(in, row)
	if err != nil {
		return 0, err
	}
	if i := in[1].Longs[at]; i >= 1 && i <= int64(to-from) {
		return from + int(i) - 1, nil
	}
	return 0, errNull
}

func bindListContains(c *call) *function.Bound {
	read := c.operands()
	return c.bind(column.Bool, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := out.Make(column.Type{Kind: column.Bool}, n)
		return eachRow(out, v, func(row int) error {
			from, to, at, err := listAndValue(in, row)
			found := false
			for i := from; i < to && !found; i++ {
				found, _ = equalCells(read(in[0], i, in[1], at))
			}
			v.Longs[row] = bit(found)
			return err
		})
	}, asIs, asIs)
}

func bindListJoin(c *call) *function.Bound {
	return c.bind(column.String, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		return buildText(out, out.Make(column.Type{Kind: column.String}, n), func(dst []byte, row int) ([]byte, error) {
			from, to, at, err := listAndValue(in, row)
			for i, separator := from, ""; i < to; i++ {
				if in[0].IsNull(i) {
					continue
				}
				dst, separator = in[0].AppendText(append(dst, separator...), i), in[1].Text(at)
				if len(dst) > maxText && to-from > 1 {
					return nil, errTextTooLong
				}
			}
			return dst, err
		})
	}, asIs, column.String)
}

func applyListDistinct(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	if in[0].Offsets == nil {
		return in[0], nil
	}
	flat := in[0].Flat()
	compare := func(a, b uint32) int { return column.Compare(&flat, int(a), &flat, int(b)) }
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.picks = column.Sequence(s.picks, flat.Len)
	ends, kept := make([]uint32, n), 0
	for row := range n {
		from, to := in[0].Span(row)
		values := s.picks[from:to]
		slices.SortFunc(values, compare)
		kept += copy(s.picks[kept:], slices.CompactFunc(values, func(a, b uint32) bool { return compare(a, b) == 0 }))
		ends[row] = uint32(kept)
	}
	v := out.Gather(&flat, s.picks[:kept])
	copy(out.Offsets(n)[1:], ends)
	return v, nil
}

func applySplit(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	const bytesPerPart = 8 // its code and its end
	values, size := 0, 0
	for row := range n {
		before := values
		err := eachPart(in, row, func(part string) { values, size = values+1, size+len(part)+bytesPerPart })
		if values = max(values, before+1); size > maxBatchText {
			err = errTooMuchText
		}
		if err != nil {
			return nil, &column.RowError{Row: row, Err: err}
		}
	}
	v := out.Make(column.Type{Kind: column.String}, values)
	offsets, at := out.Offsets(n), uint32(0)
	add := func(part string) { v.Codes[at], at = v.Dict.Append(part), at+1 }
	for row := range n {
		if _ = eachPart(in, row, add); at == offsets[row] { // the count above found any error
			out.Nulls()[at] = true
			add("")
		}
		offsets[row+1] = at
	}
	return v, nil
}

// eachPart visits the parts of each of a row's values.
func eachPart(in vectors, row int, visit func(part string)) error {
	from, to, at, err := listAndValue(in, row)
	if errors.Is(err, errList) {
		return err
	}
	for i := from; i < to; i++ {
		if in[0].IsNull(i) {
			continue
		}
		for part := range strings.SplitSeq(in[0].Text(i), in[1].Text(at)) {
			visit(part)
		}
	}
	return nil
}
