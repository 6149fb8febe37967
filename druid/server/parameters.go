package server

import (
	"time"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/sql"
)

// parameter reads {"type": ..., "value": ...} as the value of a question mark.
func parameter(item *jsondoc.Value) any {
	if !item.IsSet() {
		return nil
	}
	kind := item.Get("type").Choice("VARCHAR", "CHAR", "BIGINT", "INTEGER", "SMALLINT", "TINYINT",
		"DOUBLE", "DECIMAL", "FLOAT", "REAL", "BOOLEAN", "TIMESTAMP", "DATE", "ARRAY")
	value := item.Get("value")
	if !value.IsSet() {
		return nil
	}
	switch kind {
	case "VARCHAR", "CHAR":
		return value.Text()
	case "BIGINT", "INTEGER", "SMALLINT", "TINYINT":
		return value.Int()
	case "BOOLEAN":
		return value.Bool()
	case "TIMESTAMP", "DATE":
		return timestamp(value)
	case "ARRAY":
		list := []any{}
		for _, element := range value.Items() {
			list = append(list, element.Scalar())
		}
		return list
	}
	return value.Float()
}

// timestamp follows Druid, where even milliseconds count from 1970 on the clocks of the statement's zone.
func timestamp(value *jsondoc.Value) sql.Timestamp {
	if value.Kind() == jsondoc.Number {
		return sql.Timestamp(time.UnixMilli(value.Int()).UTC().Format("2006-01-02T15:04:05.000"))
	}
	return sql.Timestamp(value.Text())
}
