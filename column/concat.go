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
	values := 0
	for _, v := range parts {
		values += v.Values()
	}
	out.reserve(values)
	values = 0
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

func (v *Vector) reserve(values int) {
	switch kind := v.Type.Kind; {
	case kind.Integral():
		v.Longs = slices.Grow(v.Longs, values)
	case kind.Real():
		v.Doubles = slices.Grow(v.Doubles, values)
	case kind == String:
		v.Codes, v.Dict = slices.Grow(v.Codes, values), &Dictionary{}
	}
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
	gated := true
	for _, v := range parts {
		out.Len += v.Len
		gated = gated && (v.Entries.Gates != nil || v.Len == 0)
	}
	to, offsets, total := &out.Entries, make([]uint32, 1, out.Len+1), 0
	for _, v := range parts {
		for row, start := range v.Entries.Starts[:v.Len] {
			total += int(v.Entries.Ends[row] - start)
			offsets = append(offsets, uint32(total))
		}
		if gated {
			to.Gates = append(slices.Grow(to.Gates, out.Len-len(to.Gates)), v.Entries.Gates[:v.Len]...)
		}
	}
	to.SetOffsets(offsets)
	switch to.Reals = make(RealSlice, total*t.Sketch.Width); t.Sketch.EntryBytes {
	case 8:
		to.Hashes = make([]uint64, total)
	case 4:
		to.Coupons = make([]uint32, total)
	}
	for _, v := range parts {
		if err := to.copyRows(offsets, &v.Entries, v.Len, t.Sketch); err != nil {
			return nil, err
		}
		offsets = offsets[v.Len:]
	}
	return out, nil
}

// copyRows copies n rows to their offsets in e, together if they are adjacent.
func (e *Entries) copyRows(offsets []uint32, from *Entries, n int, t SketchType) (err error) {
	step := 1
	if from.Adjacent {
		step = n
	}
	for row := 0; row < n && err == nil; row += step {
		start, at, end := int(from.Starts[row]), int(offsets[row]), int(offsets[row+step])
		switch {
		case at == end:
			continue
		case t.EntryBytes == 8:
			err = from.ReadHashes(e.Hashes[at:end], start)
		case t.EntryBytes == 4:
			copy(e.Coupons[at:end], from.Coupons[start:start+end-at])
		}
		if t.Width > 0 && err == nil {
			err = from.Reals.ReadReals(e.Reals.(RealSlice)[at*t.Width:end*t.Width], Selection{From: start * t.Width, To: (start + end - at) * t.Width})
		}
	}
	return err
}
