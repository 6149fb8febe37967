package segments

import "github.com/ogham/ogham/column"

// The versions and flags of a string column.
const (
	stringsPlainLists = 1
	stringsCompressed = 2
	stringsFlagged    = 3

	flagLists   = 1
	flagListsV3 = 2
)

// maxListItems limits the values of one row.
const maxListItems = 1 << 20

// openStrings reads a DictionaryEncodedColumnPartSerde. Its bitmaps come last, and are not needed.
//
//	| version u8 | from version 2: flags i32 | dictionary | codes | bitmaps |
func (c *source) openStrings(s span) {
	version, flags := s.u8(), 0
	switch {
	case version == stringsPlainLists:
		flags = flagLists
	case version > stringsFlagged:
		s.refuse("strings of version %d", version)
	case version >= stringsCompressed:
		flags = s.count(be)
	}
	d := s.dictionary()
	c.MultiValue = flags&(flagLists|flagListsV3) != 0
	var codes *ints
	var lists *lengths
	switch {
	case version != stringsCompressed:
		codes, lists = c.plainCodes(s)
	case c.MultiValue:
		codes, lists = c.compressedLists(s)
	default:
		codes, c.Encoding = s.compressedCodes(c.order())
	}
	c.openCodes(d, codes, lists)
}

// plainCodes reads a VSizeColumnarInts or a VSizeColumnarMultiInts.
//
//	| 0 | width u8 | size of the rest i32 | codes |
//	| 1 | width u8 | size of the rest i32 | rows i32 | each row's end in bytes i32 | codes |
func (c *source) plainCodes(s span) (codes *ints, lists *lengths) {
	c.Encoding = "uncompressed"
	version, width := s.u8(), s.codeBytes()
	body := s.cutSized(be)
	if version > 1 || c.MultiValue != (version == 1) {
		s.refuse("uncompressed codes of version %d", version)
	}
	if c.MultiValue {
		lists = lengthsFrom(body.cut(4*int64(body.count(be))).int32s(be), width)
	}
	return body.plainCodes(width), lists
}

// compressedLists reads rows' offsets and then their codes. In version 3, offsets always have four bytes.
func (c *source) compressedLists(s span) (codes *ints, lists *lengths) {
	var offsets *ints
	if s.peek() == 3 {
		s.u8()
		s.version("compressed offsets", 2)
		offsets, _ = s.blockInts(32, c.order())
	} else {
		s.version("compressed lists", 2)
		offsets, _ = s.compressedCodes(c.order())
	}
	codes, c.Encoding = s.compressedCodes(c.order())
	return codes, lengthsFrom(offsets.fromZero(), 1)
}

// openCodes makes c read strings. lists is nil when each row has one.
func (c *source) openCodes(d dictionary, codes *ints, lists *lengths) {
	c.Type.Kind, c.Encoding, c.Cardinality, c.lengths = column.String, d.encoding+", "+c.Encoding, d.size, lists
	if lists == nil {
		codes.expect(c.rows)
	} else {
		lists.ends.expect(c.rows)
	}
	var v column.Vector
	var hasNull bool
	c.read = func(rows int) *column.Vector {
		if v.Dict == nil {
			v.Type = c.Type
			v.Dict, hasNull = d.load(codes.span, c.room)
		}
		if v.Len = rows; lists != nil {
			v.Offsets = appendOffsets(v.Offsets[:0], lists, rows)
		}
		v.Codes, v.Nulls = v.Codes[:0], v.Nulls[:0]
		for _, code := range codes.read(v.Values()) {
			if code >= uint64(v.Dict.Len()) {
				codes.damaged("code %d lies outside a dictionary of %d", code, v.Dict.Len())
			}
			if v.Codes = append(v.Codes, uint32(code)); hasNull {
				v.Nulls = append(v.Nulls, code == 0)
			}
		}
		return &v
	}
}

func appendOffsets(offsets []uint32, lists *lengths, rows int) []uint32 {
	offsets = append(offsets, 0)
	for row := range rows {
		items := lists.next()
		if items > maxListItems {
			lists.ends.refuse("a row of %d values, where the limit is %d", items, maxListItems)
			items = 0
		}
		offsets = append(offsets, offsets[row]+uint32(items))
	}
	return offsets
}
