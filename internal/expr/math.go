package expr

import (
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var mathematics = definitions{
	"pow":     ofDoubles(2, math.Pow),
	"sqrt":    ofDouble(math.Sqrt),
	"cbrt":    ofDouble(math.Cbrt),
	"exp":     ofDouble(math.Exp),
	"ln":      ofDouble(math.Log),
	"log10":   ofDouble(log10),
	"sin":     ofDouble(math.Sin),
	"cos":     ofDouble(math.Cos),
	"tan":     ofDouble(math.Tan),
	"cot":     ofDouble(func(x float64) float64 { return 1 / math.Tan(x) }),
	"asin":    ofDouble(math.Asin),
	"acos":    ofDouble(math.Acos),
	"atan":    ofDouble(math.Atan),
	"atan2":   ofDoubles(2, math.Atan2),
	"sinh":    ofDouble(math.Sinh),
	"cosh":    ofDouble(math.Cosh),
	"tanh":    ofDouble(math.Tanh),
	"degrees": ofDouble(func(x float64) float64 { return x * (180 / math.Pi) }),
	"radians": ofDouble(func(x float64) float64 { return x * (math.Pi / 180) }),
	"pi":      define(0, 0, func(c *call) *function.Bound { return c.bind(column.Double, applyPi) }),

	"bit_and":     ofLongs(2, func(a, b int64) int64 { return a & b }),
	"bit_or":      ofLongs(2, func(a, b int64) int64 { return a | b }),
	"bit_xor":     ofLongs(2, func(a, b int64) int64 { return a ^ b }),
	"bit_not":     ofLongs(1, func(a, _ int64) int64 { return ^a }),
	"shift_left":  ofLongs(2, func(a, n int64) int64 { return a << (n & 63) }),
	"shift_right": ofLongs(2, func(a, n int64) int64 { return a >> (n & 63) }),
}

func ofDouble(compute func(float64) float64) function.Definition {
	return ofDoubles(1, func(x, _ float64) float64 { return compute(x) })
}

func ofDoubles(operands int, compute func(x, y float64) float64) function.Definition {
	return define(operands, operands, func(c *call) *function.Bound {
		return c.bind(column.Double, operator{real: compute}.applyToReals, column.Double, column.Double)
	})
}

func ofLongs(operands int, compute func(a, b int64) int64) function.Definition {
	return longFunction(operands, func(in vectors, i int) (int64, error) {
		return compute(in[0].Longs[i], longOr(in, 1, i, 0)), nil
	}, []column.Kind{column.Long, column.Long}[:operands]...)
}

// log10 is exact for powers of ten, where math.Log10 gives 2.9999999999999996 for 1000.
func log10(x float64) float64 {
	log := math.Log10(x)
	if whole := math.Round(log); math.Abs(log-whole) < 1e-9 && math.Pow10(int(whole)) == x {
		return whole
	}
	return log
}

func applyPi(out *column.Buffer, _ vectors, n int) (*column.Vector, error) {
	v := out.Make(column.Type{Kind: column.Double}, n)
	for i := range v.Doubles {
		v.Doubles[i] = math.Pi
	}
	return v, nil
}
