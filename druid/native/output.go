package native

import (
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/catalog"
)

const flushBytes = 64 << 10

// output writes a JSON array, an item to a line. It remembers its first error.
type output struct {
	w          io.Writer
	buffer     []byte
	err        error
	items      int
	longStamps bool
	// spelt is the text of the last timestamp, which most rows share with the one before.
	spelt      []byte
	speltStamp int64
}

func newOutput(w io.Writer, s settings) *output {
	return &output{w: w, buffer: []byte("["), longStamps: s.longStamps}
}

func (o *output) flushIfFull(ctx context.Context) error {
	if len(o.buffer) >= flushBytes {
		o.err = cmp.Or(o.err, ctx.Err())
		o.flush()
	}
	return o.err
}

func (o *output) flush() {
	if o.err == nil {
		_, o.err = o.w.Write(o.buffer)
	}
	o.buffer = o.buffer[:0]
}

func (o *output) close() error {
	o.raw("]\n").flush()
	return o.err
}

// item starts the array's next item with some JSON.
func (o *output) item(json string) *output {
	if o.items++; o.items > 1 {
		o.raw(",\n")
	}
	return o.raw(json)
}

func (o *output) raw(json string) *output {
	o.buffer = append(o.buffer, json...)
	return o
}

// comma separates the element at a position from the one before.
func (o *output) comma(position int) *output {
	if position > 0 {
		o.buffer = append(o.buffer, ',')
	}
	return o
}

func (o *output) text(text string) *output {
	o.buffer, _ = jsontext.AppendQuote(o.buffer, text) // it fails only to say that it replaced invalid UTF-8
	return o
}

func (o *output) long(n int64) *output {
	o.buffer = strconv.AppendInt(o.buffer, n, 10)
	return o
}

func (o *output) boolean(b bool) *output {
	o.buffer = strconv.AppendBool(o.buffer, b)
	return o
}

// optional writes a property, other than an object's first, that is null unless it is known.
func (o *output) optional(name string, known bool, write func()) {
	if o.raw(",").text(name).raw(":"); known {
		write()
	} else {
		o.raw("null")
	}
}

// real writes a double or a float as Java does, and NaN and the infinities as strings.
func (o *output) real(x float64, bits int) *output {
	switch whole := int64(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		o.buffer = append(column.AppendReal(append(o.buffer, '"'), x, bits), '"')
	case x > 0 && x < 1e7 && float64(whole) == x: // most estimates, without the search for the shortest digits
		o.long(whole).raw(".0")
	default:
		o.buffer = column.AppendReal(o.buffer, x, bits)
	}
	return o
}

// stamp writes a timestamp. Every call on one output must give the same zone.
func (o *output) stamp(millis int64, zone *time.Location) *output {
	if o.longStamps {
		return o.long(millis)
	}
	if o.spelt == nil || millis != o.speltStamp {
		o.spelt, o.speltStamp = append(calendar.AppendISO(append(o.spelt[:0], '"'), millis, zone), '"'), millis
	}
	o.buffer = append(o.buffer, o.spelt...)
	return o
}

// record says how to write the first columns of a batch.
type record []member

type member struct {
	key        string // quoted, between its comma and its colon
	numbers    bool
	deviations int
}

func newRecord(fields []lower.Field) record {
	r := make(record, len(fields))
	for i, field := range fields {
		key := new(output).comma(i).text(field.Name).raw(":")
		r[i] = member{key: string(key.buffer), numbers: field.Term.Numbers, deviations: deviationsOf(field)}
	}
	return r
}

func (o *output) object(r record, batch *column.Batch, row int) *output {
	o.raw("{")
	for i := range r {
		o.raw(r[i].key).cell(&r[i], batch.Vectors[i], row)
	}
	return o.raw("}")
}

// cells writes a row's values, with commas between them.
func (o *output) cells(r record, batch *column.Batch, row int) *output {
	for i := range r {
		o.comma(i).cell(&r[i], batch.Vectors[i], row)
	}
	return o
}

// cell writes a row of a vector. A multi-valued row is null when it is empty, and bare when it has one value.
func (o *output) cell(m *member, v *column.Vector, row int) {
	switch from, to := v.Span(row); {
	case v.Type.Kind == column.Sketch:
		o.sketch(v, row)
	case from == to:
		o.raw("null")
	case m.deviations > 0:
		o.raw(`{"estimate":`).real(v.Doubles[from], 64).raw(`,"highBound":`).real(v.Doubles[from+2], 64)
		o.raw(`,"lowBound":`).real(v.Doubles[from+1], 64).raw(`,"numStdDev":`).long(int64(m.deviations)).raw("}")
	case to-from == 1 && !m.numbers:
		o.value(v, from)
	default:
		o.raw("[")
		for i := from; i < to; i++ {
			o.comma(i-from).value(v, i)
		}
		o.raw("]")
	}
}

func (o *output) value(v *column.Vector, i int) {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		o.raw("null")
	case kind == column.String:
		o.text(v.Text(i))
	case kind == column.Double:
		o.real(v.Doubles[i], 64)
	case kind == column.Float:
		o.real(v.Doubles[i], 32)
	default:
		o.long(v.Longs[i])
	}
}

func (o *output) sketch(v *column.Vector, row int) {
	var data []byte
	value, err := catalog.Value(v, row)
	if err == nil {
		data, err = value.(ogham.Sketch).MarshalBinary()
	}
	o.err = cmp.Or(o.err, err)
	o.buffer = append(base64.StdEncoding.AppendEncode(append(o.buffer, '"'), data), '"')
}
