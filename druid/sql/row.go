package sql

import (
	"encoding/base64"
	"fmt"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/celltext"
)

// layout says how the rows of one result are shown.
type layout struct {
	columns   []Column
	cells     []cellLayout
	zone      *time.Location
	rawArrays bool
}

type cellLayout struct {
	key        []byte // the name, as JSON
	form       form
	deviations int
}

// Row is one row of a result. It stays valid after the loop that gave it has moved on.
type Row struct {
	layout *layout
	batch  *column.Batch
	row    int
}

// Value returns a cell as nil, bool, int64, float32, float64, string, a time.Time in the statement's
// zone, an ogham.Sketch, a []any for several values, or a []float64 for the numbers from a sketch.
func (r Row) Value(i int) (any, error) {
	value, err := catalog.Value(r.batch.Vectors[i], r.row)
	if t, ok := value.(time.Time); ok && r.layout.zone != nil {
		value = t.In(r.layout.zone)
	}
	return value, err
}

// IsNull reports whether a cell is null.
func (r Row) IsNull(i int) bool { return celltext.IsNull(r.batch.Vectors[i], r.row) }

// AppendText appends a cell as text: nothing for null, ISO 8601 for a time, base64 for a sketch, and JSON for a list.
func (r Row) AppendText(dst []byte, i int) ([]byte, error) {
	switch v := r.batch.Vectors[i]; {
	case r.IsNull(i):
		return dst, nil
	case v.Type.Kind == column.Sketch:
		return r.appendSketch(dst, i)
	case r.isList(i):
		return r.appendList(dst, i), nil
	default:
		from, _ := v.Span(r.row)
		return celltext.Append(dst, v, from, r.layout.zone), nil
	}
}

// AppendJSON appends a cell as Druid writes it. A list is a string that holds JSON, and so is a sketch.
func (r Row) AppendJSON(dst []byte, i int) ([]byte, error) {
	switch v := r.batch.Vectors[i]; {
	case r.IsNull(i):
		return append(dst, "null"...), nil
	case v.Type.Kind == column.Sketch:
		dst, err := r.appendSketch(append(dst, `"\"`...), i)
		return append(dst, `\""`...), err
	case r.layout.cells[i].form == doublesForm && r.layout.rawArrays:
		return r.appendList(dst, i), nil
	case r.isList(i):
		return celltext.AppendQuoted(dst, r.appendList(nil, i)), nil
	default:
		from, _ := v.Span(r.row)
		return celltext.AppendJSON(dst, v, from, r.layout.zone), nil
	}
}

// AppendObject appends the row as a JSON object.
func (r Row) AppendObject(dst []byte) ([]byte, error) { return r.appendCells(dst, '{', '}') }

// AppendArray appends the row as a JSON array.
func (r Row) AppendArray(dst []byte) ([]byte, error) { return r.appendCells(dst, '[', ']') }

func (r Row) appendCells(dst []byte, opening, closing byte) (_ []byte, err error) {
	dst = append(dst, opening)
	for i, cell := range r.layout.cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		if opening == '{' {
			dst = append(append(dst, cell.key...), ':')
		}
		if dst, err = r.AppendJSON(dst, i); err != nil {
			return dst, err
		}
	}
	return append(dst, closing), nil
}

func (r Row) appendSketch(dst []byte, i int) ([]byte, error) {
	value, err := r.Value(i)
	if err != nil {
		return dst, err
	}
	data, err := value.(ogham.Sketch).MarshalBinary()
	return base64.StdEncoding.AppendEncode(dst, data), err
}

func (r Row) isList(i int) bool {
	from, to := r.batch.Vectors[i].Span(r.row)
	return to-from > 1 || r.layout.cells[i].form >= doublesForm
}

func (r Row) appendList(dst []byte, i int) []byte {
	v, l := r.batch.Vectors[i], r.layout
	if cell := l.cells[i]; cell.form == boundsForm {
		from, _ := v.Span(r.row)
		number := func(at int) []byte { return celltext.AppendJSON(nil, v, from+at, nil) }
		return fmt.Appendf(dst, `{"estimate":%s,"highBound":%s,"lowBound":%s,"numStdDev":%d}`, number(0), number(2), number(1), cell.deviations)
	}
	return celltext.AppendList(dst, v, r.row, l.zone)
}
