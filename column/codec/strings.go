package codec

import (
	"encoding/binary"
	"sort"
	"sync/atomic"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// Strings is a view of a dictionary.
type Strings interface {
	// Dictionary returns all the values, as a Stable dictionary. It returns the same one for as long
	// as any caller keeps it.
	Dictionary() (*column.Dictionary, error)
	// Search returns the first position from the given one whose value is not below target, and
	// whether it is target. The values from there on must ascend, and any before must be empty.
	Search(from int, target string) (position int, found bool, err error)
}

// AppendPlainStrings appends a dictionary that is read in place: where each value ends, as a u32,
// and then the values end to end.
func AppendPlainStrings(dst []byte, d *column.Dictionary) []byte {
	var end uint32
	for i := range d.Len() {
		end += uint32(len(d.At(i)))
		dst = binary.LittleEndian.AppendUint32(dst, end)
	}
	for i := range d.Len() {
		dst = append(dst, d.At(i)...)
	}
	return dst
}

type plainStrings struct {
	section *Section
	n       int
	checked atomic.Pointer[column.Dictionary]
}

// ViewPlainStrings returns a view of n values that AppendPlainStrings wrote.
func ViewPlainStrings(s *Section, n int) (Strings, error) {
	return &plainStrings{section: s, n: n}, s.Holds(n, 4)
}

func (v *plainStrings) Dictionary() (*column.Dictionary, error) {
	if d := v.checked.Load(); d != nil {
		return d, nil
	}
	data, err := v.section.Read(0, int64(v.section.Len()))
	if err != nil {
		return nil, err
	}
	ends, text := Cast[uint32](data[:4*v.n]), data[4*v.n:]
	if i := kernel.Descent(ends); i >= 0 {
		return nil, v.section.Damage(4*i, "value %d ends before it starts", i)
	}
	if last := v.n - 1; last >= 0 && int64(ends[last]) > int64(len(text)) {
		return nil, v.section.Damage(4*last, "the values end at byte %d of %d", ends[last], len(text))
	}
	d := column.ViewDictionary(text, ends)
	d.Stable = true
	v.checked.CompareAndSwap(nil, d)
	return v.checked.Load(), nil
}

func (v *plainStrings) Search(from int, target string) (int, bool, error) {
	d, err := v.Dictionary()
	if err != nil {
		return 0, false, err
	}
	position, found := searchDictionary(d, from, target)
	return position, found, nil
}

func searchDictionary(d *column.Dictionary, from int, target string) (position int, found bool) {
	position = from + sort.Search(d.Len()-from, func(i int) bool { return d.At(from+i) >= target })
	return position, position < d.Len() && d.At(position) == target
}
