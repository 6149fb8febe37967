package input

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func parquetOf[T any](t *testing.T, rows []T, options ...pq.WriterOption) []byte {
	var data bytes.Buffer
	if err := pq.Write(&data, rows, options...); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func seekable(data []byte) File {
	return File{"f", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

type (
	typedRow struct {
		Nanos   int64            `parquet:"nanos,timestamp(nanosecond)"`
		Wall    int64            `parquet:"wall,timestamp(microsecond:local)"`
		Old     deprecated.Int96 `parquet:"old"`
		Day     int32            `parquet:"day,date"`
		Price   int64            `parquet:"price,decimal(3:18)"`
		Wide    [12]byte         `parquet:"wide,decimal(2:28)"`
		Big     uint64           `parquet:"big"`
		Small   uint32           `parquet:"small"`
		ID      [16]byte         `parquet:"id,uuid"`
		Sketch  []byte           `parquet:"sketch"`
		Bare    []byte           `parquet:"bare"`
		Real    float32          `parquet:"real"`
		User    *person          `parquet:"user,optional"`
		Visits  []person         `parquet:"visits,list"`
		Details map[string]int32 `parquet:"details"`
	}
	person struct {
		Name string `parquet:"name"`
	}
)

func TestParquetTypes(t *testing.T) {
	data := parquetOf(t, []typedRow{{
		Nanos: -1, Wall: 1709296200e6, Old: deprecated.Int96{2e6, 0, 2440589}, Day: 19783, Price: -5, Wide: [12]byte{0: 0xff, 11: 1},
		Big: math.MaxUint64, Small: math.MaxUint32, ID: [16]byte{0xab, 15: 1}, Sketch: []byte{1, 3, 3}, Bare: []byte("text"), Real: 0.1,
		User: &person{"ann"}, Visits: []person{{"x"}, {"y"}},
	}})
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	second, _ := ParsePath("$.visits[1].name")
	third, _ := ParsePath("$.visits[2].name")
	format := Format{Paths: map[string]Path{"second": second, "third": third}}
	for field, want := range map[string]any{
		"nanos": time.UnixMilli(-1).UTC(), "wall": time.Date(2024, 3, 1, 12, 30, 0, 0, tokyo).UTC(), "old": time.UnixMilli(86400002).UTC(),
		"day": time.Date(2024, 3, 1, 0, 0, 0, 0, tokyo).UTC(), "price": "-0.005", "wide": "-3094850098213450687247810.55",
		"big": "18446744073709551615", "small": int64(math.MaxUint32), "id": "ab000000-0000-0000-0000-000000000001",
		"sketch": "AQMD", "bare": "text", "REAL": float32(0.1), "user.name": "ann", "visits.name": []any{"x", "y"}, "second": "y", "third": nil, "absent": nil,
	} {
		got := readAll(seekable(data), format, Options{Fields: []string{field}, Zone: tokyo})
		if got.err != nil || !reflect.DeepEqual(got.rows, [][]any{{want}}) {
			t.Errorf("%s: got %v, %v, want %v", field, got.rows, got.err, want)
		}
	}
	for field, want := range map[string]string{"details": "a map cannot be stored", "user": "an object cannot be stored", "absent": "the file lacks it"} {
		got := readAll(seekable(data), format, Options{Fields: []string{field}, Required: []string{field}})
		if got.err == nil || !strings.Contains(got.err.Error(), want) {
			t.Errorf("%s: error %v, want %q", field, got.err, want)
		}
	}
	if got := readAll(seekable(data), Format{Kind: CSV}, Options{}); got.err == nil || !strings.Contains(got.err.Error(), "the file is Parquet") {
		t.Errorf("as CSV: %v", got.err)
	}
}

type encodedRow struct {
	Plain  int64    `parquet:"plain,plain"`
	Delta  int64    `parquet:"delta,delta"`
	Narrow int32    `parquet:"narrow,delta"`
	Split  float64  `parquet:"split,split"`
	Dict   string   `parquet:"dict,dict"`
	Prefix string   `parquet:"prefix,delta"`
	Maybe  *string  `parquet:"maybe,optional"`
	Flag   bool     `parquet:"flag"`
	Tags   []string `parquet:"tags,list"`
	Few    *int64   `parquet:"few,optional,dict"`
}

var encodedFields = strings.Fields("plain delta narrow split dict prefix maybe flag tags few")

func encodedRows(n int) (rows []encodedRow, want [][]any) {
	for i := range n {
		scattered := int64(uint64(i) * 0x9e3779b97f4a7c15)
		row := encodedRow{Plain: int64(i), Delta: scattered, Narrow: int32(scattered), Split: float64(i) / 7, Dict: fmt.Sprint("d", i/9), Prefix: fmt.Sprint("prefix", i), Flag: i%3 == 0}
		var maybe, tags, few any
		if i%5 > 1 {
			row.Maybe, row.Few = new(fmt.Sprint(i)), new(int64(i%4))
			maybe, few = *row.Maybe, *row.Few
		}
		if i%4 == 0 {
			row.Tags, tags = []string{"a", fmt.Sprint(i), "c"}, []any{"a", fmt.Sprint(i), "c"}
		}
		rows = append(rows, row)
		want = append(want, []any{row.Plain, row.Delta, int64(row.Narrow), row.Split, row.Dict, row.Prefix, maybe, row.Flag, tags, few})
	}
	return rows, want
}

func TestParquetEncodings(t *testing.T) {
	rows, want := encodedRows(9000)
	for name, options := range map[string][]pq.WriterOption{
		"version 1, snappy":   {pq.DataPageVersion(1), pq.Compression(&pq.Snappy), pq.PageBufferSize(1000)},
		"version 2, zstd":     {pq.Compression(&pq.Zstd)},
		"row groups, gzip":    {pq.MaxRowsPerRowGroup(4000), pq.Compression(&pq.Gzip)},
		"brotli":              {pq.Compression(&pq.Brotli)},
		"full dictionary, lz": {pq.DictionaryMaxBytes(1000), pq.PageBufferSize(1000), pq.Compression(&pq.Lz4Raw)},
	} {
		data := parquetOf(t, rows, options...)
		got := readAll(named("a stream", string(data)), Format{}, Options{Fields: encodedFields})
		if got.err != nil || !reflect.DeepEqual(got.rows, want) || got.summary.Digest != sha256.Sum256(data) || got.lines[8999] != 9000 {
			t.Errorf("%s: %d rows, which differ, and error %v", name, len(got.rows), got.err)
		}
	}
}

// The writer gives each page a checksum, so only the metadata can change without an error.
func TestParquetSurvivesEachDamagedByte(t *testing.T) {
	rows, _ := encodedRows(6)
	data := parquetOf(t, rows, pq.Compression(&pq.Snappy))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refused, step := 0, 3
	for at := 4; at < len(data); at += step {
		damaged := bytes.Clone(data)
		damaged[at] = ^damaged[at]
		if got := readAll(seekable(damaged), Format{}, Options{Fields: encodedFields}); got.err != nil {
			refused++
		} else if len(got.rows) != len(rows) {
			t.Errorf("byte %d: %d rows and no error", at, len(got.rows))
		}
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / uint64(len(data)/step); refused < len(data)/step/4 || each > 1<<20 {
		t.Errorf("%d of %d were refused, and each allocated %d bytes", refused, len(data)/step, each)
	}
}

func TestParquetRefusesGreedyFooters(t *testing.T) {
	for name, footer := range map[string]string{
		"a list of two billion": "\x29\xfc\xff\xff\xff\xff\x07",
		"endless nesting":       strings.Repeat("\xfc", 1<<20),
		"lists of lists":        "\xf9" + strings.Repeat("\x19", 1<<20),
	} {
		size := len(footer)
		text := "PAR1\x15" + footer + string([]byte{byte(size), byte(size >> 8), byte(size >> 16), 0}) + "PAR1"
		if got := readAll(seekable([]byte(text)), Format{}, Options{}); got.err == nil || !strings.Contains(got.err.Error(), "damaged") {
			t.Errorf("%s: %v", name, got.err)
		}
	}
}
