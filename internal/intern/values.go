package intern

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// NullID is the id of null in every Values.
const NullID = 0

var textSeed = maphash.MakeSeed()

// Values gives an id to each distinct scalar of one kind. It copies what it keeps.
type Values struct {
	kind  column.Kind
	slots slots
	// words has a word for each id: an integer, a double's order bits, or a string's first 7 bytes
	// above its length. So a short string is found as a number is.
	words []int64
	texts column.Dictionary
}

// longText is the length in the word of every string of 8 bytes or more.
const longText = 8

// NewValues returns a table that holds only null.
func NewValues(kind column.Kind) *Values {
	t := &Values{kind: kind, words: []int64{0}}
	if kind == column.String {
		t.texts.Append("")
	}
	t.slots.reserve(1)
	return t
}

// Len returns the number of ids, null's included.
func (t *Values) Len() int { return len(t.words) }

// Bytes returns the memory in use.
func (t *Values) Bytes() int { return 8*len(t.slots.table) + 8*cap(t.words) + t.texts.Bytes()*5/4 }

// Find sets the id of each value whose id is Missing, if it has one, and reports whether all then do.
// v has the table's kind, or kind Null; ids has an item for each of its values.
func (t *Values) Find(ids []uint32, v *column.Vector) bool {
	all, _ := t.resolve(ids, v, false) // only adding can fail
	return all
}

// Add is Find that gives new values the next ids.
func (t *Values) Add(ids []uint32, v *column.Vector) error {
	_, err := t.resolve(ids, v, true)
	return err
}

func (t *Values) resolve(ids []uint32, v *column.Vector, add bool) (all bool, err error) {
	if v.Type.Kind == column.Null {
		clear(ids)
		return true, nil
	}
	var words [block]int64
	var hashes [block]uint64
	all = true
	for first := 0; first < len(ids); first += block {
		part := ids[first:min(first+block, len(ids))]
		for i := 0; v.Nulls != nil && i < len(part); i++ {
			if v.Nulls[first+i] {
				part[i] = NullID
			}
		}
		describe(words[:len(part)], hashes[:len(part)], part, v, first)
		t.slots.fetch(hashes[:len(part)])
		for i := t.findFirstTry(part, &words, &hashes, 0); i < len(part); i = t.findFirstTry(part, &words, &hashes, i+1) {
			if part[i], err = t.probe(words[i], hashes[i], v, first+i, add); err != nil {
				return false, err
			}
			all = all && part[i] != Missing
		}
	}
	return all, nil
}

// describe sets the word and the hash of the values from first on, at least of those that are Missing.
func describe(words []int64, hashes []uint64, ids []uint32, v *column.Vector, first int) {
	switch kind := v.Type.Kind; {
	case kind == column.String:
		for i, code := range v.Codes[first:][:len(words)] {
			if ids[i] != Missing {
				continue
			}
			head, length := v.Dict.Head(int(code))
			word := head&^0xff | uint64(min(length, longText))
			if words[i], hashes[i] = int64(word), mix(word); length >= longText {
				hashes[i] = maphash.String(textSeed, v.Dict.At(int(code)))
			}
		}
		return
	case kind.Real():
		for i, x := range v.Doubles[first:][:len(words)] {
			words[i] = column.OrderBits(x)
		}
	default:
		copy(words, v.Longs[first:])
	}
	for i, word := range words {
		hashes[i] = mix(uint64(word))
	}
}

// findFirstTry finds values that lie in their first slot and that their word identifies. It returns
// the first position that needs more. It calls nothing, so its state stays in registers.
func (t *Values) findFirstTry(ids []uint32, words *[block]int64, hashes *[block]uint64, i int) int {
	for texts := t.kind == column.String; i < len(ids); i++ {
		if ids[i] != Missing {
			continue
		}
		id, word := uint32(t.slots.table[t.slots.start(hashes[i%block])])-1, words[i%block]
		if id == Missing || t.words[id] != word || texts && word&longText != 0 {
			break
		}
		ids[i] = id
	}
	return i
}

func (t *Values) probe(word int64, hash uint64, v *column.Vector, i int, add bool) (uint32, error) {
	isText := t.kind == column.String
	at := t.slots.start(hash)
	for ; t.slots.table[at] != 0; at = t.slots.next(at) {
		id, likely := candidate(t.slots.table[at], hash)
		if likely && t.words[id] == word && (!isText || word&longText == 0 || t.texts.At(int(id)) == v.Text(i)) {
			return id, nil
		}
	}
	if !add {
		return Missing, nil
	}
	if isText {
		if t.texts.Bytes()+len(v.Text(i)) >= math.MaxInt32 {
			return Missing, memory.ErrBudget
		}
		t.texts.Append(v.Text(i))
	}
	id := uint32(t.Len())
	t.words = append(t.words, word)
	t.slots.put(at, hash, id)
	// A small table is kept sparse, since a value outside its first slot costs a mispredicted branch.
	t.slots.reserve(max(1, min(3*t.slots.used, 1<<12-t.slots.used)))
	return id, nil
}

// Sorted returns the ids in the order of their values, null first.
func (t *Values) Sorted() []uint32 {
	ids := column.Sequence(nil, t.Len())
	if t.kind == column.String {
		t.texts.Sort(ids[NullID+1:])
	} else {
		slices.SortFunc(ids[NullID+1:], func(a, b uint32) int { return cmp.Compare(t.words[a], t.words[b]) })
	}
	return ids
}

// Vector returns the values with these ids. A String vector keeps ids as its codes, and shares the
// table's dictionary.
func (t *Values) Vector(ids []uint32) *column.Vector {
	v := &column.Vector{Type: column.Type{Kind: t.kind}, Len: len(ids)}
	switch {
	case t.kind == column.Null:
		return v
	case t.kind == column.String:
		v.Codes, v.Dict = ids, &t.texts
	case t.kind.Real():
		v.Doubles = make([]float64, len(ids))
		for i, id := range ids {
			v.Doubles[i] = column.FromOrderBits(t.words[id])
		}
	default:
		v.Longs = make([]int64, len(ids))
		for i, id := range ids {
			v.Longs[i] = t.words[id]
		}
	}
	for i, id := range ids {
		if id == NullID {
			if v.Nulls == nil {
				v.Nulls = make([]bool, len(ids))
			}
			v.Nulls[i] = true
		}
	}
	return v
}
