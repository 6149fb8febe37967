package codec

import (
	"encoding/binary"
	"math"
	"sort"
	"sync"
	"weak"

	"github.com/klauspost/compress/s2"

	"github.com/ogham/ogham/column"
)

// A compressed dictionary is a count of chunks (u64), an entry for each, and the chunks.
//
//	0            4          8            16             24
//	| values u32 | text u32 | offset u64 | headSize u32 | bodySize u32 |
//
// values and text count this chunk and all before it. A chunk is its first value as it is, so that
// a search need not decompress it, then a body: an s2 block of the other values end to end,
// followed by their lengths as uvarints.
const (
	chunkEntryBytes = 24
	chunkTextBytes  = 32 << 10
	chunkValues     = 4096
	// maxExpansion bounds the memory that a section can ask for, as a multiple of its size.
	maxExpansion = 256
)

// AppendCompressedStrings appends a dictionary in compressed chunks.
func AppendCompressedStrings(dst []byte, d *column.Dictionary) []byte {
	start, ends := len(dst), chunkEnds(d)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(len(ends)))
	dst = append(dst, make([]byte, len(ends)*chunkEntryBytes)...)
	var body, compressed []byte
	from, text := 0, 0
	for i, to := range ends {
		head := d.At(from)
		body = body[:0]
		for code := from + 1; code < to; code++ {
			body = append(body, d.At(code)...)
		}
		text += len(head) + len(body)
		for code := from + 1; code < to; code++ {
			body = binary.AppendUvarint(body, uint64(len(d.At(code))))
		}
		compressed = s2.EncodeBetter(compressed[:cap(compressed)], body)

		entry := dst[start+8+i*chunkEntryBytes:]
		binary.LittleEndian.PutUint32(entry, uint32(to))
		binary.LittleEndian.PutUint32(entry[4:], uint32(text))
		binary.LittleEndian.PutUint64(entry[8:], uint64(len(dst)-start))
		binary.LittleEndian.PutUint32(entry[16:], uint32(len(head)))
		binary.LittleEndian.PutUint32(entry[20:], uint32(len(compressed)))
		dst, from = append(append(dst, head...), compressed...), to
	}
	shortfall := d.Bytes()/maxExpansion + 1 - (len(dst) - start)
	return append(dst, make([]byte, max(shortfall, 0))...)
}

// chunkEnds cuts d so that no body passes chunkTextBytes of text: a long value starts a chunk.
func chunkEnds(d *column.Dictionary) (ends []int) {
	for code := 0; code < d.Len(); {
		limit, text := min(code+chunkValues, d.Len()), 0
		for code++; code < limit && text+len(d.At(code)) <= chunkTextBytes; code++ {
			text += len(d.At(code))
		}
		ends = append(ends, code)
	}
	return ends
}

type compressedStrings struct {
	section *Section
	n       int

	mutex   sync.Mutex
	decoded weak.Pointer[column.Dictionary]
}

// ViewCompressedStrings returns a view of n values that AppendCompressedStrings wrote.
func ViewCompressedStrings(s *Section, n int) (Strings, error) {
	return &compressedStrings{section: s, n: n}, s.Holds(4*(n/maxExpansion), 1)
}

// chunkTable is the verified entries.
type chunkTable []byte

func (t chunkTable) len() int { return len(t) / chunkEntryBytes }

// before returns the number of values, and of their bytes, that come before a chunk.
func (t chunkTable) before(chunk int) (values, text int64) {
	if chunk == 0 {
		return 0, 0
	}
	entry := t[(chunk-1)*chunkEntryBytes:]
	return int64(binary.LittleEndian.Uint32(entry)), int64(binary.LittleEndian.Uint32(entry[4:]))
}

// place returns where a chunk's head starts, where its body starts, and where that ends.
func (t chunkTable) place(chunk int) (head, body, end int64) {
	entry := t[chunk*chunkEntryBytes:]
	head = int64(binary.LittleEndian.Uint64(entry[8:]))
	body = head + int64(binary.LittleEndian.Uint32(entry[16:]))
	return head, body, body + int64(binary.LittleEndian.Uint32(entry[20:]))
}

func (v *compressedStrings) table() (chunkTable, error) {
	header, err := v.section.Read(0, 8)
	if err != nil {
		return nil, err
	}
	chunks := min(binary.LittleEndian.Uint64(header), math.MaxUint32)
	entries, err := v.section.Read(8, 8+int64(chunks)*chunkEntryBytes)
	if err != nil {
		return nil, err
	}
	table := chunkTable(entries)
	values, text := table.before(table.len())
	if values != int64(v.n) || text+4*values > min(maxExpansion*int64(v.section.Len()), math.MaxInt) {
		return nil, v.section.Damage(0, "chunks claim %d values in %d bytes, for a dictionary of %d", values, text, v.n)
	}
	return table, nil
}

func (v *compressedStrings) Dictionary() (*column.Dictionary, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if d := v.decoded.Value(); d != nil {
		return d, nil
	}
	table, err := v.table()
	if err != nil {
		return nil, err
	}
	_, text := table.before(table.len())
	out := chunkDecoder{text: make([]byte, 0, text), ends: make([]uint32, 0, v.n)}
	for chunk := range table.len() {
		if err := out.decode(v.section, table, chunk); err != nil {
			return nil, err
		}
	}
	d := column.ViewDictionary(out.text, out.ends)
	d.Stable = true
	v.decoded = weak.Make(d)
	return d, nil
}

func (v *compressedStrings) Search(from int, target string) (position int, found bool, err error) {
	table, err := v.table()
	if err != nil {
		return 0, false, err
	}
	chunk := sort.Search(table.len(), func(chunk int) bool {
		start, end, _ := table.place(chunk)
		head, failure := v.section.Read(start, end)
		if failure != nil {
			err = failure
		}
		return string(head) > target
	}) - 1
	if chunk < 0 || err != nil {
		return from, false, err
	}
	var out chunkDecoder
	if err := out.decode(v.section, table, chunk); err != nil {
		return 0, false, err
	}
	first, _ := table.before(chunk)
	position, found = searchDictionary(column.ViewDictionary(out.text, out.ends), max(from-int(first), 0), target)
	return int(first) + position, found, nil
}

// chunkDecoder gathers the values of chunks.
type chunkDecoder struct {
	text []byte
	ends []uint32
	body []byte
}

func (d *chunkDecoder) decode(s *Section, table chunkTable, chunk int) error {
	headAt, bodyAt, end := table.place(chunk)
	stored, err := s.Read(headAt, end)
	if err != nil {
		return err
	}
	valuesBefore, textBefore := table.before(chunk)
	valuesAfter, textAfter := table.before(chunk + 1)
	allValues, allText := table.before(table.len())
	head, compressed := stored[:bodyAt-headAt], stored[bodyAt-headAt:]
	others, text := valuesAfter-valuesBefore-1, textAfter-textBefore-int64(len(head))
	if others < 0 || valuesAfter > allValues || text < 0 || textAfter > allText || !d.append(head, compressed, others, text) {
		return s.Damage(int(headAt), "chunk %d does not hold the values that its entry lists", chunk)
	}
	return nil
}

// append adds a head, and a body that must hold so many other values in so much text.
func (d *chunkDecoder) append(head, compressed []byte, others, text int64) bool {
	size, err := s2.DecodedLen(compressed)
	if err != nil || int64(size) < text || size > chunkTextBytes+chunkValues*binary.MaxVarintLen16 {
		return false
	}
	if d.body = column.Resize(d.body, size); !decompress(d.body, compressed) {
		return false
	}
	end := len(d.text) + len(head)
	d.text, d.ends = append(append(d.text, head...), d.body[:text]...), append(d.ends, uint32(end))
	lengths := d.body[text:]
	for range others {
		length, n := binary.Uvarint(lengths)
		if n <= 0 || length > uint64(len(d.text)-end) {
			return false
		}
		end, lengths = end+int(length), lengths[n:]
		d.ends = append(d.ends, uint32(end))
	}
	return end == len(d.text) && len(lengths) == 0
}
