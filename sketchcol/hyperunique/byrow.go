package hyperunique

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/twmb/murmur3"
)

// rowHasher makes one id of a row's fields, as Druid's cardinality by row does: their bytes, with a
// zero byte between fields. A null adds no bytes, and every row counts.
type rowHasher struct {
	rule  ids.Rule
	out   ids.Hashed[uint32]
	bytes []byte
	items []string
	memo  memo
}

func (h *rowHasher) hash(fields []*column.Vector, n int) *ids.Hashed[uint32] {
	if cap(h.out.Offsets) <= n {
		h.out.Offsets = column.Sequence(make([]uint32, 2*n+1), 2*n+1)
	}
	coupons := column.Resize(h.out.Entries, n)
	h.out.Entries, h.out.Offsets = coupons, h.out.Offsets[:n+1]
	if h.memo.enter(fields) {
		h.memo.recall(coupons, fields, h.rule)
		return &h.out
	}
	for row := range coupons {
		coupons[row] = h.hashRow(fields, row)
	}
	return &h.out
}

func (h *rowHasher) hashRow(fields []*column.Vector, row int) uint32 {
	h.bytes = h.bytes[:0]
	for i, v := range fields {
		if i > 0 {
			h.bytes = append(h.bytes, 0)
		}
		from, to := v.Span(row)
		if v.Offsets != nil {
			h.appendList(v, from, to)
		} else if list, ok := mixedList(v, row); ok {
			h.appendList(&column.Vector{Type: v.Type, Any: list}, 0, len(list))
		} else if !v.IsNull(row) {
			h.bytes = appendValue(h.bytes, h.rule, v, row)
		}
	}
	return couponOf(murmur3.Sum128(h.bytes))
}

func mixedList(v *column.Vector, row int) ([]any, bool) {
	if v.Type.Kind != column.Mixed {
		return nil, false
	}
	list, ok := v.Any[row].([]any)
	return list, ok
}

// appendList adds the text of values from to to, sorted and joined by U+0001, with U+0000 for a null. A list of nulls adds nothing.
func (h *rowHasher) appendList(v *column.Vector, from, to int) {
	h.items = h.items[:0]
	nulls := 0
	for i := from; i < to; i++ {
		if v.IsNull(i) {
			h.items = append(h.items, "\x00")
			nulls++
		} else {
			h.items = append(h.items, h.textOf(v, i))
		}
	}
	if nulls == len(h.items) {
		return
	}
	slices.SortFunc(h.items, compareUTF16)
	for i, item := range h.items {
		if i > 0 {
			h.bytes = h.rule.AppendString(h.bytes, "\x01")
		}
		h.bytes = h.rule.AppendString(h.bytes, item)
	}
}

func (h *rowHasher) textOf(v *column.Vector, i int) string {
	switch v.Type.Kind {
	case column.String:
		return v.Text(i)
	case column.Mixed:
		if text, ok := v.Any[i].(string); ok {
			return text
		}
	}
	if h.rule.Hashing == column.HashText {
		return string(appendValue(nil, h.rule, v, i))
	}
	return string(v.AppendText(nil, i))
}

// appendValue appends the bytes that stand for value i, which is a scalar and not null.
func appendValue(dst []byte, rule ids.Rule, v *column.Vector, i int) []byte {
	switch v.Type.Kind {
	case column.String:
		return rule.AppendString(dst, v.Text(i))
	case column.Long, column.Time:
		return rule.AppendLong(dst, v.Longs[i])
	case column.Float:
		return rule.AppendReal(dst, v.Doubles[i], 32)
	case column.Double:
		return rule.AppendReal(dst, v.Doubles[i], 64)
	case column.Bool:
		return rule.AppendString(dst, strconv.FormatBool(v.Longs[i] != 0))
	}
	switch value := v.Any[i].(type) {
	case string:
		return rule.AppendString(dst, value)
	case int64:
		return rule.AppendLong(dst, value)
	case time.Time:
		return rule.AppendLong(dst, value.UnixMilli())
	case float32:
		return rule.AppendReal(dst, float64(value), 32)
	case float64:
		return rule.AppendReal(dst, value, 64)
	case bool:
		return rule.AppendString(dst, strconv.FormatBool(value))
	}
	return dst
}

// compareUTF16 orders strings as Java does, with U+E000 to U+FFFF after the characters above them.
func compareUTF16(a, b string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(utf16Rank(a[i]), utf16Rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// utf16Rank moves the two bytes that start those characters in UTF-8 above all others.
func utf16Rank(b byte) int {
	if b == 0xEE || b == 0xEF {
		return int(b) + 0x100
	}
	return int(b)
}
