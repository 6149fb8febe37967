package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/function"
)

// Builtins holds the scalar functions, by name.
var Builtins = merge(comparisons, matching, logic, arithmetic, mathematics, textFunctions, listFunctions, timeFunctions)

type definitions = map[string]function.Definition

func merge(groups ...definitions) definitions {
	all := definitions{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

type (
	vectors = []*column.Vector
	applier = func(out *column.Buffer, in vectors, n int) (*column.Vector, error)
)

const (
	many = math.MaxInt
	// asIs asks for an argument without converting it.
	asIs = column.Null
)

// call is the arguments of a function being bound. It remembers the first fault, so that a
// definition reads straight through.
type call struct {
	args []function.Arg
	err  error
	// null says that a constant that the function needs is null, and so the result is.
	null bool
}

// define returns the definition of a function that takes from fewest to most arguments, none a sketch.
func define(fewest, most int, bind func(c *call) *function.Bound) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		if err := checkCount(len(args), fewest, most); err != nil {
			return nil, err
		}
		for i, arg := range args {
			if arg.Type.Kind == column.Sketch {
				return nil, fmt.Errorf("argument %d cannot be a %s: use its estimate", i+1, arg.Type)
			}
		}
		c := &call{args: args}
		bound := bind(c)
		switch {
		case c.null:
			return alwaysNull(bound.Type.Kind), nil
		case c.err != nil:
			return nil, c.err
		}
		return bound, nil
	}
}

func checkCount(n, fewest, most int) error {
	switch {
	case n >= fewest && n <= most:
		return nil
	case most == 1:
		return fmt.Errorf("takes 1 argument, not %d", n)
	case fewest == most:
		return fmt.Errorf("takes %d arguments, not %d", most, n)
	case most == many:
		return fmt.Errorf("takes %d or more arguments, not %d", fewest, n)
	}
	return fmt.Errorf("takes %d to %d arguments, not %d", fewest, most, n)
}

func (c *call) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *call) kind(i int) column.Kind { return c.args[i].Type.Kind }

// constant returns the value of argument i, or nil if it is absent.
func (c *call) constant(i int) any {
	if i >= len(c.args) {
		return nil
	}
	if !c.args[i].Constant {
		c.check(fmt.Errorf("argument %d must be a constant", i+1))
	}
	return c.args[i].Value
}

// optional returns a constant, or the fallback if it is absent or null.
func optional[T any](c *call, i int, what string, fallback T) T {
	value := c.constant(i)
	if x, ok := value.(T); ok {
		return x
	}
	if value != nil {
		c.check(fmt.Errorf("argument %d must be %s", i+1, what))
	}
	return fallback
}

// required returns a constant without which the result is null.
func required[T any](c *call, i int, what string) (x T) {
	c.null = c.null || c.args[i].Constant && c.args[i].Value == nil
	return optional(c, i, what, x)
}

// bind returns a function of the first arguments, converted to these kinds. Absent ones are left out.
func (c *call) bind(result column.Kind, apply applier, kinds ...column.Kind) *function.Bound {
	bound := &function.Bound{Type: column.Type{Kind: result}, Apply: apply}
	for i, kind := range kinds[:min(len(kinds), len(c.args))] {
		bound.Inputs = append(bound.Inputs, function.Input{Arg: i, Kind: kind})
	}
	return bound
}

func alwaysNull(kind column.Kind) *function.Bound {
	t := column.Type{Kind: kind}
	return &function.Bound{Type: t, Apply: func(out *column.Buffer, _ vectors, n int) (*column.Vector, error) {
		return out.AllNull(t, n), nil
	}}
}

// makeResult returns a vector to fill, which is null wherever an input's Nulls say so.
func makeResult(out *column.Buffer, kind column.Kind, in vectors, n int) *column.Vector {
	v := out.Make(column.Type{Kind: kind}, n)
	for _, input := range in {
		switch {
		case input.Nulls == nil:
		case v.Nulls == nil:
			copy(out.Nulls(), input.Nulls)
		default:
			for i, null := range input.Nulls[:n] {
				v.Nulls[i] = v.Nulls[i] || null
			}
		}
	}
	return v
}

// errNull is how the function of one row gives null.
var errNull = errors.New("null")

// eachRow calls compute for each row of out's vector v that is not null.
func eachRow(out *column.Buffer, v *column.Vector, compute func(i int) error) (*column.Vector, error) {
	for i := range v.Len {
		if v.Nulls != nil && v.Nulls[i] {
			continue
		}
		switch err := compute(i); {
		case err == nil:
		case errors.Is(err, errNull):
			setNull(out, v, i)
		default:
			return nil, &column.RowError{Row: i, Err: err}
		}
	}
	return v, nil
}

// giveLongs binds a function of one row whose result is a Bool, a Long or a Time.
func (c *call) giveLongs(result column.Kind, compute func(in vectors, i int) (int64, error), kinds ...column.Kind) *function.Bound {
	return c.bind(result, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		v := makeResult(out, result, in, n)
		return eachRow(out, v, func(i int) (err error) {
			v.Longs[i], err = compute(in, i)
			return err
		})
	}, kinds...)
}

// Limits on the text that functions make.
const (
	maxText      = 1 << 20
	maxBatchText = 256 << 20
)

var (
	errTextTooLong = errors.New("the result would be longer than 1 MiB")
	errTooMuchText = errors.New("makes more than 256 MiB of text from one batch of rows")
)

// scratch is working memory for a function, which has none of its own as workers share it.
type scratch struct {
	text  []byte
	picks []uint32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A textBuilder appends the text of row i to dst, which is empty.
type textBuilder func(dst []byte, in vectors, i int) ([]byte, error)

func (c *call) giveText(build textBuilder, kinds ...column.Kind) *function.Bound {
	return c.bind(column.String, func(out *column.Buffer, in vectors, n int) (*column.Vector, error) {
		return buildText(out, makeResult(out, column.String, in, n), func(dst []byte, i int) ([]byte, error) {
			text, err := build(dst, in, i)
			if len(text) > maxText && len(text) > len(in[0].AppendText(nil, i)) {
				return nil, errTextTooLong
			}
			return text, err
		})
	}, kinds...)
}

func buildText(out *column.Buffer, v *column.Vector, build func(dst []byte, i int) ([]byte, error)) (*column.Vector, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	clear(v.Codes)
	v.Dict.Append("")
	return eachRow(out, v, func(i int) error {
		text, err := build(s.text[:0], i)
		if err != nil {
			return err
		}
		if s.text = text; v.Dict.Bytes()+len(text) > maxBatchText {
			return errTooMuchText
		}
		v.Codes[i] = v.Dict.AppendBytes(text)
		return nil
	})
}
