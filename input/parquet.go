package input

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input/parquet"
)

// parquetError tells a reading of text that the stream is Parquet, and carries the stream from its start.
type parquetError struct{ stream io.Reader }

func (parquetError) Error() string {
	return "the file is Parquet, but the format is CSV, TSV or JSON"
}

// parquetFile is one whose footer has been read.
type parquetFile struct {
	*parquet.File
	name   string
	bytes  *io.SectionReader
	format Format
}

// orParquet returns what reading a file as text gave, unless the file proved to be Parquet. Then it calls use.
func orParquet(ctx context.Context, err error, file File, format Format, use func(*parquetFile) error) error {
	found, is := errors.AsType[parquetError](err)
	if !is || format.Kind != Auto && format.Kind != Parquet {
		return err
	}
	f := &parquetFile{name: file.Name, bytes: sectionOf(file.Reader), format: format}
	if f.bytes == nil {
		copied, err := Spool(ctx, found.stream)
		if err != nil {
			return &Error{File: file.Name, Err: fmt.Errorf("copying it, as Parquet is read from its end: %w", err)}
		}
		defer copied.Close()
		f.bytes = copied.SectionReader
	}
	if f.File, err = parquet.Open(f.bytes); err == nil && len(f.Columns) > MaxFields {
		err = errTooManyFields
	}
	if err != nil {
		return &Error{File: file.Name, Err: err}
	}
	return use(f)
}

// sectionOf returns all of a stream's bytes if they can be read in any order, and otherwise nil.
func sectionOf(stream io.Reader) *io.SectionReader {
	switch s := stream.(type) {
	case *os.File:
		if info, err := s.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(s, 0, info.Size())
		}
	case *io.SectionReader:
		return s
	}
	return nil
}

func (f *parquetFile) fields() (fields []Field) {
	for _, c := range f.Columns {
		field := Field{Name: f.format.renamed(c.Name()), Unstorable: c.Unreadable}
		if len(c.Path) > 1 {
			field.Path = keyPath(c.Path)
		}
		fields = append(fields, field)
	}
	return fields
}

// find returns the column that a field is read from, which has no Column if the file lacks it.
func (f *parquetFile) find(name string, names nameIndex) (parquet.Wanted, error) {
	path := f.format.Paths[name]
	if path == nil {
		at, err := names.find(name)
		if at >= 0 || err != nil {
			return parquet.Wanted{Column: f.Columns[max(at, 0)], Item: -1}, err
		}
		path = Path{{Key: name}}
	}
	var keys []string
	item, itemAt := -1, 0
	for _, step := range path {
		switch {
		case !step.IsIndex:
			keys = append(keys, step.Key)
		case item >= 0:
			return parquet.Wanted{}, errNestedList
		default:
			item, itemAt = step.Index, len(keys)
		}
	}
	var fault error
	for _, c := range f.Columns {
		switch {
		case slices.Equal(c.Path, keys) && (item < 0 || itemAt == c.ListAt):
			return parquet.Wanted{Column: c, Item: item}, nil
		case c.Unreadable != nil && c.Path[0] == keys[0]:
			fault = c.Unreadable
		case len(c.Path) > len(keys) && slices.Equal(c.Path[:len(keys)], keys):
			fault = errObject
		}
	}
	return parquet.Wanted{}, fault
}

// choose returns the columns to read, and the position in o.Fields of each.
func (f *parquetFile) choose(o Options) (wanted []parquet.Wanted, positions []int, absent []string, err error) {
	names := fieldNames(f.fields())
	index := indexNames(names)
	for i, name := range o.Fields {
		w, err := f.find(name, index)
		if err == nil && w.Column == nil && f.Rows > 0 && slices.Contains(o.Required, name) {
			err = fmt.Errorf("the file lacks it, and has %s", listNames(names))
		}
		switch {
		case err != nil:
			return nil, nil, nil, &Error{File: f.name, Field: name, Err: err}
		case w.Column != nil:
			wanted, positions = append(wanted, w), append(positions, i)
		case f.Rows > 0:
			absent = append(absent, name)
		}
	}
	return wanted, positions, absent, nil
}

func (f *parquetFile) read(ctx context.Context, o Options, yield func(*Rows) error) (summary Summary, err error) {
	wanted, positions, absent, err := f.choose(o)
	if err != nil {
		return summary, err
	}
	var null column.Vector
	var stopped error
	rows := Rows{Batch: &column.Batch{Names: o.Fields, Vectors: slices.Repeat([]*column.Vector{&null}, len(o.Fields))}, file: f.name}
	for i, w := range wanted {
		if w.IsDecimal() {
			rows.Decimals = append(rows.Decimals, o.Fields[positions[i]])
		}
	}
	err = f.Read(wanted, o.Zone, func(n int, vectors []*column.Vector) error {
		for i, v := range vectors {
			rows.Batch.Vectors[positions[i]] = v
		}
		null.Len, rows.Batch.Len, rows.Lines = n, n, column.Resize(rows.Lines, n)
		for i := range rows.Lines {
			rows.Lines[i] = summary.Records + int64(i) + 1
		}
		summary.Records += int64(n)
		rows.Offset = int64(float64(summary.Records) / float64(f.Rows) * float64(f.bytes.Size()))
		if stopped = ctx.Err(); stopped == nil {
			stopped = yield(&rows)
		}
		return stopped
	})
	if err == nil && !o.NoDigest {
		digest := sha256.New()
		_, err = io.Copy(digest, &cancellable{ctx: ctx, src: io.NewSectionReader(f.bytes, 0, f.bytes.Size())})
		digest.Sum(summary.Digest[:0])
	}
	if err != nil && stopped == nil {
		err = &Error{File: f.name, Err: err}
	}
	summary.Absent = absent
	return summary, err
}
