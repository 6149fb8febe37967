package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/writer"
)

type storedSchema struct {
	Partition  query.Granularity `json:"partition"`
	Rollup     query.Granularity `json:"rollup"`
	KeepRows   bool              `json:"keepRows,omitzero"`
	Dimensions []storedDimension `json:"dimensions,omitempty"`
	Leading    int               `json:"leading,omitzero"`
	Metrics    []storedExpr      `json:"metrics,omitempty"`
	Hashing    column.Hashing    `json:"hashing"`
	Derived    []storedExpr      `json:"derived,omitempty"`
	Filter     storedExpr        `json:"filter,omitzero"`
}

type storedDimension struct {
	Name string      `json:"name"`
	Kind column.Kind `json:"kind"`
}

type storedExpr struct {
	Op      string             `json:"op,omitzero"`
	Args    []storedExpr       `json:"args,omitempty"`
	Value   *literal           `json:"value,omitzero"`
	Options map[string]literal `json:"options,omitempty"`
	Filter  *storedExpr        `json:"filter,omitzero"`
	Alias   string             `json:"as,omitzero"`
}

// literal has one field set, or none for null. Bare JSON would lose a value's type, the digits of a
// large integer, NaN, and text that is not UTF-8.
type literal struct {
	Bool        *bool              `json:"bool,omitzero"`
	Long        *int64             `json:"long,omitzero"`
	Float       *realText          `json:"float,omitzero"`
	Double      *realText          `json:"double,omitzero"`
	Text        *string            `json:"text,omitzero"`
	RawText     *[]byte            `json:"rawText,omitzero"`
	Time        *int64             `json:"time,omitzero"`
	Bytes       *[]byte            `json:"bytes,omitzero"`
	List        *[]literal         `json:"list,omitzero"`
	Granularity *query.Granularity `json:"granularity,omitempty"` // omitzero would drop a pointer to a zero one

	unknown any // a value of none of those types, which fails the encoding
}

type realText float64

func (r realText) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(r), 'g', -1, 64), nil
}

func (r *realText) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	*r = realText(x)
	return err
}

func (l literal) MarshalJSON() ([]byte, error) {
	if l.unknown != nil {
		return nil, fmt.Errorf("a schema cannot hold a value of type %T: build it with query.Lit", l.unknown)
	}
	type plain literal
	return json.Marshal(plain(l))
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func storeSchema(s writer.Schema) storedSchema {
	return storedSchema{
		Partition: s.Partition, Rollup: s.Rollup, KeepRows: s.KeepRows, Leading: s.Leading, Hashing: s.Hashing,
		Dimensions: convertAll(s.Dimensions, func(d writer.Dimension) storedDimension { return storedDimension(d) }),
		Metrics:    convertAll(s.Metrics, storeExpr), Derived: convertAll(s.Derived, storeExpr), Filter: storeExpr(s.Filter),
	}
}

func (s storedSchema) load() (writer.Schema, error) {
	schema := writer.Schema{
		Partition: s.Partition, Rollup: s.Rollup, KeepRows: s.KeepRows, Leading: s.Leading, Hashing: s.Hashing,
		Dimensions: convertAll(s.Dimensions, func(d storedDimension) writer.Dimension { return writer.Dimension(d) }),
		Metrics:    convertAll(s.Metrics, storedExpr.load), Derived: convertAll(s.Derived, storedExpr.load), Filter: s.Filter.load(),
	}
	if s.Leading < 0 || s.Leading > len(s.Dimensions) {
		return schema, fmt.Errorf("%d dimensions cannot lead", s.Leading)
	}
	for _, e := range slices.Concat(schema.Metrics, schema.Derived, []query.Expr{schema.Filter}) {
		if err := e.Check(); err != nil {
			return schema, err
		}
	}
	return schema, nil
}

func storeExpr(e query.Expr) storedExpr {
	stored := storedExpr{Op: e.Op, Args: convertAll(e.Args, storeExpr), Alias: e.Alias}
	if e.Value != nil {
		stored.Value = new(storeLiteral(e.Value))
	}
	if e.Filter != nil {
		stored.Filter = new(storeExpr(*e.Filter))
	}
	stored.Options = convertValues(e.Options, storeLiteral)
	return stored
}

func (stored storedExpr) load() query.Expr {
	e := query.Expr{Op: stored.Op, Args: convertAll(stored.Args, storedExpr.load), Alias: stored.Alias}
	if stored.Value != nil {
		e.Value = stored.Value.load()
	}
	if stored.Filter != nil {
		e.Filter = new(stored.Filter.load())
	}
	e.Options = convertValues(stored.Options, literal.load)
	return e
}

func convertValues[From, To any](options map[string]From, convert func(From) To) map[string]To {
	if len(options) == 0 {
		return nil
	}
	converted := map[string]To{}
	for name, value := range options {
		converted[name] = convert(value)
	}
	return converted
}

func storeLiteral(value any) literal {
	switch x := value.(type) {
	case bool:
		return literal{Bool: &x}
	case int64:
		return literal{Long: &x}
	case float32:
		return literal{Float: new(realText(x))}
	case float64:
		return literal{Double: new(realText(x))}
	case string:
		if !utf8.ValidString(x) {
			return literal{RawText: new([]byte(x))}
		}
		return literal{Text: &x}
	case time.Time:
		return literal{Time: new(x.UnixMilli())}
	case []byte:
		return literal{Bytes: new(append([]byte{}, x...))}
	case []any:
		return literal{List: new(append([]literal{}, convertAll(x, storeLiteral)...))}
	case query.Granularity:
		return literal{Granularity: &x}
	}
	return literal{unknown: value}
}

func (l literal) load() any {
	switch {
	case l.Bool != nil:
		return *l.Bool
	case l.Long != nil:
		return *l.Long
	case l.Float != nil:
		return float32(*l.Float)
	case l.Double != nil:
		return float64(*l.Double)
	case l.Text != nil:
		return *l.Text
	case l.RawText != nil:
		return string(*l.RawText)
	case l.Time != nil:
		return time.UnixMilli(*l.Time).UTC()
	case l.Bytes != nil:
		return *l.Bytes
	case l.List != nil:
		return append([]any{}, convertAll(*l.List, literal.load)...)
	case l.Granularity != nil:
		return *l.Granularity
	}
	return nil
}
