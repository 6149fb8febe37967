package intern

import "github.com/ogham/ogham/column"

// Memo remembers the id of each code of a stable dictionary, so that a value is hashed once a segment.
type Memo struct {
	dict  *column.Dictionary
	known []uint32
}

// Recall returns an id for each of v's values, in dst's memory: Missing unless it is remembered.
// It reports whether none is Missing.
func (m *Memo) Recall(dst []uint32, v *column.Vector) ([]uint32, bool) {
	ids := column.Resize(dst, v.Values())
	if v.Dict == nil || !v.Dict.Stable {
		m.dict = nil
		Forget(ids)
		return ids, len(ids) == 0
	}
	if v.Dict != m.dict || len(m.known) != v.Dict.Len() {
		m.dict, m.known = v.Dict, column.Resize(m.known, v.Dict.Len())
		Forget(m.known)
	}
	all := true
	for i := range ids {
		ids[i] = m.known[v.Codes[i]]
		if v.Nulls != nil && v.Nulls[i] {
			ids[i] = NullID
		}
		all = all && ids[i] != Missing
	}
	return ids, all
}

// Learn remembers the ids of the vector last given to Recall.
func (m *Memo) Learn(ids []uint32, v *column.Vector) {
	if m.dict == nil {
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
