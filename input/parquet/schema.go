package parquet

import (
	"errors"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

const maxSchemaDepth = 32

// Column is a leaf of a file's schema.
type Column struct {
	// Path has the names from the row down, without the groups that only wrap a list's items.
	Path []string
	// ListAt is the number of names of Path that lead to a list, or 0 if none do.
	ListAt int
	// Unreadable says why the column cannot be read, or is nil.
	Unreadable error

	valueType
	position int
	// A value is there at the definition level present, and a list has an item at listed.
	present, listed uint32
}

// Name returns the path with dots between its names.
func (c *Column) Name() string { return strings.Join(c.Path, ".") }

// schemaWalk reads the elements, which come depth first.
type schemaWalk struct {
	file *File
	rest []format.SchemaElement
}

func (f *File) readSchema(elements []format.SchemaElement) error {
	if len(elements) == 0 {
		return damaged("it has no schema")
	}
	w := schemaWalk{file: f, rest: elements[1:]}
	return w.children(elements[0], Column{}, false, 0)
}

// children walks the members of a group. Those of a wrapper add no name to the path.
func (w *schemaWalk) children(group format.SchemaElement, above Column, wrapper bool, depth int) error {
	for range group.NumChildren.V {
		if len(w.rest) == 0 || depth == maxSchemaDepth {
			return damaged("its schema is cut short, or nested too deep")
		}
		element := w.rest[0]
		w.rest = w.rest[1:]
		c := above.descend(element, wrapper)
		if element.NumChildren.V > 0 {
			if err := w.children(element, c, wraps(element, group), depth+1); err != nil {
				return err
			}
		} else if element.Type.Valid {
			w.file.addLeaf(c, element)
		}
	}
	return nil
}

func (c Column) descend(element format.SchemaElement, unnamed bool) Column {
	if !unnamed {
		c.Path = append(slices.Clip(c.Path), element.Name)
	}
	if element.RepetitionType.V != format.Required {
		c.present++
	}
	if element.RepetitionType.V == format.Repeated {
		if c.ListAt > 0 {
			c.Unreadable = errors.New("a list of lists cannot be stored")
		}
		c.ListAt, c.listed = len(c.Path), c.present
	}
	if _, isMap := element.LogicalType.Value.(*format.MapType); isMap || annotated(element, deprecated.Map) || annotated(element, deprecated.MapKeyValue) {
		c.Unreadable = errors.New("a map cannot be stored: write its keys as columns, or as a struct")
	}
	if _, isVariant := element.LogicalType.Value.(*format.VariantType); isVariant {
		c.Unreadable = errors.New("a variant cannot be stored: write its fields as columns")
	}
	return c
}

func (f *File) addLeaf(c Column, element format.SchemaElement) {
	var err error
	if c.valueType, err = typeOf(element); c.Unreadable == nil {
		c.Unreadable = err
	}
	c.position, f.Columns = len(f.Columns), append(f.Columns, &c)
}

// wraps reports whether a group is one of the two that the specification puts around a list's item.
// In older files the repeated group is the item itself, and is known by its name or its several fields.
func wraps(group, parent format.SchemaElement) bool {
	isItem := group.NumChildren.V > 1 || group.Name == "array" || group.Name == parent.Name+"_tuple"
	return isList(group) || isList(parent) && !isItem
}

func isList(element format.SchemaElement) bool {
	_, is := element.LogicalType.Value.(*format.ListType)
	return (is || annotated(element, deprecated.List)) && element.NumChildren.V == 1
}

func annotated(element format.SchemaElement, as deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == as
}
