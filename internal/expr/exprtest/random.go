// Package exprtest makes random expressions and rows, and checks the evaluator's shortcuts on them.
// Unit tests and the fuzzer share it.
package exprtest

import (
	"math"
	"strings"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

// signatures gives each function's arguments. A small letter is any expression, mostly a string (s), a
// number (n), a bool (b) or a time (t). A capital is a key of constants.
var signatures = strings.Fields(`
	b:eq:ss b:eq:nn b:eq:sn b:lt:nn b:le:ss b:gt:ts b:ge:nn b:in:sL b:in:nL b:range:nVVBB b:range:sVVBB b:is_null:s
	b:like:sP b:regex:sR b:contains:ssB b:not:b b:is_true:b b:and:bb b:and:bbb b:or:bb b:or:bbb b:list_contains:ss b:cast:sK
	s:case:bs s:case:bss s:case:bsbss n:case:bnn n:case:bnbn s:coalesce:ss s:coalesce:sss n:coalesce:nn b:coalesce:bb
	s:nullif:ss n:nullif:nn s:greatest:ss n:least:nnn n:cast:sK s:cast:nK
	n:add:nn n:sub:nn n:mul:nn n:div:nn n:mod:nn n:neg:n n:abs:n n:sign:n n:floor:n n:round:nn n:truncate:nn n:pow:nn n:log10:n
	n:shift_left:nn n:bit_not:n n:length:s n:strpos:ssn n:parse_long:s n:parse_long:sn n:list_length:s
	s:concat:ss s:concat:sss s:substring:snn s:left:sn s:right:sn s:upper:s s:lower:s s:trim:ss s:replace:sss s:lpad:sCs s:rpad:sC
	s:repeat:sC s:reverse:s s:regex_extract:sR s:regex_replace:sRP s:lookup:sLL n:lookup:sLL s:list_item:sn s:list_join:ss s:list_distinct:s s:split:ss
	t:time_floor:tG t:time_ceil:tG t:time_shift:tDnZ n:time_extract:tUZ n:time_diff:Utt s:time_format:t t:time_parse:s`)

var (
	texts   = []any{"a", "b", "", "a,b", "0", "7", "-2", "0.1", "true", "Straße", "2024-03-10T09:30:00Z", "9007199254740993", nil}
	longs   = []any{0, 1, 2, -1, 7, 100, 1<<53 + 1, math.MaxInt64, math.MinInt64, nil}
	doubles = []any{0.0, math.Copysign(0, -1), 0.1, 7.0, -2.5, float64(1 << 53), 1e300, math.Inf(1), math.NaN(), nil}
	bools   = []any{true, false, nil}
	scalars = append(append(append([]any{true, float32(0.1)}, texts...), longs...), doubles...)

	constants = map[byte][]any{
		's': texts, 'n': scalars[2+len(texts):], 'b': bools, 't': {0, "2024-03-10", 1710063000000},
		'V': scalars, 'B': bools, 'C': {-1, 0, 3, math.MaxInt64},
		'K': {"bool", "long", "time", "float", "double", "string"},
		'P': {"a%", "%,_", "%", "7"},
		'R': {"^a", "[0-9]+", "", "(a)|b"},
		'G': {query.Day.In("America/Los_Angeles"), query.Minutes(7), query.Month, query.All},
		'D': {"P1M", "PT1H", "P1DT-1H"},
		'Z': {nil, "Asia/Kathmandu", "America/Sao_Paulo"},
		'U': {"second", "week", "month", "year"},
	}
	columnsFor = map[byte][]string{
		's': {"text", "text", "tags", "tags", "labels", "raw", "absent"},
		'n': {"long", "long", "double", "float", "raw", "text"},
		'b': {"bool", "text", "tags"},
		't': {"time", "long", "text"},
	}
)

// Choices turns bytes into decisions. Once they run out, it always takes the first option.
type Choices []byte

func (c *Choices) below(n int) int {
	if len(*c) == 0 {
		return 0
	}
	choice := int((*c)[0]) % n
	*c = (*c)[1:]
	return choice
}

func oneOf[T any](c *Choices, options []T) T { return options[c.below(len(options))] }

// Expr returns an expression over the columns of Batch. It may be one that does not compile.
func (c *Choices) Expr() query.Expr {
	only := oneOf(c, []string{"", "", "text", "tags"})
	return c.call(oneOf(c, []byte("snb")), 1+c.below(4), only)
}

func (c *Choices) call(sort byte, depth int, only string) query.Expr {
	var fitting []string
	for _, signature := range signatures {
		if signature[0] == sort {
			fitting = append(fitting, signature)
		}
	}
	parts := strings.Split(oneOf(c, fitting), ":")
	e := query.Call(parts[1])
	for _, sort := range []byte(parts[2]) {
		e.Args = append(e.Args, c.argument(sort, depth-1, only))
	}
	return e
}

func (c *Choices) argument(sort byte, depth int, only string) query.Expr {
	if sort == 'L' {
		return query.Lit([]any{oneOf(c, scalars), oneOf(c, texts), oneOf(c, scalars)})
	}
	switch choice := c.below(8); {
	case sort < 'a' || choice == 7 || choice == 6 && depth == 0:
		return query.Lit(oneOf(c, constants[sort]))
	case depth > 0 && choice > 1:
		return c.call(sort, depth, only)
	case only != "":
		return query.Col(only)
	}
	return query.Col(oneOf(c, columnsFor[sort]))
}

// Dictionary returns a stable dictionary for the string columns of Batch.
func Dictionary() *column.Dictionary {
	dict := &column.Dictionary{Stable: true}
	for _, text := range texts[:len(texts)-1] {
		dict.Append(text.(string))
	}
	return dict
}

// Batch returns a few rows, with a column of each kind and two of lists.
func (c *Choices) Batch(dict *column.Dictionary) *column.Batch {
	rows := 1 + c.below(12)
	batch := new(column.Batch).Add("text", c.strings(dict, rows))
	for _, name := range []string{"tags", "labels"} {
		offsets := []uint32{0}
		for row := range rows {
			offsets = append(offsets, offsets[row]+uint32(oneOf(c, []int{1, 1, 0, 2, 3})))
		}
		v := c.strings(dict, int(offsets[rows]))
		v.Len, v.Offsets = rows, offsets
		batch.Add(name, v)
	}
	return batch.Add("long", c.vector(column.Long, longs, rows)).Add("time", c.vector(column.Time, constants['t'], rows)).
		Add("double", c.vector(column.Double, doubles, rows)).Add("float", c.vector(column.Float, doubles, rows)).
		Add("bool", c.vector(column.Bool, bools, rows)).
		Add("raw", c.vector(column.Mixed, append([]any{[]any{1, "a"}, []any{}}, scalars...), rows))
}

func (c *Choices) strings(dict *column.Dictionary, n int) *column.Vector {
	v := &column.Vector{Type: column.Type{Kind: column.String}, Len: n, Dict: dict}
	for range n {
		v.Codes, v.Nulls = append(v.Codes, uint32(c.below(dict.Len()))), append(v.Nulls, c.below(6) == 5)
	}
	return v
}

func (c *Choices) vector(kind column.Kind, options []any, n int) *column.Vector {
	raw := &column.Vector{Type: column.Type{Kind: column.Mixed}, Len: n}
	for range n {
		raw.Any = append(raw.Any, query.Lit(oneOf(c, options)).Value)
	}
	v, _ := new(column.Buffer).Convert(raw, kind, false) // only a strict conversion of scalars can fail
	return v
}
