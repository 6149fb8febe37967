package intern

// Tuples gives an id to each distinct tuple of Width ids. Batches come as a slice per position.
type Tuples struct {
	Width int
	slots slots
	items []uint32
	count int
}

// Len returns the number of tuples.
func (t *Tuples) Len() int { return t.count }

// Bytes returns the memory in use.
func (t *Tuples) Bytes() int { return 8*len(t.slots.table) + 4*cap(t.items) }

// Item returns one position of a tuple.
func (t *Tuples) Item(id uint32, position int) uint32 { return t.items[int(id)*t.Width+position] }

// Reserve makes room for n more tuples to be added.
func (t *Tuples) Reserve(n int) {
	t.slots.reserve(n)
	t.reserveItems(n)
}

func (t *Tuples) reserveItems(n int) {
	if need := len(t.items) + n*t.Width; need > cap(t.items) {
		t.items = append(make([]uint32, 0, max(need, 2*cap(t.items))), t.items...)
	}
}

// Find sets the id of each row, or Missing, and reports whether it found them all.
func (t *Tuples) Find(ids []uint32, columns [][]uint32) bool {
	Forget(ids)
	if t.count == 0 {
		return len(ids) == 0
	}
	return t.resolve(ids, columns, false)
}

// Add sets the id of each row whose id is Missing, giving new tuples the next ids.
func (t *Tuples) Add(ids []uint32, columns [][]uint32) { t.resolve(ids, columns, true) }

func (t *Tuples) resolve(ids []uint32, columns [][]uint32, add bool) (all bool) {
	var scratch [block]uint64
	all = true
	for first := 0; first < len(ids); first += block {
		hashes := scratch[:min(block, len(ids)-first)]
		if hashRows(hashes, columns, first); add {
			t.Reserve(len(hashes))
		}
		t.slots.fetch(hashes)
		for i, hash := range hashes {
			if row := first + i; ids[row] == Missing {
				id, at := t.probe(hash, columns, row)
				if id == Missing && add {
					id = t.Append(columns, row)
					t.slots.put(at, hash, id)
				}
				ids[row], all = id, all && id != Missing
			}
		}
	}
	return all
}

// Append gives a row the next id even if it repeats another. A table is filled by Add or by Append, not both.
func (t *Tuples) Append(columns [][]uint32, row int) uint32 {
	t.reserveItems(1)
	for _, items := range columns {
		t.items = append(t.items, items[row])
	}
	t.count++
	return uint32(t.count - 1)
}

// hashRows works a column at a time, so that no multiplication waits for the one before.
func hashRows(hashes []uint64, columns [][]uint32, first int) {
	clear(hashes)
	for ; len(columns) > 0; columns = columns[min(2, len(columns)):] {
		low, high := columns[0][first:][:len(hashes)], columns[min(1, len(columns)-1)][first:][:len(hashes)]
		for i, hash := range hashes {
			hashes[i] = mix(hash + uint64(low[i]) + uint64(high[i])<<32)
		}
	}
}

func (t *Tuples) probe(hash uint64, columns [][]uint32, row int) (id uint32, at int) {
next:
	for at = t.slots.start(hash); t.slots.table[at] != 0; at = t.slots.next(at) {
		id, likely := candidate(t.slots.table[at], hash)
		if !likely {
			continue
		}
		for position, item := range t.items[int(id)*t.Width:][:t.Width] {
			if item != columns[position][row] {
				continue next
			}
		}
		return id, at
	}
	return Missing, at
}
