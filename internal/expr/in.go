package expr

import (
	"math/bits"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

// members is a set of scalars in which equal numbers of any kinds are one.
type members struct {
	texts        map[string]bool
	longs, reals map[int64]bool
}

func newMembers() *members {
	return &members{texts: map[string]bool{}, longs: map[int64]bool{}, reals: map[int64]bool{}}
}

func (m *members) numbersLike(c cell) (set map[int64]bool, key int64) {
	if key, whole := keyFor(column.Long, c); whole {
		return m.longs, key
	}
	return m.reals, orderKey(c.real)
}

func (m *members) add(c cell) {
	if c.kind == column.String {
		m.texts[c.text] = true
	} else if !c.isNull() {
		set, key := m.numbersLike(c)
		set[key] = true
	}
}

func (m *members) has(c cell) bool {
	if c.kind == column.String {
		return m.texts[c.text]
	}
	set, key := m.numbersLike(c)
	return set[key]
}

// itemList holds the items of an "in" in the forms that values of each kind meet.
type itemList struct {
	hasNull bool
	// facing has the items as a number of each kind sees them.
	facing [column.String]*members
	// ofKind has the items of each kind, since a string is read anew for each.
	ofKind [column.String + 1]*members
}

func newItemList(items []any, kind column.Kind) *itemList {
	l := new(itemList)
	add := func(to **members, c cell) {
		if *to == nil {
			*to = newMembers()
		}
		(*to).add(c)
	}
	for _, value := range items {
		item := constantCell(value)
		l.hasNull = l.hasNull || item.isNull()
		for k := column.Bool; k < column.String; k++ {
			if kind == k || kind == column.Mixed {
				add(&l.facing[k], item.facing(k))
			}
		}
		if (kind == column.String || kind == column.Mixed) && !item.isNull() {
			add(&l.ofKind[item.kind], item)
		}
	}
	return l
}

func (l *itemList) contains(x cell) (int64, error) {
	if x.isNull() {
		return 0, errNull
	}
	if x.kind != column.String {
		found := l.facing[x.kind].has(x)
		return truth(found, found || !l.hasNull)
	}
	known := !l.hasNull
	for kind, set := range &l.ofKind {
		if set == nil {
			continue
		}
		if read := x.facing(column.Kind(kind)); read.isNull() {
			known = known && x.constant
		} else if set.has(read) {
			return 1, nil
		}
	}
	return truth(false, known)
}

func bindIn(c *call) *function.Bound {
	items := required[[]any](c, 1, "a list")
	if len(items) == 0 {
		return c.giveLongs(column.Bool, func(vectors, int) (int64, error) { return 0, nil })
	}
	for _, item := range items {
		c.check(constantCell(item).checkComparable(c.kind(0)))
	}
	list, constant := newItemList(items, c.kind(0)), c.args[0].Constant
	if c.kind(0).Integral() && !list.hasNull {
		return c.bind(column.Bool, amongLongs(list.facing[c.kind(0)].longs), asIs)
	}
	return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) {
		return list.contains(cellAt(in[0], i).asConstant(constant))
	}, asIs)
}

// amongLongs looks in a table by the low bits, and pays for a hash only where items share a slot.
func amongLongs(set map[int64]bool) applier {
	mask := int64(1)<<bits.Len(uint(4*len(set))) - 1
	items, uses := make([]int64, mask+1), make([]uint8, mask+1)
	for item := range set {
		items[item&mask], uses[item&mask] = item, min(uses[item&mask]+1, 2)
	}
	return func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := makeResult(out, column.Bool, in, n)
		for i, x := range in[0].Longs[:n] {
			if uses[x&mask] > 1 {
				v.Longs[i] = bit(set[x])
			} else {
				v.Longs[i] = int64(uses[x&mask]) & bit(items[x&mask] == x)
			}
		}
		return v, nil
	}
}
