package expr

import (
	"errors"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/intern"
)

const (
	// valuesPerRow is how many of a dictionary's values get a slot for each row seen. Clearing that
	// many slots costs about as much as computing one row.
	valuesPerRow = 32
	// maxMemoBytes is where a memo forgets its results and starts again.
	maxMemoBytes = 32 << 20

	unseen = math.MaxUint32
)

var errGivesLists = errors.New("a memo cannot hold lists")

// memo remembers what a node gives for the values of one stable dictionary. It computes a value when
// a row first has it, so one that no row has costs nothing and raises no error.
type memo struct {
	node    *node
	useless bool // the node gives lists

	dict *column.Dictionary
	seen int // rows read with dict

	slots    []uint32 // for each code, a row of results or unseen
	nullSlot uint32
	results  column.Vector
	texts    *intern.Values // the distinct results, when they are strings

	positions []uint32
	firsts    []uint32 // where each new value first appears
	ids       []uint32
	fresh     column.Buffer
	batch     column.Batch
	frame     frame
}

// recall computes n through its memo, if that pays.
func (f *frame) recall(n *node, s *state) (result value, done bool, err error) {
	kind := n.Type.Kind
	if f.memos == nil || n.only == nil || n.only.Type.Kind != column.String || !kind.Integral() && !kind.Real() && kind != column.String {
		return value{}, false, nil
	}
	input, err := f.eval(n.only)
	if err != nil {
		return value{}, true, err
	}
	if input.Dict == nil || !input.Dict.Stable || input.Offsets != nil && !n.perValue {
		return value{}, false, nil
	}
	m := f.memos[n]
	if m == nil {
		m = &memo{node: n}
		m.batch.Add(n.only.name, input.Vector)
		f.memos[n] = m
	}
	if !m.prepare(input.Vector) {
		return value{}, false, nil
	}
	s.inputs = append(s.inputs[:0], input)
	result, err = s.call(n, m.apply, f.len)
	return result, !m.useless, err
}

// prepare reports whether the memo should take v, and if so gives each of its codes a slot.
func (m *memo) prepare(v *column.Vector) bool {
	if m.dict != v.Dict {
		m.dict, m.seen, m.slots = v.Dict, 0, m.slots[:0]
	}
	if m.seen += v.Values(); m.useless || m.seen < v.Dict.Len()/valuesPerRow {
		return false
	}
	if len(m.slots) == 0 || m.texts != nil && m.texts.Bytes() > maxMemoBytes {
		m.forget()
	}
	for len(m.slots) < v.Dict.Len() {
		m.slots = append(m.slots, unseen)
	}
	return true
}

func (m *memo) forget() {
	r := &m.results
	m.slots, m.nullSlot = m.slots[:0], unseen
	*r = column.Vector{Type: m.node.Type, Longs: r.Longs[:0], Doubles: r.Doubles[:0], Codes: r.Codes[:0]}
	if r.Type.Kind == column.String {
		// Others remember a stable dictionary by its address, so the old one cannot be used again.
		m.texts = intern.NewValues(column.String)
		r.Dict = m.texts.Vector(nil).Dict
		r.Dict.Stable = true
	}
}

func (m *memo) apply(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
	v := inputs[0]
	m.positions, m.firsts = column.Resize(m.positions, n), m.firsts[:0]
	for i := range m.positions {
		slot := m.slot(v, i)
		if *slot == unseen {
			*slot = uint32(m.results.Len + len(m.firsts))
			m.firsts = append(m.firsts, uint32(i))
		}
		m.positions[i] = *slot
	}
	if len(m.firsts) > 0 {
		if err := m.learn(v); err != nil {
			for _, i := range m.firsts {
				*m.slot(v, int(i)) = unseen
			}
			return nil, renumber(err, func(i int) int { return int(m.firsts[i]) })
		}
	}
	return out.Gather(&m.results, m.positions), nil
}

func (m *memo) slot(v *column.Vector, i int) *uint32 {
	if v.Nulls != nil && v.Nulls[i] {
		return &m.nullSlot
	}
	return &m.slots[v.Codes[i]]
}

// learn computes the new values, and appends their results.
func (m *memo) learn(v *column.Vector) error {
	m.batch.Vectors[0], m.batch.Len = m.fresh.Gather(v, m.firsts), len(m.firsts)
	m.frame.start(BatchSource(&m.batch), m.batch.Len)
	fresh, err := m.frame.eval(m.node)
	if err != nil {
		return err
	}
	if m.useless = fresh.Offsets != nil; m.useless {
		return errGivesLists
	}
	r, n := &m.results, fresh.Len
	switch {
	case r.Type.Kind.Integral():
		r.Longs = append(r.Longs, fresh.Longs[:n]...)
	case r.Type.Kind.Real():
		r.Doubles = append(r.Doubles, fresh.Doubles[:n]...)
	default:
		m.ids = column.Resize(m.ids, n)
		intern.Forget(m.ids)
		if err := m.texts.Add(m.ids, fresh.Vector); err != nil {
			return err
		}
		r.Codes = append(r.Codes, m.ids...)
	}
	for i := range n {
		if null := fresh.IsNull(i); null || r.Nulls != nil {
			r.Nulls = append(r.Nulls, make([]bool, r.Len+i-len(r.Nulls))...)
			r.Nulls = append(r.Nulls, null)
		}
	}
	r.Len += n
	return nil
}
