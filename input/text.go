package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ogham/ogham/input/parquet"
)

const (
	readBytes     = 64 << 10
	maxZstdWindow = 128 << 20 // what zstd itself decodes unless told to allow more
)

// unreadable names the files that people mistake for text, by their first bytes.
var unreadable = map[string]string{
	"PK\x03\x04":       "a zip archive or an Excel workbook",
	"PARE\x15":         "encrypted Parquet",
	"Obj\x01":          "Avro",
	"\xfd7zXZ\x00":     "compressed with xz",
	"\x04\x22\x4d\x18": "compressed with LZ4",
}

// openText returns a stream's content as UTF-8. Reading it feeds the digest, unless that is skipped.
func openText(src io.Reader, digest hash.Hash, skipDigest bool) (io.Reader, error) {
	plain, err := decompress(bufio.NewReaderSize(src, readBytes))
	if err != nil {
		return nil, err
	}
	if !skipDigest {
		plain = io.TeeReader(plain, digest)
	}
	return transform.NewReader(bufio.NewReaderSize(plain, readBytes), unicode.BOMOverride(transform.Nop)), nil
}

func decompress(src *bufio.Reader) (io.Reader, error) {
	start, err := src.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	magic := string(start)
	switch {
	case strings.HasPrefix(magic, parquet.Magic) && strings.ContainsFunc(magic, func(r rune) bool { return r < '\t' || r == 0x15 }):
		return nil, parquetError{src}
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzip.NewReader(src)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"), strings.HasPrefix(magic, "\x50\x2a\x4d\x18"):
		// At concurrency 1 the decoder starts no goroutine, so there is nothing to close.
		return zstd.NewReader(src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case strings.HasPrefix(magic, "BZh") && (strings.HasSuffix(magic, "1AY&SY") || strings.HasSuffix(magic, "\x17rE8P\x90")):
		return bzip2.NewReader(src), nil
	case strings.HasPrefix(magic, "\xff\x06\x00\x00"):
		return s2.NewReader(src), nil
	}
	for prefix, what := range unreadable {
		if strings.HasPrefix(magic, prefix) {
			return nil, fmt.Errorf("the file is %s: give Parquet, or CSV, TSV or JSON, plain or compressed with gzip, zstd, bzip2 or s2", what)
		}
	}
	return src, nil
}

// checkText refuses a way of saving text in which a whole file would read as bad lines.
func checkText(start []byte) error {
	line, _, _ := bytes.Cut(bytes.TrimSpace(start), newline)
	if len(line) >= 4 && (line[0] == 0 && line[2] == 0 || line[1] == 0 && line[3] == 0) {
		return errors.New("the file looks like UTF-16 without a byte-order mark: save it as UTF-8")
	}
	return nil
}

// endsLinesInCR reports whether, outside quotes, the first line ends in a carriage return alone and
// those outnumber line feeds. Excel's "CSV (Macintosh)" is so, and Python's CR CR LF on Windows.
func endsLinesInCR(start []byte) bool {
	start = bytes.TrimSpace(start)
	returns, feeds, quoted := 0, 0, false
	for i, c := range start {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case returns == 0 && (c == '\n' || c == '\r' && start[i+1] == '\n'):
			return false
		case c == '\r':
			returns++
		case c == '\n':
			feeds++
		}
	}
	return returns > feeds
}

// lineFeeds reads each CR, and each CRLF, as LF.
type lineFeeds struct {
	src     io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.src.Read(p)
	out := p[:0]
	for _, c := range p[:n] {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !l.afterCR {
			out = append(out, c)
		}
		l.afterCR = c == '\r'
	}
	return len(out), err
}

// cancellable stops touching a stream once its context has ended.
type cancellable struct {
	ctx    context.Context
	src    io.Reader
	offset int64
}

func (c *cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := c.src.Read(p)
	c.offset += int64(n)
	return n, err
}
