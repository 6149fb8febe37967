package input

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDelimited(t *testing.T) {
	for name, c := range map[string]readCase{
		"nulls":         {text: "a,b\n1,\n,2\n3\n\"\",4\n", rows: [][]any{{"1", nil}, {nil, "2"}, {"3", nil}, {nil, "4"}}},
		"kept as typed": {text: "a,b\n 007 ,12345678901234567890123\n", rows: [][]any{{" 007 ", "12345678901234567890123"}}},
		"quotes": {
			text: "a,b\n\"x,\"\"y\"\"\",\"1\r\n\n2\"\nz,w\n",
			rows: [][]any{{`x,"y"`, "1\n\n2"}, {"z", "w"}}, lines: []int64{2, 5},
		},
		"quotes in TSV": {text: "a\tb\n\"x\t\"y\"\n", rows: [][]any{{`"x`, `"y"`}}},
		"lists":         {text: "a,b\nx\x01y\x01,1\n,\x01\nz,\n", rows: [][]any{{[]any{"x", "y", ""}, "1"}, {nil, []any{"", ""}}, {"z", nil}}},
		"lists by comma": {
			text: "a,b\n\"x,y\",\n,1\nz,2\n", format: Format{Kind: CSV, ListDelimiter: ","},
			rows: [][]any{{[]any{"x", "y"}, nil}, {nil, "1"}, {"z", "2"}},
		},
		"long delimiter": {text: "a||b\nx|y||\"||\"\r\n|||z|\r\n", format: Format{Kind: CSV, Delimiter: "||"}, rows: [][]any{{"x|y", "||"}, {nil, "|z|"}}},
		"given columns": {
			text: "A \"title\n\n1,2\n", format: Format{Columns: []string{"b", "a"}, SkipLines: 2},
			rows: [][]any{{"2", "1"}}, lines: []int64{3},
		},
		"exact name wins":   {text: "A,a\n1,2\n", rows: [][]any{{"2", nil}}},
		"one column, twice": {text: "a\n1\n", fields: []string{"a", "A"}, rows: [][]any{{"1", "1"}}},
		"bad rows": {
			text: "a,b\n1,2,3\n4,5\"\n\"6\"7,8\n9,\"10\n11,12\n\"13\",\xff\n14,15\n16,\"17\n18,19",
			rows: [][]any{{"11", "12"}, {"14", "15"}, {"18", "19"}}, lines: []int64{6, 8, 10},
			bad: []string{
				"f:2: the row has 3 fields, but there are 2 columns",
				`f:3: field "b": a quote stands inside`,
				`f:4: field "a": text follows the closing quote`,
				`f:5: field "b": a quote is not closed`,
				`f:7: field "b": the text is not valid UTF-8`,
				`f:9: field "b": a quote is not closed`,
			},
		},
		"repeated name":    {text: "a,b,a\n", err: `f:1: field "a": columns 1 and 3 both have this name`},
		"two near names":   {text: "\nB, b\n", err: `f:2: field "b": columns 1 and 2`},
		"missing column":   {text: "x,b\n1,2\n", required: []string{"a"}, err: `f:1: field "a": the header lacks it, and has ["x" "b"]`},
		"not given":        {text: "1\n", format: Format{Columns: []string{"b"}}, required: []string{"a"}, err: `f:1: field "a": the format's columns do not include it`},
		"tabs, no header":  {text: "1\t2\n", format: Format{Kind: CSV, Columns: []string{"a", "b"}}, err: `f:1: the fields seem to be separated by "\t"`},
		"JSON as CSV":      {text: `{"a":1,"b":2}`, format: Format{Kind: CSV}, err: "f:1: the file looks like JSON"},
		"Latin-1 header":   {text: "a,\xe9\n", err: "f:1: the text is not valid UTF-8"},
		"too many columns": {text: "a" + strings.Repeat(",", MaxFields), err: "f:1: there are more than 10000 fields"},
		"quote delimiter":  {text: "a", format: Format{Delimiter: `"`}, err: `f: the delimiter "\"" holds a quote`},
	} {
		t.Run(name, c.check)
	}
}

func randomText(random *rand.Rand, pieces []string, n int) string {
	var text strings.Builder
	for range random.IntN(n) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

var csvPieces = []string{",", ",", "\n", "\r\n", "\r", `"`, `""`, `,"`, `",`, "\"\n", "a", "é", "è", " ", "-#", "longer than a word", `,"x, ""y""",`}

func TestSplitterEqualsEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		delimiter := []rune{',', 'é'}[i%2]
		text := randomText(random, csvPieces, 14) + "\n"
		plain := csv.NewReader(strings.NewReader(text))
		plain.Comma, plain.FieldsPerRecord = delimiter, -1
		fast := newSplitter(Format{Kind: CSV, Delimiter: string(delimiter)})
		for at := 0; at < len(text); {
			next, err := fast.split([]byte(text), at)
			if record := text[at:next]; record == "\n" || record == "\r\n" {
				at = next
				continue
			}
			want, wantErr := plain.Read()
			if (err != nil) != (wantErr != nil) {
				t.Fatalf("%q at %d: error %v, want %v", text, at, err, wantErr)
			}
			if err != nil {
				break
			}
			var got []string
			for _, field := range fast.fields {
				got = append(got, string(field.appendText(nil, []byte(text))))
			}
			if at = next; !slices.Equal(got, want) {
				t.Fatalf("%q: fields %q, want %q", text, got, want)
			}
			if at == len(text) {
				if _, err := plain.Read(); !errors.Is(err, io.EOF) {
					t.Fatalf("%q: a record is missing", text)
				}
			}
		}
	}
}

func TestWhereChunksEndChangesNothing(t *testing.T) {
	jsonPieces := []string{"{", "}", "\n", "\n", " ", `"a":`, `"b":`, "1", `"x"`, ",", "[", "]", `{"a":1}`, "{\"b\":[\"y\",null]}\n", "{\n\"a\":2\n}\n"}
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 1500 {
		text, format := "a,b,c\n"+randomText(random, csvPieces, 40), Format{Kind: CSV}
		if i%2 == 0 {
			text, format = "{}\n"+randomText(random, jsonPieces, 30), Format{Kind: JSON}
		}
		whole := readAll(named("f", text), format, Options{Fields: []string{"a", "b"}, chunkBytes: 4096})
		cut := readAll(named("f", text), format, Options{Fields: []string{"a", "b"}, chunkBytes: 1 + random.IntN(30)})
		if !reflect.DeepEqual(whole.lines, cut.lines) || len(whole.bad) != len(cut.bad) || !reflect.DeepEqual(whole.summary, cut.summary) || whole.err != nil {
			t.Fatalf("%q:\nwhole %+v\n  cut %+v", text, whole, cut)
		}
	}
}

func TestGridEqualsTheSplitter(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"a", "\xc2\xac", "-", "\v", " ", "\r", "sixteen bytes or more"}
	grids := 0
	for range 3000 {
		var text []byte
		for range 1 + random.IntN(9) {
			text = append(text, randomText(random, pieces, 4)...)
			for range 2 + random.IntN(40)/39 - random.IntN(40)/39 {
				text = append(text, ","+randomText(random, pieces, 4)...)
			}
			text = append(text, '\n')
		}
		file := &delimited{format: Format{Kind: CSV}.withDelimiters(), names: []string{"a", "b", "c"}, positions: []int{0, 1, 2}}
		fast, plain := file.newParser().(*delimitedParser), file.newParser().(*delimitedParser)
		var fastRows, plainRows Rows
		if !fast.parseGrid(text, 1, &fastRows) {
			continue
		}
		grids++
		plain.parseRecords(text, traits{}, 1, &plainRows)
		for i, c := range fast.columns {
			want := plain.columns[i]
			if string(c.data) != string(want.data) || !slices.Equal(c.ends, want.ends) || !slices.Equal(c.nullAt, want.nullAt) || !reflect.DeepEqual(fastRows, plainRows) {
				t.Fatalf("%q, column %d: %+v, want %+v", text, i, c, want)
			}
		}
	}
	if grids < 1000 {
		t.Fatalf("only %d texts were grids", grids)
	}
}
