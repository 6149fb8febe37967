package reader

import (
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/segment"
)

// decideByBounds settles the stretches of rows whose least and greatest values answer a comparison.
// It takes them out of undecided, and adds those that pass to passing.
func decideByBounds(l *leaf, stored *segment.Column, undecided, passing *mask) error {
	test, ok := comparisonOf(l.test)
	if !ok || stored.HasLists() {
		return nil
	}
	low, high, ok := test.integers()
	if l.kind.Real() {
		low, high, ok = test.orderBits(l.kind)
	}
	if !ok {
		return nil
	}
	for from := undecided.first(undecided.from); from < undecided.to; {
		to := min(undecided.to, from&^(batchRows-1)+batchRows)
		bounds, err := stored.Bounds(from, to)
		if err != nil {
			return err
		}
		passes, fails := low <= bounds.Min && bounds.Max <= high, bounds.Max < low || high < bounds.Min
		if l.negated {
			passes, fails = fails, passes
		}
		if fails {
			undecided.moveRange(nil, from, to)
		} else if passes && !bounds.Nulls {
			undecided.moveRange(passing, from, to)
		}
		from = undecided.first(to)
	}
	return nil
}

// orderBits is integers for a column of floats or doubles, in terms of column.OrderBits.
func (c comparison) orderBits(kind column.Kind) (low, high int64, ok bool) {
	// Both zeros are equal, so an end at zero must take in both or neither.
	end := func(value any, zero float64) any {
		x, isReal := value.(float64)
		if n, isLong := value.(int64); isLong && -1<<24 <= n && n <= 1<<24 {
			x, isReal = float64(n), true
		}
		if !isReal {
			ok = ok && value == nil
			return nil
		}
		if kind == column.Float {
			x = float64(float32(x))
		}
		if x == 0 {
			x = zero
		}
		return column.OrderBits(x)
	}
	zeros := map[bool]float64{true: 0, false: math.Copysign(0, -1)}
	ok = true
	if c.low, c.high = end(c.low, zeros[c.lowOpen]), end(c.high, zeros[!c.highOpen]); !ok {
		return 0, 0, false
	}
	return c.integers()
}
