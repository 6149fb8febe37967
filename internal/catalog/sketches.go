package catalog

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/internal/function"
)

// sketchFunctions work alike for every family.
var sketchFunctions = map[string]function.Definition{
	"from_base64":   defineConstant,
	"from_sketches": defineDecoding,
	"summary":       asText(func(s family.Sketch) (string, error) { return s.String(), nil }),
	"to_base64": asText(func(s family.Sketch) (string, error) {
		data, err := s.MarshalBinary()
		return base64.StdEncoding.EncodeToString(data), err
	}),
}

// method returns the function that hands a call to the family of its first sketch.
func method(name string) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		f, err := familyOf(args)
		if err != nil {
			return nil, err
		}
		define, ok := f.Methods[name]
		if !ok {
			return nil, fmt.Errorf("a %s sketch does not support it; the families that do: %s", f.Name, strings.Join(familiesWith(name), ", "))
		}
		return define(args)
	}
}

func familiesWith(method string) (names []string) {
	for _, f := range families {
		if f.Methods[method] != nil {
			names = append(names, f.Name)
		}
	}
	return names
}

// familyOf returns the family of the first sketch. A null stands for an empty sketch of any family.
func familyOf(args []function.Arg) (*family.Family, error) {
	var f *family.Family
	for _, arg := range args {
		switch arg.Type.Kind {
		case column.Sketch:
			return familyNamed(arg.Type.Sketch.Family)
		case column.Null:
			f = families[0]
		}
	}
	if f == nil {
		return nil, errors.New("needs a sketch")
	}
	return f, nil
}

func asText(spell func(family.Sketch) (string, error)) function.Definition {
	return func(args []function.Arg) (*function.Bound, error) {
		if len(args) != 1 {
			return nil, errors.New("takes one sketch")
		}
		f, err := familyOf(args)
		if err != nil {
			return nil, err
		}
		text := column.Type{Kind: column.String}
		apply := func(out *column.Buffer, inputs []*column.Vector, n int) (*column.Vector, error) {
			if inputs[0].Type.Kind == column.Null {
				return out.AllNull(text, n), nil
			}
			v := out.Make(text, n)
			for row := range n {
				sketch, err := f.Value(inputs[0], row)
				if err != nil {
					return nil, err
				}
				spelt, err := spell(sketch)
				if err != nil {
					return nil, err
				}
				v.Codes[row] = v.Dict.Append(spelt)
			}
			return v, nil
		}
		return &function.Bound{Type: text, Inputs: []function.Input{{Arg: 0}}, Apply: apply}, nil
	}
}

// defineConstant defines from_base64(family, sketch), where the sketch is base64 or bytes.
func defineConstant(args []function.Arg) (*function.Bound, error) {
	if len(args) != 2 || !args[0].Constant || !args[1].Constant {
		return nil, errors.New("takes two constants: a family's name and a serialised sketch")
	}
	f, err := familyNamed(fmt.Sprint(args[0].Value))
	if err != nil {
		return nil, err
	}
	data, _ := args[1].Value.([]byte)
	if text, ok := args[1].Value.(string); ok {
		if data, err = family.FromBase64(text); err != nil {
			return nil, fmt.Errorf("%s constant: %w", f.Name, err)
		}
	}
	if len(data) == 0 {
		return nil, fmt.Errorf("the %s constant has no bytes", f.Name)
	}
	sketch, err := f.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s constant: %w", f.Name, err)
	}
	apply := func(out *column.Buffer, _ []*column.Vector, n int) (*column.Vector, error) {
		return out.Gather(sketch, make([]uint32, n)), nil
	}
	return &function.Bound{Type: sketch.Type, Apply: apply}, nil
}
