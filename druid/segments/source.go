package segments

import (
	"cmp"
	"encoding/binary"
	"encoding/json"

	"github.com/ogham/ogham/column"
)

// source reads one column, from its first row to its last.
type source struct {
	*reading
	Column
	smoosh *smoosh
	rows   int
	room   *int64 // the bytes that dictionaries may still take
	part   part
	buffer column.Buffer

	// read returns the next rows. They mean nothing once there is a fault.
	read func(rows int) *column.Vector
	// lengths is set when rows vary in size.
	lengths *lengths
}

// part is the JSON that says how a column's bytes are laid out.
type part struct {
	Type      string
	ByteOrder string
	Bitmaps   struct{ Type string } `json:"bitmapSerdeFactory"`
	// TypeName belongs to complex columns, and the rest to those of type auto.
	TypeName      string
	LogicalType   string
	IsVariantType bool
}

var numericKinds = map[string]column.Kind{"LONG": column.Long, "FLOAT": column.Float, "DOUBLE": column.Double}

// openSource reads a column's headers. A fault is left in the result.
//
//	| size i32 | JSON | the part that it describes |
func (s *Segment) openSource(name string, room *int64) *source {
	c := &source{reading: &reading{path: s.Path, column: name}, Column: Column{Name: name}, smoosh: s.smoosh, rows: s.Rows, room: room}
	data := c.file("")
	var descriptor struct {
		ValueType string
		Parts     []part
	}
	if err := json.Unmarshal(data.cutSized(be).bytes(), &descriptor); err != nil {
		data.damaged("its descriptor is not valid: %v", err)
	} else if len(descriptor.Parts) != 1 {
		c.refuse("%d parts", len(descriptor.Parts))
	} else {
		c.DruidType, c.part = descriptor.ValueType, descriptor.Parts[0]
		c.openPart(data)
	}
	return c
}

func (c *source) openPart(data span) {
	kind := numericKinds[c.DruidType]
	switch part := c.part.Type; {
	case kind != column.Null && part == kind.String():
		c.openNumbers(kind, data, nil)
	case kind != column.Null && part == kind.String()+"V2":
		c.openNullable(kind, data)
	case part == "stringDictionary":
		c.openStrings(data)
	case part == "complex":
		c.openComplex(data)
	case part == "nestedCommonFormat":
		c.openAuto(data)
	case part == "null":
		c.Type.Kind, c.Encoding = cmp.Or(kind, column.String), "all null"
		c.read = func(rows int) *column.Vector { return c.buffer.AllNull(c.Type, rows) }
	default:
		c.refuse("type %q, stored as %q", c.DruidType, part)
	}
}

// openAuto reads a column whose type Druid discovered, if its values are scalars of one type.
func (c *source) openAuto(data span) {
	c.DruidType = c.part.LogicalType
	data.version("an auto column", 0)
	switch {
	case c.part.IsVariantType:
		c.refuse("values of several types")
	case c.DruidType == "STRING":
		values, stored := c.file(".__stringDictionary"), c.file(".__encodedColumn")
		var codes *ints
		codes, c.Encoding = stored.compressedCodes(c.order())
		c.openCodes(values.dictionary(), codes, nil)
	case c.DruidType == "LONG" || c.DruidType == "DOUBLE":
		kind, indexes := numericKinds[c.DruidType], c.file(".__valueIndexes")
		bitmaps := indexes.list()
		c.openNumbers(kind, c.file(".__"+kind.String()+"Column"), indexes.nulls(c.part.Bitmaps.Type, c.rows, func() []byte {
			ofNull, _ := bitmaps.next()
			return ofNull
		}))
	default:
		c.refuse("type %q", c.DruidType)
	}
}

// file returns the column's own file, or one of those that are named after it.
func (c *source) file(suffix string) span { return c.smoosh.file(c.reading, c.Name+suffix) }

func (c *source) order() binary.ByteOrder {
	if c.part.ByteOrder == "LITTLE_ENDIAN" {
		return le
	}
	return be
}
