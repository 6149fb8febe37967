package column

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func vectorOf(t *testing.T, values ...any) *Vector {
	t.Helper()
	v, err := Of(values...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func valuesOf(v *Vector) []any {
	values := make([]any, v.Len)
	for row := range values {
		values[row] = v.Value(row)
	}
	return values
}

func TestConvert(t *testing.T) {
	for name, c := range map[string]struct {
		from []any
		to   Kind
		want []any
	}{
		"digits never pass through a float": {[]any{"9007199254740993", " 9007199254740993.9 "}, Long, []any{int64(9007199254740993), int64(9007199254740993)}},
		"fractions go toward zero":          {[]any{2.9, -2.9, nil}, Long, []any{int64(2), int64(-2), nil}},
		"what is no long is null":           {[]any{"x", "", "1e19", "NaN", "0x10", "inf", "1e3"}, Long, []any{nil, nil, nil, nil, nil, nil, int64(1000)}},
		"floats narrow":                     {[]any{0.1, 1e300}, Float, []any{float32(0.1), nil}},
		"reals are spelt as in Java":        {[]any{5.0, 0.001, 0.0001, 1e7, -1.5e10, math.Inf(-1)}, String, []any{"5.0", "0.001", "1.0E-4", "1.0E7", "-1.5E10", "-Infinity"}},
		"mixed rows":                        {[]any{1, "2", true, 4.5, time.UnixMilli(7)}, Double, []any{1.0, 2.0, 1.0, 4.5, 7.0}},
		"lists stay lists":                  {[]any{[]int{1, 2}, nil, 3, []string{}}, String, []any{[]any{"1", "2"}, nil, "3", nil}},
		"words are booleans":                {[]any{"TRUE", "false", "2", "no"}, Bool, []any{true, false, true, nil}},
	} {
		got, err := new(Buffer).Convert(vectorOf(t, c.from...), c.to, false)
		if err != nil || !reflect.DeepEqual(valuesOf(got), c.want) {
			t.Errorf("%s: got %#v, %v; want %#v", name, valuesOf(got), err, c.want)
		}
	}
}

func TestStrictConversionNamesTheRow(t *testing.T) {
	for want, values := range map[string][]any{
		`row 3: "x" is not a number`:    {"1", " ", "x"},
		`row 2: "y" is not a number`:    {[]string{"1", "2"}, []string{"3", "y"}},
		`row 1: 1e30 does not fit`:      {"1e30"},
		`row 2: bytes are not a number`: {1, []byte{1}},
	} {
		_, err := new(Buffer).Convert(vectorOf(t, values...), Long, true)
		if _, ok := errors.AsType[*RowError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", values, err, want)
		}
	}
}

func TestOfRefusesWhatItCannotHoldExactly(t *testing.T) {
	for _, value := range []any{uint64(math.MaxUint64), struct{}{}, [][]int{{1}}, [16]byte{}} {
		if v, err := Of(value); err == nil {
			t.Errorf("%#v became %v", value, valuesOf(v))
		}
	}
}
