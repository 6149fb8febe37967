// Package input reads CSV, TSV and JSON files, plain or compressed, and Parquet, as batches of columns.
//
// One goroutine cuts the text into chunks that end where a record does. Others parse the chunks into
// buffers that are reused, and the caller receives the batches in the order of the file:
//
//	bytes -> decompress -> digest -> UTF-8 -> cut -+-> parse -+-> yield
//	                                               +-> parse -+
package input

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ogham/ogham/column"
)

// Limits on a file. Input past one is refused as soon as it is met.
const (
	// MaxRecordBytes limits a line, and a record that spans lines.
	MaxRecordBytes = 32 << 20
	// MaxFields limits the columns of a header, and the fields that Describe finds.
	MaxFields = 10_000
)

// File is a stream of bytes, with the name that messages call it by.
type File struct {
	Name string
	io.Reader
}

// Options says what to read.
type Options struct {
	// Fields become the batches' columns, in this order. One that the file lacks is null.
	Fields []string
	// Required are those of Fields that a file with rows must have.
	Required []string
	// Workers is how many chunks are parsed at once. 0 selects GOMAXPROCS.
	Workers int
	// Zone is that of Parquet's timestamps that have none. Nil means UTC.
	Zone *time.Location
	// NoDigest spares the work of Summary.Digest.
	NoDigest bool

	chunkBytes int      // 0 selects a size that fits the cache
	discover   bool     // collect the names of the fields
	expected   []string // names that the header may have, besides Fields
}

// Rows is a run of a file's records. It is valid until the function that received it returns.
type Rows struct {
	Batch *column.Batch
	// Lines has the line on which each row of Batch starts, from 1. In Parquet a row is a line.
	Lines []int64
	// Bad has an error for each record that could not be read and is not in Batch, in order.
	Bad []*Error
	// Offset is about how many of the file's bytes have been read.
	Offset int64
	// Decimals names the fields whose text is that of Parquet's decimals, and so has a decimal point.
	Decimals []string

	file string
}

// Locate gives a *column.RowError about r.Batch its place in the file. It returns nil for any other error.
func (r *Rows) Locate(err error) *Error {
	var fault *column.RowError
	if !errors.As(err, &fault) || fault.Row < 0 || fault.Row >= len(r.Lines) {
		return nil
	}
	return &Error{File: r.file, Line: r.Lines[fault.Row], Field: fault.Column, Err: fault.Err}
}

// Pick returns a view of some of the rows, without the bad records.
func (r *Rows) Pick(rows []uint32) *Rows {
	lines := make([]int64, len(rows))
	for i, row := range rows {
		lines[i] = r.Lines[row]
	}
	return &Rows{Batch: r.Batch.Pick(rows), Lines: lines, Decimals: r.Decimals, file: r.file}
}

func (r *Rows) reject(line int64, field string, err error) {
	r.Bad = append(r.Bad, &Error{File: r.file, Line: line, Field: field, Err: err})
}

// Summary describes a file that has been read to its end.
type Summary struct {
	// Records counts the rows and the bad records.
	Records int64
	// Digest is the SHA-256 of the decompressed bytes.
	Digest [sha256.Size]byte
	// Absent lists the wanted fields that no record has.
	Absent []string
}

// Error is a fault at a place in a file.
type Error struct {
	File  string
	Line  int64  // from 1, or 0 for the file as a whole
	Field string // empty when the fault is not in one field
	Err   error
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	if e.Field != "" {
		place += fmt.Sprintf(": field %.200q", e.Field)
	}
	return fmt.Sprintf("%s: %v", place, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

var errNotUTF8 = errors.New("the text is not valid UTF-8: save the file as UTF-8")
