package segments

import (
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/sketchcol/hll"
)

// familiesByType gives the family of each of Druid's complex types that is a sketch.
var familiesByType = map[string]string{
	"thetaSketch": "theta", "thetaSketchBuild": "theta", "thetaSketchMerge": "theta",
	"HLLSketch": hll.Name, "HLLSketchBuild": hll.Name, "HLLSketchMerge": hll.Name,
	"arrayOfDoublesSketch": "tuple", "arrayOfDoublesSketchBuild": "tuple", "arrayOfDoublesSketchMerge": "tuple",
	"quantilesDoublesSketch": "quantiles", "quantilesDoublesSketchMerge": "quantiles",
	"hyperUnique": "hyperunique", "preComputedHyperUnique": "hyperunique",
}

// pairKinds gives the kind of value in each complex type that first and last keep.
var pairKinds = map[string]column.Kind{
	"serializablePairLongString": column.String, "serializablePairLongLong": column.Long,
	"serializablePairLongDouble": column.Double, "serializablePairLongFloat": column.Float,
}

func (c *source) openComplex(s span) {
	c.DruidType = "COMPLEX<" + c.part.TypeName + ">"
	if family, ok := familiesByType[c.part.TypeName]; ok {
		c.openSketches(family, c.complexCells(s))
	} else if kind, ok := pairKinds[c.part.TypeName]; ok {
		c.openPairs(kind, s)
	} else {
		s.refuse("type %q", c.DruidType)
	}
}

// complexCells returns each row's bytes, from a list or from the files of a compressed column.
func (c *source) complexCells(s span) (rows *cells) {
	if s.peek() != newEncoding {
		rows, c.Encoding = s.list(), "uncompressed"
	} else {
		s.u8()
		s.version("a compressed complex column", 0)
		header := c.file(".__complexColumn")
		header.version("a compressed complex column", 1)
		ends, _ := c.file(".__complexColumn_offsets").framedBlocks()
		rows = &cells{lengths: lengthsFrom(&ints{stream: ends, bits: 64, order: le, left: header.count(be)}, 1)}
		rows.data, c.Encoding = c.file(".__complexColumn_compressed").framedBlocks()
	}
	rows.ends.expect(c.rows)
	c.lengths = rows.lengths
	return rows
}

// openSketches makes c read serialised sketches, which its metric then turns into states.
func (c *source) openSketches(family string, rows *cells) {
	c.Type = column.Type{Kind: column.Sketch, Sketch: column.SketchType{Family: family}}
	var images []byte
	v := column.Vector{Type: column.Type{Kind: column.Mixed}}
	c.read = func(n int) *column.Vector {
		images, v.Len, v.Any = images[:0], n, column.Resize(v.Any, n)
		for row := range n {
			image, _ := rows.next()
			if v.Any[row] = nil; len(image) == 0 {
				continue
			}
			images = append(images, image...)
			image = images[len(images)-len(image):]
			if v.Any[row] = image; family == hll.Name {
				markOutOfOrder(image)
			}
		}
		return &v
	}
}

// markOutOfOrder disowns the running estimate in an HLL image. It depends on the order in which
// Druid saw the ids, and would make an answer depend on whether rows had been merged.
func markOutOfOrder(image []byte) {
	const flagsAt, outOfOrder = 5, 16
	if len(image) > flagsAt {
		image[flagsAt] |= outOfOrder
	}
}

// pairFormat says how a row of a first or last column starts: with its time, less a base.
type pairFormat struct {
	timeBytes int
	base      int64
}

// openPairs makes c read the states of first or last. A row that has no bytes saw nothing.
//
//	a string, big-endian:     | time i64 | length i32, or 0 for null | text |
//	a number, little-endian:  | time less the base, i32 or i64 | is null u8 | value, unless null |
func (c *source) openPairs(kind column.Kind, s span) {
	c.Type = column.Type{Kind: kind, Stamped: true}
	var rows *cells
	var format pairFormat
	if kind == column.String {
		rows = c.complexCells(s)
	} else {
		rows, format = c.numericPairs(s)
	}
	c.read = func(n int) *column.Vector {
		v := c.buffer.Make(c.Type, n)
		c.buffer.Nulls()
		for row := range n {
			pair, _ := rows.next()
			if v.Stamps[row], v.Nulls[row] = column.NoStamp, true; !format.decode(v, row, pair) {
				s.damaged("a time and a %s cannot take %d bytes", kind, len(pair))
			}
		}
		return v
	}
}

// numericPairs reads two payloads: rows+1 offsets as i64s, and the rows. All is little-endian.
//
//	| 3 | 0x80 if times take 4 bytes | 2 unused | base time i64 | payload | payload |
//	a payload:  | size of the rest i32 | size i32 | its blocks' offsets, i32 | size i32 | LZ4 blocks |
func (c *source) numericPairs(s span) (*cells, pairFormat) {
	s.version("first or last values", 3)
	format := pairFormat{timeBytes: 8}
	if s.cut(3).peek()&0x80 != 0 {
		format.timeBytes = 4
	}
	format.base = s.i64(le)
	payload := func() (blocks *stream) {
		body := s.cutSized(le)
		ends := body.cutSized(le)
		ends.cut(4) // the first offset, which is 0
		blocks, c.Encoding = body.cutSized(le).endedBlocks(compressLZ4, 64<<10, ends)
		return blocks
	}
	offsets := &ints{stream: payload(), bits: 64, order: le, left: c.rows + 1}
	c.lengths = lengthsFrom(offsets.fromZero(), 1)
	return &cells{lengths: c.lengths, data: payload()}, format
}

// decode sets a row of v, which starts as null, and reports whether the pair is well formed.
func (f pairFormat) decode(v *column.Vector, row int, pair []byte) bool {
	switch {
	case v.Type.Kind == column.String:
		return decodeTextPair(v, row, pair)
	case len(pair) <= f.timeBytes:
		return len(pair) == 0
	case f.timeBytes == 4:
		v.Stamps[row] = f.base + int64(int32(le.Uint32(pair)))
	default:
		v.Stamps[row] = f.base + int64(le.Uint64(pair))
	}
	v.Nulls[row] = pair[f.timeBytes] != 0
	switch kind, value := v.Type.Kind, pair[f.timeBytes+1:]; {
	case v.Nulls[row]:
	case kind == column.Long && len(value) == 8:
		v.Longs[row] = int64(le.Uint64(value))
	case kind == column.Double && len(value) == 8:
		v.Doubles[row] = math.Float64frombits(le.Uint64(value))
	case kind == column.Float && len(value) == 4:
		v.Doubles[row] = float64(math.Float32frombits(le.Uint32(value)))
	default:
		return false
	}
	return true
}

func decodeTextPair(v *column.Vector, row int, pair []byte) bool {
	if len(pair) < 12 {
		v.Codes[row] = v.Dict.Append("")
		return len(pair) == 0
	}
	length, text := int(int32(be.Uint32(pair[8:]))), pair[12:]
	v.Stamps[row], v.Nulls[row], v.Codes[row] = int64(be.Uint64(pair)), length <= 0, v.Dict.AppendBytes(text)
	return max(length, 0) == len(text)
}
