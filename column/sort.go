package column

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// sortKey carries some of a value's bytes, so that sorting does not visit the dictionary.
type sortKey struct {
	// word is 7 bytes above the number that were left, of which 8 stands for any more.
	word uint64
	code uint32
}

// Sort puts positions in the order of their values.
func (d *Dictionary) Sort(codes []uint32) {
	keys := make([]sortKey, 2*len(codes))
	for i, code := range codes {
		keys[i].code = code
	}
	d.sortFrom(0, keys[:len(codes)], keys[len(codes):])
	for i := range codes {
		codes[i] = keys[i].code
	}
}

// sortFrom sorts values whose first depth bytes are equal, by the next 7 and then by the rest.
func (d *Dictionary) sortFrom(depth int, keys, spare []sortKey) {
	const fewestByDigits, deepest = 64, 256
	for i, key := range keys {
		var bytes [8]byte
		bytes[7] = byte(copy(bytes[:], d.At(int(key.code))[depth:]))
		keys[i].word = binary.BigEndian.Uint64(bytes[:])
	}
	if len(keys) < fewestByDigits || depth > deepest {
		slices.SortFunc(keys, func(a, b sortKey) int {
			if a.word != b.word {
				return cmp.Compare(a.word, b.word)
			}
			return strings.Compare(d.At(int(a.code)), d.At(int(b.code)))
		})
		return
	}
	sortByWord(keys, spare[:len(keys)])
	for n := 0; len(keys) > 0; keys = keys[n:] {
		for n = 1; n < len(keys) && keys[n].word == keys[0].word; {
			n++
		}
		if n > 1 && byte(keys[0].word) == 8 {
			d.sortFrom(depth+7, keys[:n], spare)
		}
	}
}

// sortByWord is a radix sort that skips the bytes which all the words share.
func sortByWord(keys, spare []sortKey) {
	var differing uint64
	for _, key := range keys {
		differing |= key.word ^ keys[0].word
	}
	from, to := keys, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]uint32
		for _, key := range from {
			next[byte(key.word>>shift)]++
		}
		var at uint32
		for digit, count := range next {
			next[digit], at = at, at+count
		}
		for _, key := range from {
			place := &next[byte(key.word>>shift)]
			to[*place] = key
			*place++
		}
		from, to = to, from
	}
	copy(keys, from)
}
