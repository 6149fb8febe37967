// Package celltext spells a vector's plain values, as text and as JSON. A nil zone means UTC.
package celltext

import (
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
)

// IsNull reports whether a row is null, an empty list or a list of one null. A sketch never is.
func IsNull(v *column.Vector, row int) bool {
	if v.Type.Kind == column.Sketch {
		return false
	}
	from, to := v.Span(row)
	return from == to || to-from == 1 && v.IsNull(from)
}

// Append appends a value that is not null. A time is in ISO 8601.
func Append(dst []byte, v *column.Vector, at int, zone *time.Location) []byte {
	switch v.Type.Kind {
	case column.Time:
		return calendar.AppendISO(dst, v.Longs[at], zone)
	case column.Long:
		return strconv.AppendInt(dst, v.Longs[at], 10)
	}
	return v.AppendText(dst, at)
}

// AppendJSON writes NaN and the infinities as strings.
func AppendJSON(dst []byte, v *column.Vector, at int, zone *time.Location) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(at):
		return append(dst, "null"...)
	case kind == column.String:
		return AppendQuoted(dst, v.Text(at))
	case kind == column.Time || kind.Real() && (math.IsNaN(v.Doubles[at]) || math.IsInf(v.Doubles[at], 0)):
		return append(Append(append(dst, '"'), v, at, zone), '"')
	}
	return Append(dst, v, at, zone)
}

// AppendList appends a row that has values as a JSON array.
func AppendList(dst []byte, v *column.Vector, row int, zone *time.Location) []byte {
	from, to := v.Span(row)
	for at, separator := from, byte('['); at < to; at, separator = at+1, ',' {
		dst = AppendJSON(append(dst, separator), v, at, zone)
	}
	return append(dst, ']')
}

// AppendQuoted appends a JSON string.
func AppendQuoted[T string | []byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it fails only to say that it replaced invalid UTF-8
	return dst
}
