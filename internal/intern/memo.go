package intern

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
)

// Memo remembers the id of each code of a stable dictionary, so that a value is hashed once a segment.
type Memo struct {
	dict *column.Dictionary
	// seen counts the values that came with dict. known stays empty until they are enough to pay for filling it.
	seen  int
	known []uint32
}

// codesPerValue is about how many codes can be marked Missing in the time that one value is looked up.
const codesPerValue = 16

// Recall returns an id for each of v's values, in dst's memory: Missing unless it is remembered.
// It reports whether none is Missing.
func (m *Memo) Recall(dst []uint32, v *column.Vector) ([]uint32, bool) {
	ids := column.Resize(dst, v.Values())
	if v.Dict != m.dict {
		m.dict, m.seen, m.known = v.Dict, 0, m.known[:0]
	}
	if m.seen += len(ids); v.Dict == nil || !v.Dict.Stable || m.seen < v.Dict.Len()/codesPerValue {
		m.known = m.known[:0]
		Forget(ids)
		return ids, len(ids) == 0
	}
	had := len(m.known)
	m.known = slices.Grow(m.known, v.Dict.Len()-had)[:v.Dict.Len()]
	Forget(m.known[had:])
	if v.Nulls == nil {
		// Only Missing has the top bit set.
		return ids, kernel.Gather(ids, m.known, v.Codes[:len(ids)])>>31 == 0
	}
	all := true
	for i := range ids {
		if ids[i] = m.known[v.Codes[i]]; v.Nulls[i] {
			ids[i] = NullID
		}
		all = all && ids[i] != Missing
	}
	return ids, all
}

// Learn remembers the ids of the vector last given to Recall.
func (m *Memo) Learn(ids []uint32, v *column.Vector) {
	if len(m.known) == 0 {
		return
	}
	for i, id := range ids {
		if id != NullID {
			m.known[v.Codes[i]] = id
		}
	}
}

// Forget sets every id to Missing.
func Forget(ids []uint32) {
	for i := range ids {
		ids[i] = Missing
	}
}
