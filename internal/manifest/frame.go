package manifest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/ogham/ogham/segment"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 1

// HeaderSize is the number of bytes before the body.
const HeaderSize = 32

const (
	versionAt    = 8
	bodyCRCAt    = 12
	generationAt = 16
	lengthAt     = 24
	headerCRCAt  = 28
)

type header [HeaderSize]byte

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func frame(magic string, generation uint64, value any, records []byte) ([]byte, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if body = append(append(body, '\n'), records...); uint64(len(body)) > math.MaxUint32 {
		return nil, fmt.Errorf("a manifest of %d bytes is too large: compact the store", len(body))
	}
	data := append(make([]byte, HeaderSize, HeaderSize+len(body)), body...)
	copy(data, magic)
	le.PutUint32(data[versionAt:], Version)
	le.PutUint64(data[generationAt:], generation)
	Seal(data)
	return data, nil
}

// Seal sets the length and the checksums in the header at the start of data.
func Seal(data []byte) {
	le.PutUint32(data[lengthAt:], uint32(len(data)-HeaderSize))
	le.PutUint32(data[bodyCRCAt:], crc32.Checksum(data[HeaderSize:], castagnoli))
	le.PutUint32(data[headerCRCAt:], crc32.Checksum(data[:headerCRCAt], castagnoli))
}

func unframe(magic string, data []byte, value any) (records []byte, err error) {
	if len(data) < HeaderSize {
		return nil, damaged(len(data), "the file ends inside its header")
	}
	body, version := data[HeaderSize:], le.Uint32(data[versionAt:])
	switch {
	case string(data[:versionAt]) != magic:
		return nil, damaged(0, "it does not start with %s", magic)
	case crc32.Checksum(data[:headerCRCAt], castagnoli) != le.Uint32(data[headerCRCAt:]):
		return nil, damaged(0, "the header fails its checksum")
	case version > Version:
		return nil, fmt.Errorf("%w: it has version %d, and this release reads up to %d", segment.ErrNewerFormat, version, Version)
	case version == 0:
		return nil, damaged(versionAt, "there is no version 0")
	case uint64(len(body)) != uint64(le.Uint32(data[lengthAt:])):
		return nil, damaged(HeaderSize, "the body has %d bytes, not %d", len(body), le.Uint32(data[lengthAt:]))
	case crc32.Checksum(body, castagnoli) != le.Uint32(data[bodyCRCAt:]):
		return nil, damaged(HeaderSize, "the body fails its checksum")
	}
	line, records, _ := bytes.Cut(body, []byte("\n"))
	if err := json.Unmarshal(line, value); err != nil {
		return nil, damaged(HeaderSize, "%v", err)
	}
	return records, nil
}

func damaged(offset int, format string, args ...any) error {
	return fmt.Errorf("at offset %d: %w: %s", offset, segment.ErrCorrupt, fmt.Sprintf(format, args...))
}
