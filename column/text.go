package column

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"
)

// AppendReal appends the text of a double (bits 64) or a float (bits 32): 5.0, 0.001, 1.0E10.
// That is Java's spelling, which sketches made elsewhere hash.
func AppendReal(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case x == 0 || size >= 1e-3 && size < 1e7:
		dst = strconv.AppendFloat(dst, x, 'f', -1, bits)
		if x == math.Trunc(x) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var scratch [32]byte
	digits, power, _ := bytes.Cut(strconv.AppendFloat(scratch[:0], x, 'e', -1, bits), []byte("e"))
	dst = append(dst, digits...)
	if !bytes.Contains(digits, []byte(".")) {
		dst = append(dst, ".0"...)
	}
	dst = append(dst, 'E')
	if power[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(power[1:], "0")...)
}

// AppendText appends the text of a normalized scalar. A time's text is its milliseconds.
func AppendText(dst []byte, value any) []byte {
	switch x := value.(type) {
	case bool:
		return strconv.AppendBool(dst, x)
	case int64:
		return strconv.AppendInt(dst, x, 10)
	case time.Time:
		return strconv.AppendInt(dst, x.UnixMilli(), 10)
	case float32:
		return AppendReal(dst, float64(x), 32)
	case float64:
		return AppendReal(dst, x, 64)
	case string:
		return append(dst, x...)
	}
	return dst
}

// AppendText appends the text of value i, which is a scalar and not null.
func (v *Vector) AppendText(dst []byte, i int) []byte {
	switch v.Type.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.Longs[i] != 0)
	case Long, Time:
		return strconv.AppendInt(dst, v.Longs[i], 10)
	case Float:
		return AppendReal(dst, v.Doubles[i], 32)
	case Double:
		return AppendReal(dst, v.Doubles[i], 64)
	case String:
		return append(dst, v.Text(i)...)
	case Mixed:
		return AppendText(dst, v.Any[i])
	}
	return dst
}

// ParseDouble reads a decimal number, NaN or Infinity, ignoring spaces around it.
func ParseDouble(text string) (float64, bool) {
	if n, ok := parseDigits(text); ok && n != 0 {
		return float64(n), true
	}
	text = strings.TrimSpace(text)
	switch text {
	case "NaN", "Infinity", "+Infinity", "-Infinity":
	default:
		// ParseFloat would also take "inf", "nan" and hexadecimal, and allocates to refuse a word.
		for i := range len(text) {
			if c := text[i]; (c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
				return 0, false
			}
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

// ParseLong reads a number and drops its fraction. The digits of a whole number never pass through a float.
func ParseLong(text string) (int64, bool) {
	if n, ok := parseDigits(text); ok {
		return n, true
	}
	x, ok := ParseDouble(text)
	if !ok {
		return 0, false
	}
	if strings.ContainsAny(text, "eE") || math.Abs(x) < 1 {
		return Truncate(x)
	}
	whole, _, _ := strings.Cut(strings.TrimSpace(text), ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	return n, err == nil
}

// parseDigits reads the common case: an optional minus, and too few digits to overflow.
func parseDigits(text string) (int64, bool) {
	digits := strings.TrimPrefix(text, "-")
	if len(digits) == 0 || len(digits) > 18 {
		return 0, false
	}
	var n int64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	if len(digits) < len(text) {
		n = -n
	}
	return n, true
}

// Truncate drops a double's fraction, and reports whether the rest fits an int64.
func Truncate(x float64) (int64, bool) {
	if x >= -(1<<63) && x < 1<<63 {
		return int64(x), true
	}
	return 0, false
}
