package expr

import (
	"bytes"
	"math"
	"strconv"
)

// rounding keeps some decimal digits. When true, halves go away from zero; otherwise all go toward it.
type rounding bool

func (r rounding) operator() operator { return operator{long: r.long, real: r.real, byDigits: true} }

// clampDigits keeps a number of digits where it still has the same effect on every double.
func clampDigits(digits float64) int64 {
	if math.IsNaN(digits) {
		return 0
	}
	return int64(min(max(digits, -400), 400))
}

func (r rounding) long(a, digits int64) (int64, error) {
	const longDigits = 19
	switch {
	case digits >= 0:
		return a, nil
	case digits <= -longDigits:
		return checked(0, bool(r) && digits == -longDigits && (a >= 5e18 || a <= -5e18))
	}
	unit := int64(math.Pow10(int(-digits)))
	rest := a % unit
	if r && rest*sign(a) >= unit/2 {
		return add(a-rest, unit*sign(a))
	}
	return a - rest, nil
}

func (r rounding) real(x, digits float64) float64 {
	places := clampDigits(digits)
	switch {
	case x == 0 || math.IsNaN(x) || math.IsInf(x, 0):
		return x
	case places == 0 && bool(r):
		return math.Round(x) + 0
	case places == 0:
		return math.Trunc(x) + 0
	}
	if places > 0 && places <= 15 {
		// Away from where the answer changes, the error of scaling does not matter.
		unit := math.Pow10(int(places))
		shifted := float64(math.Abs(x)*unit) + float64(bit(bool(r)))/2
		if whole := math.Floor(shifted); shifted < 1e12 && math.Abs(shifted-whole-0.5) < 0.499 {
			return math.Copysign(whole/unit, x) + 0
		}
	}
	return r.bySpelling(x, places)
}

// bySpelling works on the shortest decimal spelling, since the double nearest 2.675 lies a little below it.
func (r rounding) bySpelling(x float64, places int64) float64 {
	var buffer [32]byte
	spelt, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], math.Abs(x), 'e', -1, 64), []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	if len(spelt) > 1 {
		spelt = append(spelt[:1], spelt[2:]...) // drops the point
	}
	keep := exponent + 1 + int(places)
	if keep >= len(spelt) {
		return x
	}
	var kept int64
	for _, digit := range spelt[:max(keep, 0)] {
		kept = kept*10 + int64(digit-'0')
	}
	if r && keep >= 0 && spelt[keep] >= '5' {
		kept++
	}
	text := strconv.AppendInt(append(strconv.AppendInt(buffer[:0], kept, 10), 'e'), -places, 10)
	rounded, _ := strconv.ParseFloat(string(text), 64) // past the largest double, it is infinite
	return math.Copysign(rounded, x) + 0
}
