package column

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"strings"
	"time"
)

// Convert returns src's values as another kind, or src itself when it has that kind. Lists stay
// lists, and stamps are dropped. Numbers lose their fraction on the way to a Long, and a Time
// converts as its milliseconds. A value that does not convert becomes null or, when strict, a
// *RowError; blank text is null either way. src must not be b's own vector.
func (b *Buffer) Convert(src *Vector, to Kind, strict bool) (*Vector, error) {
	from := src.Type.Kind
	switch {
	case from == to:
		return src, nil
	case from == Sketch || to == Sketch || to == Mixed:
		return nil, fmt.Errorf("a %s cannot be used as a %s", src.Type, to)
	case from == Null || to == Null:
		return b.AllNull(Type{Kind: to}, src.Len), nil
	case from == Mixed:
		src = b.flatten(src)
	}
	v := b.Make(Type{Kind: to}, src.Values())
	if src.Nulls != nil {
		copy(b.Nulls(), src.Nulls)
	}
	if to == String {
		b.convertToText(src)
	} else if at := b.convertToNumbers(src, strict); at >= 0 {
		row := at
		if src.Offsets != nil {
			row = sort.Search(src.Len, func(row int) bool { return int(src.Offsets[row+1]) > at })
		}
		return nil, &RowError{Row: row, Err: notConvertible(src, at, to)}
	}
	v.Len, v.Offsets = src.Len, src.Offsets
	return v, nil
}

func notConvertible(src *Vector, i int, to Kind) error {
	if src.Type.Kind == Mixed && KindOf(src.Any[i]) == Mixed {
		return errors.New("bytes are not a number")
	}
	text := string(src.AppendText(nil, i))
	if _, isNumber := ParseDouble(text); isNumber {
		return fmt.Errorf("%.80s does not fit a %s", text, to)
	}
	return fmt.Errorf("%.80q is not a number", text)
}

// flatten turns the []any rows of a Mixed vector into lists by offsets.
func (b *Buffer) flatten(src *Vector) *Vector {
	lists := false
	for _, value := range src.Any {
		if _, lists = value.([]any); lists {
			break
		}
	}
	if !lists {
		return src
	}
	b.any, b.offsets = b.any[:0], append(b.offsets[:0], 0)
	for _, value := range src.Any {
		if list, ok := value.([]any); ok {
			b.any = append(b.any, list...)
		} else if value != nil {
			b.any = append(b.any, value)
		}
		b.offsets = append(b.offsets, uint32(len(b.any)))
	}
	return &Vector{Type: src.Type, Len: src.Len, Offsets: b.offsets, Any: b.any}
}

func (b *Buffer) convertToText(src *Vector) {
	v := &b.vector
	for i := range v.Codes {
		if src.IsNull(i) {
			b.Nulls()[i] = true
		} else if raw, ok := anyBytes(src, i); ok {
			b.dict.data = append(b.dict.data, raw...)
		} else {
			b.dict.data = src.AppendText(b.dict.data, i)
		}
		v.Codes[i] = b.dict.Append("")
	}
}

func anyBytes(v *Vector, i int) ([]byte, bool) {
	if v.Type.Kind != Mixed {
		return nil, false
	}
	raw, ok := v.Any[i].([]byte)
	return raw, ok
}

// convertToNumbers returns the first position that a strict conversion refuses, or -1.
func (b *Buffer) convertToNumbers(src *Vector, strict bool) int {
	v, from := &b.vector, src.Type.Kind
	switch to := v.Type.Kind; {
	case from.Integral() && (to == Long || to == Time):
		copy(v.Longs, src.Longs)
		return -1
	case from.Real() && to == Double:
		copy(v.Doubles, src.Doubles)
		return -1
	case from.Integral() && to == Double:
		for i := range v.Doubles {
			v.Doubles[i] = float64(src.Longs[i])
		}
		return -1
	}
	for i := v.parseWholes(src, 0); i < v.Len; i = v.parseWholes(src, i+1) {
		if !src.IsNull(i) && v.setNumber(i, src) {
			continue
		}
		if strict && !src.IsNull(i) && !isBlank(src, i) {
			return i
		}
		b.Nulls()[i] = true
	}
	return -1
}

// parseWholes converts plain digits, which is what most text is, and returns the first position that
// holds anything else. Zero is left too, as it may be -0.
func (v *Vector) parseWholes(src *Vector, i int) int {
	to := v.Type.Kind
	if src.Type.Kind != String || to != Long && to != Double {
		return i
	}
	for ; i < v.Len; i++ {
		switch n, ok := parseDigits(src.Text(i)); {
		case !ok || n == 0:
			return i
		case to == Long:
			v.Longs[i] = n
		default:
			v.Doubles[i] = float64(n)
		}
	}
	return i
}

func isBlank(v *Vector, i int) bool {
	if v.Type.Kind == Mixed {
		text, ok := v.Any[i].(string)
		return ok && strings.TrimSpace(text) == ""
	}
	return v.Type.Kind == String && strings.TrimSpace(v.Text(i)) == ""
}

func (v *Vector) setNumber(i int, src *Vector) bool {
	switch from := src.Type.Kind; {
	case from.Integral():
		return v.setLong(i, src.Longs[i])
	case from.Real():
		return v.setDouble(i, src.Doubles[i])
	case from == String:
		return v.setParsed(i, src.Text(i))
	}
	switch x := src.Any[i].(type) {
	case bool:
		return v.setLong(i, boolToLong(x))
	case int64:
		return v.setLong(i, x)
	case time.Time:
		return v.setLong(i, x.UnixMilli())
	case float32:
		return v.setDouble(i, float64(x))
	case float64:
		return v.setDouble(i, x)
	case string:
		return v.setParsed(i, x)
	}
	return false
}

func (v *Vector) setLong(i int, n int64) bool {
	if v.Type.Kind == Long || v.Type.Kind == Time {
		v.Longs[i] = n
		return true
	}
	return v.setDouble(i, float64(n))
}

func (v *Vector) setDouble(i int, x float64) (ok bool) {
	switch v.Type.Kind {
	case Bool:
		v.Longs[i] = boolToLong(x != 0)
	case Float:
		v.Doubles[i] = float64(float32(x))
		return math.IsInf(x, 0) || !math.IsInf(v.Doubles[i], 0)
	case Double:
		v.Doubles[i] = x
	default:
		v.Longs[i], ok = Truncate(x)
		return ok
	}
	return true
}

func (v *Vector) setParsed(i int, text string) bool {
	switch kind := v.Type.Kind; {
	case kind == Long || kind == Time:
		n, ok := ParseLong(text)
		return ok && v.setLong(i, n)
	case kind == Bool && strings.EqualFold(text, "true"):
		return v.setLong(i, 1)
	case kind == Bool && strings.EqualFold(text, "false"):
		return v.setLong(i, 0)
	}
	x, ok := ParseDouble(text)
	return ok && v.setDouble(i, x)
}

func boolToLong(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
