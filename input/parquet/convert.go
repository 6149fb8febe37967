package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
)

const (
	dayMillis = 24 * 60 * 60 * 1000
	// epochJulianDay is 1 January 1970 as INT96 counts days.
	epochJulianDay = 2440588
)

// converter gives stored values their meaning. What no kind holds exactly becomes text.
type converter struct {
	zone    *time.Location
	buffer  column.Buffer
	texts   column.Dictionary
	order   []uint32
	scratch []byte
}

func (c *converter) convert(t valueType, v *values) (*column.Vector, error) {
	if t.isBytes() {
		return c.convertBytes(t, &v.bytes)
	}
	words := v.words
	switch {
	case t.physical == format.Boolean:
		return integers(column.Bool, words), nil
	case t.physical == format.Float:
		return c.reals(column.Float, words, func(word int64) float64 { return float64(math.Float32frombits(uint32(word))) }), nil
	case t.physical == format.Double:
		return c.reals(column.Double, words, func(word int64) float64 { return math.Float64frombits(uint64(word)) }), nil
	case t.meaning == asDate || t.meaning == asTimestamp:
		return c.times(t, words)
	case t.meaning == asClock:
		return c.spell(len(words), func(dst []byte, i int) []byte {
			return time.Time{}.Add(time.Duration(words[i])*t.unit).AppendFormat(dst, "15:04:05.999999999")
		}), nil
	case t.meaning == asDecimal && t.scale > 0:
		return c.spell(len(words), func(dst []byte, i int) []byte { return placePoint(strconv.AppendInt(dst, words[i], 10), t.scale) }), nil
	case t.meaning == asUnsigned && t.width == 4:
		for i, word := range words {
			words[i] = int64(uint32(word))
		}
	case t.meaning == asUnsigned && slices.ContainsFunc(words, func(word int64) bool { return word < 0 }):
		return c.spell(len(words), func(dst []byte, i int) []byte { return strconv.AppendUint(dst, uint64(words[i]), 10) }), nil
	}
	return integers(column.Long, words), nil
}

func integers(kind column.Kind, words []int64) *column.Vector {
	return &column.Vector{Type: column.Type{Kind: kind}, Len: len(words), Longs: words}
}

func (c *converter) reals(kind column.Kind, words []int64, value func(int64) float64) *column.Vector {
	v := c.buffer.Make(column.Type{Kind: kind}, len(words))
	for i, word := range words {
		v.Doubles[i] = value(word)
	}
	return v
}

// times cuts timestamps down to milliseconds, in place.
func (c *converter) times(t valueType, words []int64) (*column.Vector, error) {
	for i, word := range words {
		if t.meaning == asDate {
			words[i] = word * dayMillis
		} else {
			words[i] = floorDiv(word, int64(time.Millisecond/t.unit))
		}
	}
	if c.zone == nil || !t.local && t.meaning != asDate {
		return integers(column.Time, words), nil
	}
	for i, wall := range words {
		text := strings.TrimSuffix(strings.TrimSuffix(calendar.FormatISO(wall, nil), "Z"), "T00:00:00.000")
		var err error
		if words[i], err = calendar.ParseISO(text, c.zone); err != nil {
			return nil, err
		}
	}
	return integers(column.Time, words), nil
}

func floorDiv(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

func (c *converter) convertBytes(t valueType, raw *column.Dictionary) (*column.Vector, error) {
	n := raw.Len()
	switch {
	case t.isAllText(raw):
		return c.textVector(raw), nil
	case t.meaning == asText:
		return nil, errors.New("the text is not valid UTF-8")
	case t.meaning == asDecimal:
		return c.wideDecimals(raw, t.scale)
	case t.meaning == asUUID:
		return c.spell(n, func(dst []byte, i int) []byte {
			id := raw.At(i)
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}), nil
	case t.physical == format.Int96:
		v := c.buffer.Make(column.Type{Kind: column.Time}, n)
		for i := range n {
			stamp := []byte(raw.At(i))
			days := int64(int32(binary.LittleEndian.Uint32(stamp[8:]))) - epochJulianDay
			v.Longs[i] = days*dayMillis + floorDiv(int64(binary.LittleEndian.Uint64(stamp)), 1e6)
		}
		return v, nil
	}
	return c.spell(n, func(dst []byte, i int) []byte {
		if value := raw.At(i); t.isText(value) {
			return append(dst, value...)
		}
		return base64.StdEncoding.AppendEncode(dst, []byte(raw.At(i)))
	}), nil
}

// isText takes a binary value for text if it reads as text, since older writers mark no strings.
// A sketch never does: each family's first byte is a control character.
func (t valueType) isText(value string) bool {
	if t.meaning == asText {
		return utf8.ValidString(value)
	}
	return t.meaning == asStored && t.physical != format.Int96 && utf8.ValidString(value) &&
		!strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' })
}

func (t valueType) isAllText(raw *column.Dictionary) bool {
	for i := range raw.Len() {
		if !t.isText(raw.At(i)) {
			return false
		}
	}
	return raw.Len() > 0 || t.meaning == asText
}

// wideDecimals reads big-endian two's complement.
func (c *converter) wideDecimals(raw *column.Dictionary, scale int) (*column.Vector, error) {
	for i := range raw.Len() {
		if size := len(raw.At(i)); size == 0 || size > maxDecimalBytes {
			return nil, damaged("a decimal has %d bytes", size)
		}
	}
	var n, modulus big.Int
	return c.spell(raw.Len(), func(dst []byte, i int) []byte {
		value := raw.At(i)
		if n.SetBytes([]byte(value)); value[0] >= 0x80 {
			n.Sub(&n, modulus.Lsh(modulus.SetInt64(1), uint(8*len(value))))
		}
		if n.IsInt64() {
			return placePoint(strconv.AppendInt(dst, n.Int64(), 10), scale)
		}
		return placePoint(n.Append(dst, 10), scale)
	}), nil
}

// placePoint puts a decimal point before an integer's last digits.
func placePoint(number []byte, scale int) []byte {
	if scale == 0 {
		return number
	}
	first := 0
	if number[0] == '-' {
		first++
	}
	for len(number)-first <= scale {
		number = slices.Insert(number, first, '0')
	}
	return slices.Insert(number, len(number)-scale, '.')
}

// spell makes n strings. write is given an empty slice to append each to.
func (c *converter) spell(n int, write func(dst []byte, i int) []byte) *column.Vector {
	c.texts.Reset()
	for i := range n {
		c.scratch = write(c.scratch[:0], i)
		c.texts.AppendBytes(c.scratch)
	}
	return c.textVector(&c.texts)
}

func (c *converter) textVector(texts *column.Dictionary) *column.Vector {
	c.order = column.Sequence(c.order, texts.Len())
	return &column.Vector{Type: column.Type{Kind: column.String}, Len: texts.Len(), Codes: c.order, Dict: texts}
}
