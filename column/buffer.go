package column

// Buffer is reusable memory for one vector. Each method that returns a vector ends the life of the
// one before. The zero value is ready.
type Buffer struct {
	vector       Vector
	longs        []int64
	doubles      []float64
	codes        []uint32
	nulls        []bool
	offsets      []uint32
	starts, ends []uint32
	positions    []uint32
	gates        []byte
	stamps       []int64
	any          []any
	dict         Dictionary
}

// Resize returns s with length n and unspecified content, in s's memory when that is enough.
// The result is never nil.
func Resize[T any](s []T, n int) []T {
	if s == nil || n > cap(s) {
		return make([]T, n, max(n, 2*cap(s)))
	}
	return s[:n]
}

// Sequence returns 0, 1, ... n-1, in dst's memory when that is enough.
func Sequence(dst []uint32, n int) []uint32 {
	dst = Resize(dst, n)
	for i := range dst {
		dst[i] = uint32(i)
	}
	return dst
}

// Make returns a vector of n values for the caller to fill, with no nulls. A String vector comes
// with an empty dictionary, and a Sketch vector with Starts and Ends.
func (b *Buffer) Make(t Type, n int) *Vector {
	v := &b.vector
	*v = Vector{Type: t, Len: n}
	switch {
	case t.Kind.Integral():
		b.longs = Resize(b.longs, n)
		v.Longs = b.longs
	case t.Kind.Real():
		b.doubles = Resize(b.doubles, n)
		v.Doubles = b.doubles
	case t.Kind == String:
		b.codes = Resize(b.codes, n)
		b.dict.Reset()
		v.Codes, v.Dict = b.codes, &b.dict
	case t.Kind == Sketch:
		b.starts, b.ends = Resize(b.starts, n), Resize(b.ends, n)
		v.Entries.Starts, v.Entries.Ends = b.starts, b.ends
	case t.Kind == Mixed:
		b.any = Resize(b.any, n)
		v.Any = b.any
	}
	if t.Stamped {
		b.stamps = Resize(b.stamps, n)
		v.Stamps = b.stamps
	}
	return v
}

// Nulls returns the Nulls of the vector that Make returned, giving it some, all false, if it had none.
func (b *Buffer) Nulls() []bool {
	if b.vector.Nulls == nil {
		b.nulls = Resize(b.nulls, b.vector.Values())
		clear(b.nulls)
		b.vector.Nulls = b.nulls
	}
	return b.vector.Nulls
}

// Offsets makes the values of the vector that Make returned into lists in this many rows, and
// returns their offsets for the caller to fill. The first is 0, and the last the number of values.
func (b *Buffer) Offsets(rows int) []uint32 {
	b.offsets = Resize(b.offsets, rows+1)
	b.offsets[0], b.offsets[rows] = 0, uint32(b.vector.Len)
	b.vector.Len, b.vector.Offsets = rows, b.offsets
	return b.offsets
}

// AllNull returns n nulls of a type: for a sketch, n empty sketches.
func (b *Buffer) AllNull(t Type, n int) *Vector {
	v := b.Make(t, n)
	clear(v.Longs)
	clear(v.Doubles)
	clear(v.Any)
	for i := range v.Stamps {
		v.Stamps[i] = NoStamp
	}
	switch t.Kind {
	case Null, Mixed:
		return v
	case Sketch:
		clear(v.Entries.Starts)
		clear(v.Entries.Ends)
		v.Entries.Adjacent, v.Entries.Reals = true, RealSlice(nil)
		return v
	case String:
		clear(v.Codes)
		v.Dict.Append("")
	}
	nulls := b.Nulls()
	for i := range nulls {
		nulls[i] = true
	}
	return v
}

// Gather returns the given rows of src, in that order. The result shares src's dictionary and
// sketch entries. src must not be b's own vector.
func (b *Buffer) Gather(src *Vector, rows []uint32) *Vector {
	if src.Offsets == nil {
		return b.gatherValues(src, rows)
	}
	b.offsets, b.positions = append(b.offsets[:0], 0), b.positions[:0]
	for _, row := range rows {
		for i := src.Offsets[row]; i < src.Offsets[row+1]; i++ {
			b.positions = append(b.positions, i)
		}
		b.offsets = append(b.offsets, uint32(len(b.positions)))
	}
	v := b.gatherValues(src, b.positions)
	v.Len, v.Offsets = len(rows), b.offsets
	return v
}

func (b *Buffer) gatherValues(src *Vector, at []uint32) *Vector {
	v := b.Make(src.Type, len(at))
	switch kind := src.Type.Kind; {
	case kind.Integral():
		pick(v.Longs, src.Longs, at)
	case kind.Real():
		pick(v.Doubles, src.Doubles, at)
	case kind == String:
		pick(v.Codes, src.Codes, at)
		v.Dict = src.Dict
	case kind == Mixed:
		pick(v.Any, src.Any, at)
	case kind == Sketch:
		from, to := &src.Entries, &v.Entries
		pick(to.Starts, from.Starts, at)
		pick(to.Ends, from.Ends, at)
		to.Hashes, to.Ranked, to.Coupons, to.Reals = from.Hashes, from.Ranked, from.Coupons, from.Reals
		if from.Gates != nil {
			b.gates = pick(b.gates, from.Gates, at)
			to.Gates = b.gates
		}
	}
	if src.Nulls != nil {
		b.nulls = pick(b.nulls, src.Nulls, at)
		v.Nulls = b.nulls
	}
	if src.Type.Stamped {
		pick(v.Stamps, src.Stamps, at)
	}
	return v
}

func pick[T any](dst, src []T, at []uint32) []T {
	dst = Resize(dst, len(at))
	for i, position := range at {
		dst[i] = src[position]
	}
	return dst
}
