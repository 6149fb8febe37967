package groupby

import (
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/intern"
)

// codeBook gives the dense cache's digit for the ids of one key that it has met.
type codeBook struct {
	digits []uint32 // by id, or intern.Missing
	met    []uint32
}

func (b *codeBook) forget() {
	for _, id := range b.met {
		b.digits[id] = intern.Missing
	}
	b.met = b.met[:0]
}

// learn notes the ids of v's rows.
func (b *codeBook) learn(ids []uint32, v *column.Vector) {
	for row, id := range ids[:v.Len] {
		if had := len(b.digits); int(id) >= had {
			b.digits = slices.Grow(b.digits, int(id)+1-had)[:id+1]
			intern.Forget(b.digits[had:])
		}
		if id != intern.NullID && b.digits[id] == intern.Missing {
			b.digits[id], b.met = v.Codes[row], append(b.met, id)
		}
	}
}

// sharesCombinations reports whether other assigners may add groups whose values this one has all met.
func (a *Assigner) sharesCombinations() bool { return !a.alone && len(a.memos) > 1 }

// catchUp fills the cells of the groups that other assigners have added since the last call. Reading
// those in order is far quicker than missing each and looking it up.
func (a *Assigner) catchUp() {
	d, k := &a.dense, a.keys
	k.lockToRead()
	defer k.lock.RUnlock()
	a.count = k.groups.Len()
groups:
	for ; d.caughtUp < a.count; d.caughtUp++ {
		group, cell := uint32(d.caughtUp), uint32(0)
		for position, dict := range d.dicts {
			id, digits := k.groups.Item(group, position), d.books[position].digits
			switch {
			case dict == nil && id == d.constants[position]:
			case dict == nil || int(id) >= len(digits) || digits[id] == intern.Missing:
				continue groups
			default:
				cell = cell*d.sizes[position] + digits[id]
			}
		}
		if d.cells[cell] == intern.Missing {
			d.cells[cell], d.filled = group, append(d.filled, cell)
		}
	}
}
