package segment

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/ogham/ogham/column/codec"
)

// sink streams sections to a file, and gathers their pages' checksums. A failed write is reported
// by Flush, and makes later ones do nothing.
type sink struct {
	*bufio.Writer
	offset    int64 // in the file
	start     int64 // of the section being written
	page      uint32
	checksums []byte
}

func newSink(w io.Writer) *sink {
	s := &sink{Writer: bufio.NewWriterSize(w, 256<<10), offset: headerBytes, start: headerBytes}
	s.writeUnsummed(appendHeader(nil, Version))
	return s
}

func (s *sink) writeUnsummed(data []byte) { _, _ = s.Write(data) }

// add extends the current section.
func (s *sink) add(data []byte) {
	s.writeUnsummed(data)
	for len(data) > 0 {
		room := codec.PageBytes - int((s.offset-s.start)%codec.PageBytes)
		n := min(room, len(data))
		s.page, s.offset, data = codec.Checksum(s.page, data[:n]), s.offset+int64(n), data[n:]
		if n == room {
			s.endPage()
		}
	}
}

func (s *sink) endPage() {
	s.checksums, s.page = binary.LittleEndian.AppendUint32(s.checksums, s.page), 0
}

// endSection pads the current section to a multiple of 8 bytes, and returns its place.
func (s *sink) endSection() (offset, length uint64) {
	s.add(make([]byte, -s.offset&7))
	if (s.offset-s.start)%codec.PageBytes != 0 {
		s.endPage()
	}
	offset, length = uint64(s.start), uint64(s.offset-s.start)
	s.start = s.offset
	return offset, length
}
