package hyperunique

import (
	"math"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/sketchcol/internal/ids"
	"github.com/twmb/murmur3"
)

const (
	// mostCombinations bounds a memo's coupons, at 1 MiB.
	mostCombinations = 1 << 18
	// leastFanOut is the number of combinations to a value from which it pays to carry a memo from
	// one segment's dictionaries to the next's: looking up a value costs as much as a few hashes.
	leastFanOut = 8
	// unknown is no coupon, as its address is past the last bucket.
	unknown = math.MaxUint32
)

// memo remembers the coupon for each combination of some string fields' values. It reads a row's
// values as the digits of one number. A value keeps its digit from one segment's dictionary to the next.
type memo struct {
	places  []place
	coupons []uint32 // unknown until it is needed
	// Working space.
	numbers, digits []uint32
	text            []byte
}

// place is one field's part in the numbering.
type place struct {
	base int
	null uint32
	// byValue has the other digits, in memory that outlives dict, unless the memo is not worth carrying.
	byValue map[string]uint32

	dict  *column.Dictionary
	codes int // the length that dict had
	// byCode is empty when each code is its own digit.
	byCode []uint32
}

// enter readies the memo for the fields' dictionaries, and reports whether their combinations fit.
func (m *memo) enter(fields []*column.Vector) bool {
	combinations, values, same := 1, 0, len(m.places) == len(fields)
	for i, v := range fields {
		if v.Type.Kind != column.String || v.Offsets != nil || !v.Dict.Stable || v.Dict.Len() >= mostCombinations/combinations {
			return false
		}
		combinations, values = combinations*(v.Dict.Len()+1), values+v.Dict.Len()
		same = same && m.places[i].dict == v.Dict && m.places[i].codes == v.Dict.Len()
	}
	if same || len(m.places) == len(fields) && m.places[0].byValue != nil && m.carryOver(fields) {
		return true
	}
	m.places, m.coupons = m.places[:0], column.Resize(m.coupons, combinations)
	kernel.Fill(m.coupons, unknown)
	for _, v := range fields {
		p := place{base: v.Dict.Len() + 1, null: uint32(v.Dict.Len()), dict: v.Dict, codes: v.Dict.Len()}
		if combinations >= leastFanOut*values {
			p.byValue = make(map[string]uint32, p.codes)
			for code := range p.codes {
				p.byValue[strings.Clone(p.dict.At(code))] = uint32(code)
			}
		}
		m.places = append(m.places, p)
	}
	return true
}

// carryOver keeps the coupons under new dictionaries, and reports whether all values so far still fit.
func (m *memo) carryOver(fields []*column.Vector) bool {
	combinations, old := 1, make([]int, len(fields))
	for i, v := range fields {
		p := &m.places[i]
		if old[i] = p.base; p.dict != v.Dict || p.codes != v.Dict.Len() {
			p.translate(v.Dict)
		}
		if combinations *= p.base; combinations > mostCombinations {
			return false
		}
	}
	if combinations > len(m.coupons) {
		wider := slices.Repeat([]uint32{unknown}, combinations)
		m.copyCoupons(wider, m.coupons, old)
		m.coupons = wider
	}
	return true
}

// translate finds the digit of each code of a dictionary. New values raise the base.
func (p *place) translate(dict *column.Dictionary) {
	p.dict, p.codes, p.byCode = dict, dict.Len(), p.byCode[:0]
	own := true
	for code := range p.codes {
		digit, known := p.byValue[dict.At(code)]
		if !known {
			digit, p.base = uint32(p.base), p.base+1
			p.byValue[strings.Clone(dict.At(code))] = digit
		}
		p.byCode, own = append(p.byCode, digit), own && int(digit) == code
	}
	if own {
		p.byCode = p.byCode[:0]
	}
}

// copyCoupons fills a table from one in lower bases, which are those of the last places, a leading digit at a time.
func (m *memo) copyCoupons(dst, src []uint32, bases []int) {
	if len(bases) == 1 {
		copy(dst, src)
		return
	}
	dstStep, srcStep := len(dst)/m.places[len(m.places)-len(bases)].base, len(src)/bases[0]
	for digit := range bases[0] {
		m.copyCoupons(dst[digit*dstStep:][:dstStep], src[digit*srcStep:][:srcStep], bases[1:])
	}
}

// recall sets each row's coupon, and hashes the combinations that are new.
func (m *memo) recall(coupons []uint32, fields []*column.Vector, rule ids.Rule) {
	m.numbers, m.digits = column.Resize(m.numbers, len(coupons)), column.Resize(m.digits, len(coupons))
	numbers := m.places[0].digitsIn(fields[0], m.numbers)
	for i, v := range fields[1:] {
		kernel.AppendDigits(m.numbers, numbers, m.places[i+1].digitsIn(v, m.digits), uint32(m.places[i+1].base))
		numbers = m.numbers
	}
	// Hardly any coupon has its top bit set.
	if kernel.Gather(coupons, m.coupons, numbers)>>31 == 0 {
		return
	}
	for row := nextUnknown(coupons, 0); row < len(coupons); row = nextUnknown(coupons, row+1) {
		known := &m.coupons[numbers[row]]
		if *known == unknown {
			*known = m.hash(fields, row, rule)
		}
		coupons[row] = *known
	}
}

func nextUnknown(coupons []uint32, row int) int {
	for row+4 <= len(coupons) && (coupons[row]|coupons[row+1]|coupons[row+2]|coupons[row+3])>>31 == 0 {
		row += 4
	}
	for row < len(coupons) && coupons[row] != unknown {
		row++
	}
	return row
}

// hash is rowHasher.hashRow for fields of single strings.
func (m *memo) hash(fields []*column.Vector, row int, rule ids.Rule) uint32 {
	text := m.text[:0]
	for _, v := range fields {
		if v.Nulls == nil || !v.Nulls[row] {
			text = rule.AppendString(text, v.Dict.At(int(v.Codes[row])))
		}
		text = append(text, 0)
	}
	if cap(text) > cap(m.text) {
		m.text = text
	}
	return couponOf(murmur3.Sum128(text[:len(text)-1]))
}

// digitsIn returns a field's digits for as many rows as spare has: its own codes if those will do, or else in spare.
func (p *place) digitsIn(v *column.Vector, spare []uint32) []uint32 {
	codes := v.Codes[:len(spare)]
	if v.Nulls == nil {
		if len(p.byCode) == 0 {
			return codes
		}
		kernel.Gather(spare, p.byCode, codes)
		return spare
	}
	for row, code := range codes {
		switch {
		case v.Nulls[row]:
			spare[row] = p.null
		case len(p.byCode) == 0:
			spare[row] = code
		default:
			spare[row] = p.byCode[code]
		}
	}
	return spare
}
