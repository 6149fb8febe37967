package fuzz

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ogham/ogham/input"
)

var inputFields = []string{"a", "b", "c"}

// readInput returns a file's rows and the number of its bad records.
func readInput(t *testing.T, data []byte, format input.Format) (rows [][]any, bad int, err error) {
	file, last := input.File{Name: "f", Reader: bytes.NewReader(data)}, int64(1)
	errEnough := errors.New("a small archive can hold any number of rows")
	_, err = input.Read(context.Background(), file, format, input.Options{Fields: inputFields, Workers: 1}, func(got *input.Rows) error {
		for row, line := range got.Lines {
			if line < last {
				t.Fatalf("line %d follows line %d", line, last)
			}
			values := make([]any, len(inputFields))
			for i, v := range got.Batch.Vectors {
				if v.Len != len(got.Lines) {
					t.Fatalf("%d values for %d rows", v.Len, len(got.Lines))
				}
				values[i] = v.Value(row)
			}
			rows, last = append(rows, values), line
		}
		if bad += len(got.Bad); len(rows)+bad > 100_000 {
			return errEnough
		}
		return nil
	})
	if fault := new(input.Error); err != nil && !errors.Is(err, errEnough) && !errors.As(err, &fault) {
		t.Fatalf("an error without a place: %v", err)
	}
	return rows, bad, err
}

// FuzzInput feeds any bytes to the detection of compression, encoding and format.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\ny\"\n", "a\tc\r\n1\x012\t\"\r\n", "\xff\xfea\x00\n\x001\x00", `[{"a":[1,"x"]},{"p":{"q":[{},2]}}]`,
		"{\n \"a\": 1\n}\n{\"b\":", "\x1f\x8b\x08\x00", "\x28\xb5\x2f\xfd\x00\x58\x21\x00\x00a\n1\n", "\xff\x06\x00\x00S2sTwO", "BZh91AY&SY",
	} {
		f.Add([]byte(seed), "", "$.p.q[1]")
	}
	f.Add([]byte("a||b\n1|||2\n"), "||", "a")
	f.Fuzz(func(t *testing.T, data []byte, delimiter, pathText string) {
		path, _ := input.ParsePath(pathText)
		_, _, _ = readInput(t, data, input.Format{Delimiter: delimiter, Paths: map[string]input.Path{"c": path}})
	})
}

// FuzzCSV compares the CSV reader with encoding/csv.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"1,2,3\n4,,6\r\n", "\"x\"\"\",\"1\r\n2\"\n\n,\n", "1,2\"\n", "1,2,3,4", "\"open\n1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !utf8.ValidString(body) || strings.Contains(body, "\x01") {
			t.Skip()
		}
		text := "a,b,c\n" + body
		got, bad, err := readInput(t, []byte(text), input.Format{Kind: input.CSV, Delimiter: ","})
		want, ok := plainCSV(text)
		if err != nil || ok != (bad == 0) || ok && !reflect.DeepEqual(got, want) {
			t.Fatalf("rows %q with %d bad and error %v, but encoding/csv gives %q, accepted: %v", got, bad, err, want, ok)
		}
	})
}

func plainCSV(text string) (rows [][]any, ok bool) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil {
		return nil, false
	}
	for _, record := range records[1:] {
		if strings.Trim(strings.Join(record, ""), " \t") == "" {
			continue
		}
		if len(record) > len(inputFields) {
			return nil, false
		}
		row := make([]any, len(inputFields))
		for i, field := range record {
			if field != "" {
				row[i] = field
			}
		}
		rows = append(rows, row)
	}
	return rows, true
}

// FuzzJSONLines checks that encoding/json finds the same values in whatever the JSON reader accepts.
func FuzzJSONLines(f *testing.F) {
	for _, seed := range []string{`{"a":1,"b":"\u00e9\"","c":[true,null]}`, "{\"a\":1.5e3 , \"x\":{\"a\":[\"]\"]}}\n{\"a\":99999999999999999999}", `{"a":[]}{"a":["x"]}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		text := "{}\n" + body
		got, bad, err := readInput(t, []byte(text), input.Format{Kind: input.JSON})
		if err != nil || bad > 0 {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		for _, row := range got {
			var record map[string]any
			if err := decoder.Decode(&record); err != nil {
				t.Fatal(err)
			}
			for i, name := range inputFields {
				if want := plainJSON(record[name]); !reflect.DeepEqual(bareList(row[i]), bareList(want)) {
					t.Fatalf("field %s is %#v, want %#v", name, row[i], want)
				}
			}
		}
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			t.Fatalf("text is left over after %d rows", len(got))
		}
	})
}

func plainJSON(value any) any {
	switch x := value.(type) {
	case json.Number:
		if strings.ContainsAny(x.String(), ".eE") {
			number, _ := x.Float64()
			return number
		}
		if n, err := x.Int64(); err == nil {
			return n
		}
		return x.String()
	case []any:
		list := slices.Clone(x)
		for i, item := range x {
			list[i] = plainJSON(item)
		}
		return list
	}
	return value
}

// bareList spells a list of one or none as a vector of strings does.
func bareList(value any) any {
	switch list, ok := value.([]any); {
	case ok && len(list) == 0:
		return nil
	case ok && len(list) == 1:
		return list[0]
	}
	return value
}
