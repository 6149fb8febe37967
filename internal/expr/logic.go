package expr

import (
	"fmt"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

var logic = definitions{
	"not":      define(1, 1, func(c *call) *function.Bound { return c.bind(column.Bool, applyNot, column.Bool) }),
	"is_true":  define(1, 1, func(c *call) *function.Bound { return c.bind(column.Bool, applyIsTrue, column.Bool) }),
	"and":      connective(0),
	"or":       connective(1),
	"case":     define(2, many, bindCase),
	"coalesce": define(1, many, bindCoalesce),
	"nullif":   define(2, 2, bindNullIf),
	"greatest": extreme(above),
	"least":    extreme(below),
	"cast":     define(2, 2, bindCast),
}

func (c *call) all(kind column.Kind) []column.Kind {
	return slices.Repeat([]column.Kind{kind}, len(c.args))
}

func applyNot(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := makeResult(out, column.Bool, in, n)
	for i, x := range in[0].Longs[:n] {
		v.Longs[i] = bit(x == 0)
	}
	return v, nil
}

func applyIsTrue(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
	v := out.Make(column.Type{Kind: column.Bool}, n)
	for i := range v.Longs {
		v.Longs[i] = truthAt(in[0], i)
	}
	return v, nil
}

// connective defines "and" or "or", by the truth that decides it whatever the other arguments are.
func connective(decisive int64) function.Definition {
	apply := func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := makeResult(out, column.Bool, in, n)
		decided := v.Longs
		clear(decided)
		for _, input := range in {
			for i, x := range input.Longs[:n] {
				if input.Nulls == nil || !input.Nulls[i] {
					decided[i] |= ^(x ^ decisive) & 1
				}
			}
		}
		for i := range v.Nulls {
			v.Nulls[i] = v.Nulls[i] && decided[i] == 0
		}
		for i := range decided {
			v.Longs[i] = decided[i] ^ decisive ^ 1
		}
		return v, nil
	}
	return define(1, many, func(c *call) *function.Bound { return c.bind(column.Bool, apply, c.all(column.Bool)...) })
}

func bindCast(c *call) *function.Bound {
	var kind column.Kind
	name := optional(c, 1, "the name of a kind", "")
	if kind.UnmarshalText([]byte(name)) != nil || kind < column.Bool || kind > column.String {
		c.check(fmt.Errorf("cannot cast to %.80q: use bool, long, time, float, double or string", name))
	}
	return conversion(kind)
}

// conversion converts the first argument.
func conversion(to column.Kind) *function.Bound {
	apply := func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		switch src, from := in[0], in[0].Type.Kind; {
		case to == column.Mixed:
			v := out.Make(column.Type{Kind: to}, n)
			for i := range v.Any {
				v.Any[i] = src.Value(i)
			}
			return v, nil
		case to == column.Time && from != column.Time && from != column.Bool:
			return autoTimes.Column(out, src, false)
		default:
			return out.Convert(src, to, false)
		}
	}
	return &function.Bound{Type: column.Type{Kind: to}, Inputs: []function.Input{{Arg: 0}}, Apply: apply}
}
