package segments

import (
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ogham/ogham/column"
)

// maxBlockBytes is the size of Druid's buffers, with the padding that may follow packed values.
const maxBlockBytes = 64<<10 + 8

// Druid's numbers for ways to compress.
const (
	compressLZF      = 0
	compressLZ4      = 1
	compressZstd     = 2
	compressNoBlocks = 0xfe // "none": the values lie end to end
	compressNothing  = 0xff // "uncompressed": there are blocks all the same
)

// compression decodes a block into dst, and returns the part that it filled, or nil if it is malformed.
type compression struct {
	name   string
	decode func(dst, src []byte) []byte
}

var compressions = map[byte]compression{
	compressLZF:     {"lzf", decodeLZF},
	compressLZ4:     {"lz4", decodeLZ4},
	compressZstd:    {"zstd", decodeZstd},
	compressNothing: {"uncompressed", func(_, src []byte) []byte { return src }},
}

// decompressed returns the stream of the blocks that next gives. All but the last hold size bytes,
// not counting padding.
func (s span) decompressed(id byte, size int64, next func() []byte) (blocks *stream, encoding string) {
	c, known := compressions[id]
	if !known {
		s.refuse("compression number %d", id)
	} else if size <= 0 || size > maxBlockBytes {
		s.damaged("blocks cannot hold %d bytes", size)
	}
	var buffer []byte
	ended := false
	return &stream{span: s, more: func() []byte {
		if ended {
			return nil
		}
		buffer = column.Resize(buffer, maxBlockBytes)
		block := c.decode(buffer[:maxBlockBytes:maxBlockBytes], next())
		if len(block) == 0 {
			s.damaged("a block is not valid %s", c.name)
		}
		ended = len(block) < int(size)
		return block[:min(len(block), int(size))]
	}}, c.name
}

// listedBlocks reads blocks that are the values of a list.
func (s *span) listedBlocks(id byte, size int64) (blocks *stream, encoding string) {
	if id == compressNoBlocks {
		return s.cut(s.size()).stream(), "none"
	}
	list := s.list()
	return list.data.decompressed(id, size, func() []byte {
		block, _ := list.next()
		return block
	})
}

// framedBlocks reads blocks that follow their own header, as those of compressed complex columns do.
//
//	| 1 | compression u8 | block size i32 | blocks i32 | each block's end, i32 little-endian | blocks |
func (s span) framedBlocks() (blocks *stream, encoding string) {
	s.version("compressed blocks", 1)
	id, size, count := s.u8(), s.count(be), s.count(be)
	ends := s.cut(4 * int64(count))
	return s.endedBlocks(id, size, ends)
}

// endedBlocks reads all of s as blocks, given where each ends.
func (s span) endedBlocks(id byte, size int, ends span) (blocks *stream, encoding string) {
	stored := &cells{lengths: lengthsFrom(ends.int32s(le), 1), data: s.stream()}
	return s.decompressed(id, int64(size), func() []byte {
		block, _ := stored.next()
		return block
	})
}

func decodeLZ4(dst, src []byte) []byte {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return nil
	}
	return dst[:n]
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // only an invalid option fails
	return decoder
})

func decodeZstd(dst, src []byte) []byte {
	block, err := zstdDecoder().DecodeAll(src, dst[:0])
	if err != nil {
		return nil
	}
	return block
}
