package hyperunique

import "math"

// roundedLog returns the double nearest to the natural logarithm of x, for x of at least 1.
//
// Java's logarithm gives that for each of the 2048 ratios that linear counting can meet. math.Log
// is a bit off for about one in fifteen, and which ones varies by processor.
func roundedLog(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	mantissa := 2 * fraction
	// log m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m-1)/(m+1) is below 1/3.
	s := wide{hi: mantissa - 1}.over(wide{hi: mantissa}.plus(wide{hi: 1}))
	square, series := s.times(s), wide{}
	for odd := 51.0; odd > 0; odd -= 2 {
		series = series.times(square).plus(wide{hi: 2}.over(wide{hi: odd}))
	}
	ln2 := wide{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}
	return series.times(s).plus(ln2.times(wide{hi: float64(exponent - 1)})).hi
}

// wide is the sum of two doubles, of which hi is the nearest to the whole: about 100 bits of precision.
type wide struct{ hi, lo float64 }

func normalized(large, small float64) wide {
	hi := large + small
	return wide{hi, small - (hi - large)}
}

func (a wide) plus(b wide) wide {
	if math.Abs(a.hi) < math.Abs(b.hi) {
		a, b = b, a
	}
	sum := normalized(a.hi, b.hi)
	return normalized(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi) // the conversion stops the compiler fusing it with a later sum
	return normalized(product, math.FMA(a.hi, b.hi, -product)+a.hi*b.lo+a.lo*b.hi)
}

func (a wide) over(b wide) wide {
	quotient := a.hi / b.hi
	return normalized(quotient, (math.FMA(-quotient, b.hi, a.hi)+a.lo-quotient*b.lo)/b.hi)
}
