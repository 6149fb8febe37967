package segment

import (
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/index"
)

// longestPlainDictionary is the size up to which compressing saves too little to be worth decoding.
const longestPlainDictionary = 64 << 10

func (w *writer) writeStrings(v *column.Vector, indexed bool) error {
	dictionary, codes, err := recode(v, w.column.hasNulls)
	if err != nil {
		return err
	}
	writeInts(w, roleCodes, codes, nil)
	if dictionary.Bytes() <= longestPlainDictionary {
		w.writeSection(roleDictionary, dictionary.Len(), codec.AppendPlainStrings(w.scratch[:0], dictionary))
	} else {
		w.writeSection(roleCompressedDictionary, dictionary.Len(), codec.AppendCompressedStrings(w.scratch[:0], dictionary))
	}
	if !indexed {
		return nil
	}
	offsets := v.Offsets
	if offsets != nil {
		offsets = offsets[:v.Len+1]
	}
	bitmaps, starts, err := index.Invert(codes, offsets, dictionary.Len()).Append(w.scratch[:0])
	if err != nil {
		return err
	}
	w.writeSection(roleBitmaps, dictionary.Len(), bitmaps)
	writeInts(w, roleBitmapOffsets, starts, nil)
	return nil
}

// recode returns the distinct strings that v uses, sorted and after a place for null if it needs
// one, and v's values as positions among them.
func recode(v *column.Vector, withNull bool) (*column.Dictionary, []uint32, error) {
	from, to := v.Dict, new(column.Dictionary)
	if from == nil {
		from = new(column.Dictionary)
	}
	if withNull {
		to.Append("")
	}
	old, nulls := v.Codes[:v.Values()], nullsOf(v)
	renumbered := make([]uint32, from.Len())
	for i, code := range old {
		if int64(code) >= int64(len(renumbered)) {
			return nil, nil, errInconsistent
		}
		if nulls == nil || !nulls[i] {
			renumbered[code] = 1
		}
	}
	for i, used := range sortUsed(from, renumbered) {
		if value := from.At(int(used)); i == 0 || value != to.At(to.Len()-1) {
			to.Append(value)
		}
		renumbered[used] = uint32(to.Len() - 1)
	}
	codes := make([]uint32, len(old))
	for i, code := range old {
		if nulls == nil || !nulls[i] {
			codes[i] = renumbered[code]
		}
	}
	return to, codes, nil
}

// sortUsed returns the codes whose marks are not zero, in order of their values.
func sortUsed(d *column.Dictionary, marks []uint32) []uint32 {
	used := make([]uint32, 0, len(marks))
	for code, mark := range marks {
		if mark != 0 {
			used = append(used, uint32(code))
		}
	}
	d.Sort(used)
	return used
}
