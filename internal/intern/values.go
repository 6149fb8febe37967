package intern

import (
	"hash/maphash"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/memory"
)

// NullID is the id of null in every Values.
const NullID = 0

var textSeed = maphash.MakeSeed()

// Values gives an id to each distinct scalar of one kind. It copies what it keeps.
type Values struct {
	kind    column.Kind
	slots   slots
	numbers []int64 // doubles as their order bits
	texts   column.Dictionary
}

// NewValues returns a table that holds only null.
func NewValues(kind column.Kind) *Values {
	t := &Values{kind: kind}
	if kind == column.String {
		t.texts.Append("")
	} else {
		t.numbers = []int64{0}
	}
	t.slots.reserve()
	return t
}

// Len returns the number of ids, null's included.
func (t *Values) Len() int { return t.slots.used + 1 }

// Bytes returns the memory in use.
func (t *Values) Bytes() int { return 8*len(t.slots.table) + 8*cap(t.numbers) + t.texts.Bytes()*5/4 }

// Find sets the id of each value whose id is Missing, if it has one, and reports whether all then do.
// v has the table's kind, or kind Null; ids has an item for each of its values.
func (t *Values) Find(ids []uint32, v *column.Vector) bool {
	all := true
	for i, id := range ids {
		if id == Missing {
			ids[i], _, _ = t.probe(v, i)
			all = all && ids[i] != Missing
		}
	}
	return all
}

// Add is Find that gives new values the next ids.
func (t *Values) Add(ids []uint32, v *column.Vector) error {
	for i, id := range ids {
		if id != Missing {
			continue
		}
		t.slots.reserve()
		id, hash, at := t.probe(v, i)
		if id == Missing {
			id = uint32(t.Len())
			if t.kind != column.String {
				t.numbers = append(t.numbers, number(v, i))
			} else if text := v.Text(i); t.texts.Bytes()+len(text) < math.MaxInt32 {
				t.texts.Append(text)
			} else {
				return memory.ErrBudget
			}
			t.slots.put(at, hash, id)
		}
		ids[i] = id
	}
	return nil
}

func number(v *column.Vector, i int) int64 {
	if v.Type.Kind.Real() {
		return column.OrderBits(v.Doubles[i])
	}
	return v.Longs[i]
}

func (t *Values) probe(v *column.Vector, i int) (id uint32, hash uint64, at int) {
	switch {
	case v.IsNull(i):
		return NullID, 0, 0
	case t.kind == column.String:
		return t.probeText(v.Text(i))
	}
	n := number(v, i)
	hash = mix(uint64(n))
	for at = t.slots.start(hash); t.slots.table[at] != 0; at = t.slots.next(at) {
		if id, likely := candidate(t.slots.table[at], hash); likely && t.numbers[id] == n {
			return id, hash, at
		}
	}
	return Missing, hash, at
}

func (t *Values) probeText(text string) (id uint32, hash uint64, at int) {
	hash = maphash.String(textSeed, text)
	for at = t.slots.start(hash); t.slots.table[at] != 0; at = t.slots.next(at) {
		if id, likely := candidate(t.slots.table[at], hash); likely && t.texts.At(int(id)) == text {
			return id, hash, at
		}
	}
	return Missing, hash, at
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
			v.Doubles[i] = column.FromOrderBits(t.numbers[id])
		}
	default:
		v.Longs = make([]int64, len(ids))
		for i, id := range ids {
			v.Longs[i] = t.numbers[id]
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
