package column

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"time"
)

// Longs returns a vector over the caller's integers.
func Longs(values ...int64) *Vector {
	return &Vector{Type: Type{Kind: Long}, Len: len(values), Longs: values}
}

// Times returns a vector over the caller's times, in milliseconds since 1970.
func Times(millis ...int64) *Vector {
	return &Vector{Type: Type{Kind: Time}, Len: len(millis), Longs: millis}
}

// Doubles returns a vector over the caller's floats.
func Doubles(values ...float64) *Vector {
	return &Vector{Type: Type{Kind: Double}, Len: len(values), Doubles: values}
}

// Strings returns a vector of copies of the strings.
func Strings(values ...string) *Vector {
	v := new(Buffer).Make(Type{Kind: String}, len(values))
	for i, value := range values {
		v.Codes[i] = v.Dict.Append(value)
	}
	return v
}

// Of returns a vector of Go values: see Normalize. It is Mixed unless those that are not nil are
// scalars of one kind.
func Of(values ...any) (*Vector, error) {
	mixed := &Vector{Type: Type{Kind: Mixed}, Len: len(values), Any: make([]any, len(values))}
	for i, value := range values {
		var err error
		if mixed.Any[i], err = Normalize(value); err != nil {
			return nil, &RowError{Row: i, Err: err}
		}
	}
	return new(Buffer).Narrow(mixed), nil
}

// Narrow returns a Mixed vector as a vector of the one kind that its values have, or unchanged.
func (b *Buffer) Narrow(mixed *Vector) *Vector {
	kind := Null
	for _, value := range mixed.Any {
		switch k := KindOf(value); {
		case k == Null:
		case k == Mixed || kind != Null && k != kind:
			return mixed
		default:
			kind = k
		}
	}
	v, _ := b.Convert(mixed, kind, false) // only a strict conversion of scalars can fail
	return v
}

// KindOf returns the kind of a normalized value: Mixed for a list or a sketch's bytes.
func KindOf(value any) Kind {
	switch value.(type) {
	case nil:
		return Null
	case bool:
		return Bool
	case int64:
		return Long
	case time.Time:
		return Time
	case float32:
		return Float
	case float64:
		return Double
	case string:
		return String
	}
	return Mixed
}

// Normalize returns a Go value in the form that a Mixed vector holds. It takes nil, booleans,
// integers, floats, strings, times, slices of and pointers to those, and sketches or their bytes.
func Normalize(value any) (any, error) {
	if KindOf(value) != Mixed {
		return value, nil
	}
	r := reflect.ValueOf(value)
	if r.Kind() == reflect.Pointer && r.IsNil() {
		return nil, nil
	}
	switch x := value.(type) {
	case []byte:
		return append([]byte{}, x...), nil
	case *time.Time:
		return *x, nil
	case portableSketch:
		return x.MarshalBinary()
	}
	switch {
	case r.CanInt():
		return r.Int(), nil
	case r.CanUint() && r.Uint() <= math.MaxInt64:
		return int64(r.Uint()), nil
	case r.CanUint():
		return nil, fmt.Errorf("%d does not fit a signed 64-bit integer: pass it as a string", r.Uint())
	case r.Kind() == reflect.Float32:
		return float32(r.Float()), nil
	case r.CanFloat():
		return r.Float(), nil
	case r.Kind() == reflect.String:
		return r.String(), nil
	case r.Kind() == reflect.Bool:
		return r.Bool(), nil
	case r.Kind() == reflect.Pointer:
		return Normalize(r.Elem().Interface())
	case r.Kind() == reflect.Slice && r.Type().Elem().Kind() != reflect.Uint8:
		return normalizeList(r)
	}
	return nil, fmt.Errorf("a value of type %T cannot be stored: pass a number, a string or a sketch", value)
}

// portableSketch tells sketch values from other types that marshal to bytes, such as UUIDs.
type portableSketch interface {
	encoding.BinaryMarshaler
	Family() string
}

func normalizeList(r reflect.Value) (any, error) {
	list := make([]any, r.Len())
	for i := range list {
		item, err := Normalize(r.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		if KindOf(item) == Mixed {
			return nil, fmt.Errorf("a list cannot hold a value of type %T", r.Index(i).Interface())
		}
		list[i] = item
	}
	return list, nil
}
