package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/ogham/ogham/column"
)

const (
	maxHeaderBytes = 16 << 20 // a header holds statistics, and so the page's least and greatest values
	maxZstdWindow  = 128 << 20
	// maxBlockRatio is more than Snappy or LZ4 can shrink anything by.
	maxBlockRatio = 256
)

// pages reads one column's pages, in order.
type pages struct {
	src    *io.SectionReader
	offset int64
	codec  format.CompressionCodec

	stored []byte
	plain  bytes.Buffer
	// held is the size of the largest page so far, which the buffers keep.
	held int
}

// next returns a page's header and its decompressed bytes, which live until the next call.
func (p *pages) next(a *allowance) (header format.PageHeader, data []byte, err error) {
	if header, err = p.readHeader(); err != nil {
		return header, nil, err
	}
	stored, size := int(header.CompressedPageSize), int(header.UncompressedPageSize)
	if stored < 0 || size < 0 || int64(stored) > p.src.Size()-p.offset {
		return header, nil, damaged("a page runs past the end")
	}
	if most := max(stored, size); most > p.held {
		if err := a.hold(most - p.held); err != nil {
			return header, nil, err
		}
		p.held = most
	}
	if err := p.readStored(stored); err != nil {
		return header, nil, err
	}
	if p.offset += int64(stored); header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.stored) {
		return header, nil, damaged("a page fails its checksum")
	}
	data, err = p.decompress(header)
	return header, data, err
}

func (p *pages) readStored(n int) error {
	if p.stored = column.Resize(p.stored, n); n == 0 {
		return nil
	}
	_, err := p.src.ReadAt(p.stored, p.offset)
	return err
}

func (p *pages) readHeader() (format.PageHeader, error) {
	left := p.src.Size() - p.offset
	if p.offset < 0 || left <= 0 {
		return format.PageHeader{}, damaged("a page lies outside it")
	}
	for size := int64(256); ; size *= 16 {
		var header format.PageHeader
		if err := p.readStored(int(min(size, left))); err != nil {
			return header, err
		}
		n, err := decodeThrift(p.stored, &header)
		if err == nil {
			p.offset += int64(n)
			return header, nil
		}
		if size >= min(left, maxHeaderBytes) {
			return header, damaged("page header: %w", err)
		}
	}
}

func (p *pages) decompress(header format.PageHeader) ([]byte, error) {
	v2 := header.DataPageHeaderV2.V
	if p.codec == format.Uncompressed || v2.IsCompressed.Valid && !v2.IsCompressed.V {
		return p.stored, nil
	}
	// The levels of a page of version 2 are never compressed.
	levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
	size := int64(header.UncompressedPageSize) - levels
	if levels < 0 || levels > int64(len(p.stored)) || size < 0 {
		return nil, errShortPage
	}
	p.plain.Reset()
	p.plain.Write(p.stored[:levels])
	if size == 0 {
		return p.plain.Bytes(), nil
	}
	err := expand(&p.plain, p.codec, p.stored[levels:], int(size))
	if err == nil && p.plain.Len() != int(header.UncompressedPageSize) {
		err = errWrongSize
	}
	if err != nil {
		return nil, fmt.Errorf("decompressing a page with %s: %w", p.codec, err)
	}
	return p.plain.Bytes(), nil
}

var errWrongSize = fmt.Errorf("%w: the page is not of the size that it claims", errDamaged)

// expand appends what src decompresses to. Memory grows with what comes out, not with the size claimed.
func expand(dst *bytes.Buffer, codec format.CompressionCodec, src []byte, size int) (err error) {
	var stream io.Reader
	switch codec {
	case format.Snappy, format.Lz4Raw:
		return expandBlock(dst, codec, src, size)
	case format.Gzip:
		stream, err = gzip.NewReader(bytes.NewReader(src))
	case format.Brotli:
		stream = brotli.NewReader(bytes.NewReader(src))
	case format.Zstd:
		// At concurrency 1 the decoder starts no goroutine, so there is nothing to close.
		stream, err = zstd.NewReader(bytes.NewReader(src), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	default:
		err = errors.New("it is not supported: use Snappy, zstd, gzip, Brotli or LZ4_RAW")
	}
	if err == nil {
		_, err = dst.ReadFrom(io.LimitReader(stream, int64(size)+1))
	}
	return err
}

func expandBlock(dst *bytes.Buffer, codec format.CompressionCodec, src []byte, size int) error {
	if size/maxBlockRatio > len(src) {
		return errWrongSize
	}
	dst.Grow(size)
	out := dst.AvailableBuffer()[:size]
	if codec == format.Lz4Raw {
		n, err := lz4.UncompressBlock(src, out)
		dst.Write(out[:max(n, 0)])
		return err
	}
	if n, err := s2.DecodedLen(src); err != nil || n != size {
		return errWrongSize
	}
	out, err := s2.Decode(out, src)
	dst.Write(out)
	return err
}
