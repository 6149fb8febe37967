package segtest

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/segment"
)

// Path is the name of every segment that Open opens.
const Path = "test.seg"

// Write returns the bytes of a segment file.
func Write(t testing.TB, rows *column.Batch, meta segment.Meta) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := segment.Write(&file, rows, meta); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// Open opens a copy of a file's bytes.
func Open(file []byte) (*segment.Segment, error) {
	return segment.Open(oneFile{data: Aligned(file)}, Path)
}

// Survey surveys a file's bytes.
func Survey(file []byte) ([]segment.Extent, error) {
	return segment.Survey(oneFile{data: Aligned(file)}, Path)
}

// Aligned returns a copy of data that starts on an 8-byte boundary.
func Aligned(data []byte) []byte {
	aligned := codec.Cast[byte](make([]uint64, len(data)/8+1))[:len(data):len(data)]
	copy(aligned, data)
	return aligned
}

// oneFile is a filesystem that can only map.
type oneFile struct {
	vfs.FS
	data []byte
}

func (f oneFile) Map(string) (vfs.Mapping, error) { return f, nil }
func (f oneFile) Bytes() []byte                   { return f.data }
func (f oneFile) Close() error                    { return nil }

// Reseal rewrites a file's CRCs to match its bytes, as far as its structure can still be followed.
// It leaves the footer's digest, which only Verify compares.
func Reseal(file []byte) {
	const header, trailer = 16, 20
	if len(file) < header+trailer {
		return
	}
	binary.LittleEndian.PutUint32(file[12:], codec.Checksum(0, file[:12]))
	end := len(file) - trailer
	if footer := binary.LittleEndian.Uint64(file[end:]); footer <= uint64(end) {
		binary.LittleEndian.PutUint32(file[end+8:], codec.Checksum(0, file[footer:end+8]))
	}
	seg, err := Open(file)
	if err != nil {
		return
	}
	defer seg.Release()
	layout := seg.Layout()
	checksumsAt := len(layout) - 3
	checksums := file[:layout[checksumsAt].Offset]
	for _, section := range layout[1:checksumsAt] {
		checksums = codec.AppendChecksums(checksums, file[section.Offset:section.Offset+section.Length])
	}
}
