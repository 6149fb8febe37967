package jsondoc

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestParseRefusesBrokenText(t *testing.T) {
	for text, want := range map[string]string{
		``:                             "line 1, column 1: expected a value, but the text ends",
		`{"a": 1} x`:                   "line 1, column 10: expected the end of the JSON, but found 'x'",
		"{\n  \"a\": 1\n  \"b\": 2}":   `line 3, column 3: expected ',' or '}', but found '"'`,
		`{"é": [1, 2,, 3]}`:            `line 1, column 13: ["é"][2]: expected a value, but found ','`,
		`{,}`:                          "line 1, column 2: expected a property name in double quotes, but found ','",
		`{"a" 1}`:                      "line 1, column 6: a: expected ':', but found '1'",
		`{"a": {"b": 1, "\u0062": 2}}`: `line 1, column 16: a: property "b" appears twice`,
		`[01]`:                         `line 1, column 2: [0]: "01" is not a JSON value`,
		`[NaN]`:                        `line 1, column 2: [0]: "NaN" is not a JSON value`,
		`{"a": 'x'}`:                   `line 1, column 7: a: "'x'" is not a JSON value`,
		"[\"a\n\"]":                    "line 1, column 2: [0]: this string is not closed on its line",
		`["a\`:                         "line 1, column 2: [0]: this string is not closed on its line",
		`["\d"]`:                       "line 1, column 2: [0]: invalid escape sequence",
		"[\"\xff\"]":                   "line 1, column 2: [0]: invalid UTF-8",
		strings.Repeat("[", 100_000):   "line 1, column 129: the JSON is nested more than 128 deep",
		strings.Repeat(" ", 16<<20+1):  "line 1, column 1: the JSON is longer than 16 MiB",
	} {
		_, err := Parse([]byte(text))
		if _, located := errors.AsType[*Error](err); !located || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestGetters(t *testing.T) {
	root, err := Parse([]byte("\uFEFF" + `{
		"big": 9007199254740993, "least": -9223372036854775808, "round": 1e9, "quoted": "16", "half": 0.5,
		"yes": "TRUE", "nothing": null, "names": ["a\n\ud83d\ude00", 7, true,], "one": "x", "mode": "UTF8",
		"tuning": {"anything": 1}, "map": {"k": "v"},
	}`))
	if err != nil {
		t.Fatal(err)
	}
	root.Accept("tuning")
	got := []any{
		root.Get("big").Scalar(), root.Get("least").Int(), root.Get("round").Int(), root.Get("quoted").IntIn(1, 16), root.Get("half").Scalar(),
		root.Get("yes").Bool(), root.Get("nothing").IntOr(3), root.Get("absent").Get("deeper").TextOr("d"), root.Get("names").Texts(),
		len(root.Get("one").OneOrMany()), root.Get("mode").ChoiceOr("utf16le", "utf8"), root.Get("map").Members()[0].Name(),
	}
	want := []any{
		int64(9007199254740993), int64(math.MinInt64), int64(1e9), 16, 0.5,
		true, int64(3), "d", []string{"a\n😀", "7", "true"}, 1, "utf8", "k",
	}
	if err := root.Finish(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for _, c := range []struct {
		text string
		read func(*Value)
		want string
	}{
		{`{"a": [{"lgk": 1}]}`, func(v *Value) { v.Get("a").Items()[0].Get("lgK") }, `line 1, column 9: a[0]: unknown property "lgk"; did you mean "lgK"?`},
		{`{"zebra": null}`, func(v *Value) { v.Get("size") }, `line 1, column 2: unknown property "zebra"`},
		{`{"a": {}}`, func(v *Value) { v.Get("a").Get("b").Get("c").Text() }, `line 1, column 7: a: property "b" is missing`},
		{`{"fieldname": "x"}`, func(v *Value) { v.Get("fieldName").Text() }, `line 1, column 1: property "fieldName" is missing (is "fieldname" a misspelling of it?)`},
		{`{"a": null}`, func(v *Value) { v.Get("a").Text() }, "line 1, column 7: a: must not be null"},
		{`{"a": []}`, func(v *Value) { v.Get("a").Get("b") }, "line 1, column 7: a: must be an object, not an array"},
		{`{"a": 1.5}`, func(v *Value) { v.Get("a").Int() }, "line 1, column 7: a: must be a whole number that fits 64 bits, not 1.5"},
		{`{"a": 9223372036854775808}`, func(v *Value) { v.Get("a").Int() }, "line 1, column 7: a: must be a whole number that fits 64 bits, not 9223372036854775808"},
		{`{"a": 1e999}`, func(v *Value) { v.Get("a").Float() }, `line 1, column 7: a: must be a number that fits a double, not "1e999"`},
		{`{"a": 4, "b": 5}`, func(v *Value) { v.Get("b").IntIn(1, 3); v.Get("a").Bool() }, "line 1, column 15: b: must be from 1 to 3, not 5"},
	} {
		root, err := Parse([]byte(c.text))
		if err != nil {
			t.Fatal(err)
		}
		c.read(root)
		if err := root.Finish(); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}
