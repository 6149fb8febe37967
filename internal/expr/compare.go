package expr

import (
	"cmp"
	"errors"
	"math"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

// relation is the set of orders for which a comparison is true.
type relation uint8

const (
	below relation = 1 << iota
	equal
	above
)

func (r relation) holds(order int) int64 { return int64(r >> (order + 1) & 1) }

// mirrored returns the relation with its operands swapped.
func (r relation) mirrored() relation { return r&equal | r&below<<2 | r&above>>2 }

func (r relation) test(a, b cell) (int64, error) {
	if r == equal {
		same, known := equalCells(a, b)
		return truth(same, known)
	}
	order, known := compareCells(a, b)
	return truth(r.holds(order) != 0, known)
}

func truth(holds, known bool) (int64, error) {
	if !known {
		return 0, errNull
	}
	return bit(holds), nil
}

var comparisons = definitions{
	"eq":      comparison(equal),
	"lt":      comparison(below),
	"le":      comparison(below | equal),
	"gt":      comparison(above),
	"ge":      comparison(above | equal),
	"range":   define(5, 5, bindRange),
	"in":      define(2, 2, bindIn),
	"is_null": defineIsNull,
}

// scalar returns argument i as a cell, or null if it is not a constant scalar.
func (c *call) scalar(i int) cell { return constantCell(c.args[i].Value) }

// operands returns how to read a row of two arguments that are compared.
func (c *call) operands() func(a *column.Vector, i int, b *column.Vector, j int) (cell, cell) {
	c.check(c.scalar(0).checkComparable(c.kind(1)))
	c.check(c.scalar(1).checkComparable(c.kind(0)))
	first, second := c.args[0].Constant, c.args[1].Constant
	return func(a *column.Vector, i int, b *column.Vector, j int) (cell, cell) {
		return cellAt(a, i).asConstant(first), cellAt(b, j).asConstant(second)
	}
}

func comparison(r relation) function.Definition {
	return define(2, 2, func(c *call) *function.Bound {
		read := c.operands()
		if apply := within(c.kind(0), limit{r, c.scalar(1)}); apply != nil && !c.args[0].Constant {
			return c.bind(column.Bool, apply, asIs)
		}
		if apply := within(c.kind(1), limit{r.mirrored(), c.scalar(0)}); apply != nil && !c.args[1].Constant {
			return &function.Bound{Type: column.Type{Kind: column.Bool}, Inputs: []function.Input{{Arg: 1}}, Apply: apply}
		}
		switch a, b := c.kind(0), c.kind(1); {
		case a.Integral() && b.Integral():
			return c.bind(column.Bool, r.compareLongs, asIs, asIs)
		case a.Real() && b.Real() && !c.args[0].Constant:
			return c.bind(column.Bool, r.compareReals, asIs, asIs)
		case a == column.String && b == column.String:
			return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) {
				return r.holds(cmp.Compare(in[0].Text(i), in[1].Text(i))), nil
			}, asIs, asIs)
		}
		return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) { return r.test(read(in[0], i, in[1], i)) }, asIs, asIs)
	})
}

func (r relation) compareLongs(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v, a, b := makeResult(out, column.Bool, in, n), in[0].Longs[:n], in[1].Longs[:n]
	for i := range a {
		v.Longs[i] = r.holds(int(bit(a[i] > b[i]) - bit(a[i] < b[i])))
	}
	return v, nil
}

func (r relation) compareReals(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v, a, b := makeResult(out, column.Bool, in, n), in[0].Doubles[:n], in[1].Doubles[:n]
	for i := range a {
		x, y := orderKey(a[i]), orderKey(b[i])
		v.Longs[i] = r.holds(int(bit(x > y) - bit(x < y)))
	}
	return v, nil
}

// limit is a relation that a value must have to a constant.
type limit struct {
	relation relation
	end      cell
}

// within returns one tight loop that tests numbers against all the limits, or nil if it cannot.
func within(kind column.Kind, limits ...limit) applier {
	low, high, possible := int64(math.MinInt64), int64(math.MaxInt64), true
	for _, l := range limits {
		key, exact := keyFor(kind, l.end.facing(kind))
		if !exact {
			return nil
		}
		step := bit(l.relation&equal == 0)
		if l.relation&below == 0 {
			low, possible = max(low, key+step), possible && key+step >= key
		}
		if l.relation&above == 0 {
			high, possible = min(high, key-step), possible && key-step <= key
		}
	}
	span, mask := uint64(high-low), bit(possible && low <= high)
	return func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := makeResult(out, column.Bool, in, n)
		if kind.Integral() {
			for i, x := range in[0].Longs[:n] {
				v.Longs[i] = mask & bit(uint64(x-low) <= span)
			}
			return v, nil
		}
		for i, x := range in[0].Doubles[:n] {
			v.Longs[i] = mask & bit(uint64(orderKey(x)-low) <= span)
		}
		return v, nil
	}
}

// keyFor returns the long, or the order key of the double, that equals c, if that kind has one.
func keyFor(kind column.Kind, c cell) (key int64, exact bool) {
	switch {
	case kind.Integral() && c.kind.Integral():
		return c.long, true
	case kind.Real() && c.kind.Real():
		return orderKey(c.real), true
	case kind.Integral() && c.kind.Real():
		key, _ = column.Truncate(c.real)
		return key, compareLongToReal(key, c.real) == 0
	case kind.Real() && c.kind.Integral():
		return orderKey(float64(c.long)), compareLongToReal(c.long, float64(c.long)) == 0
	}
	return 0, false
}

func bindRange(c *call) *function.Bound {
	var limits []limit
	for i, r := range []relation{above, below} {
		if !optional(c, 3+i, "true or false", false) {
			r |= equal
		}
		if end := c.constant(1 + i); column.KindOf(end) == column.Mixed {
			c.check(errors.New("an end must be a number, a string or a time"))
		} else if end != nil {
			limits = append(limits, limit{r, constantCell(end)})
			c.check(constantCell(end).checkComparable(c.kind(0)))
		}
	}
	constant := c.args[0].Constant
	if apply := within(c.kind(0), limits...); apply != nil && len(limits) > 0 && !constant {
		return c.bind(column.Bool, apply, asIs)
	}
	return c.giveLongs(column.Bool, func(in vectors, i int) (int64, error) {
		x := cellAt(in[0], i).asConstant(constant)
		allKnown := !x.isNull()
		for _, l := range limits {
			order, known := compareCells(x, l.end)
			if known && l.relation.holds(order) == 0 {
				return 0, nil
			}
			allKnown = allKnown && known
		}
		return truth(true, allKnown)
	}, asIs)
}

func defineIsNull(args []function.Arg) (*function.Bound, error) {
	c := call{args: args}
	return c.bind(column.Bool, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := out.Make(column.Type{Kind: column.Bool}, n)
		for i := range v.Longs {
			v.Longs[i] = bit(in[0].IsNull(i))
		}
		return v, nil
	}, asIs), checkCount(len(args), 1, 1)
}
