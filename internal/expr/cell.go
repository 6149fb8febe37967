package expr

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
)

// cell is one scalar, unboxed. Comparing cells is the definition that the typed loops must match.
type cell struct {
	kind     column.Kind
	constant bool
	long     int64
	real     float64
	text     string
}

var (
	autoTimes, _ = calendar.NewParser("auto", nil)
	isoTimes, _  = calendar.NewParser("iso", nil)
)

func cellAt(v *column.Vector, i int) cell {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return cell{}
	case kind.Integral():
		return cell{kind: kind, long: v.Longs[i]}
	case kind.Real():
		return cell{kind: kind, real: v.Doubles[i]}
	case kind == column.String:
		return cell{kind: kind, text: v.Text(i)}
	}
	return cellOf(v.Any[i])
}

// cellOf unboxes a value. One that is not a scalar gives null.
func cellOf(value any) cell {
	switch x := value.(type) {
	case bool:
		return cell{kind: column.Bool, long: bit(x)}
	case int64:
		return cell{kind: column.Long, long: x}
	case time.Time:
		return cell{kind: column.Time, long: x.UnixMilli()}
	case float32:
		return cell{kind: column.Float, real: float64(x)}
	case float64:
		return cell{kind: column.Double, real: x}
	case string:
		return cell{kind: column.String, text: x}
	}
	return cell{}
}

func constantCell(value any) cell { return cellOf(value).asConstant(true) }

func (c cell) asConstant(constant bool) cell {
	c.constant = constant
	return c
}

func (c cell) isNull() bool { return c.kind == column.Null }

// double returns c as a double, if it is a number or the text of one.
func (c cell) double() (float64, bool) {
	switch {
	case c.kind.Integral():
		return float64(c.long), true
	case c.kind == column.String:
		return column.ParseDouble(c.text)
	}
	return c.real, c.kind.Real()
}

// facing returns c as it is compared with a value of another kind, or null if it cannot be.
func (c cell) facing(other column.Kind) cell {
	if c.kind == column.String && other != column.String {
		c = readAs(c.text, other).asConstant(c.constant)
	}
	if c.constant && other == column.Float && !c.isNull() {
		x, _ := c.double()
		if narrow := float64(float32(x)); !math.IsInf(narrow, 0) {
			return cell{kind: column.Float, real: narrow}
		}
	}
	return c
}

func readAs(text string, kind column.Kind) cell {
	switch {
	case kind == column.Time:
		if ms, ok := isoTimes.Parse(text); ok {
			return cell{kind: column.Time, long: ms}
		}
	case kind == column.Bool && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return cell{kind: column.Bool, long: bit(len(text) == len("true"))}
	}
	x, ok := column.ParseDouble(text)
	if !ok {
		return cell{}
	}
	// From 2^53 a double no longer tells whole numbers apart.
	if math.Abs(x) >= 1<<53 {
		if n, ok := column.ParseLong(text); ok {
			return cell{kind: column.Long, long: n}
		}
	}
	return cell{kind: column.Double, real: x}
}

// checkComparable refuses a constant that is compared with a time and is none.
func (c cell) checkComparable(other column.Kind) error {
	if other == column.Time && c.kind == column.String && c.facing(other).isNull() {
		return fmt.Errorf("%.80q is compared with a time, but is neither ISO 8601 nor milliseconds", c.text)
	}
	return nil
}

// compareCells returns -1, 0 or 1, and whether the two have an order.
func compareCells(a, b cell) (order int, known bool) {
	a, b = a.facing(b.kind), b.facing(a.kind)
	switch {
	case a.isNull() || b.isNull():
		return 0, false
	case a.kind == column.String:
		return strings.Compare(a.text, b.text), true
	case a.kind.Integral() && b.kind.Integral():
		return cmp.Compare(a.long, b.long), true
	case a.kind.Integral():
		return compareLongToReal(a.long, b.real), true
	case b.kind.Integral():
		return -compareLongToReal(b.long, a.real), true
	}
	return cmp.Compare(orderKey(a.real), orderKey(b.real)), true
}

// equalCells is compareCells for eq, to which a constant that is no number is unequal to any.
func equalCells(a, b cell) (equal, known bool) {
	order, known := compareCells(a, b)
	if known || a.isNull() || b.isNull() {
		return known && order == 0, known
	}
	return false, a.constant && a.kind == column.String || b.constant && b.kind == column.String
}

func compareLongToReal(n int64, x float64) int {
	whole, fits := column.Truncate(x)
	switch {
	case !fits && x < 0:
		return 1
	case !fits:
		return -1
	}
	return cmp.Or(cmp.Compare(n, whole), cmp.Compare(math.Trunc(x), x))
}

// orderKey maps doubles to integers in the order of comparisons. Adding 0 turns -0.0 into 0.0.
func orderKey(x float64) int64 { return column.OrderBits(x + 0) }
