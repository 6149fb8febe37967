package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"testing"

	pq "github.com/parquet-go/parquet-go"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input/parquet"
)

// FuzzParquet reads every column of a file. Any error will do, but a vector must be whole.
func FuzzParquet(f *testing.F) {
	type row struct {
		At    int64    `parquet:"at,timestamp(microsecond),delta"`
		Name  *string  `parquet:"name,optional,dict"`
		Path  string   `parquet:"path,delta"`
		Price [9]byte  `parquet:"price,decimal(2:20)"`
		Real  float64  `parquet:"real,split"`
		Flag  bool     `parquet:"flag"`
		Tags  []string `parquet:"tags,list"`
	}
	rows := []row{{At: 1, Name: new("a"), Path: "/a/b", Tags: []string{"x", "y"}}, {At: 9, Path: "/a/c", Real: 2, Flag: true}}
	for _, option := range []pq.WriterOption{pq.DataPageVersion(1), pq.DataPageVersion(2), pq.Compression(&pq.Snappy), pq.Compression(&pq.Zstd)} {
		var data bytes.Buffer
		if err := pq.Write(&data, rows, option); err != nil {
			f.Fatal(err)
		}
		f.Add(data.Bytes())
		f.Add(parquetWithoutChecksums(data.Bytes()))
	}
	errEnough := errors.New("a small file can hold any number of rows")
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parquet.Open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil {
			return
		}
		for i, c := range file.Columns[:min(len(file.Columns), 20)] {
			values := 0
			_ = file.Read([]parquet.Wanted{{Column: c, Item: len(data)%2 - 1}}, nil, func(n int, vectors []*column.Vector) error {
				if vectors[0].Len != n {
					t.Fatalf("column %d has %d values for %d rows", i, vectors[0].Len, n)
				}
				for row := range n {
					vectors[0].Value(row)
				}
				if values += n; values > 50_000 {
					return errEnough
				}
				return nil
			})
		}
	})
}

// parquetWithoutChecksums lets changes to pages reach the decoders. A checksum is the fourth number
// of a page's header, and the reader passes over one whose type is not 32 bits.
func parquetWithoutChecksums(data []byte) []byte {
	const int32Field, int64Field = 0x15, 0x16
	data = bytes.Clone(data)
	for start := range data {
		at, fields := start, 0
		for ; fields < 3 && at < len(data) && data[at] == int32Field; fields++ {
			_, n := binary.Uvarint(data[at+1:])
			at += 1 + max(n, 0)
		}
		if fields == 3 && data[start+1] <= 6 && at < len(data) && data[at] == int32Field {
			data[at] = int64Field
		}
	}
	return data
}
