package column

import "slices"

// Clone returns a copy of v that shares no memory with it.
func (v *Vector) Clone() (*Vector, error) { return Concat(v.Type, v) }

// Concat copies vectors of type t end to end. It takes only the strings and entries that rows use.
func Concat(t Type, parts ...*Vector) (*Vector, error) {
	if t.Kind == Sketch {
		return concatSketches(t, parts)
	}
	out := &Vector{Type: t}
	if slices.ContainsFunc(parts, func(v *Vector) bool { return v.Offsets != nil }) {
		out.Offsets = []uint32{0}
	}
	if slices.ContainsFunc(parts, func(v *Vector) bool { return v.Nulls != nil }) {
		out.Nulls = []bool{}
	}
	if t.Kind == String {
		out.Dict = &Dictionary{}
	}
	values := 0
	for _, v := range parts {
		n := v.Values()
		if out.Offsets != nil {
			for row := range v.Len {
				_, to := v.Span(row)
				out.Offsets = append(out.Offsets, uint32(values+to))
			}
		}
		if v.Nulls != nil {
			out.Nulls = append(out.Nulls, v.Nulls[:n]...)
		} else if out.Nulls != nil {
			out.Nulls = append(out.Nulls, make([]bool, n)...)
		}
		out.appendValues(v, n)
		out.Len += v.Len
		values += n
	}
	return out, nil
}

func (v *Vector) appendValues(src *Vector, n int) {
	switch kind := v.Type.Kind; {
	case kind.Integral():
		v.Longs = append(v.Longs, src.Longs[:n]...)
	case kind.Real():
		v.Doubles = append(v.Doubles, src.Doubles[:n]...)
	case kind == Mixed:
		v.Any = append(v.Any, src.Any[:n]...)
	case kind == String && n > 0:
		v.appendStrings(src, n)
	}
	if v.Type.Stamped {
		v.Stamps = append(v.Stamps, src.Stamps[:n]...)
	}
}

func (v *Vector) appendStrings(src *Vector, n int) {
	v.Codes = slices.Grow(v.Codes, n)
	if src.Dict.Len() > 4*n {
		for i := range n {
			v.Codes = append(v.Codes, v.Dict.Append(src.Text(i)))
		}
		return
	}
	copied := make([]uint32, src.Dict.Len()) // the new code plus one
	for i, code := range src.Codes[:n] {
		if copied[code] == 0 {
			copied[code] = v.Dict.Append(src.Text(i)) + 1
		}
		v.Codes = append(v.Codes, copied[code]-1)
	}
}

func concatSketches(t Type, parts []*Vector) (*Vector, error) {
	out := &Vector{Type: t}
	to, width := &out.Entries, t.Sketch.Width
	offsets, total := []uint32{0}, uint32(0)
	var reals RealSlice
	gated := true
	for _, v := range parts {
		from := &v.Entries
		for row := range v.Len {
			start, end := from.Starts[row], from.Ends[row]
			total += end - start
			offsets = append(offsets, total)
			if start == end {
				continue
			}
			switch t.Sketch.EntryBytes {
			case 8:
				to.Hashes = append(to.Hashes, make([]uint64, end-start)...)
				if err := from.ReadHashes(to.Hashes[total-(end-start):], int(start)); err != nil {
					return nil, err
				}
			case 4:
				to.Coupons = append(to.Coupons, from.Coupons[start:end]...)
			}
			if width > 0 {
				at := Selection{From: int(start) * width, To: int(end) * width}
				reals = append(reals, make([]float64, at.Len())...)
				if err := from.Reals.ReadReals(reals[len(reals)-at.Len():], at); err != nil {
					return nil, err
				}
			}
		}
		gated = gated && (from.Gates != nil || v.Len == 0)
		to.Gates = append(to.Gates, from.Gates...)
		out.Len += v.Len
	}
	if !gated {
		to.Gates = nil
	}
	to.Reals = reals
	to.SetOffsets(offsets)
	return out, nil
}
