// Package parquet reads the columns of a Parquet file as vectors. Package input calls it.
//
// The layout and the encodings are those of Apache Parquet's format specification. parquet-go decodes
// the metadata. Pages are decoded here, a batch at a time, because its readers allocate whatever a
// count in the file claims.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ogham/ogham/column"
)

// Magic starts and ends every file.
const Magic = "PAR1"

// Limits on a file, and so on the memory that reading it takes.
const (
	maxFooterBytes = 64 << 20
	// maxHeldBytes limits the pages and dictionaries that all the wanted columns hold at once.
	maxHeldBytes = 512 << 20
	// maxBatchBytes limits the decoded values of a batch.
	maxBatchBytes = 256 << 20

	batchRows        = 8192
	usualBatchBytes  = 4 << 20
	usualBatchValues = 1 << 20
)

var (
	errDamaged  = errors.New("the Parquet file is damaged")
	errTooLarge = errors.New("the Parquet file's pages or rows are too large to read: write it with smaller pages")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", errDamaged, fmt.Errorf(format, args...))
}

// File is a Parquet file whose footer has been read.
type File struct {
	// Columns has the leaves of the schema.
	Columns []*Column
	Rows    int64

	src    *io.SectionReader
	groups []rowGroup
}

// Open reads a file's footer.
func Open(src *io.SectionReader) (*File, error) {
	var tail [8]byte
	end := src.Size() - int64(len(tail))
	if _, err := src.ReadAt(tail[:], max(end, 0)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) != Magic:
		return nil, errors.New("the file does not end as Parquet does: it may have been cut short")
	case size > end:
		return nil, damaged("its footer is longer than it is")
	case size > maxFooterBytes:
		return nil, fmt.Errorf("the footer is longer than the limit of %d MiB", maxFooterBytes>>20)
	}
	data, meta := make([]byte, size), footer{}
	if _, err := src.ReadAt(data, end-size); err != nil {
		return nil, err
	}
	if _, err := decodeThrift(data, &meta); err != nil {
		return nil, damaged("footer: %w", err)
	}
	f := &File{src: src, groups: meta.RowGroups}
	if err := f.readSchema(meta.Schema); err != nil {
		return nil, err
	}
	return f, f.countRows(meta.NumRows)
}

// countRows adds up the row groups. Some writers leave the footer's own count at 0.
func (f *File) countRows(claimed int64) error {
	for _, group := range f.groups {
		if group.NumRows < 0 || f.Rows+group.NumRows < 0 || len(group.Columns) != len(f.Columns) {
			return damaged("a row group disagrees with the footer")
		}
		f.Rows += group.NumRows
	}
	if claimed != 0 && claimed != f.Rows {
		return damaged("its row groups do not add up to %d rows", claimed)
	}
	return nil
}

// Wanted is a column to read.
type Wanted struct {
	*Column
	// Item, unless negative, takes one position of each row's list.
	Item int
}

// Read passes yield the wanted columns of each run of rows, in order. The vectors live until it returns.
// Timestamps that have no zone of their own are in the given one, or in UTC if it is nil.
func (f *File) Read(wanted []Wanted, zone *time.Location, yield func(rows int, vectors []*column.Vector) error) error {
	shared := &allowance{}
	readers, vectors := make([]*chunkReader, len(wanted)), make([]*column.Vector, len(wanted))
	for i, w := range wanted {
		if w.Unreadable != nil {
			return fmt.Errorf("column %.80q: %w", w.Name(), w.Unreadable)
		}
		readers[i] = &chunkReader{Wanted: w, allowance: shared, converter: converter{zone: zone}}
	}
	done := int64(0)
	for _, group := range f.groups {
		step := group.rowsPerBatch(wanted)
		for first := int64(0); first < group.NumRows; first += step {
			rows := min(step, group.NumRows-first)
			shared.batch = 0
			for i, r := range readers {
				var err error
				if vectors[i], err = r.readBatch(f.src, group, first, int(rows)); err != nil {
					return fmt.Errorf("column %.80q, rows %d to %d: %w", r.Name(), done+1, done+rows, err)
				}
			}
			if err := yield(int(rows), vectors); err != nil {
				return err
			}
			done += rows
		}
	}
	return nil
}

// rowsPerBatch is fewer where rows are large, as those with sketches or long lists are.
func (g rowGroup) rowsPerBatch(wanted []Wanted) int64 {
	share := 1.0 / batchRows // of a batch, that one row takes
	var bytes, values float64
	for _, w := range wanted {
		meta := g.Columns[w.position].Meta
		bytes, values = bytes+float64(meta.UncompressedSize), values+float64(meta.NumValues)
	}
	rows := float64(max(g.NumRows, 1))
	return max(1, int64(1/max(share, bytes/rows/usualBatchBytes, values/rows/usualBatchValues)))
}

// allowance counts the memory that the columns of one reading take together.
type allowance struct{ held, batch int }

func (a *allowance) hold(bytes int) error {
	if bytes > maxHeldBytes-a.held {
		return errTooLarge
	}
	a.held += bytes
	return nil
}

func (a *allowance) spend(bytes int) error {
	if bytes > maxBatchBytes-a.batch {
		return errTooLarge
	}
	a.batch += bytes
	return nil
}
