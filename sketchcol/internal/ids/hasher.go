package ids

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/twmb/murmur3"
)

// Hasher hashes vectors of ids into a family's entries, for one goroutine.
type Hasher[T uint32 | uint64] struct {
	rule  Rule
	entry func(h1, h2 uint64) T
	out   Hashed[T]
	bytes []byte

	// known remembers the entry for each code of dict, once it is needed. Zero means not yet.
	dict  *column.Dictionary
	known []T
}

// Hashed holds the entries of some rows: row i has Entries[Offsets[i]:Offsets[i+1]].
type Hashed[T any] struct {
	Entries []T
	Offsets []uint32
	// Lists says that a row may have several entries. They are in the order of its values, repeats and all.
	Lists bool
	// Spellings is how whole numbers were written, in these rows and in all hashed before them.
	// It stays zero under text hashing, where the spelling does not matter.
	Spellings column.Spellings
}

// NewHasher returns a hasher whose entry for an id is entry of the two words of its MurmurHash3.
// An id whose entry is zero is skipped.
func NewHasher[T uint32 | uint64](rule Rule, entry func(h1, h2 uint64) T) *Hasher[T] {
	return &Hasher[T]{rule: rule, entry: entry}
}

// Hash returns the entries of v's rows. They are the caller's to reorder, until the next call.
func (h *Hasher[T]) Hash(v *column.Vector) (*Hashed[T], error) {
	if v.Type.Kind == column.Sketch {
		return nil, fmt.Errorf("a %s is not an id", v.Type)
	}
	out := &h.out
	out.Entries, out.Offsets, out.Lists = out.Entries[:0], column.Resize(out.Offsets, v.Len+1), v.Offsets != nil
	out.Offsets[0] = 0
	if v.Dict != nil && v.Dict.Stable {
		if v.Dict != h.dict {
			h.dict, h.known = v.Dict, h.known[:0]
		}
		h.known = append(h.known, make([]T, v.Dict.Len()-len(h.known))...)
	}
	if v.Type.Kind == column.String && v.Dict != h.dict && v.Offsets == nil && v.Nulls == nil {
		// This is how files give ids, and it spares each of them four tests and a call.
		for row, code := range v.Codes[:v.Len] {
			h.add(h.hashString(v.Dict.At(int(code))))
			out.Offsets[row+1] = uint32(len(out.Entries))
		}
		return out, nil
	}
	for row := range v.Len {
		for i, end := v.Span(row); i < end; i++ {
			if v.IsNull(i) {
				continue
			}
			if err := h.addValue(v, i); err != nil {
				return nil, &column.RowError{Row: row, Err: err}
			}
		}
		out.Offsets[row+1] = uint32(len(out.Entries))
	}
	return out, nil
}

func (h *Hasher[T]) addValue(v *column.Vector, i int) error {
	switch inList := v.Offsets != nil; v.Type.Kind {
	case column.String:
		if v.Dict != h.dict {
			h.add(h.hashString(v.Text(i)))
			break
		}
		code := v.Codes[i]
		if h.known[code] == 0 {
			h.known[code] = h.hashString(v.Text(i))
		}
		h.add(h.known[code])
	case column.Bool:
		return h.addAny(v.Longs[i] != 0, inList)
	case column.Long, column.Time:
		h.addLong(v.Longs[i], inList)
	case column.Float:
		h.addReal(v.Doubles[i], 32, inList)
	case column.Double:
		h.addReal(v.Doubles[i], 64, inList)
	case column.Mixed:
		return h.addAny(v.Any[i], inList)
	}
	return nil
}

func (h *Hasher[T]) addAny(value any, inList bool) error {
	switch id := value.(type) {
	case nil:
	case string:
		h.add(h.hashString(id))
	case bool:
		h.add(h.hashString(string(column.AppendText(nil, id))))
	case int64:
		h.addLong(id, inList)
	case time.Time:
		h.addLong(id.UnixMilli(), inList)
	case float32:
		h.addReal(float64(id), 32, inList)
	case float64:
		h.addReal(id, 64, inList)
	case []any:
		h.out.Lists = true
		for _, item := range id {
			if err := h.addAny(item, true); err != nil {
				return err
			}
		}
	default:
		return errors.New("bytes are not an id: pass a string or a number")
	}
	return nil
}

func (h *Hasher[T]) add(entry T) {
	if entry != 0 {
		h.out.Entries = append(h.out.Entries, entry)
	}
}

func (h *Hasher[T]) hashString(id string) T {
	if id == "" && !h.rule.KeepEmpty {
		return 0
	}
	if isWholeNumber(id) {
		h.spelt(column.SpeltText)
	}
	if h.rule.Hashing != column.HashTypedUTF16 {
		return h.entry(murmur3.SeedStringSum128(h.rule.Seed, h.rule.Seed, id))
	}
	return h.hashBytes(h.rule.AppendString(h.bytes[:0], id))
}

// numberRule is the rule for a number. Druid hashes the items of a list as text.
func (h *Hasher[T]) numberRule(inList bool) Rule {
	rule := h.rule
	rule.NumbersAsText = rule.NumbersAsText || inList
	return rule
}

func (h *Hasher[T]) addLong(id int64, inList bool) {
	rule := h.numberRule(inList)
	if rule.NumbersAsText {
		h.spelt(column.SpeltText)
	} else {
		h.spelt(column.SpeltInteger)
	}
	h.add(h.hashBytes(rule.AppendLong(h.bytes[:0], id)))
}

func (h *Hasher[T]) addReal(id float64, bits int, inList bool) {
	if id == math.Trunc(id) && !math.IsInf(id, 0) {
		h.spelt(column.SpeltFloat)
	}
	h.add(h.hashBytes(h.numberRule(inList).AppendReal(h.bytes[:0], id, bits)))
}

func (h *Hasher[T]) hashBytes(id []byte) T {
	h.bytes = id
	return h.entry(murmur3.SeedSum128(h.rule.Seed, h.rule.Seed, id))
}

func (h *Hasher[T]) spelt(spelling column.Spellings) {
	if h.rule.Hashing != column.HashText {
		h.out.Spellings |= spelling
	}
}
