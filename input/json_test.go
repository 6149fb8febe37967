package input

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
)

func paths(texts ...string) Format {
	format := Format{Paths: map[string]Path{}}
	for i, text := range texts {
		format.Paths[string(rune('a'+i))], _ = ParsePath(text)
	}
	return format
}

func TestJSON(t *testing.T) {
	for name, c := range map[string]readCase{
		"types": {
			text: `{"a":1,"b":1.0}
{"a":"1","b":true}
{"a":null,"b":"","other":{"a":[{}],"a":1}}
{"a":9007199254740993,"b":-9223372036854775808}
{"a":18446744073709551615,"b":1e2}`,
			rows: [][]any{{int64(1), 1.0}, {"1", true}, {nil, ""}, {int64(9007199254740993), int64(math.MinInt64)}, {"18446744073709551615", 100.0}},
		},
		"lists": {
			text: `{"a":["x",null],"b":[1,"2"]} {"a":"y","b":3} {"a":[]} {"a":["z","w"],"b":[4.5]}`,
			rows: [][]any{{[]any{"x", nil}, []any{int64(1), "2"}}, {"y", int64(3)}, {nil, nil}, {[]any{"z", "w"}, []any{4.5}}},
		},
		"paths": {
			text: `{"u":{"ids":[7,{"k":"x"}]},"a":0} {"u":[1]} {"u":{"ids":[8]}}`, format: paths("$.u.ids[0]", "$['u'].ids[1].k"),
			rows: [][]any{{int64(7), "x"}, {nil, nil}, {int64(8), nil}},
		},
		"a list and its item": {text: `{"t":["x","y"]}`, format: paths("$.t", "$.t[1]"), rows: [][]any{{[]any{"x", "y"}, "y"}}},
		"one path, twice":     {text: `{"t":"x"}`, format: paths("$.t", "$.t"), rows: [][]any{{"x", "x"}}},
		"dots in a key":       {text: `{"u.id":1,"u":{"id":2}}`, fields: []string{"u.id"}, rows: [][]any{{int64(1)}}},
		"bad lines": {
			text: strings.Join([]string{
				`{"a":"lost","b":"cut sh`, `{"a":"1"}`, `{"a":"lost","b":`, `{"a":"2"}`, `{"b":"lost","a":{}}`, `{"a":[["x"]]}`, `{"a":1,"a":2}`,
				`hello`, `[1]`, `{"a":"lost"},`, "{\"b\":\"\xe9\"}", `{"x":01}`, `{"a":1e999}`, `{"a":"3"}`, `{"a":1`,
			}, "\n"),
			rows: [][]any{{"1", nil}, {"2", nil}, {"3", nil}}, lines: []int64{2, 4, 14},
			bad: []string{
				`f:1: field "b": not valid JSON`, "f:3: the object that starts on this line", `f:5: field "a": an object cannot be stored`,
				`f:6: field "a": a list of lists`, `f:7: field "a": the record has this key twice`, `f:8: expected a JSON object, but found "hello"`,
				"f:9: expected a JSON object", "f:10: ',' follows the object", `f:11: field "b": the text is not valid UTF-8`,
				"f:12: ", `f:13: field "a": 1e999 does not fit a double`, "f:15: the object that starts on this line",
			},
		},
		"a bad pretty object": {
			text: "{\n  \"a\": 1,\n  \"b\": nul,\n  \"c\": [\n    {\"a\": 5}\n  ]\n}\n{\n  \"a\": 2\n}\n",
			rows: [][]any{{int64(2), nil}}, lines: []int64{8}, bad: []string{`f:3: field "b": not valid JSON`},
		},
		"a bad value in an array": {text: "[\n{\"a\":{}},\n{\"a\":1}]", rows: [][]any{{int64(1), nil}}, lines: []int64{3}, bad: []string{`f:2: field "a": an object`}},
		"empty array":             {text: " [ ] ", required: []string{"a"}},
		"array cut short":         {text: "[{\"a\":1},\n{\"a\":2}\n", err: "f:2: the file ends too soon"},
		"array without a comma":   {text: "[{}\n{}]", err: "f:2: expected a comma"},
		"array of numbers":        {text: "[\n1]", err: "f:2: expected a JSON object"},
		"broken array":            {text: "[{},\n{\n\"a\":x}]", err: "f:3: not valid JSON"},
		"after the array":         {text: "[{}]\n{}", err: "f:2: text follows the end of the array"},
		"missing everywhere":      {text: `{"a":1} {"B":2}`, required: []string{"b"}, err: `f: field "b": no record has this field`},
	} {
		t.Run(name, c.check)
	}
}

func TestJSONVectorsAreTypedWhenValuesAgree(t *testing.T) {
	for _, c := range []struct {
		values string
		kind   column.Kind
		lists  bool
	}{
		{`1 null 2`, column.Long, false},
		{`1.5 2.0`, column.Double, false},
		{`true false`, column.Bool, false},
		{`null`, column.Null, false},
		{`"a" ["b"] [] null`, column.String, false},
		{`"a" ["b","c"]`, column.String, true},
		{`[null]`, column.String, true},
		{`1 2.0`, column.Mixed, false},
		{`[1]`, column.Mixed, false},
	} {
		text := `{"a":` + strings.ReplaceAll(c.values, " ", `} {"a":`) + "}"
		_, err := Read(t.Context(), named("f", text), Format{}, Options{Fields: []string{"a"}}, func(rows *Rows) error {
			if v := rows.Batch.Vectors[0]; v.Len > 0 && (v.Type.Kind != c.kind || (v.Offsets != nil) != c.lists) {
				t.Errorf("%s: %+v", c.values, v)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestParsePath(t *testing.T) {
	want := Path{{Key: "a"}, {Key: "b"}, {Index: 10, IsIndex: true}}
	for _, text := range []string{"$.a.b[10]", "a.b[10]", ".a.b[10]", `$['a']["b"][10]`, "$.a.['b'][10]"} {
		if got, err := ParsePath(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "$", "$[0]", "$..a", "$.a[*]", "$.a[-1]", "$.a[0:2]", "$.a.length()", "$.a[?(@.b)]", "$['a','b']"} {
		if got, err := ParsePath(text); err == nil {
			t.Errorf("%s: %v", text, got)
		}
	}
}
