package property

import (
	"fmt"
	"strings"
	"time"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// sql spells a question in Druid's SQL. style varies how it refers to keys, and where it puts its filter.
func (q question) sql(style int) string {
	built := q.query()
	var items, keys []string
	for i, output := range built.Outputs {
		items = append(items, sqlOf(output)+" AS "+output.Alias)
		if i < len(q.keys) {
			keys = append(keys, []string{fmt.Sprint(i + 1), output.Alias, sqlOf(output)}[style%3])
		}
	}
	tests := []string{"TRUE", "TRUE"}
	if len(q.intervals) > 0 {
		tests[0] = sqlOf(query.During(q.intervals...))
	}
	if !built.Filter.IsZero() {
		tests[1] = sqlOf(built.Filter)
	}
	from := fmt.Sprintf([]string{"%s WHERE %s AND %s", "(SELECT * FROM %s WHERE %s) WHERE %s"}[style/3%2], table, tests[0], tests[1])
	text := "SELECT " + strings.Join(items, ", ") + " FROM " + from
	if keys != nil {
		text += " GROUP BY " + strings.Join(keys, ", ")
	}
	if !built.Condition.IsZero() {
		text += " HAVING " + sqlOf(built.Condition)
	}
	if q.orderBy >= 0 {
		text += " ORDER BY " + outputName(q.orderBy) + map[bool]string{true: " DESC"}[q.descending]
	}
	return fmt.Sprintf("%s LIMIT %d OFFSET %d", text, q.limit, q.offset)
}

var sqlPatterns = map[string]string{
	"eq": "(%s = %s)", "lt": "(%s < %s)", "le": "(%s <= %s)", "gt": "(%s > %s)", "ge": "(%s >= %s)", "in": "(%s IN (%s))",
	"like": "(%s LIKE %s)", "regex": "REGEXP_LIKE(%s, %s)", "contains": "CONTAINS_STRING(%s, %s)", "is_null": "(%s IS NULL)", "not": "(NOT %s)",
	"add": "(%s + %s)", "mul": "(%s * %s)", "div": "(%s / %s)", "upper": "UPPER(%s)", "coalesce": "COALESCE(%s, %s)",
	"sum": "SUM(%s)", "min": "MIN(%s)", "max": "MAX(%s)", "first": "EARLIEST(%s)%.0s", "last": "LATEST(%s)%.0s", "count_distinct": "COUNT(DISTINCT %s)",
	"theta": "DS_THETA(%s)", "hll": "DS_HLL(%s)", "tuple": "DS_TUPLE_DOUBLES(%s)", "quantiles": "DS_QUANTILES_SKETCH(%s)",
	"intersect": "THETA_SKETCH_INTERSECT(%s, %s)", "difference": "THETA_SKETCH_NOT(%s, %s)", "tuple_sums": "DS_TUPLE_DOUBLES_METRICS_SUM_ESTIMATE(%s)",
}

func sqlOf(e query.Expr) string {
	if name, ok := e.Column(); ok {
		return name
	}
	var texts []string
	var args []any
	for _, arg := range e.Args {
		texts, args = append(texts, sqlOf(arg)), append(args, sqlOf(arg))
	}
	switch e.Op {
	case query.OpLiteral:
		return sqlLiteral(e.Value)
	case "and", "or":
		return "(" + strings.Join(texts, " "+e.Op+" ") + ")"
	case "range":
		return sqlRange(texts[0], e.Args[1].Value, e.Args[2].Value, e.Args[3].Value == true, e.Args[4].Value == true)
	case "time_floor":
		return fmt.Sprintf("TIME_FLOOR(%s, %s)", args...)
	case "estimate":
		return sqlEstimate(e.Args[0].Op, texts[0])
	}
	if size, ok := e.Options["size"]; ok {
		args[0] = fmt.Sprint(args[0], ", ", size)
	}
	text := fmt.Sprintf(sqlPatterns[e.Op], args...)
	if e.Filter != nil {
		text += " FILTER (WHERE " + sqlOf(*e.Filter) + ")"
	}
	return text
}

func sqlLiteral(value any) string {
	switch x := value.(type) {
	case []any:
		return sqlLiteral(x[0]) + ", " + sqlLiteral(x[1])
	case query.Granularity:
		origin := "NULL"
		if x.HasOrigin {
			origin = fmt.Sprintf("MILLIS_TO_TIMESTAMP(%d)", x.Origin)
		}
		return fmt.Sprintf("'%s', %s, '%s'", x.Period, origin, x.Zone)
	}
	return query.Lit(value).String()
}

func sqlRange(name string, low, high any, lowOpen, highOpen bool) string {
	switch name {
	case "__time":
		return fmt.Sprintf("(__time >= TIMESTAMP '%s' AND __time < '%s')", time.UnixMilli(low.(int64)).UTC().Format(time.DateTime), calendar.FormatISO(high.(int64), nil))
	case "tags": // only BETWEEN makes one value of a list satisfy both ends, so open ends move inward
		low, high := low.(string), high.(string)
		if lowOpen {
			low += " "
		}
		if last := len(high) - 1; highOpen {
			high = high[:last] + string(high[last]-1) + "~"
		}
		return fmt.Sprintf("(tags BETWEEN '%s' AND '%s')", low, high)
	}
	signs := map[bool]string{false: "<=", true: "<"}
	return fmt.Sprintf("(%s %s %s AND %[3]s %s %s)", sqlLiteral(low), signs[lowOpen], name, signs[highOpen], sqlLiteral(high))
}

func sqlEstimate(op, sketch string) string {
	switch op {
	case "hll":
		return "HLL_SKETCH_ESTIMATE(" + sketch + ")"
	case "quantiles": // one bin holds every price, and is NaN for an empty sketch
		return "COALESCE(NULLIF(ARRAY_ORDINAL(DS_HISTOGRAM(" + sketch + ", 1e9), 1), CAST('NaN' AS DOUBLE)), 0)"
	}
	return "THETA_SKETCH_ESTIMATE(" + sketch + ")"
}
