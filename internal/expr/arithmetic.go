package expr

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var (
	errOverflow      = errors.New("the result overflows a long")
	errDivideByZero  = errors.New("division by zero")
	errNegativePower = errors.New("a long cannot be raised to a negative long")
)

// operator is a function of one or two numbers that gives a long for longs, and otherwise a double.
// An absent second operand is 0.
type operator struct {
	long func(a, b int64) (int64, error)
	real func(a, b float64) float64
	// longs and reals, if set, do the same to slices. longs reports false if a row may have failed.
	longs func(dst, a, b []int64) bool
	reals func(dst, a, b []float64)
	// byDigits says that the second operand is a number of digits, which has no say in the result's kind.
	byDigits bool
}

var addition = operator{long: add, real: func(a, b float64) float64 { return a + b }, longs: addLongs, reals: addReals}

var arithmetic = definitions{
	"add":      addition.define(2, 2),
	"power":    operator{long: raise, real: math.Pow}.define(2, 2),
	"sub":      operator{long: subtract, real: func(a, b float64) float64 { return a - b }, longs: subtractLongs, reals: subtractReals}.define(2, 2),
	"mul":      operator{long: multiply, real: func(a, b float64) float64 { return a * b }, longs: multiplyLongs, reals: multiplyReals}.define(2, 2),
	"div":      operator{long: divide, real: func(a, b float64) float64 { return a / b }, reals: divideReals}.define(2, 2),
	"mod":      operator{long: remainder, real: math.Mod}.define(2, 2),
	"neg":      unary(func(a int64) (int64, error) { return subtract(0, a) }, func(x float64) float64 { return -x }),
	"abs":      unary(func(a int64) (int64, error) { return multiply(a, sign(a)) }, math.Abs),
	"sign":     unary(func(a int64) (int64, error) { return sign(a), nil }, signOfReal),
	"floor":    unary(func(a int64) (int64, error) { return a, nil }, math.Floor),
	"ceil":     unary(func(a int64) (int64, error) { return a, nil }, math.Ceil),
	"round":    rounding(true).operator().define(1, 2),
	"truncate": rounding(false).operator().define(1, 2),

	"add_or_concat": define(2, 2, func(c *call) *function.Bound { return c.bind(column.Mixed, addOrConcat, asIs, asIs) }),
}

// addOrConcat is + for raw input, whose kinds are known only row by row.
func addOrConcat(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v, made := out.Make(column.Type{Kind: column.Mixed}, n), 0
	return eachRow(out, v, func(i int) (err error) {
		a, b := cellAt(in[0], i), cellAt(in[1], i)
		if a.kind != column.String || b.kind != column.String {
			v.Any[i], err = addition.onCells(a, b, len(in))
			return err
		}
		size := len(a.text) + len(b.text)
		if made += size; size > max(maxText, len(a.text)) {
			return errTextTooLong
		} else if made > maxBatchText {
			return errTooMuchText
		}
		v.Any[i] = strings.Clone(a.text + b.text) // with one side empty, + would return the other's memory
		return nil
	})
}

func unary(long func(int64) (int64, error), real func(float64) float64) function.Definition {
	return operator{
		long: func(a, _ int64) (int64, error) { return long(a) },
		real: func(x, _ float64) float64 { return real(x) },
	}.define(1, 1)
}

func (o operator) define(fewest, most int) function.Definition {
	return define(fewest, most, func(c *call) *function.Bound {
		kinds := c.kinds()
		if o.byDigits {
			kinds = kinds[:1]
		}
		result := column.Long
		for _, kind := range kinds {
			if kind == column.Mixed {
				return c.bind(column.Mixed, o.applyToMixed, asIs, asIs)
			} else if kind != column.Null && !kind.Integral() {
				result = column.Double
			}
		}
		if result == column.Double {
			return c.bind(result, o.applyToReals, result, result)
		}
		return c.bind(result, o.applyToLongs, result, result)
	})
}

func (o operator) applyToLongs(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := makeResult(out, column.Long, in, n)
	if o.longs != nil && o.longs(v.Longs, in[0].Longs[:n], in[1].Longs[:n]) {
		return v, nil
	}
	return eachRow(out, v, func(i int) (err error) {
		v.Longs[i], err = o.onLongs(in[0].Longs[i], longOr(in, 1, i, 0), len(in))
		return err
	})
}

func (o operator) onLongs(a, b int64, operands int) (int64, error) {
	result, err := o.long(a, b)
	switch {
	case err == nil:
		return result, nil
	case operands == 1:
		return 0, fmt.Errorf("%w, for %d", err, a)
	}
	return 0, fmt.Errorf("%w, for %d and %d", err, a, b)
}

// longOr returns row i of an optional input.
func longOr(in vectors, input, i int, fallback int64) int64 {
	if input < len(in) {
		return in[input].Longs[i]
	}
	return fallback
}

func (o operator) applyToReals(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := makeResult(out, column.Double, in, n)
	switch a := in[0].Doubles[:n]; {
	case o.reals != nil:
		o.reals(v.Doubles, a, in[1].Doubles[:n])
	case len(in) == 1:
		for i := range a {
			v.Doubles[i] = o.real(a[i], 0)
		}
	default:
		for i := range a {
			v.Doubles[i] = o.real(a[i], in[1].Doubles[i])
		}
	}
	return v, nil
}

func (o operator) applyToMixed(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := out.Make(column.Type{Kind: column.Mixed}, n)
	return eachRow(out, v, func(i int) (err error) {
		a, b := cellAt(in[0], i), cell{kind: column.Long}
		if len(in) > 1 {
			b = cellAt(in[1], i)
		}
		v.Any[i], err = o.onCells(a, b, len(in))
		return err
	})
}

func (o operator) onCells(a, b cell, operands int) (any, error) {
	x, xOK := a.double()
	y, yOK := b.double()
	switch {
	case !xOK || !yOK:
		return nil, errNull
	case a.kind.Integral() && b.kind.Integral():
		return o.onLongs(a.long, b.long, operands)
	case a.kind.Integral() && o.byDigits:
		return o.onLongs(a.long, clampDigits(y), operands)
	}
	return o.real(x, y), nil
}

func checked(result int64, overflows bool) (int64, error) {
	if overflows {
		return 0, errOverflow
	}
	return result, nil
}

func add(a, b int64) (int64, error)      { return checked(a+b, (a^(a+b))&(b^(a+b)) < 0) }
func subtract(a, b int64) (int64, error) { return checked(a-b, (a^b)&(a^(a-b)) < 0) }

func multiply(a, b int64) (int64, error) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - a>>63&b - b>>63&a
	return checked(int64(low), signedHigh != int64(low)>>63)
}

func raise(base, exponent int64) (result int64, err error) {
	if exponent < 0 {
		return 0, errNegativePower
	}
	for result = 1; exponent > 0 && err == nil; exponent >>= 1 {
		if exponent&1 == 1 {
			result, err = multiply(result, base)
		}
		if exponent > 1 && err == nil {
			base, err = multiply(base, base)
		}
	}
	return result, err
}

func divide(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivideByZero
	}
	return checked(a/b, a == math.MinInt64 && b == -1)
}

func remainder(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivideByZero
	}
	return a % b, nil
}

func sign(a int64) int64 { return bit(a > 0) - bit(a < 0) }

func signOfReal(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return float64(bit(x > 0) - bit(x < 0))
}

func addLongs(dst, a, b []int64) bool {
	var overflow int64
	for i := range dst {
		dst[i] = a[i] + b[i]
		overflow |= (a[i] ^ dst[i]) & (b[i] ^ dst[i])
	}
	return overflow >= 0
}

func subtractLongs(dst, a, b []int64) bool {
	var overflow int64
	for i := range dst {
		dst[i] = a[i] - b[i]
		overflow |= (a[i] ^ b[i]) & (a[i] ^ dst[i])
	}
	return overflow >= 0
}

func multiplyLongs(dst, a, b []int64) bool {
	var sizesOfA, sizesOfB int64
	for i := range dst {
		dst[i] = a[i] * b[i]
		sizesOfA |= a[i] ^ a[i]>>63
		sizesOfB |= b[i] ^ b[i]>>63
	}
	return bits.Len64(uint64(sizesOfA))+bits.Len64(uint64(sizesOfB)) < 63
}

func addReals(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subtractReals(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func multiplyReals(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func divideReals(dst, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}
