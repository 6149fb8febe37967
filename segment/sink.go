package segment

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/ogham/ogham/column/codec"
)

// writeBytes is the size and the alignment of each write. It lets Linux cache the file in huge pages,
// and then scattered reads of the mapping miss the TLB less, and a new process takes few faults.
const writeBytes = 2 << 20

var writeBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, writeBytes) }}

// sink streams sections to a file, and gathers their pages' checksums. A failed write is reported
// by failure and close, and makes later ones do nothing.
type sink struct {
	out       *bufio.Writer
	offset    int64 // in the file
	start     int64 // of the section being written
	page      uint32
	checksums []byte
}

func newSink(w io.Writer) *sink {
	s := &sink{out: writeBuffers.Get().(*bufio.Writer), offset: headerBytes, start: headerBytes}
	s.out.Reset(w)
	s.writeUnsummed(appendHeader(nil, Version))
	return s
}

func (s *sink) failure() error {
	_, err := s.out.Write(nil)
	return err
}

func (s *sink) close() error {
	err := s.out.Flush()
	s.out.Reset(nil)
	writeBuffers.Put(s.out)
	return err
}

func (s *sink) writeUnsummed(data []byte) {
	// The buffer would pass a longer slice straight on, at its own length.
	for part := range slices.Chunk(data, writeBytes) {
		_, _ = s.out.Write(part)
	}
}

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
