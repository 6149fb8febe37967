package export

import (
	"context"
	"encoding/base64"
	"errors"
	"iter"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/celltext"
)

// listDelimiter is what ingestion, here and in Druid, splits a field of CSV at.
const listDelimiter = "\x01"

// Row is one row of a dump. It lives until the loop that gave it moves on.
type Row struct {
	dump  *Dump
	batch *column.Batch
	row   int
}

var errStopped = errors.New("the caller left the loop")

// Rows yields the rows in their stored order. An error is the last thing yielded.
func (d *Dump) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		stopped := false
		err := d.batches(ctx, func(batch *column.Batch) error {
			for row := 0; row < batch.Len && !stopped; row++ {
				stopped = !yield(Row{d, batch, row}, nil)
			}
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(Row{}, err)
		}
	}
}

// Value returns a copy of a cell, as ogham.Result.Value does.
func (r Row) Value(i int) (any, error) { return catalog.Value(r.batch.Vectors[i], r.row) }

// IsNull reports whether a cell is null.
func (r Row) IsNull(i int) bool { return celltext.IsNull(r.batch.Vectors[i], r.row) }

// AppendText appends a cell as text: nothing for null, ISO 8601 for a time and base64 for a sketch.
// A list is JSON or, in a dump that is to be restored from CSV, its values with U+0001 between them.
func (r Row) AppendText(dst []byte, i int) ([]byte, error) {
	v := r.batch.Vectors[i]
	if v.Type.Kind == column.Sketch {
		data, err := portable(v, r.row)
		return base64.StdEncoding.AppendEncode(dst, data), err
	}
	from, to := v.Span(r.row)
	switch {
	case r.IsNull(i):
		return dst, nil
	case to-from > 1 && r.dump.options.Restore != CSV:
		return celltext.AppendList(dst, v, r.row, nil), nil
	}
	for at := from; at < to-1; at++ {
		dst = append(celltext.Append(dst, v, at, nil), listDelimiter...)
	}
	return celltext.Append(dst, v, to-1, nil), nil
}

// AppendObject appends the row as a JSON object. A list is an array, and NaN and the infinities are strings.
func (r Row) AppendObject(dst []byte) (_ []byte, err error) {
	dst = append(dst, '{')
	for i, key := range r.dump.keys {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst, err = r.appendJSON(append(append(dst, key...), ':'), i); err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

func (r Row) appendJSON(dst []byte, i int) ([]byte, error) {
	v := r.batch.Vectors[i]
	if v.Type.Kind == column.Sketch {
		dst, err := r.AppendText(append(dst, '"'), i)
		return append(dst, '"'), err
	}
	switch from, to := v.Span(r.row); to - from {
	case 0:
		return append(dst, "null"...), nil
	case 1:
		return celltext.AppendJSON(dst, v, from, nil), nil
	}
	return celltext.AppendList(dst, v, r.row, nil), nil
}

func portable(v *column.Vector, row int) ([]byte, error) {
	sketch, err := catalog.Value(v, row)
	if err != nil {
		return nil, err
	}
	return sketch.(ogham.Sketch).MarshalBinary()
}
