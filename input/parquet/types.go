package parquet

import (
	"errors"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// meaning is what a column's stored values stand for.
type meaning uint8

const (
	asStored meaning = iota
	asText
	asUnsigned
	asDecimal
	asTimestamp
	asDate
	asClock
	asUUID
)

// maxDecimalBytes holds 256 bits, and maxScale is the most digits that those have.
const maxDecimalBytes, maxScale = 32, 77

type valueType struct {
	physical format.Type
	// width is the number of bytes in a value, or 0 for booleans and for byte arrays of any length.
	width   int
	meaning meaning
	scale   int           // of a decimal
	unit    time.Duration // of a timestamp or a time of day
	local   bool          // a timestamp is a wall clock's
}

var widths = map[format.Type]int{format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8}

// IsDecimal reports whether the column holds decimals, which come as their exact text unless they are longs.
func (t valueType) IsDecimal() bool { return t.meaning == asDecimal }

func (t valueType) isInteger() bool { return t.physical == format.Int32 || t.physical == format.Int64 }

func (t valueType) isBytes() bool {
	return t.physical == format.ByteArray || t.physical == format.FixedLenByteArray || t.physical == format.Int96
}

func typeOf(element format.SchemaElement) (valueType, error) {
	t := valueType{physical: element.Type.V, width: widths[element.Type.V]}
	if t.physical == format.FixedLenByteArray {
		t.width = int(element.TypeLength.V)
	}
	if element.ConvertedType.Valid {
		t.readConverted(element)
	}
	switch logical := element.LogicalType.Value.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		t.meaning = asText
	case *format.UUIDType:
		t.meaning = asUUID
	case *format.DateType:
		t.meaning = asDate
	case *format.DecimalType:
		t.meaning, t.scale = asDecimal, int(logical.Scale)
	case *format.TimestampType:
		t.meaning, t.unit, t.local = asTimestamp, unitOf(logical.Unit), !logical.IsAdjustedToUTC
	case *format.TimeType:
		t.meaning, t.unit = asClock, unitOf(logical.Unit)
	case *format.IntType:
		if !logical.IsSigned {
			t.meaning = asUnsigned
		}
	case nil, *format.NullType:
	default:
		return t, fmt.Errorf("the type %s is not supported", logical)
	}
	if annotated(element, deprecated.Interval) {
		return t, errors.New("the type INTERVAL is not supported")
	}
	if !t.isSound() {
		return t, damaged("its type is not one of Parquet's")
	}
	return t, nil
}

func unitOf(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

// readConverted reads the annotation that files had before logical types.
func (t *valueType) readConverted(element format.SchemaElement) {
	switch element.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		t.meaning = asText
	case deprecated.Decimal:
		t.meaning, t.scale = asDecimal, int(element.Scale.V)
	case deprecated.Date:
		t.meaning = asDate
	case deprecated.TimeMillis:
		t.meaning, t.unit = asClock, time.Millisecond
	case deprecated.TimeMicros:
		t.meaning, t.unit = asClock, time.Microsecond
	case deprecated.TimestampMillis:
		t.meaning, t.unit = asTimestamp, time.Millisecond
	case deprecated.TimestampMicros:
		t.meaning, t.unit = asTimestamp, time.Microsecond
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		t.meaning = asUnsigned
	}
}

func (t valueType) isSound() bool {
	if t.physical < format.Boolean || t.physical > format.FixedLenByteArray || t.physical == format.FixedLenByteArray && t.width <= 0 {
		return false
	}
	switch t.meaning {
	case asText:
		return t.isBytes()
	case asUUID:
		return t.width == 16
	case asDecimal:
		return (t.isInteger() || t.isBytes()) && t.scale >= 0 && t.scale <= maxScale
	case asDate:
		return t.physical == format.Int32
	case asTimestamp, asClock:
		return t.isInteger() && t.unit > 0
	}
	return t.meaning == asStored || t.isInteger()
}
