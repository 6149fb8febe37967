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

// memo remembers the coupon for each combination of some string fields' codes. It reads a row's
// codes as the digits of one number, in which null is the digit after a dictionary's last.
type memo struct {
	places  []place
	coupons []uint32 // unknown until it is needed
	// Working space.
	numbers, digits []uint32
	text            []byte
}

// place is one field's part in the numbering.
type place struct {
	dict *column.Dictionary
	base int // one more than the length that dict had
	// digits has each value's digit, in memory that outlives dict, unless the memo is not worth carrying.
	digits map[string]uint32
}

// enter readies the memo for the fields' dictionaries, and reports whether their combinations fit.
func (m *memo) enter(fields []*column.Vector) bool {
	combinations, values, same := 1, 0, len(m.places) == len(fields)
	for i, v := range fields {
		if v.Type.Kind != column.String || v.Offsets != nil || !v.Dict.Stable || v.Dict.Len() >= mostCombinations/combinations {
			return false
		}
		combinations, values = combinations*(v.Dict.Len()+1), values+v.Dict.Len()
		same = same && m.places[i].dict == v.Dict && m.places[i].base == v.Dict.Len()+1
	}
	if same {
		return true
	}
	if combinations < leastFanOut*values {
		m.restart(fields, combinations)
		return true
	}
	if len(m.places) != len(fields) || m.places[0].digits == nil {
		m.restart(fields, combinations)
	} else if !m.carryOver(fields, combinations) {
		return true
	}
	for i := range m.places {
		m.places[i].listDigits()
	}
	return true
}

func (m *memo) restart(fields []*column.Vector, combinations int) {
	m.places, m.coupons = m.places[:0], column.Resize(m.coupons, combinations)
	kernel.Fill(m.coupons, unknown)
	for _, v := range fields {
		m.places = append(m.places, place{dict: v.Dict, base: v.Dict.Len() + 1})
	}
}

func (p *place) listDigits() {
	p.digits = make(map[string]uint32, p.base)
	for code := range p.base - 1 {
		p.digits[strings.Clone(p.dict.At(code))] = uint32(code)
	}
}

// carryOver moves the coupons to their numbers under new dictionaries, and reports whether any number changed.
func (m *memo) carryOver(fields []*column.Vector, combinations int) (renumbered bool) {
	oldDigits := make([][]int, len(fields))
	for i, v := range fields {
		var changed bool
		oldDigits[i], changed = m.places[i].digitsOf(v.Dict)
		m.places[i].dict, renumbered = v.Dict, renumbered || changed
	}
	if renumbered {
		old := memo{places: slices.Clone(m.places), coupons: slices.Clone(m.coupons)}
		m.restart(fields, combinations)
		copyCoupons(m.coupons, old.coupons, old.places, oldDigits)
	}
	return renumbered
}

// digitsOf returns the digit here of each of another dictionary's values and then of null, or -1 for a new value.
func (p *place) digitsOf(dict *column.Dictionary) (digits []int, changed bool) {
	digits = make([]int, dict.Len(), dict.Len()+1)
	for code := range digits {
		digit, known := p.digits[dict.At(code)]
		if digits[code] = int(digit); !known {
			digits[code] = -1
		}
		changed = changed || digits[code] != code
	}
	return append(digits, p.base-1), changed || dict.Len() != p.base-1
}

// copyCoupons fills a table from an old one, a leading digit at a time.
func copyCoupons(dst, src []uint32, places []place, oldDigits [][]int) {
	dstStep, srcStep := len(dst)/len(oldDigits[0]), len(src)/places[0].base
	for digit, old := range oldDigits[0] {
		switch {
		case old < 0:
		case len(places) == 1:
			dst[digit] = src[old]
		default:
			copyCoupons(dst[digit*dstStep:][:dstStep], src[old*srcStep:][:srcStep], places[1:], oldDigits[1:])
		}
	}
}

// recall sets each row's coupon, and hashes the combinations that are new.
func (m *memo) recall(coupons []uint32, fields []*column.Vector, rule ids.Rule) {
	m.numbers, m.digits = column.Resize(m.numbers, len(coupons)), column.Resize(m.digits, len(coupons))
	numbers := digitsIn(fields[0], m.numbers)
	for i, v := range fields[1:] {
		kernel.AppendDigits(m.numbers, numbers, digitsIn(v, m.digits), uint32(m.places[i+1].base))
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

// digitsIn returns a field's digits for as many rows as spare has: its codes if it has no nulls, or else in spare.
func digitsIn(v *column.Vector, spare []uint32) []uint32 {
	if v.Nulls == nil {
		return v.Codes[:len(spare)]
	}
	for row := range spare {
		if spare[row] = v.Codes[row]; v.Nulls[row] {
			spare[row] = uint32(v.Dict.Len())
		}
	}
	return spare
}
