package expr

import (
	"slices"

	"github.com/ogham/ogham/column"
)

// assemble copies each row, list and all, from the input that picks names. bases is scratch, an item an input.
func assemble(out *column.Buffer, kind column.Kind, in vectors, picks, bases []uint32) (*column.Vector, error) {
	a := assembly{out: out, in: in, bases: bases}
	if slices.ContainsFunc(in, func(v *column.Vector) bool { return v.Offsets != nil }) {
		return a.copyLists(kind, picks)
	}
	a.start(kind, len(picks))
	for row, pick := range picks {
		if !a.copyValue(row, pick, row) {
			return nil, &column.RowError{Row: row, Err: errTooMuchText}
		}
	}
	return a.result, nil
}

type assembly struct {
	out    *column.Buffer
	result *column.Vector
	in     vectors
	bases  []uint32
}

func (a *assembly) start(kind column.Kind, values int) {
	if a.result = a.out.Make(column.Type{Kind: kind}, values); kind == column.String {
		clear(a.result.Codes)
		copySmallDictionaries(a.result.Dict, a.in, a.bases, values)
	}
}

func (a *assembly) copyLists(kind column.Kind, picks []uint32) (*column.Vector, error) {
	// An empty list becomes one null.
	span := func(row int) (input uint32, from, to int) {
		if picks[row] != noInput {
			if from, to = a.in[picks[row]].Span(row); from < to {
				return picks[row], from, to
			}
		}
		return noInput, 0, 1
	}
	values := 0
	for row := range picks {
		_, from, to := span(row)
		values += to - from
	}
	a.start(kind, values)
	offsets, at := a.out.Offsets(len(picks)), 0
	for row := range picks {
		for input, i, to := span(row); i < to; i, at = i+1, at+1 {
			if !a.copyValue(at, input, i) {
				return nil, &column.RowError{Row: row, Err: errTooMuchText}
			}
		}
		offsets[row+1] = uint32(at)
	}
	return a.result, nil
}

// copyValue copies value i of an input, and reports whether there was room.
func (a *assembly) copyValue(at int, input uint32, i int) bool {
	v := a.result
	if input == noInput || a.in[input].IsNull(i) {
		setNull(a.out, v, at)
		return true
	}
	switch src, kind := a.in[input], v.Type.Kind; {
	case kind.Integral():
		v.Longs[at] = src.Longs[i]
	case kind.Real():
		v.Doubles[at] = src.Doubles[i]
	case kind == column.Mixed:
		v.Any[at] = src.Any[i]
	case a.bases[input] != noInput:
		v.Codes[at] = a.bases[input] + src.Codes[i]
	case v.Dict.Bytes()+len(src.Text(i)) > maxBatchText:
		return false
	default:
		v.Codes[at] = v.Dict.Append(src.Text(i))
	}
	return true
}

// copySmallDictionaries copies those that are cheaper whole than row by row, such as a constant's,
// and sets bases to where each starts, or noInput. Code 0 is for nulls.
func copySmallDictionaries(dst *column.Dictionary, in vectors, bases []uint32, values int) {
	dst.Append("")
	for i, input := range in {
		bases[i] = noInput
		if dict := input.Dict; dict != nil && dict.Len() <= values/len(in) && dst.Bytes()+dict.Bytes() <= maxText {
			bases[i] = uint32(dst.Len())
			for code := range dict.Len() {
				dst.Append(dict.At(code))
			}
		}
	}
}
