package ingest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// typing gives one field the type that the plan declares, and refuses a value that this would alter.
type typing struct {
	// kind is Null when only the decimal mark applies.
	kind  column.Kind
	mark  DecimalMark
	times *calendar.Parser
	// checkOnly keeps the field as it came, because a column stores or hashes its text.
	checkOnly bool
	// isKey says that it is a dimension, and isID that a sketch hashes the digits of the long.
	isKey, isID bool

	plain, converted column.Buffer
}

// typingsOf returns one for each field, or nil where there is nothing to do.
func typingsOf(plan Plan, fields []string, times *calendar.Parser) ([]*typing, error) {
	if plan.Decimal != PlainNumbers && plan.Decimal != DecimalPoint && plan.Decimal != DecimalComma {
		return nil, fmt.Errorf("the decimal mark is %q, but must be point or comma", plan.Decimal)
	}
	typings, demands := make([]*typing, len(fields)), Demands(plan.Schema)
	for i, name := range fields {
		t := &typing{kind: plan.Types[name], mark: plan.Decimal, times: times}
		if t.kind != column.Null && t.kind != column.Long && t.kind != column.Double && t.kind != column.Time {
			return nil, fmt.Errorf("field %q cannot be read as a %s: choose long, double or time", name, t.kind)
		}
		if t.kind == column.Null && (t.mark == PlainNumbers || demands[name] == Anything || demands[name] == Timestamp) {
			continue
		}
		t.findUses(name, plan.Schema)
		typings[i] = t
	}
	return typings, nil
}

func (t *typing) findUses(name string, schema ogham.Schema) {
	if slices.ContainsFunc(schema.Derived, func(e query.Expr) bool { return e.Name() == name }) {
		return // the columns read what hides the field
	}
	for _, d := range schema.Dimensions {
		if d.Name == name {
			t.isKey, t.checkOnly = true, d.Kind == column.String
		}
	}
	if slices.Contains(IDs(schema), name) {
		t.isID = t.kind == column.Long && schema.Hashing == column.HashText
		t.checkOnly = t.checkOnly || !t.isID
	}
}

func (t *typing) apply(v *column.Vector, isPlain bool) (*column.Vector, error) {
	if t.kind == column.Time {
		return t.times.Column(&t.converted, v, true)
	}
	out, err := v, error(nil)
	if t.mark != PlainNumbers && !isPlain && !t.checkOnly {
		if out, err = t.withoutSeparators(v); err != nil {
			return nil, err
		}
	}
	if t.kind == column.Null {
		return out, nil
	}
	if t.kind == column.Long || t.isKey && !t.checkOnly {
		if err := t.checkExact(out); err != nil {
			return nil, err
		}
	}
	if out, err = t.converted.Convert(out, t.kind, true); t.checkOnly {
		return v, err
	}
	return out, err
}

// withoutSeparators rewrites text. The numbers of JSON and Parquet have no mark to misread.
func (t *typing) withoutSeparators(v *column.Vector) (*column.Vector, error) {
	if v.Type.Kind != column.String && v.Type.Kind != column.Mixed {
		return v, nil
	}
	out := &column.Vector{Type: column.Type{Kind: column.Mixed}, Len: v.Len, Any: make([]any, v.Len)}
	for row := range v.Len {
		out.Any[row] = v.Value(row)
		text, isText := out.Any[row].(string)
		if !isText {
			continue
		}
		plain, ok := t.mark.Plain(text)
		if _, misleads := column.ParseDouble(text); !ok && misleads {
			return nil, &column.RowError{Row: row, Err: fmt.Errorf("%.80q is not a number with a decimal %s", text, t.mark)}
		} else if ok {
			out.Any[row] = plain
		}
	}
	return t.plain.Narrow(out), nil
}

// checkExact finds a fraction on its way to a long, or a long id on its way to a double.
func (t *typing) checkExact(v *column.Vector) error {
	if kind := v.Type.Kind; kind == t.kind || kind == column.Null || kind.Real() && t.kind.Real() {
		return nil
	}
	for row := range v.Len {
		if v.Offsets == nil && (v.IsNull(row) || v.Type.Kind == column.String && t.isSafe(v.Text(row)) || isSmallWhole(v, row)) {
			continue
		}
		values, isList := v.Value(row).([]any)
		if !isList {
			values = []any{v.Value(row)}
		}
		for _, value := range values {
			if err := t.loss(strings.TrimSpace(string(column.AppendText(nil, value)))); err != nil {
				return &column.RowError{Row: row, Err: err}
			}
		}
	}
	return nil
}

// isSafe takes the usual text quickly.
func (t *typing) isSafe(text string) bool {
	if t.kind == column.Double {
		return len(text) <= 15 && !isPadded(text)
	}
	for i := range len(text) {
		if text[i]-'0' > 9 && text[i] != '-' {
			return false
		}
	}
	return !isPadded(text)
}

// isPadded reports whether a number's text has a start that its value lacks, as 007 and +353 have.
func isPadded(text string) bool {
	return len(text) > 1 && (text[0] == '+' || text[0] == '0' && text[1] != '.')
}

func (t *typing) loss(text string) error {
	x, isNumber := column.ParseDouble(text)
	switch {
	case !isNumber:
	case t.kind == column.Long && x != math.Trunc(x):
		return fmt.Errorf("%.80s is not a whole number, and a long would lose its fraction: store it as a double", text)
	case (t.isID || t.isKey && !t.checkOnly) && isPadded(text):
		return fmt.Errorf("%.80s would be altered by storing it as a %s: store it as a string", text, t.kind)
	case t.kind == column.Double && len(text) > 15 && strings.Trim(text, "-0123456789") == "" && strconv.FormatFloat(x, 'f', 0, 64) != text:
		return fmt.Errorf("a double would round %.80s: store it as a long or a string", text)
	}
	return nil
}

func isSmallWhole(v *column.Vector, i int) bool {
	const most = 1 << 53
	return v.Type.Kind.Integral() && v.Longs[i] > -most && v.Longs[i] < most || v.Type.Kind.Real() && v.Doubles[i] == math.Trunc(v.Doubles[i])
}
