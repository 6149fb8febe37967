package input

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/ogham/ogham/column"
)

// content is everything that reading a file gave.
type content struct {
	rows    [][]any
	lines   []int64
	bad     []string
	summary Summary
	err     error
}

func readAll(file File, format Format, o Options) content {
	var c content
	c.summary, c.err = Read(context.Background(), file, format, o, func(rows *Rows) error {
		for row := range rows.Batch.Len {
			var values []any
			for _, v := range rows.Batch.Vectors {
				values = append(values, v.Value(row))
			}
			c.rows = append(c.rows, values)
		}
		c.lines = append(c.lines, rows.Lines...)
		for _, bad := range rows.Bad {
			c.bad = append(c.bad, bad.Error())
		}
		return nil
	})
	return c
}

func named(name, text string) File { return File{name, strings.NewReader(text)} }

// readCase is a file called "f", whose wanted fields are a and b unless it names others.
type readCase struct {
	text     string
	format   Format
	fields   []string
	required []string
	rows     [][]any
	lines    []int64
	bad      []string // the start of each message
	err      string
}

// check reads the file cut at every kind of place.
func (c readCase) check(t *testing.T) {
	t.Helper()
	if c.fields == nil {
		c.fields = []string{"a", "b"}
	}
	for _, size := range []int{0, 1, 2, 7, 16, 33} {
		got := readAll(named("f", c.text), c.format, Options{Fields: c.fields, Required: c.required, chunkBytes: size})
		if (got.err != nil) != (c.err != "") || !strings.HasPrefix(fmt.Sprint(got.err), c.err) {
			t.Fatalf("chunks of %d: error %v, want %q", size, got.err, c.err)
		}
		if c.err != "" {
			continue
		}
		if !reflect.DeepEqual(got.rows, c.rows) || c.lines != nil && !reflect.DeepEqual(got.lines, c.lines) {
			t.Fatalf("chunks of %d: rows %#v on lines %v (bad: %q), want %#v on %v", size, got.rows, got.lines, got.bad, c.rows, c.lines)
		}
		if len(got.bad) != len(c.bad) {
			t.Fatalf("chunks of %d: bad records %q, want %q", size, got.bad, c.bad)
		}
		for i, want := range c.bad {
			if !strings.HasPrefix(got.bad[i], want) {
				t.Fatalf("chunks of %d: bad record %q, want %q", size, got.bad[i], want)
			}
		}
	}
}

const clean = "a,b\n1,é\n2,y\n"

var cleanRows = [][]any{{"1", "é"}, {"2", "y"}}

func compressed(t *testing.T, text string, wrap func(io.Writer) io.WriteCloser) string {
	t.Helper()
	var out bytes.Buffer
	w := wrap(&out)
	if _, err := io.WriteString(w, text); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func gzipper(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }

func archives(t *testing.T) map[string]string {
	bzipped, _ := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWfHb+QcAAARZlAAQAAQwADAAACAAIAgAIAAxBkxBDTQ9RgAbJHLxdyRThQkPHb+QcA==")
	return map[string]string{
		"gzip":   compressed(t, clean, gzipper),
		"zstd":   compressed(t, clean, func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z }),
		"s2":     compressed(t, clean, func(w io.Writer) io.WriteCloser { return s2.NewWriter(w) }),
		"snappy": compressed(t, clean, func(w io.Writer) io.WriteCloser { return s2.NewWriter(w, s2.WriterSnappyCompat()) }),
		"bzip2":  string(bzipped),
	}
}

func TestCompressionChangesNeitherRowsNorDigest(t *testing.T) {
	files := archives(t)
	files["plain"] = clean
	files["two gzip members"] = compressed(t, clean[:6], gzipper) + compressed(t, clean[6:], gzipper)
	for name, text := range files {
		got := readAll(File{"f", iotest.OneByteReader(strings.NewReader(text))}, Format{}, Options{Fields: []string{"a", "b"}})
		if got.err != nil || !reflect.DeepEqual(got.rows, cleanRows) || got.summary.Digest != sha256.Sum256([]byte(clean)) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestATruncatedArchiveIsAnError(t *testing.T) {
	for name, text := range archives(t) {
		for size := 11; size < len(text); size++ {
			if got := readAll(named("f", text[:size]), Format{}, Options{Fields: []string{"a"}}); got.err == nil {
				t.Errorf("%s cut to %d of %d bytes gave rows %v", name, size, len(text), got.rows)
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	const lines = "{\"a\":\"1\",\"b\":\"é\"}\n{\"a\":\"2\",\"b\":\"y\"}\n"
	for name, text := range map[string]string{
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16LE":          utf16(unicode.LittleEndian, clean),
		"UTF-16BE":          utf16(unicode.BigEndian, clean),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline":  strings.TrimSpace(clean),
		"blank rows":        "\n,\na,b\n\n1,é\n \n,,,\n\"\",\"\"\n2,y\n\r\n",
		"all quoted":        "\"a\",\"b\"\r\n\"1\",\"é\"\r\n\"2\",\"y\"",
		"header case":       " A ,B\n1,é\n2,y\n",
		"other columns":     ",b,x,x,a\n0,é,,,1\n1,y,,,2\n",
		"tabs":              strings.ReplaceAll(clean, ",", "\t"),
		"JSON with a mark":  "\ufeff" + lines,
		"JSON in UTF-16":    utf16(unicode.LittleEndian, lines),
		"JSON with CRLF":    "\r\n" + strings.ReplaceAll(lines, "\n", " \r\n\r\n"),
		"JSON on one line":  strings.ReplaceAll(lines, "\n", ""),
		"JSON with escapes": `{"\u0061":"1","b":"\u00e9"} {"b":"y","a":"2"}`,
		"JSON array":        `[{"a":"1","b":"é"},{"a":"2","b":"y"}]`,
		"pretty array":      "\n[\n  {\n    \"a\": \"1\",\n    \"b\": \"é\"\n  },\n  {\n    \"a\": \"2\",\n    \"b\": \"y\"\n  }\n]\n",
		"pretty objects":    "{\n\"a\": \"1\",\n\"x\": [\n{}\n,\n{}\n],\n\"b\": \"é\"\n}\n{\"a\": \"2\",\n \"b\": \"y\"}\n",
	} {
		t.Run(name, readCase{text: text, rows: cleanRows}.check)
	}
}

func TestFilesThatAreNotText(t *testing.T) {
	for name, c := range map[string]readCase{
		"workbook":          {text: "PK\x03\x04rest", err: "f: the file is a zip archive"},
		"Parquet":           {text: "PAR1\x15\x04", err: "f: the file does not end as Parquet does"},
		"bare UTF-16":       {text: "a\x00,\x00b\x00\n\x00", err: "f:1: the file looks like UTF-16"},
		"CR alone":          {text: "a,b\r1,é\r2,y\r", rows: cleanRows, lines: []int64{2, 3}},
		"CR CR LF":          {text: "a,b\r\r\n1,é\r\r\n2,y\r\r\n", rows: cleanRows},
		"CR and quotes":     {text: "\"c\nd\",a,b\r,\"1\n2\",\"3\r\n4\"", rows: [][]any{{"1\n2", "3\n4"}}},
		"CR in a value":     {text: "a,b\r\n1,x\ry\r\n", rows: [][]any{{"1", "x\ry"}}},
		"CR past the start": {text: "a\tb\r1\té" + strings.Repeat("\r", readBytes) + "2\ty", rows: cleanRows},
		"quoting in TSV": {text: "a\tb\n1\t\"x, y\"\n2\t\"5\"\" disk\"\n3\t\"Heroes\"\n", rows: [][]any{{"3", `"Heroes"`}},
			bad: []string{`f:2: field "b": the value is quoted as in CSV`, `f:3: field "b": the value is quoted as in CSV`}},
		"declared TSV": {text: "a\tb\n1\t\"x, y\"\n", format: Format{Kind: TSV}, rows: [][]any{{"1", `"x, y"`}}},
		"empty":        {text: "", required: []string{"a"}},
		"spaces":       {text: " \n\n", format: Format{Kind: JSON}, required: []string{"a"}},
	} {
		t.Run(name, c.check)
	}
}

func TestKindFollowsTheExtension(t *testing.T) {
	for name, want := range map[string]Kind{"x.TSV.gz": TSV, "x.ndjson": JSON, "x.csv.zst": CSV, "x.txt": JSON, "-": JSON} {
		if got := detectKind(name, []byte(" {a\tb")); got != want {
			t.Errorf("%s: kind %d, want %d", name, got, want)
		}
	}
}

// endless is a stream that starts with some text and then repeats another.
func endless(start, repeated string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &repeater{text: strings.Repeat(repeated, 1+4096/len(repeated))})
}

type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("reads up to the limit")
	}
	for start, want := range map[string]string{
		"a\n1\n":            "f:3: the line or record is longer than the limit of 32 MiB",
		"{}\n{\"a\":\"":     "f:2: the line or record is longer than the limit of 32 MiB",
		"[{},\n\n{\"a\":\"": "f:1: the line or record is longer than the limit of 32 MiB",
	} {
		if got := readAll(File{"f", endless(start, "x")}, Format{}, Options{Fields: []string{"a"}}); fmt.Sprint(got.err) != want {
			t.Errorf("%q: %v", start, got.err)
		}
	}
	_, err := Read(t.Context(), File{"f", endless("a\n1\n\"", strings.Repeat("x", 999)+"\n")}, Format{}, Options{}, func(rows *Rows) error {
		if len(rows.Bad) > 0 {
			return rows.Bad[0]
		}
		return nil
	})
	if want := `f:3: field "a": a quote is not closed`; fmt.Sprint(err) != want {
		t.Errorf("an open quote gave %v", err)
	}
}

func TestCancellingDoesNotWaitForTheStream(t *testing.T) {
	blocked, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(writer, "a\n1\n")
		cancel()
	}()
	if _, err := Read(ctx, File{"f", blocked}, Format{}, Options{}, func(*Rows) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestAFailingStreamIsAnError(t *testing.T) {
	broken := errors.New("device gone")
	got := readAll(File{"f", io.MultiReader(strings.NewReader(clean), iotest.ErrReader(broken))}, Format{}, Options{})
	if !errors.Is(got.err, broken) {
		t.Fatal(got.err)
	}
}

func TestLocate(t *testing.T) {
	_, err := Read(t.Context(), named("f.csv", "a\n\n\"x\ny\"\nz\n"), Format{}, Options{Fields: []string{"a"}}, func(rows *Rows) error {
		if rows.Locate(io.EOF) != nil {
			t.Error("located an error that has no row")
		}
		return rows.Pick([]uint32{1}).Locate(fmt.Errorf("adding: %w", &column.RowError{Column: "a", Err: io.EOF}))
	})
	if want := `f.csv:5: field "a": EOF`; fmt.Sprint(err) != want || !errors.Is(err, io.EOF) {
		t.Fatalf("got %v, want %s", err, want)
	}
}

func TestAbsentFields(t *testing.T) {
	for _, text := range []string{"a,c\n1,\n", "{\"a\":1}\n{\"c\":null}"} {
		got := readAll(named("f", text), Format{}, Options{Fields: []string{"a", "b", "c"}, Required: []string{"c"}, chunkBytes: 1})
		if got.err != nil || !reflect.DeepEqual(got.summary.Absent, []string{"b"}) {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestDiscover(t *testing.T) {
	for text, want := range map[string][]string{
		",Time,z,a\n1,2,3,4\n": {"z", "a"},
		`{"time":1,"n":null,"o":{"x":1},"z":1,"deep":[[1]]}` + "\n" + `{"lost":1,` + "\n" + `{"list":["["],"z":2,"n":true}`: {"z", "list", "n"},
	} {
		got, _, err := Discover(t.Context(), named("f", text), Format{}, []string{"time"})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
}
