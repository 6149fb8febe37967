package reader

import (
	"math"

	"github.com/ogham/ogham/query"
)

// comparison is a test that a bare column lies between two literals. A nil end is no limit.
type comparison struct {
	column            string
	low, high         any
	lowOpen, highOpen bool
}

var mirrored = map[string]string{"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}

// comparisonOf recognises the tests that sorted dictionaries and block bounds can answer.
func comparisonOf(e query.Expr) (c comparison, ok bool) {
	if op, ok := mirrored[e.Op]; ok && len(e.Args) == 2 && e.Args[0].Op == query.OpLiteral {
		e = query.Call(op, e.Args[1], e.Args[0])
	}
	if c.column, ok = testedColumn(e); !ok {
		return c, false
	}
	if e.Op == "range" && len(e.Args) == 5 {
		c.low, c.high = e.Args[1].Value, e.Args[2].Value
		c.lowOpen, c.highOpen = e.Args[3].Value == true, e.Args[4].Value == true
		return c, true
	}
	if len(e.Args) != 2 || e.Args[1].Value == nil {
		return c, false
	}
	switch value := e.Args[1].Value; e.Op {
	case "eq":
		c.low, c.high = value, value
	case "lt", "le":
		c.high, c.highOpen = value, e.Op == "lt"
	case "gt", "ge":
		c.low, c.lowOpen = value, e.Op == "gt"
	default:
		return c, false
	}
	return c, true
}

// testedColumn returns the column of a call whose first argument is one and whose others are literals.
func testedColumn(e query.Expr) (string, bool) {
	if len(e.Args) == 0 {
		return "", false
	}
	for _, arg := range e.Args[1:] {
		if arg.Op != query.OpLiteral {
			return "", false
		}
	}
	return e.Args[0].Column()
}

// integers returns the least and greatest integers that pass, if the ends are integers or times.
func (c comparison) integers() (low, high int64, ok bool) {
	low, high = math.MinInt64, math.MaxInt64
	if c.low != nil {
		if low, ok = integerOf(c.low); !ok || c.lowOpen && low == math.MaxInt64 {
			return 0, 0, false
		}
		if c.lowOpen {
			low++
		}
	}
	if c.high != nil {
		if high, ok = integerOf(c.high); !ok || c.highOpen && high == math.MinInt64 {
			return 0, 0, false
		}
		if c.highOpen {
			high--
		}
	}
	return low, high, true
}
