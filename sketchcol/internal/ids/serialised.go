package ids

import (
	"errors"
	"fmt"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/family"
)

// SketchBytes returns the serialised sketch that a row holds as bytes or base64. A row that is null
// or blank gives none, which stands for an empty sketch.
func SketchBytes(v *column.Vector, row int) ([]byte, error) {
	switch value := v.Value(row).(type) {
	case nil:
		return nil, nil
	case []byte:
		return value, nil
	case string:
		return family.FromBase64(value)
	case []any:
		return nil, errors.New("a list is not a serialised sketch")
	default:
		return nil, fmt.Errorf("%v is not a serialised sketch", value)
	}
}

// HoldsSketches reports whether raw input holds a sketch's bytes in some row.
func HoldsSketches(v *column.Vector) bool {
	for _, value := range v.Any {
		if _, ok := value.([]byte); ok {
			return true
		}
	}
	return false
}
