package hashsort

import (
	"slices"

	"github.com/ogham/ogham/internal/kernel"
)

// FinderBytes is the memory that a Finder takes for each key.
const FinderBytes = 4 * slotsPerHash

// Finder gives the places of hashes among sorted, distinct keys. It reuses its memory.
type Finder struct {
	keys  []uint64
	scale kernel.Scale
	// before has, for each slot, the number of keys in the slots before it.
	before []uint32
}

// Reset points the finder at one or more keys, which are below 1<<63.
func (f *Finder) Reset(keys []uint64) {
	if f.keys = keys; len(keys) <= fewHashes {
		return
	}
	slots := slotsPerHash * len(keys)
	f.scale = kernel.NewScale(0, keys[len(keys)-1]+1, slots)
	f.before = append(f.before[:0], make([]uint32, slots+1)...)
	for _, key := range keys {
		f.before[f.scale.Slot(key)+1]++
	}
	total := uint32(0)
	for slot, count := range f.before {
		total += count
		f.before[slot] = total
	}
}

// Find sets places[i] to the place of hashes[i]. Each is a key, or is above them all and gets their
// number as its place.
func (f *Finder) Find(places []uint32, hashes []uint64) {
	keys, places := f.keys, places[:len(hashes)]
	if len(keys) <= fewHashes {
		findAmongFew(places, hashes, keys)
		return
	}
	last := keys[len(keys)-1]
	// Two loops keep more cache misses in flight than one.
	for i, hash := range hashes {
		places[i] = f.before[f.scale.Slot(min(hash, last))]
	}
	for i, hash := range hashes {
		// The key is nearly always among the first three from its slot on.
		key, at := min(hash, last), int(places[i])
		at += Below(keys[at], key)
		at += Below(keys[at], key)
		if keys[at] != key {
			further, _ := slices.BinarySearch(keys[at:f.before[f.scale.Slot(key)+1]], key)
			at += further
		}
		places[i] = uint32(at + Below(last, hash))
	}
}

func findAmongFew(places []uint32, hashes, keys []uint64) {
	for i, hash := range hashes {
		place := 0
		for _, key := range keys {
			place += Below(key, hash)
		}
		places[i] = uint32(place)
	}
}
