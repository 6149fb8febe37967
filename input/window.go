package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ogham/ogham/column"
)

var newline = []byte("\n")

var (
	errIncomplete = errors.New("the record is incomplete")
	errCutShort   = errors.New("the file ends too soon: it may have been cut short")
	errTooLong    = fmt.Errorf("the line or record is longer than the limit of %d MiB", MaxRecordBytes>>20)
)

// framing finds the ends of records without reading their fields.
type framing interface {
	// quickCut returns the end of a late record in data if that is cheap to know, and otherwise 0.
	quickCut(data []byte) int
	// recordEnd returns the length of data's first record, which may be a bad one. With errIncomplete
	// the length holds only if nothing follows data, and is 0 if the file cannot end there. With
	// any other error it is the place of a fault that reading cannot get past.
	recordEnd(data []byte) (int, error)
}

// window is the part of a file's text that has been read and not yet handed on.
type window struct {
	file   string
	src    io.Reader
	buffer []byte
	data   []byte // in buffer; at the end of the file its last byte is a newline
	line   int64  // of data[0]
	ended  bool
}

// fill returns the next n bytes, or all that the file has left.
func (w *window) fill(n int) ([]byte, error) {
	if len(w.data) < n && !w.ended {
		w.buffer = column.Resize(w.buffer, n+1)
		w.data = w.buffer[:copy(w.buffer, w.data)]
	}
	// io.ReadFull would report a clean end and a truncated archive as the same error.
	for len(w.data) < n && !w.ended {
		got, err := w.src.Read(w.data[len(w.data):n])
		w.data = w.data[:len(w.data)+got]
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, w.faultAt(len(w.data), errCutShort)
		case errors.Is(err, io.EOF):
			w.ended = true
			if len(w.data) > 0 && !bytes.HasSuffix(w.data, newline) {
				w.data = append(w.data, '\n')
			}
		case err != nil:
			return nil, w.faultAt(len(w.data), err)
		}
	}
	return w.data[:min(n, len(w.data))], nil
}

func (w *window) advance(n int) {
	w.line += countLines(w.data[:n])
	w.data = w.data[n:]
}

func (w *window) faultAt(offset int, err error) error {
	return &Error{File: w.file, Line: w.line + countLines(w.data[:offset]), Err: err}
}

// chunk returns whole records that take about size bytes, without advancing, or none at the end of the file.
func (w *window) chunk(f framing, size int) ([]byte, error) {
	data, err := w.fill(size)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	end := f.quickCut(data)
	if end > 0 {
		return data[:end], nil
	}
	// A fault is met again by the next call, after the records before it have been handed on.
	for n := 0; end < len(data) && err == nil; {
		if n, err = f.recordEnd(data[end:]); err == nil {
			end += n
		}
	}
	if end > 0 {
		return data[:end], nil
	}
	return w.record(f)
}

// record returns the next record, however long, without advancing, or none at the end of the file.
func (w *window) record(f framing) ([]byte, error) {
	for size := 256; ; size = min(2*size, MaxRecordBytes) {
		data, err := w.fill(size)
		if err != nil || len(data) == 0 {
			return nil, err
		}
		n, err := f.recordEnd(data)
		atEnd := w.ended && len(data) == len(w.data)
		switch {
		case err == nil:
			return data[:n], nil
		case !errors.Is(err, errIncomplete):
			return nil, w.faultAt(n, err)
		case !atEnd && size < MaxRecordBytes:
		case n > 0:
			return data[:n], nil
		case atEnd:
			return nil, w.faultAt(len(bytes.TrimRight(data, jsonSpace)), errCutShort)
		default:
			return nil, w.faultAt(skipSpace(data, 0), errTooLong)
		}
	}
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, newline)) }

// firstLine returns the length of data's first line with its newline, or 0 if it has none.
func firstLine(data []byte) int { return bytes.IndexByte(data, '\n') + 1 }

// wholeLines returns the length of data up to and including its last newline.
func wholeLines(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }
