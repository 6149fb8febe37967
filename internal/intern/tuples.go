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

// Find sets the id of each row, or Missing, and reports whether it found them all.
func (t *Tuples) Find(ids []uint32, columns [][]uint32) bool {
	all := true
	for row := range ids {
		ids[row] = Missing
		if t.count > 0 {
			ids[row], _ = t.probe(hashRow(columns, row), columns, row)
		}
		all = all && ids[row] != Missing
	}
	return all
}

// Add sets the id of each row whose id is Missing, giving new tuples the next ids.
func (t *Tuples) Add(ids []uint32, columns [][]uint32) {
	for row, id := range ids {
		if id != Missing {
			continue
		}
		t.slots.reserve()
		hash := hashRow(columns, row)
		id, at := t.probe(hash, columns, row)
		if id == Missing {
			id = t.Append(columns, row)
			t.slots.put(at, hash, id)
		}
		ids[row] = id
	}
}

// Append gives a row the next id even if it repeats another. A table is filled by Add or by Append, not both.
func (t *Tuples) Append(columns [][]uint32, row int) uint32 {
	for _, items := range columns {
		t.items = append(t.items, items[row])
	}
	t.count++
	return uint32(t.count - 1)
}

func hashRow(columns [][]uint32, row int) uint64 {
	var hash uint64
	for _, items := range columns {
		hash = mix(hash + uint64(items[row]))
	}
	return hash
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
