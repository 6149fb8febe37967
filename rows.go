package ogham

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/spell"
)

// Rows reads a result into structs. Each exported field takes the column that its `ogham:"name"` tag
// names, or else the one of its own name, ignoring case and underscores, so that Time takes __time.
// The tag "-" skips a field.
//
// A number goes into any numeric field that holds it; an integer field takes only whole numbers.
// A null leaves the field zero, so use a pointer to tell the two apart. A slice takes a list or one value.
func Rows[T any](result *Result) ([]T, error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("rows are read into structs, and %s is not one", t)
	}
	rows := make([]T, result.Len())
	for field := range t.Fields() {
		if !field.IsExported() || field.Tag.Get("ogham") == "-" {
			continue
		}
		at, err := columnFor(field, result.Fields)
		if err != nil {
			return nil, err
		}
		for row := range rows {
			value, err := result.Value(row, at)
			if err == nil {
				err = assign(reflect.ValueOf(&rows[row]).Elem().Field(field.Index[0]), value)
			}
			if err != nil {
				return nil, &column.RowError{Row: row, Column: result.Fields[at].Name, Err: err}
			}
		}
	}
	return rows, nil
}

func columnFor(field reflect.StructField, columns []column.Field) (int, error) {
	names := fieldNames(columns)
	name, tagged := field.Tag.Lookup("ogham")
	if !tagged {
		name = field.Name
	}
	at := slices.Index(names, name)
	if at < 0 && !tagged {
		bare := strings.NewReplacer("_", "")
		at = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(bare.Replace(other), bare.Replace(name)) })
	}
	if at < 0 {
		return 0, fmt.Errorf("the result has no column %q for field %s%s", name, field.Name, spell.Hint(name, names))
	}
	return at, nil
}

func fieldNames(fields []column.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func assign(dst reflect.Value, value any) error {
	src := reflect.ValueOf(value)
	switch {
	case value == nil:
	case src.Type().AssignableTo(dst.Type()):
		dst.Set(src)
	case src.Kind() == reflect.Pointer && src.Elem().Type().AssignableTo(dst.Type()):
		dst.Set(src.Elem())
	case dst.Kind() == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return assign(dst.Elem(), value)
	case dst.Kind() == reflect.Slice:
		return assignList(dst, src)
	case src.Kind() == dst.Kind() && (src.Kind() == reflect.String || src.Kind() == reflect.Bool):
		dst.Set(src.Convert(dst.Type()))
	case !assignNumber(dst, src):
		return fmt.Errorf("a field of type %s cannot hold the %T %.40v", dst.Type(), value, fmt.Sprint(value))
	}
	return nil
}

func assignList(dst, src reflect.Value) error {
	if src.Kind() != reflect.Slice {
		src = reflect.ValueOf([]any{src.Interface()})
	}
	dst.Set(reflect.MakeSlice(dst.Type(), src.Len(), src.Len()))
	var err error
	for i := range src.Len() {
		err = errors.Join(err, assign(dst.Index(i), src.Index(i).Interface()))
	}
	return err
}

func assignNumber(dst, src reflect.Value) bool {
	if dst.CanFloat() && (src.CanInt() || src.CanFloat() && !dst.OverflowFloat(src.Float())) {
		dst.Set(src.Convert(dst.Type()))
		return true
	}
	if src.CanFloat() {
		whole, ok := column.Truncate(src.Float())
		if !ok || src.Float() != math.Trunc(src.Float()) {
			return false
		}
		src = reflect.ValueOf(whole)
	}
	switch {
	case src.CanInt() && dst.CanInt() && !dst.OverflowInt(src.Int()):
		dst.SetInt(src.Int())
	case src.CanInt() && dst.CanUint() && src.Int() >= 0 && !dst.OverflowUint(uint64(src.Int())):
		dst.SetUint(uint64(src.Int()))
	default:
		return false
	}
	return true
}
